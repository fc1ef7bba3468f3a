import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.envs import InvalidActionEnvMultiBinary, InvalidActionEnvMultiDiscrete
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env as sb3_vec_env
from stable_baselines3.common.logger import configure
from stable_baselines3.common.vec_env import SubprocVecEnv, VecEnvWrapper

import ghostgames_env as gg
import toy_game
from cue_task import DelayedCue
from ghostgames_agents.sb3 import MaskableRecurrentPolicy, MaskableRecurrentPPO
from helpers import plain_match, sample

every_cell = pytest.mark.parametrize("cell", ["gru", "lstm"])


def stairs(tables=6, **options):
    options = {"players": 2, "steps": 7} | options
    return gg.sb3.make_vec_env("spooky_stairs", tables, on_illegal="raise", **options)


def small(env, cell="gru", policy="MlpPolicy", **arguments):
    shape = {"cell": cell, "memory_size": 16, "encoder": [16], "trunk": [16]}
    arguments = {"n_steps": 12, "seed": 0, "device": "cpu"} | arguments
    return MaskableRecurrentPPO(policy, env, policy_kwargs=shape, **arguments)


def sharpened(model):
    """A new policy is nearly uniform, whatever it remembers."""
    torch.nn.init.normal_(model.policy.action_net.weight, std=2)
    return model


@every_cell
@pytest.mark.parametrize("chunk_length", [None, 1, 4])
def test_a_replay_gives_the_rollouts_log_probabilities_and_values(cell, chunk_length):
    model = small(stairs(), cell, learning_rate=0, batch_size=24, chunk_length=chunk_length)
    sharpened(model).learn(3 * 6 * 12)
    seen, memory_matters = [], False
    for chunks in model._rollout.batches(24):
        inputs = chunks.observations, chunks.memory, chunks.starts, chunks.masks
        replay = model.policy.unroll(*inputs)
        log_prob = replay.distribution.log_prob(chunks.actions.flatten())
        torch.testing.assert_close(log_prob, chunks.old_log_prob, atol=1e-5, rtol=0)
        torch.testing.assert_close(replay.values, chunks.old_values, atol=1e-5, rtol=0)
        blank = model.policy.unroll(inputs[0], 0 * inputs[1], *inputs[2:])
        memory_matters |= not torch.allclose(blank.values, chunks.old_values, atol=1e-3)
        seen += chunks.old_values.tolist()
    assert memory_matters
    assert sorted(seen) == sorted(model.rollout_buffer.values.ravel().tolist())
    assert model.rollout_buffer.episode_starts[1:].any()
    assert model.logger.name_to_value["train/approx_kl"] < 1e-6


@every_cell
def test_a_new_game_clears_the_memory_of_its_own_table_alone(cell):
    env = stairs(3)
    model, observation = small(env, cell), env.reset()
    _, fresh = model.predict(observation)
    _, used = model.predict(observation, fresh)
    _, mixed = model.predict(observation, fresh, episode_start=np.array([False, True, False]))
    assert not np.allclose(used[0], fresh[0])
    np.testing.assert_array_equal(mixed[0], [used[0][0], fresh[0][1], used[0][2]])
    _, carried = model.predict(observation, episode_start=np.zeros(3, bool))
    np.testing.assert_array_equal(carried, model.predict(observation, mixed)[1])
    action, state = model.predict(observation[0], action_masks=env.action_masks()[0])
    assert action.shape == ()
    np.testing.assert_allclose(state[0], fresh[0][:1], atol=1e-6)


@every_cell
@pytest.mark.slow
def test_it_solves_a_masked_delayed_cue_that_maskable_ppo_cannot(cell):
    def score(model):
        return evaluate_policy(model.learn(16_000), sb3_vec_env(DelayedCue, 20, seed=99), 200)[0]

    arguments = {"n_steps": 8, "batch_size": 128, "learning_rate": 5e-3, "seed": 0}
    arguments |= {"ent_coef": 0.1, "n_epochs": 4}
    assert score(small(sb3_vec_env(DelayedCue, 32), cell, **arguments)) == 1
    if cell == "gru":
        env = sb3_vec_env(DelayedCue, 32)
        assert score(MaskablePPO("MlpPolicy", env, **arguments)) < 0.5


class Mislabelled(VecEnvWrapper):
    def reset(self):
        return self.venv.reset()

    def step_wait(self):
        return self.venv.step_wait()

    def env_method(self, name, *arguments, **keywords):
        results = self.venv.env_method(name, *arguments, **keywords)
        return [labels[::-1] for labels in results] if name == "labels" else results


def test_labels_reach_the_loss_and_not_the_policy():
    true, false = (
        sharpened(small(env, aux_coef=1)).learn(1) for env in (stairs(), Mislabelled(stairs()))
    )
    for played in ("observations", "actions", "log_probs", "values"):
        assert np.array_equal(*(getattr(model.rollout_buffer, played) for model in (true, false)))
    assert not torch.equal(true.policy.cell.weight_ih, false.policy.cell.weight_ih)


