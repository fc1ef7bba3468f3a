"""Stable-Baselines3 models and policies as agents, while they train."""

import copy

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.torch_layers import FlattenExtractor

import ghostgames_env as gg
from ghostgames_agents import load
from ghostgames_agents.sb3 import MaskableRecurrentPPO
from helpers import plain_match

GAME = gg.load("spooky_stairs", players=2, steps=7)
SHORT = {"n_steps": 8, "batch_size": 32, "n_epochs": 1}
ALGORITHMS = {
    MaskablePPO: ("MlpPolicy", SHORT),
    PPO: ("MlpPolicy", SHORT),
    RecurrentPPO: ("MlpLstmPolicy", SHORT | {"policy_kwargs": {"lstm_hidden_size": 8}}),
    DQN: ("MlpPolicy", {"buffer_size": 100, "learning_starts": 0}),
    MaskableRecurrentPPO: ("MlpPolicy", SHORT | {"aux_coef": 1}),
}
pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore:.*That seat loses the game")


def new_model(algorithm, game=GAME, **arguments):
    policy, usual = ALGORITHMS[algorithm]
    env = gg.sb3.make_vec_env(game, 4)
    return algorithm(policy, env, seed=0, device="cpu", **usual | arguments)


def liking(agent):
    """The logits behind a move, which also tell apart agents that play their likeliest."""
    observation = np.random.default_rng(0).random((3, GAME.observation_size), np.float32)
    policy = agent._policy
    return policy(observation, np.zeros((3, policy.memory_width), np.float32))[0]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_in_self_play_it_has_its_current_weights_and_a_copy_stays_as_it_was(algorithm, tmp_path):
    model = new_model(algorithm)
    model.env.set_opponents(model)
    live = load(model.policy, GAME)
    model.learn(32)
    frozen, before = copy.deepcopy(load(model, GAME)), liking(live)
    model.learn(32).save(tmp_path / "model.zip")
    assert np.array_equal(liking(frozen), before)
    assert not np.array_equal(liking(live), before)
    assert np.array_equal(liking(live), liking(load(tmp_path / "model.zip", GAME)))
    results = [plain_match(GAME, [a, "random"], games=20) for a in (model, tmp_path / "model.zip")]
    assert results[0]["agents"][1] == results[1]["agents"][1]


class Noisy(FlattenExtractor):
    def __init__(self, space):
        super().__init__(space)
        self.flatten = torch.nn.Sequential(torch.nn.Dropout(), torch.nn.BatchNorm1d(*space.shape))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_playing_leaves_no_trace_in_the_model(algorithm):
    model = new_model(algorithm, policy_kwargs={"features_extractor_class": Noisy}).learn(32)
    policy = model.policy
    policy.set_training_mode(True)

    def traces():
        latest = getattr(getattr(policy, "action_dist", None), "distribution", None)
        weights = [array.tolist() for array in policy.state_dict().values()]
        modes = [layer.training for layer in policy.modules()]
        return id(latest), weights, modes, torch.get_rng_state().tolist(), np.random.get_state()[2]  # noqa: NPY002

    before = traces()
    plain_match(GAME, [model, policy], games=10)
    assert traces() == before


def test_our_policy_can_be_copied_after_an_update():
    model = new_model(MaskableRecurrentPPO).learn(32)
    snapshot = copy.deepcopy(model.policy)
    assert np.array_equal(liking(load(snapshot, GAME)), liking(load(model, GAME)))


@pytest.mark.parametrize("algorithm", [MaskablePPO, DQN])
@pytest.mark.parametrize("recall", ["rivals_only", "none", "perfect"])
def test_a_model_keeps_the_view_that_it_trained_with(algorithm, recall, tmp_path):
    model = new_model(algorithm, gg.load("spooky_stairs", players=2, steps=9, recall=recall))
    for _ in range(2):  # before it has learnt, only the stamp tells
        model.save(tmp_path / "model.zip")
        for form in (model, model.policy, tmp_path / "model.zip"):
            own, _ = plain_match(GAME, [form, "random"], games=2)["agents"]
            assert (own["recall"], own["trained_under"]) == (recall, {"steps": 9})
        model.learn(32)


def test_the_view_is_that_of_its_last_environment(tmp_path):
    model = new_model(MaskablePPO).learn(32)
    model.set_env(gg.sb3.make_vec_env("spooky_stairs", 4, players=2, recall="rivals_only"))
    model.learn(32).save(tmp_path / "model.zip")
    assert load(model, GAME).recall == load(tmp_path / "model.zip", GAME).recall == "rivals_only"


def test_what_cannot_play_is_refused():
    model = new_model(PPO)
    with pytest.raises(
        ValueError, match=r"PPO cannot play: it plays 'spooky_stairs-v0', not 'casper-v0'"
    ):
        load(model, gg.load("casper"))
    with pytest.raises(ValueError, match="a model or its policy"):
        load(model.env, GAME)
