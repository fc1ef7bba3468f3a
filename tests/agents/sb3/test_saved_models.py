"""Users' own Stable-Baselines3 .zip files as agents."""

import json
import zipfile

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

import ghostgames_env as gg
from ghostgames_agents import load
from ghostgames_agents.sb3 import MaskableRecurrentPPO
from helpers import GYM_IDS, ROOT, plain_match, sample

GAME = gg.load("spooky_stairs", players=2, steps=7)
SAMPLES = ROOT / "tests/samples/sb3-models"


@pytest.mark.parametrize(
    ("algorithm", "policy", "arguments", "frames"),
    [
        (MaskablePPO, "MlpPolicy", {}, 1),
        (MaskablePPO, "MlpPolicy", {}, 3),
        (PPO, "MlpPolicy", {}, 1),
        (DQN, "MlpPolicy", {"buffer_size": 100}, 1),
        (RecurrentPPO, "MlpLstmPolicy", {"policy_kwargs": {"n_lstm_layers": 2}}, 1),
        (MaskableRecurrentPPO, "MlpPolicy", {"policy_kwargs": {"cell": "lstm"}, "aux_coef": 1}, 2),
    ],
)
def test_a_saved_model_likes_what_it_predicts_and_keeps_to_the_mask(
    algorithm, policy, arguments, frames, tmp_path
):
    plain = gg.sb3.make_vec_env(GAME, 8)
    env, rng = VecFrameStack(plain, frames), np.random.default_rng(0)
    model = algorithm(policy, env, seed=0, device="cpu", **arguments)
    model.save(tmp_path / "größer.zip")
    generator = torch.get_rng_state()
    agent = load(tmp_path / "größer.zip", GAME)
    assert torch.equal(generator, torch.get_rng_state())
    agent.start(8, 0)
    stacked, first, state = env.reset(), np.ones(8, bool), None
    for _ in range(20):
        expected, state = model.predict(stacked, state, first, deterministic=True)
        turn = stacked[:, -GAME.observation_size :], np.ones((8, 26), bool), np.arange(8), first
        assert np.array_equal(agent.probabilities(*turn).argmax(axis=1), expected)
        agent.act(*turn)
        stacked, _, first, _ = env.step(sample(plain.action_masks(), rng))
    results = [plain_match(GAME, [tmp_path / "größer.zip", "random"], games=50) for _ in range(2)]
    assert results[0] == results[1]


@pytest.mark.filterwarnings("ignore")
def test_a_zip_that_is_no_model_of_this_game_names_the_cause(tmp_path):
    MaskablePPO("MlpPolicy", gg.sb3.make_vec_env(GAME), device="cpu").save(tmp_path / "stairs.zip")
    (tmp_path / "half.zip").write_bytes((tmp_path / "stairs.zip").read_bytes()[:999])
    zipfile.ZipFile(tmp_path / "empty.zip", "w").close()
    for name, message in [
        ("stairs", "it plays 'spooky_stairs-v0', not 'casper-v0'"),
        ("half", "zip"),
        ("empty", "it holds no model"),
        ("missing", "No such file"),
    ]:
        with pytest.raises(ValueError, match=f"cannot load the SB3 model .*{name}.zip.*{message}"):
            load(tmp_path / f"{name}.zip", gg.load("casper"))


@pytest.mark.parametrize(
    "wrapped",
    [
        VecNormalize,
        lambda env: VecNormalize(VecFrameStack(env, 2)),
        lambda env: VecFrameStack(VecNormalize(env), 2),
    ],
)
def test_a_normaliser_is_applied_live_or_from_its_file_and_is_never_left_out(wrapped, tmp_path):
    env = wrapped(plain := gg.sb3.make_vec_env(GAME, 8))
    model = MaskablePPO("MlpPolicy", env, n_steps=16, learning_rate=0.01, device="cpu").learn(256)
    model.save(path := tmp_path / "model.zip")
    normalizer = model.get_vec_normalize_env()
    normalizer.save(tmp_path / "scale.pkl")
    with pytest.raises(ValueError, match=":normalizer=FILE"):
        load(path, GAME)
    normalizer.training = False
    agents = load(model, GAME), load(f"{path}:normalizer={tmp_path}/scale.pkl", GAME)
    assert [agent.recall for agent in agents] == ["none"] * 2
    scaled, first = env.reset(), np.ones(8, bool)
    for agent in agents:
        agent.start(8, 0)
    for _ in range(12):
        masks = plain.action_masks()
        expected = model.policy.get_distribution(torch.tensor(scaled), masks).distribution.probs
        for agent in agents:
            turn = plain._learner.view().observation, masks, np.arange(8), first
            assert agent.probabilities(*turn) == pytest.approx(expected.detach().numpy(), abs=1e-5)
            agent.act(*turn)
        scaled, _, first, _ = env.step(masks.argmax(axis=1))


