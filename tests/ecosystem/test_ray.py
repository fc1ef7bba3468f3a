"""Tournaments and training on a real Ray, whose workers cannot see the command's folder."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import ROOT, command

# Removes its own file once it is imported, so a worker can only get it from the command.
VANISHING = """
import os
from pathlib import Path

Path(__file__).unlink()
"""


@pytest.fixture(scope="module")
def address(ray_stays_on_this_machine, tmp_path_factory):
    # In a process of its own, since Ray reads its settings when it is imported.
    code = (
        "import sys; from ray.cluster_utils import Cluster\n"
        "head = dict(num_cpus=2, include_dashboard=False, node_ip_address='127.0.0.1')\n"
        "cluster = Cluster(initialize_head=True, head_node_args=head)\n"
        "print(cluster.address, flush=True); sys.stdin.read(); cluster.shutdown()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", code], cwd=tmp_path_factory.mktemp("node"), **pipes
    ) as head:
        found = head.stdout.readline().strip()
        assert found.startswith("127.0.0.1:")
        yield found


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ROUND_LOG", str(tmp_path / "log"))
    shutil.copytree(ROOT / "tests/samples/run-format-1", "trained")


def ghostgames(line, fatal="", code=0):
    Path("log").unlink(missing_ok=True)
    Path("mine.py").write_text(
        (ROOT / "tests/support/tournament_agents.py").read_text() + VANISHING
    )
    done = subprocess.run(
        [sys.executable, "-m", "ghostgames_experiments", *line.split()],
        env=os.environ | {"FATAL": fatal},
        capture_output=True,
        text=True,
        timeout=400,
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done


def test_a_tournament_is_the_same_on_ray_though_a_worker_is_killed(address):
    agents = "mine:Doomed mine:noisy mine:Stubborn mine:Faulty trained optimal"
    line = f"tournament spooky_stairs {agents} -o steps=6 --games 9600 --json"
    here = json.loads(ghostgames(f"{line} --out here", code=1).stdout)
    rounds = len(Path("log").read_text())
    there = json.loads(ghostgames(f"{line} --out there --ray {address}", "2 5", code=1).stdout)
    assert len(Path("log").read_text()) >= rounds + 2
    assert here["failures"]
    assert there == here


def test_an_agent_that_kills_every_worker_is_named(address):
    line = f"tournament spooky_stairs mine:Doomed random -o steps=6 --ray {address}"
    assert "died 4 times while the line-up mine:Doomed" in ghostgames(line, "1 2 3 4", 1).stderr


def test_seeds_train_on_ray_as_here_and_go_on_from_a_checkpoint_if_a_worker_is_killed(address):
    line = (
        "train spooky_stairs -o players=2 -o steps=6 -s tables=16 -s n_steps=8 -s batch_size=64 "
        "--against trained --against mine:Stubborn --evaluate-against mine:Doomed "
        "--steps 512 --evaluations 4 --checkpoint-seconds 0 --keep-checkpoints 2"
    )
    ghostgames(f"{line} --seeds 1,2 --out here")
    ghostgames(f"{line} --seeds 1,2 --out there --ray {address}")
    for seed in ("seed-1", "seed-2"):
        here, there = (sorted(Path(out, seed).glob("*/*.safetensors")) for out in ("here", "there"))
        assert len(here) == 3  # two checkpoints and the opponent
        assert [file.read_bytes() for file in here] == [file.read_bytes() for file in there]
        assert Path("there", seed, "curves.png").exists()

    ghostgames(f"{line} --seeds 1 --out killed --ray {address}", fatal="4")
    starts = json.loads(Path("killed/seed-1/run.json").read_text())["starts"]
    assert [start["from_steps"] for start in starts] == [0, 256]
    assert Path("killed/seed-1/checkpoints/step-0000000000512.json").exists()
    command("match spooky_stairs killed/seed-1 random -o steps=6 --games 10 --no-luck")


def test_an_address_where_nothing_listens_is_refused_and_leaves_no_folder():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        line = f"tournament casper random runner --ray 127.0.0.1:{reserved.getsockname()[1]}"
        assert "cannot join a Ray cluster" in ghostgames(line, code=1).stderr
    assert not Path("runs").exists()
