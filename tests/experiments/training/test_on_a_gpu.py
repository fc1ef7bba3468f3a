"""Every algorithm trains with its network on a GPU, and its agent then plays without one."""

import pytest
import torch

import ghostgames_env as gg
from ghostgames_experiments import train
from helpers import plain_match

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
SECRET = gg.load("spooky_stairs", players=2, steps=7, secret_swaps=True)


@pytest.mark.parametrize(
    ("game", "config"),
    [
        (gg.load("spooky_stairs", recall="rivals_only"), {}),
        (SECRET, {"algorithm": "recurrent", "self_play": True, "settings": {"frames": 2}}),
        (SECRET, {"algorithm": "mmd", "settings": {"cell": "delta", "optimizer": "muon"}}),
        (SECRET, {"algorithm": "pbs", "settings": {"tables": 256}}),
        (SECRET, {"algorithm": "ppo"}),
        (gg.load("casper", players=2), {"algorithm": "td"}),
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