def one_table(**options):
    return gymnasium.make(GYM_IDS["spooky_stairs"], **GAME.options | options)


def test_a_model_from_under_normalize_observation_is_refused(tmp_path):
    env = gymnasium.wrappers.NormalizeObservation(one_table())
    MaskablePPO("MlpPolicy", env, device="cpu").save(tmp_path / "model.zip")
    with pytest.raises(ValueError, match="a wrapper scaled its observations"):
        load(tmp_path / "model.zip", GAME)


@pytest.mark.parametrize("padding", ["reset", "zero"])
def test_frames_are_padded_as_gymnasium_padded_them(padding, tmp_path):
    stacked = gymnasium.wrappers.FrameStackObservation(one_table(), 3, padding_type=padding)
    env = gymnasium.wrappers.FlattenObservation(stacked)
    model = MaskablePPO("MlpPolicy", env, device="cpu")
    model.save(tmp_path / "model.zip")
    agent = load(f"{tmp_path}/model.zip:padding={padding}", GAME)
    agent.start(1, 0)
    frames, info = env.reset(seed=0)
    for _ in range(20):
        expected = model.policy.get_distribution(torch.tensor(frames[None])).distribution.probs
        turn = frames[None, -GAME.observation_size :], np.ones((1, 26), bool), [0], [info["first"]]
        np.testing.assert_allclose(agent.probabilities(*turn), expected.detach(), atol=1e-7)
        agent.act(*turn)
        frames, _, ended, _, info = env.step(info["action_mask"].argmax())
        if ended:
            frames, info = env.reset()


@pytest.mark.filterwarnings("error::UserWarning")
def test_settings_follow_a_models_path(tmp_path):
    model = MaskablePPO("MlpPolicy", one_table(recall="perfect"), n_steps=8, batch_size=8)
    model.learn(1).save(path := tmp_path / "lr:rate=0.01")  # SB3 adds no .zip to this
    assert load(path, GAME).recall == "perfect"
    assert load(f"{path}:recall=none", GAME).recall == "none"
    agent = load(f"{path}:recall=Perfect,deterministic=true", GAME)
    assert agent.recall == "perfect"
    turn = np.zeros((1, GAME.observation_size), np.float32), np.ones((1, 26), bool), [0], [True]
    assert agent.probabilities(*turn).max() == 1
    for settings, message in [
        ("recal=perfect", "Did you mean 'recall'"),
        ("recall=some", "'none' or 'perfect'"),
        ("padding=reset", "stacks no frames"),
    ]:
        with pytest.raises(ValueError, match=message):
            load(f"{path}:{settings}", GAME)


@pytest.mark.filterwarnings("ignore:.*That seat loses the game")
@pytest.mark.parametrize(
    ("name", "algorithm"),
    [
        ("maskable", MaskablePPO),
        ("gru", MaskableRecurrentPPO),
        ("lstm-with-labels", MaskableRecurrentPPO),
    ],
)
def test_a_model_saved_by_the_first_release_plays_as_it_did_and_trains_on(name, algorithm):
    played = plain_match(GAME, [SAMPLES / f"{name}.zip", "random"], games=200)
    assert played["agents"][0]["wins"] == json.loads((SAMPLES / "wins.json").read_text())[name]
    more = {"aux_coef": 2} if algorithm is MaskableRecurrentPPO else {}
    model = algorithm.load(SAMPLES / f"{name}.zip", gg.sb3.make_vec_env(GAME, 4), **more)
    assert model.learn(1, reset_num_timesteps=False).num_timesteps == 64
