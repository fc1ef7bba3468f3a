import numpy as np
import pytest
import ray
from ray.rllib.env.multi_agent_env_runner import MultiAgentEnvRunner
from ray.rllib.env.wrappers.pettingzoo_env import ParallelPettingZooEnv, PettingZooEnv
from ray.rllib.utils.pre_checks.env import check_multiagent_environments

import ghostgames_env as gg
from ecosystem_helpers import Referee, env_of, every_setting, example, printed_intervals
from helpers import sample

every_wrapper = pytest.mark.parametrize(
    ("wrapper", "api"), [(PettingZooEnv, "env"), (ParallelPettingZooEnv, "parallel_env")]
)


@pytest.fixture(autouse=True)
def no_cluster(monkeypatch):
    monkeypatch.setattr(ray, "init", lambda *_, **__: pytest.fail("RLlib tried to start Ray"))


def test_the_example_learns_to_beat_random_without_a_cluster():
    # With this, whatever needs a cluster raises instead of starting one.
    ((low, _),) = printed_intervals("train_rllib.py", RAY_ENABLE_AUTO_CONNECT="0")
    assert low > 70


@every_setting
@every_wrapper
@pytest.mark.filterwarnings("ignore:.*illegal action")
def test_conformance_and_whole_games(name, options, wrapper, api):
    env, options = env_of(name, api, options)
    env = wrapper(env)
    check_multiagent_environments(env)
    referee, rng = Referee(name, options, seed=5), np.random.default_rng(0)
    agents = [f"player_{seat}" for seat in range(options["players"])]
    for seed in (5, None, None, None):
        views, over = env.reset(seed=seed)[0], False
        while not over:
            (mover,) = (agent for agent, view in views.items() if view["action_mask"].any())
            observation, mask = views[mover]["observation"], views[mover]["action_mask"]
            referee.check_view(agents.index(mover), observation, mask)
            action = sample(mask, rng)
            views, rewards, terminated, truncated, _ = env.step({mover: action})
            endings = terminated["__all__"], truncated["__all__"]
            referee.check_result(action, [rewards.get(agent, 0) for agent in agents], *endings)
            over = any(endings)
        assert sorted(views) == agents


@every_setting
def test_episodes_pay_every_seat_that_decided_its_return(name, options):
    config = example("train_rllib.py")["ppo_config"](gg.load(name, **options), seed=5)
    runner = MultiAgentEnvRunner(config.env_runners(num_envs_per_env_runner=1))
    referee = Referee(name, options, seed=5)
    episodes = runner.sample(num_episodes=8)
    assert len(episodes) == 8
    for episode in episodes:
        parts = {int(agent[-1]): part for agent, part in episode.agent_episodes.items()}
        actions = {seat: list(part.get_actions()) for seat, part in parts.items() if len(part)}
        for _ in range(sum(map(len, actions.values()))):
            referee.step = referee.batch.step([actions[referee.step.seat[0]].pop(0)])
        assert referee.step.terminated[0] or referee.step.truncated[0]
        for seat in actions:
            assert parts[seat].get_return() == pytest.approx(referee.step.rewards[0, seat])
            assert parts[seat].is_terminated == referee.step.terminated[0]
            assert parts[seat].is_truncated == referee.step.truncated[0]


@every_setting
def test_ppo_updates_on_any_setting(name, options):
    training, game = example("train_rllib.py"), gg.load(name, **options)
    before, after = (training["train"](game, rounds).actor.weight for rounds in (0, 1))
    assert after.isfinite().all()
    assert not after.equal(before)
