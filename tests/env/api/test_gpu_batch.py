"""Batches on a GPU: on a simulated one always, and on a real one where there is one."""

import copy
import dataclasses
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import torch

import ghostgames_env as gg
import toy_game  # noqa: F401
from ghostgames_env.engine import LearnerBatch, inlined
from ghostgames_env.simulation import gpu, gpu_stepper
from ghostgames_env.simulation.jit import ptx
from ghostgames_env.transitions import SeatBatch
from helpers import OPTION_SETS, label, run_python
from simulated_gpu import needs_a_gpu

pytestmark = pytest.mark.gpu
STAIRS = gg.load("spooky_stairs", players=2, steps=5)
OTHERS = [("shell_game", {"follow": 3}), ("echo", {"players": 3})]
FIELDS = [field.name for field in dataclasses.fields(gg.Step)]


def assert_same(there, here):
    here = torch.from_numpy(here)
    torch.testing.assert_close(there.cpu(), here, atol=0, rtol=0)


def assert_same_steps(there, here):
    for name in FIELDS:
        assert_same(getattr(there, name), getattr(here, name))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options"),
    OPTION_SETS + OTHERS,
    ids=lambda x: label("", x) if isinstance(x, dict) else x,
)
def test_every_output_equals_the_cpus(name, options, card):
    game, rng = gg.load(name, **options), np.random.default_rng(0)
    there, here = (game.batch(70, seed=2**63 + 5, device=device) for device in ("cuda", "cpu"))
    out, ended = there.reset(), 0
    assert_same_steps(out, here.reset())
    for number in range(400):
        actions, where = there.random_actions(), rng.random(70) < 0.9 if number % 3 else None
        assert_same(actions, here.random_actions())
        step = there.step(actions, where, out=out if number % 2 else None)
        assert_same_steps(step, expected := here.step(here.random_actions(), where))
        ended += len(expected.final_observation)
    assert ended
    seats = rng.integers(game.players, size=70)
    assert_same(there.observe(torch.as_tensor(seats, device=card.device)), here.observe(seats))
    if game.truth_size:
        assert_same(there.truth(), here.truth())
    assert there.redealt == here.redealt
    assert_same_steps(there.reset(), here.reset())
    assert_same_steps(there.reset(seed=3), here.reset(seed=3))


def test_an_illegal_action_changes_nothing_at_its_table_and_is_reported_later(card):
    there, here = STAIRS.batch(5, device="cuda"), STAIRS.batch(5)
    there.reset(), here.reset()
    for wrong in (-1, 26, 2**40, 25):
        actions = here.random_actions()
        actions[3] = wrong
        step = there.step(actions.tolist())
        with pytest.raises(ValueError, match="illegal action at table 3"):
            there.check()
        assert_same_steps(step, here.step(actions, np.arange(5) != 3))
    there.step(actions * 0 - 1)
    card.wait()
    with pytest.raises(ValueError, match="illegal action"):
        there.random_actions()


def test_two_games_share_a_gpu(card):
    for game in (STAIRS, gg.load("shell_game")):
        there, here = game.batch(9, device="cuda"), game.batch(9)
        there.reset(), here.reset()
        assert_same(there.random_actions(), here.random_actions())


def test_a_step_never_waits_for_the_gpu(simulated_card):
    batch = STAIRS.batch(5, device="cuda")
    step, waits = batch.reset(), simulated_card.waits
    for _ in range(30):
        assert batch.step(batch.random_actions(), out=step) is step
    assert simulated_card.waits == waits


@needs_a_gpu
def test_steps_can_be_captured_in_a_graph_and_played_again_after_a_reset():
    there, here, graph = STAIRS.batch(99, device="cuda"), STAIRS.batch(99), torch.cuda.CUDAGraph()
    step = there.reset()
    with torch.cuda.graph(graph):
        for _ in range(10):
            there.step(there.random_actions(), out=step)
    there.reset(seed=4), here.reset(seed=4)
    for _ in range(5):
        graph.replay()
        assert_same_steps(step, [here.step(here.random_actions()) for _ in range(10)][-1])


def test_it_starts_from_positions_and_writes_into_the_callers_tensors(card):
    there, here = STAIRS.batch(4, device="cuda"), STAIRS.batch(4)
    position = {"steps": [3, 3, 0, 0], "covered": [True] * 4, "figures": [0, 1, 2, 3], "mover": 1}
    assert_same_steps(step := there.reset(positions=position), here.reset(positions=position))
    rollout = torch.ones(2, 4, STAIRS.observation_size, device=card.device)
    there.step(there.random_actions(), out=dataclasses.replace(step, observation=rollout[1]))
    assert_same(rollout[1], here.step(here.random_actions()).observation)
    assert rollout[0].all()
    assert torch.from_dlpack(step.seat).data_ptr() == step.seat.data_ptr()