@pytest.mark.slow
def test_the_auxiliary_loss_alone_teaches_the_memory():
    env = sb3_vec_env(DelayedCue, 32)
    model = small(env, n_steps=8, batch_size=128, learning_rate=1e-2, aux_coef=1000).learn(4000)
    assert model.logger.name_to_value["train/aux_loss"] < 0.1 * np.log(3)


@pytest.mark.boundscheck
@pytest.mark.parametrize("players", [2, 3, 4])
def test_labels_are_what_perfect_recall_would_show_from_the_learners_seat(players):
    env = stairs(50, players=players, steps=22, disk_swap=True, recall="perfect", seed=0)
    observation, rng = env.reset(), np.random.default_rng(0)
    for _ in range(40):
        belief = observation[:, env.game.observation_layout["belief"]].reshape(50, 4, 4)
        np.testing.assert_array_equal(env.labels()[..., :4], belief)
        np.testing.assert_array_equal(env.labels()[..., 4], 1 - belief.sum(axis=2))
        observation = env.step(sample(env.action_masks(), rng))[0]
    single = gymnasium.make("ghostgames/SpookyStairs-v0").unwrapped
    single.reset()
    assert single.labels().shape == (4, 5)


def test_a_time_out_is_worth_the_value_of_its_last_observation_with_the_memory_of_that_game():
    class Endings(BaseCallback):
        def _on_step(self):
            steps.append((self.locals["observation"], self.locals["infos"][0]))
            return True

    steps, env = [], stairs(1, steps=22, max_turns=6)
    model = small(env, n_steps=3, learning_rate=0, gamma=0.5).learn(1, Endings())
    game = np.vstack([*(seen for seen, _ in steps), steps[-1][1]["terminal_observation"]])
    replay = model.policy.unroll(
        torch.tensor(game), model.policy.blank_memory(1), torch.zeros(4, 1)
    )
    expected = [0, 0, 0.5 * replay.values[-1].item()]
    assert model.rollout_buffer.rewards.ravel() == pytest.approx(expected, abs=1e-6)


@pytest.mark.filterwarnings("ignore:Training and eval env")
def test_masks_and_labels_survive_subprocesses_and_an_evaluation_callback(tmp_path):
    def one_table():
        name = "ghostgames_env:ghostgames/SpookyStairs-v0"
        return gymnasium.make(name, players=2, steps=7, on_illegal="raise")

    env = SubprocVecEnv([one_table] * 2, start_method="fork")
    evaluation = MaskableEvalCallback(stairs(), eval_freq=12, best_model_save_path=tmp_path)
    model = small(env, aux_coef=1)
    model.set_logger(configure(str(tmp_path), ["csv"]))
    model.learn(72, evaluation)
    env.close()
    header = (tmp_path / "progress.csv").read_text().splitlines()[0]
    assert {"eval/mean_reward", "train/aux_loss", "time/fps"} < set(header.split(","))
    assert (tmp_path / "best_model.zip").exists()


@every_cell
def test_a_saved_model_predicts_the_same_and_learns_on_with_other_tables(cell, tmp_path):
    model, observation = small(stairs(), cell, aux_coef=1).learn(1), stairs().reset()
    model.save(tmp_path / "model")
    model.policy.save(tmp_path / "policy")
    shape = {"cell": cell, "memory_size": 16, "encoder": [16], "trunk": [16]}
    alone = MaskableRecurrentPPO.load(tmp_path / "model", policy_kwargs=shape)
    for loaded in (alone, MaskableRecurrentPolicy.load(tmp_path / "policy")):
        assert np.array_equal(loaded.predict(observation)[1], model.predict(observation)[1])
    again = MaskableRecurrentPPO.load(tmp_path / "model", stairs(4))
    assert again.learn(1, reset_num_timesteps=False).num_timesteps == (6 + 4) * 12
    again.set_env(stairs(4))
    assert "train/aux_loss" in again.learn(1).logger.name_to_value


def weights_and_moments(model):
    state = model.policy.optimizer.state
    named = model.policy.named_parameters()
    return {name: (w.tolist(), state[w]["exp_avg"].tolist()) for name, w in named if w in state}


@pytest.mark.parametrize("how", ["load", "attribute", "attribute, then load"])
def test_the_auxiliary_loss_can_start_later_and_the_model_still_loads(how, tmp_path):
    path, model = tmp_path / "model.zip", small(stairs()).learn(1)
    before = weights_and_moments(model)
    if how != "load":
        model.aux_coef = 2
    if how != "attribute":
        model.save(path)
        model = MaskableRecurrentPPO.load(
            path, stairs(), **{"aux_coef": 2} if how == "load" else {}
        )
    assert weights_and_moments(model) == before
    assert "train/aux_loss" in model.learn(1).logger.name_to_value
    after = weights_and_moments(model)
    assert after.keys() - before.keys() == {"label_net.weight", "label_net.bias"}
    model.save(path)
    for keywords in ({}, {"aux_coef": 0}):
        again = MaskableRecurrentPPO.load(path, stairs(), **keywords)
        assert weights_and_moments(again) == after
        assert ("train/aux_loss" in again.learn(1).logger.name_to_value) == (not keywords)
    assert plain_match(stairs().game, [path, "random"], games=4)["games"] == 4


