"""Workers on a Ray cluster that is already running."""

import logging
import socket
import warnings
from concurrent.futures import Future
from typing import Any
from urllib.parse import urlsplit

from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError, PlayError
from ghostgames_experiments.workers.pool import WorkerPool
from ghostgames_experiments.workers.release import SAME_INSTALL, execute_if_alike, release

_CONNECT_SECONDS = 5


class Cluster(WorkerPool):
    shares_disk = False

    def __init__(self, address: str) -> None:
        import ray

        self._ray, self._is_ours = ray, not ray.is_initialized()
        if self._is_ours:
            _connect(ray, address)
        elif host_and_port(address) and address != ray.get_runtime_context().gcs_address:
            warnings.warn(
                "this process has already joined a Ray cluster, so the work goes there; "
                f"give ray='auto', or call ray.shutdown() first if {address} is another cluster",
                stacklevel=1,
            )
        self._references: dict[Future[Any], Any] = {}
        self.reserve(1, "cpu")

    def reserve(self, cpus: int, device: str) -> None:
        if device.startswith("cuda:") and device != "cuda:0":
            raise InputError(
                f"Ray chooses each run's GPU, so give the device 'cuda', not {device!r}"
            )
        nodes = [node["Resources"] for node in self._ray.nodes() if node["Alive"]]
        has_gpus = any(node.get("GPU") for node in nodes)
        gpus = int(device.startswith("cuda") or (device == "auto" and has_gpus))
        if not any(node.get("CPU", 0) >= cpus and node.get("GPU", 0) >= gpus for node in nodes):
            logging.getLogger(__name__).warning(
                "Waiting for a node with %d CPU, %d GPU", cpus, gpus
            )
        remote = self._ray.remote(num_cpus=cpus, num_gpus=gpus, max_retries=0)
        self._remote = remote(execute_if_alike)

    def _capacity(self) -> int:
        # More than can run, so that an autoscaler sees the demand.
        return 2 * int(self._ray.cluster_resources().get("CPU", 0)) + 2

    def _submit(self, task: bytes) -> Future[Any]:
        reference = self._remote.remote(task, release())
        future: Future[Any] = reference.future()
        self._references[future] = reference
        future.add_done_callback(self._references.pop)
        return future

    def _is_death(self, error: BaseException) -> bool:
        if isinstance(error, self._ray.exceptions.RayTaskError):
            raise PlayError(f"a Ray worker failed with {error.cause!r}; {SAME_INSTALL}") from error
        return isinstance(error, self._ray.exceptions.RayError)

    def close(self) -> None:
        if self._is_ours:
            self._ray.shutdown()
            return
        for reference in list(self._references.values()):
            self._ray.cancel(reference, force=True)


def host_and_port(address: str) -> tuple[str, int] | None:
    if address.lower() == "auto":
        return None
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        if parts.scheme in ("", "ray") and parts.hostname and parts.port:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise checks.refuse("ray", "a running cluster's HOST:PORT, ray://HOST:PORT or 'auto'", address)


def _connect(ray: Any, address: str) -> None:
    try:
        if place := host_and_port(address):
            socket.create_connection(place, _CONNECT_SECONDS).close()  # Ray would try for minutes
        ray.init(address if place else "auto", logging_level=logging.ERROR)
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"cannot join a Ray cluster at {address!r}: {error}") from error