def test_bad_input_is_refused_before_it_reaches_the_gpu(card):
    batch = STAIRS.batch(4, device="cuda")
    with pytest.raises(RuntimeError, match="call reset"):
        batch.random_actions()
    step, actions = batch.reset(), batch.random_actions()
    for call, message in [
        (lambda: batch.step(actions[:3]), "shape"),
        (lambda: batch.step(actions.float()), "whole numbers"),
        (lambda: batch.step(actions, where=actions), "booleans"),
        (lambda: batch.step(actions, out=STAIRS.batch(4).reset()), "a step of this batch"),
        (lambda: batch.step(actions, out=dataclasses.replace(step, seat=actions[:3])), "out.seat"),
        (lambda: batch.observe(2), "seat"),
        (lambda: copy.deepcopy(batch), "cannot be copied"),
        (lambda: SeatBatch(batch), "a CPU's batch"),
        (lambda: STAIRS.batch(10**8, device="cuda"), "100,000,000 tables would need .* GB on"),
        (lambda: STAIRS.batch(4, threads=2, device="cuda"), "threads is for the CPU"),
        (lambda: STAIRS.batch(4, device="tpu"), "'cpu', 'cuda' or 'cuda:N'"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_a_gpu_that_plays_otherwise_is_refused(card, monkeypatch):
    def faulty(stepper, actions, out):
        step(stepper, actions, out)
        out.rewards.mul_(-1)

    step = gpu_stepper.GpuStepper.step
    monkeypatch.setattr(gpu_stepper.GpuStepper, "step", faulty)
    with pytest.raises(RuntimeError, match="`rewards` differs at step"):
        gg.load("spooky_stairs", steps=3, max_turns=77).batch(4, device="cuda")


def test_without_a_gpu_or_the_extra_the_error_says_so(monkeypatch):
    monkeypatch.setattr("ghostgames_env.utils.extras._is_installed", lambda name: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(ValueError, match=r"cannot use the device 'cuda': torch .* (GPU|CUDA)"):
        STAIRS.batch(4, device="cuda")
    monkeypatch.setattr("ghostgames_env.utils.extras._is_installed", lambda name: name == "torch")
    with pytest.raises(ImportError, match=r"\[cuda\] extra"):
        STAIRS.batch(4, device="cuda")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "rival"),
    [
        ("spooky_stairs", "greedy"),
        ("casper", "heuristic"),
        ("shell_game", None),
        ("echo", "random"),
    ],
)
def test_every_kernel_compiles_to_ptx_that_rounds_as_the_cpu_does(
    name, rival, simulated_card, tmp_path
):
    game = gg.load(name)
    batch = game.batch(2, device="cuda")
    batch.reset().final_observation, batch.observe(0), game.truth_size and batch.truth()
    learner = LearnerBatch(game, 2, rival, None, "raise")
    learner.reset(0)
    learner.moved_to("cuda")
    assert len(simulated_card.loaded) == 5 + bool(game.truth_size)
    for kernel in simulated_card.loaded:
        code = ptx.ptx_of(*kernel).decode()
        assert f".entry {ptx.ENTRY}(" in code
        # Without ".rn" the driver would be free to fuse a product with a sum.
        assert not re.search(r"\bfma\.|\.approx|\.ftz|\b(add|sub|mul)\.f\d|\.extern", code)
        if sys.platform == "linux":
            (assembler,) = Path(*find_spec("nvidia.cuda_nvcc").submodule_search_locations).rglob(
                "ptxas"
            )
            (tmp_path / "kernel.ptx").write_text(code)
            subprocess.run([assembler, "-arch=sm_90", "kernel.ptx"], cwd=tmp_path, check=True)


@inlined
def exponential(row, arguments):
    arguments[0][row] = np.exp(arguments[0][row])
    return 0


def test_a_function_that_a_gpu_would_round_otherwise_is_named():
    import numba

    with pytest.raises(ValueError, match=r"calls .*exp.*look such values up"):
        ptx.ptx_of(exponential, numba.typeof((np.zeros(1),)))


@pytest.mark.slow
def test_ptx_is_cached(tmp_path):
    code = (
        "import os, sys; os.environ['NUMBA_CACHE_DIR'] = sys.argv[1]\n"
        "import numba, numpy as np, ghostgames_env as gg\n"
        "from ghostgames_env.simulation import chance, table_work\n"
        "from ghostgames_env.simulation.jit.ptx import ptx_of\n"
        "states = gg.load('casper')._simulator.blank\n"
        "arrays = states, np.zeros(1, chance.DICE_DTYPE), np.zeros(1, int)\n"
        "print(ptx_of(table_work.draw_action, numba.typeof(arrays)))"
    )
    first, second = (run_python("-c", code, tmp_path) for _ in range(2))
    assert first.stdout == second.stdout
    assert ["compiling" in run.stderr for run in (first, second)] == [True, False]


def test_the_driver_gets_each_word_on_torchs_stream_and_in_its_context(monkeypatch):
    import ctypes
    from types import SimpleNamespace

    def call(name, *arguments):
        if name == "cuLaunchKernel":
            addresses = (ctypes.POINTER(ctypes.c_int64) * 3).from_address(arguments[-2])
            arguments = *arguments[:-2], [address[0] for address in addresses]
        calls.append((name, *arguments))

    calls = []
    monkeypatch.setattr(gpu, "_call", call)
    monkeypatch.setattr(gpu, "_context_of", lambda index: f"context {index}")
    monkeypatch.setattr(torch.cuda, "current_stream", lambda _: SimpleNamespace(cuda_stream=77))
    gpu.Gpu(torch.device("cuda:1"))._launch("kernel", 5, np.array([300, -1, 2**40]))
    assert calls == [
        ("cuCtxPushCurrent", "context 1"),
        ("cuLaunchKernel", "kernel", 5, 1, 1, 64, 1, 1, 0, 77, [300, -1, 2**40]),
        ("cuCtxPopCurrent",),
    ]
