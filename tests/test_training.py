import json

import numpy as np
import pytest
import torch
from ghostgames_agents.ppo import PPOSettings, PPOTrainer

import ghostgames_env as gg
from ghostgames_agents import load
from ghostgames_agents.checkpoint import save_checkpoint
from ghostgames_experiments import match
from ghostgames_experiments.training import train
from helpers import ROOT

GAME = gg.load("spooky_stairs", players=2, recall="perfect")


def quietly(*report):
    pass


def test_training_learns_to_beat_random_and_records_how(tmp_path):
    reports = []
    steps = train(GAME, tmp_path, ["random"], 150_000, 3, lambda *report: reports.append(report))
    assert steps == reports[-1][0] >= 150_000
    assert match(GAME, [tmp_path, "random"], games=2000, seed=3)["agents"][0]["ci95"][0] > 0.7
    run = json.loads((tmp_path / "run.json").read_text())
    assert (run["game"], run["options"], run["seed"]) == (GAME.id, GAME.options, 3)
    for name in ("run.json", "agent.json"):
        written, sample = (
            folder / name for folder in (tmp_path, ROOT / "tests/samples/run-format-1")
        )
        assert json.loads(written.read_text()).keys() == json.loads(sample.read_text()).keys()


def test_the_same_seed_trains_the_same_agent(tmp_path):
    weights = []
    for folder, seed in (("a", 2**63), ("b", 2**63), ("c", 0)):
        train(GAME, tmp_path / folder, ["random", "forgetful"], 1, seed, quietly)
        weights.append((tmp_path / folder / "agent.safetensors").read_bytes())
    assert weights[0] == weights[1] != weights[2]


@pytest.mark.parametrize("game", [GAME, gg.load("casper", players=3)])
def test_the_saved_agent_plays_as_the_torch_policy_does(game, tmp_path):
    trainer = PPOTrainer(game, ["random"], 0, PPOSettings(learning_rate=0.02))
    trainer.learn(1, quietly)
    save_checkpoint(trainer.agent(), tmp_path, 1)
    agent, step = load(tmp_path, game), game.batch(4000).reset()
    inputs = step.observation, step.action_mask, np.arange(4000), step.first
    policy = trainer.model.policy.get_distribution(torch.tensor(step.observation), step.action_mask)
    expected = policy.distribution.probs.detach().numpy()
    np.testing.assert_allclose(agent.probabilities(*inputs), expected, atol=1e-5)
    agent.start(4000, 0)
    shares = np.bincount(agent.act(*inputs), minlength=game.num_actions) / 4000
    assert shares == pytest.approx(expected.mean(axis=0), abs=0.025)


def test_ctrl_c_keeps_what_was_learnt(tmp_path):
    def interrupt(steps, mean_return):
        if steps > 10_000:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(GAME, tmp_path, ["random"], 10**9, 0, interrupt)
    assert 10_000 < json.loads((tmp_path / "agent.json").read_text())["steps"] < 30_000
    assert load(tmp_path, GAME).recall == "perfect"


def test_a_folder_in_use_is_never_touched(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for out in (tmp_path, tmp_path / "notes.txt"):
        with pytest.raises(ValueError, match="already in use"):
            train(GAME, out, ["random"], 1, 0, quietly)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("opponent", ["gredy", "test_match:raising"])
def test_a_run_that_cannot_start_leaves_its_folder_free(tmp_path, opponent):
    with pytest.raises((ValueError, RuntimeError), match=opponent):
        train(GAME, tmp_path, [opponent], 1, 0, quietly)
    assert not list(tmp_path.iterdir())
