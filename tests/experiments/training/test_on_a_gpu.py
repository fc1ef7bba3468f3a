"""Training on a GPU, as far as it can be tested with and without one."""

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

import ghostgames_env as gg
from ghostgames_experiments import train
from ghostgames_experiments.training.config import RunConfig
from helpers import plain_match
from simulated_gpu import needs_a_gpu
from training_helpers import trained, trainer_for

pytestmark = pytest.mark.gpu
SECRET = gg.load("spooky_stairs", players=2, steps=7, secret_swaps=True)


@needs_a_gpu
@pytest.mark.parametrize(
    ("game", "config"),
    [
        (gg.load("spooky_stairs", recall="rivals_only"), {}),
        (SECRET, {"algorithm": "recurrent", "self_play": True, "settings": {"frames": 2}}),
        (SECRET, {"algorithm": "mmd", "settings": {"cell": "delta", "optimizer": "muon"}}),
        (SECRET, {"algorithm": "pbs", "settings": {"tables": 256}}),
        (SECRET, {"algorithm": "ppo"}),
        (gg.load("casper", players=2), {"algorithm": "td"}),
        (gg.load("casper"), {"algorithm": "recurrent", "against": ["heuristic", "runner"]}),
    ],
)
def test_it_trains_resumes_and_leaves_the_gpus_generator_alone(game, config, runs_here):
    before = torch.cuda.get_rng_state()
    train(game, "run", steps=20_000, device="cuda", evaluations=1, evaluation_games=20, **config)
    for steps, device in ((40_000, "cuda"), (60_000, "cpu")):
        run = train(game, "run", resume=True, steps=steps, device=device)
        assert run["history"][-1]["steps"] >= steps
    assert torch.equal(before, torch.cuda.get_rng_state())
    assert plain_match(game, ["run"] * game.players, games=4)["games"] >= 4


@pytest.mark.parametrize(
    ("algorithm", "against", "settings", "moves"),
    [
        ("recurrent", ["greedy", "random"], {"teacher": "greedy", "aux_coef": 1}, True),
        ("mmd", ["greedy"], {}, True),
        ("recurrent", ["greedy", "guesser"], {}, False),
        ("recurrent", ["greedy"], {"teacher": "guesser"}, False),
    ],
)
def test_games_that_move_to_the_gpu_teach_exactly_the_same(
    algorithm, against, settings, moves, simulated_card, monkeypatch
):
    def trainer():
        game = gg.load("spooky_stairs", players=3, steps=5, recall="rivals_only")
        return trained(trainer_for(game, algorithm, against, hidden=[16], **settings), 1000)

    here = trainer()
    monkeypatch.setattr("ghostgames_agents.training.shard.GPU", "cpu")
    there = trainer()
    assert bool(there.rollout.shards[0].on_gpu) == moves
    torch.testing.assert_close(
        there.network.state_dict(), here.network.state_dict(), atol=0, rtol=0
    )


def test_a_rollout_never_waits_for_the_gpu(simulated_card, monkeypatch):
    class Spy(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, arguments=(), keywords=None):
            used.add(operation.__name__.partition(".")[0])
            return operation(*arguments, **keywords or {})

    monkeypatch.setattr("ghostgames_agents.training.shard.GPU", "cpu")
    rollout, used = trainer_for(SECRET, "mmd", cell="mingru", frames=2).rollout, set()
    monkeypatch.setattr(torch.Tensor, "numpy", None)
    with Spy():
        rollout._play(*rollout.shards)
    assert "addmm" in used
    assert not used & {"_local_scalar_dense", "nonzero", "masked_select", "equal"}
    assert not simulated_card.waits


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"device": "cpu"}, (5_000_000, 1024, 4096)),
        ({}, (80_000_000, 16_384, 65_536)),
        ({"device": "auto"}, (80_000_000, 16_384, 65_536)),
        ({"steps": 1000}, (1000, 1024, 4096)),
        ({"steps": 20_000_000}, (20_000_000, 4096, 16_384)),
        ({"steps": 10**9}, (10**9, 16_384, 65_536)),
        ({"settings": {"tables": 64}}, (5_000_000, 64, 4096)),
        ({"algorithm": "mmd"}, (16_000_000, 8192, 32_768)),
        ({"algorithm": "ppo"}, (1_000_000, 512, 2048)),
    ],
)
def test_a_gpu_gets_larger_batches_but_never_fewer_updates(given, expected, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    config = RunConfig.from_data({"game": "spooky_stairs", "device": "cuda"} | given)
    assert (config.steps, config.settings.tables, config.settings.batch_size) == expected
    assert RunConfig.from_data(config.to_data()) == config
