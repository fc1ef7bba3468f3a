"""Memory that a limit holds back counts as missing."""

import sys

import pytest

import ghostgames_env as gg
from ghostgames_env.utils import limits
from helpers import run_python


def test_a_containers_limit_counts_but_not_its_cached_files(tmp_path, monkeypatch):
    files = {
        "max": "3000000000",
        "current": "2500000000",
        "stat": "anon 5\ninactive_file 500000000",
    }
    for name, text in files.items():
        (tmp_path / f"memory.{name}").write_text(text + "\n")
    monkeypatch.setattr(limits, "_CONTROL_GROUPS", [(tmp_path, *limits._CONTROL_GROUPS[0][1:])])
    with pytest.raises(ValueError, match=r"1\.0 GB is free"):
        gg.load("casper").batch(2_000_000)
    (tmp_path / "memory.max").write_text("max\n")
    assert limits.free_ram() != 10**9


UNDER_ULIMIT = """
import psutil, resource
import ghostgames_agents, ghostgames_env as gg
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 10**9,) * 2)
stairs = gg.load("spooky_stairs", players=2, steps=100)
for call in (lambda: ghostgames_agents.solve(stairs), lambda: stairs.batch(2_000_000)):
    try:
        call()
    except ValueError as error:
        print(error)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds a process to ulimit -v")
def test_under_ulimit_large_work_gets_the_usual_refusal():
    assert run_python("-c", UNDER_ULIMIT).stdout.count("GB is free") == 2