def test_a_model_with_a_label_shape_of_its_own_loads_as_an_agent(tmp_path):
    model = MaskableRecurrentPPO("MlpPolicy", stairs(), policy_kwargs={"label_shape": (4, 5)})
    model.save(tmp_path / "model.zip")
    assert MaskableRecurrentPPO.load(tmp_path / "model.zip").policy.label_shape == [4, 5]
    assert plain_match(stairs().game, [tmp_path / "model.zip", "random"], games=4)["games"] == 4


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_keywords_of_load_and_later_attributes_are_used_or_told_of(tmp_path):
    small(stairs()).save(path := tmp_path / "model.zip")
    model = MaskableRecurrentPPO.load(path, env=stairs(), chunk_length=4, ent_coef=0.5)
    assert model.learn(1)._rollout.chunk_length == 4
    model.chunk_length = 3
    assert model.learn(1)._rollout.chunk_length == 3
    with pytest.raises(ValueError, match="sets aux_coeff, cell, which the model does not read"):
        MaskableRecurrentPPO.load(path, cell="lstm", aux_coeff=2)
    with pytest.raises(ValueError, match="aux_coef must be"):
        MaskableRecurrentPPO.load(path, aux_coef=-1)


@pytest.mark.parametrize("algorithm", [MaskablePPO, MaskableRecurrentPPO])
def test_a_callback_sees_the_observation_that_was_acted_on_and_may_stop_training(algorithm):
    class Watching(BaseCallback):
        def _on_step(self):
            seen.append((self.model._last_obs, self.locals["obs_tensor"], self.locals["new_obs"]))
            return len(seen) < 6

    seen, model = [], algorithm("MlpPolicy", stairs(), n_steps=4, batch_size=24, device="cpu")
    model.learn(48, Watching())
    for step in range(4):
        assert np.array_equal(seen[step][0], seen[step][1])
        assert np.array_equal(seen[step][2], seen[step + 1][0])
    if algorithm is MaskableRecurrentPPO:
        assert model._last_obs is seen[-1][2]


def test_a_network_too_large_for_the_memory_is_refused():
    with pytest.raises(ValueError, match=r"the network would need about [\d,.]+ GB"):
        MaskableRecurrentPPO("MlpPolicy", stairs(), policy_kwargs={"trunk": [100_000] * 90})


def dict_cue():
    space = gymnasium.spaces.Dict({"cue": DelayedCue.observation_space})
    return gymnasium.wrappers.TransformObservation(DelayedCue(), lambda cue: {"cue": cue}, space)


@pytest.mark.parametrize(
    "make",
    [
        dict_cue,
        lambda: InvalidActionEnvMultiDiscrete([3, 4], ep_length=5, n_invalid_actions=2),
        lambda: InvalidActionEnvMultiBinary(3, ep_length=5, n_invalid_actions=1),
    ],
)
def test_other_spaces(make):
    env = sb3_vec_env(make, 2)
    extras = {"clip_range_vf": 0.1, "target_kl": 1.0, "batch_size": None}
    model = small(env, policy="MultiInputPolicy", **extras).learn(1)
    assert np.isfinite(model.logger.name_to_value["train/loss"])
    assert env.action_space.contains(
        model.predict(env.reset())[0][0].astype(env.action_space.dtype)
    )


@pytest.mark.parametrize(("n_steps", "chunk"), [(12, 12), (37, 37), (48, 24), (128, 32)])
def test_gradients_flow_through_about_32_steps_by_default(n_steps, chunk):
    assert small(stairs(1), n_steps=n_steps).learn(1)._rollout.chunk_length == chunk


def test_target_kl_stops_an_update_early():
    def updates(**arguments):
        model = small(stairs(), n_epochs=20, learning_rate=0.05, **arguments).learn(1)
        return model.policy.optimizer.state[model.policy.cell.weight_ih]["step"]

    assert 0 < updates(target_kl=1e-3) < updates() == 20


@pytest.mark.parametrize(
    ("env", "arguments", "message"),
    [
        (stairs, {"chunk_length": 5}, "must divide n_steps=12"),
        (stairs, {"chunk_length": 12, "batch_size": 6}, "chunk_length must be .* to 6"),
        (stairs, {"cell": "rnn"}, "'gru', 'lstm', 'mingru'"),
        (stairs, {"aux_coef": -1}, "aux_coef must be"),
        (
            lambda: gg.sb3.make_vec_env(toy_game.RULESET.id),
            {"aux_coef": 1},
            "echo-v0 has no labels",
        ),
        (lambda: "CartPole-v1", {"aux_coef": 1}, r"labels\(\) method"),
        (lambda: "CartPole-v1", {}, r"no action_masks\(\)"),
    ],
)
def test_what_cannot_work_is_named(env, arguments, message):
    with pytest.raises(ValueError, match=message):
        small(env(), **arguments).learn(1)
