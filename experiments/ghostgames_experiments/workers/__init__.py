"""Where work is done: in this process, in local ones, or on a Ray cluster."""

from contextlib import closing

from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.extras import require_extra
from ghostgames_experiments.workers.cluster import Cluster, host_and_port
from ghostgames_experiments.workers.pool import Workers
from ghostgames_experiments.workers.processes import Processes

MAX_JOBS = 1024


def check_workers(jobs: object, ray: object) -> None:
    """The refusals that need no worker to be started."""
    if checks.integer("jobs", jobs, 1, MAX_JOBS) > 1 and ray is not None:
        raise InputError("give jobs or ray, not both: a cluster decides how much runs at once")
    if ray is not None:
        host_and_port(checks.text("ray", ray))
        require_extra("ray")


def workers_for(jobs: int, address: str | None) -> closing[Workers]:
    """For arguments that passed `check_workers`."""
    if address is not None:
        return closing(Cluster(address))
    return closing(Processes(jobs) if jobs > 1 else Workers())
