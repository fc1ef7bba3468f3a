"""Tournaments and training on a real Ray, whose workers cannot see the command's folder."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from helpers import ROOT, command

TRAIN = (
    "train spooky_stairs -o players=2 -o steps=6 -s tables=16 -s n_steps=8 -s batch_size=64 "
    "--steps 512 --evaluations 4 --checkpoint-seconds 0 --keep-checkpoints 2 --threads 1"
)

# Removes its own file once it is imported, so a worker can only get it from the command.
VANISHING = """
import os
from pathlib import Path

Path(__file__).unlink()
"""


# A head that runs no task, and a node that is replaced at each line of input. Its GPU is only a
# number for the scheduler.
CLUSTER = """
import sys
from ray.cluster_utils import Cluster

local = dict(include_dashboard=False, node_ip_address="127.0.0.1", object_store_memory=10**8)
head = dict(local, num_cpus=0, ray_client_server_port=int(sys.argv[1]))
cluster = Cluster(initialize_head=True, head_node_args=head)
try:
    while True:
        node = cluster.add_node(num_cpus=2, num_gpus=1, **local)
        print(cluster.address, flush=True)
        if not sys.stdin.readline():
            break
        cluster.remove_node(node, allow_graceful=False)
finally:
    cluster.shutdown()
"""

# Notes where each of its matches is played, and hangs in the third.
HANGING = """
import os, time, ray, ghostgames_env as gg

LOG = os.environ["ROUND_LOG"]

class Hanging(gg.Agent):
    def start(self, slots, seed):
        with open(LOG, "a") as log:
            print(ray.get_runtime_context().get_node_id(), len(ray.get_gpu_ids()), file=log)
        with open(LOG) as log:
            time.sleep(600 * (len(log.readlines()) == 3))

    def act(self, observation, mask, slot, first):
        return mask.argmax(axis=1)
"""


@pytest.fixture(scope="module")
def cluster(ray_stays_on_this_machine, tmp_path_factory):
    # In a process of its own, since Ray reads its settings when it is imported.
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", CLUSTER, str(port)], cwd=tmp_path_factory.mktemp("node"), **pipes
    ) as head:

        def replace_node():
            print(file=head.stdin, flush=True)
            assert head.stdout.readline()

        found = head.stdout.readline().strip()
        assert found.startswith("127.0.0.1:")
        client = f"ray://127.0.0.1:{port}"
        yield SimpleNamespace(address=found, client=client, replace_node=replace_node)


@pytest.fixture
def address(cluster):
    return cluster.address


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
    line = f"{TRAIN} --against trained --against mine:Stubborn --evaluate-against mine:Doomed"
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


@pytest.mark.parametrize(("way", "device", "gpus"), [("address", "cpu", 0), ("client", "auto", 1)])
def test_a_run_outlives_its_node_and_auto_reserves_a_gpu(cluster, way, device, gpus):
    Path("hanging.py").write_text(HANGING)
    log = Path("log")
    log.touch()
    line = (
        f"{TRAIN} --evaluate-against hanging:Hanging --seeds 1 --out run "
        f"--device {device} --ray {getattr(cluster, way)}"
    )
    with subprocess.Popen([sys.executable, "-m", "ghostgames_experiments", *line.split()]) as run:
        try:
            saved = Path("run/seed-1/checkpoints/step-0000000000128.json")
            while not (saved.exists() and log.read_text().count("\n") == 3):
                assert run.poll() is None
                time.sleep(0.2)
            cluster.replace_node()
            assert run.wait(400) == 0
        finally:
            run.kill()
    nodes, reserved = zip(*map(str.split, log.read_text().splitlines()), strict=True)
    assert (len(set(nodes)), set(reserved)) == (2, {str(gpus)})
    starts = json.loads(Path("run/seed-1/run.json").read_text())["starts"]
    assert [start["from_steps"] for start in starts] == [0, 128]
    assert Path("run/seed-1/checkpoints/step-0000000000512.json").exists()


def test_a_numbered_gpu_is_refused_since_ray_chooses(address):
    line = f"{TRAIN} --seeds 1,2 --out run --device cuda:1 --ray {address}"
    assert "give the device 'cuda', not 'cuda:1'" in ghostgames(line, code=1).stderr
    assert not Path("run").exists()


def test_an_address_where_nothing_listens_is_refused_and_leaves_no_folder():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        line = f"tournament casper random runner --ray 127.0.0.1:{reserved.getsockname()[1]}"
        assert "cannot join a Ray cluster" in ghostgames(line, code=1).stderr
    assert not Path("runs").exists()
