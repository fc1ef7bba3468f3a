import gymnasium
import pytest
import torch
from tensordict import TensorDict
from torchrl.envs import GymEnv, MarlGroupMapType, PettingZooWrapper, check_env_specs

import ghostgames_env as gg
from ecosystem_helpers import Referee, env_of, every_setting, example, printed_intervals
from helpers import GYM_IDS, every_game, pettingzoo_module

pytestmark = pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested")


def test_the_example_learns_to_beat_random():
    ((low, _),) = printed_intervals("train_torchrl.py")
    assert low > 70


def wrapped(env):
    one_group = {"player": env.possible_agents}
    return PettingZooWrapper(env, use_mask=True, return_state=True, group_map=one_group)


@every_setting
@pytest.mark.parametrize("groups", list(MarlGroupMapType))
def test_conformance(name, options, groups):
    # The check takes it for granted that no game ends within three steps.
    long = {key: value for key, value in options.items() if key not in ("steps", "max_turns")}
    env = pettingzoo_module(name).env(on_illegal="raise", **long)
    check_env_specs(PettingZooWrapper(env, use_mask=True, return_state=True, group_map=groups))


@every_setting
@pytest.mark.parametrize("api", ["env", "parallel_env"])
def test_whole_games_through_the_pettingzoo_wrapper(name, options, api):
    def any_legal(tensordict):
        mask = tensordict["player", "action_mask"]
        return tensordict.set(
            ("player", "action"), (mask * (1 + torch.rand(mask.shape))).argmax(-1)
        )

    torch.manual_seed(0)
    env, options = env_of(name, api, options, on_illegal="raise")
    env = wrapped(env)
    referee = Referee(name, options, seed=5)
    for seed in (5, None, None):
        start = env.reset(seed=seed)
        steps = env.rollout(2000, any_legal, tensordict=start, auto_reset=False)
        for step in steps.unbind(0):
            seat = int(step["player", "info", "to_move"][0])
            mover, after = step["player"][seat], step["next"]
            referee.check_view(seat, mover["observation", "observation"], mover["action_mask"])
            rewards = after["player", "reward"].flatten().tolist()
            referee.check_result(mover["action"], rewards, after["terminated"], after["truncated"])
        assert steps["next", "done"][-1]


@every_setting
def test_the_vector_wrapper_keeps_masks_rewards_and_final_observations(name, options):
    torch.manual_seed(0)
    env = example("train_torchrl.py")["make_env"](gg.load(name, **options), 16)
    check_env_specs(env)
    # After a step that ended some games, TorchRL's bare reset() gives their stale observations.
    start = env.reset(TensorDict(_reset=torch.ones(16, 1, dtype=torch.bool), batch_size=16), seed=3)
    steps = env.rollout(120, tensordict=start, auto_reset=False, break_when_any_done=False)
    plain = gymnasium.make_vec(GYM_IDS[name], 16, **options)
    observation, info = plain.reset(seed=3)
    for step in steps.unbind(1):
        assert step["observation"].tolist() == observation.tolist()
        assert step["action_mask"].tolist() == info["action_mask"].tolist()
        observation, rewards, terminated, truncated, info = plain.step(step["action"].numpy())
        assert step["next", "reward"].flatten().tolist() == pytest.approx(rewards.tolist())
        assert step["next", "terminated"].flatten().tolist() == terminated.tolist()
        assert step["next", "truncated"].flatten().tolist() == truncated.tolist()
        for table in (terminated | truncated).nonzero()[0]:
            assert step["next", "observation"][table].tolist() == info["final_obs"][table].tolist()
        if (terminated | truncated).all():  # TorchRL then resets, though the tables have dealt
            observation, info = plain.reset()
    assert steps["next", "done"].any()


@every_game
@pytest.mark.filterwarnings("ignore:.*illegal action")
def test_an_environment_can_be_made_by_its_id(name):
    env = GymEnv(GYM_IDS[name], players=3)
    check_env_specs(env)
    assert env.unwrapped.game == gg.load(name, players=3)
