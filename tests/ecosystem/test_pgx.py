import json

import jax
import pytest

from ecosystem_helpers import printed_intervals
from ghostgames_experiments.speed import on_gpu, own_work, timing
from helpers import command


def test_the_benchmark_sets_batch_steps_beside_pgx():
    report = json.loads(command("bench --peers --repeats 1 --json").stdout)
    rows = [row for row in report["comparisons"] if row["beside"]["game"] == "Pgx tic_tac_toe"]
    assert [(row["ours"]["threads"], row["beside"]["observation_size"]) for row in rows] == [
        (1, 18),
        (2, 18),
    ]
    assert report["missing_extras"] == []


@pytest.mark.filterwarnings("ignore")
def test_the_gpus_benchmark_sets_each_size_beside_pgx_and_filling(simulated_card, monkeypatch):
    """All on the CPU, and with no CUDA graph."""
    devices, empty, task = jax.devices, on_gpu.torch.empty, on_gpu.Task
    for owner, name, value in [
        (jax, "default_backend", lambda: "gpu"),
        (jax, "devices", lambda platform=None: devices()),
        (on_gpu.torch, "empty", lambda *size, device=None, **named: empty(*size, **named)),
        (on_gpu.torch.cuda, "get_device_name", lambda device: "simulated"),
        (on_gpu, "Task", lambda *given, device: task(*given)),
        (on_gpu, "TABLE_COUNTS", [8]),
        (on_gpu, "TRAINING_TABLES", {"cuda": 16, "cpu": 8}),
        (on_gpu, "_graphed", lambda step, *_: timing.timed(lambda: bool([step()]))),
        (own_work, "_STEPS_TO_MIX", 2),
    ]:
        monkeypatch.setattr(owner, name, value)
    report = json.loads(command("bench --device cuda --repeats 1 --json").stdout)
    assert [row["beside"]["game"] for row in report["comparisons"]] == [
        *("Pgx leduc_holdem", "spooky_stairs", "Pgx backgammon", "casper", "spooky_stairs")
    ]
    assert report["machine"]["gpu"] == "simulated"


def test_the_jax_example_learns():
    ((low, _),) = printed_intervals("train_jax.py")
    assert low > 65
