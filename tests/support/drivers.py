"""One way to drive every adapter, so that a test can hold them all to the same promise."""

from typing import NamedTuple

import gymnasium
import numpy as np
import pettingzoo
import pytest

import ghostgames_env as gg
from helpers import GYM_IDS


class Turn(NamedTuple):
    """The next decision of table 0, and how the last action ended a game, if it did."""

    observation: np.ndarray | None
    mask: np.ndarray | None
    seat: int | None
    rewards: dict | None = None  # by seat, for the seats that the adapter pays
    final: dict | None = None  # likewise, their last observations
    terminated: bool = False
    truncated: bool = False
    illegal: bool = False

    def trace(self):
        return repr([part.tolist() if isinstance(part, np.ndarray) else part for part in self])


def nth_legal(turn, number):
    legal = np.flatnonzero(turn.mask)
    return int(legal[number % len(legal)])


class Driver:
    """After a game ends, the turn holds the first decision of the next."""

    def play(self, turn, steps):
        turns = [turn]
        for number in range(steps):
            turns.append(self.step(nth_legal(turns[-1], number)))
        return turns

    def trace(self, seed, steps):
        return [turn.trace() for turn in self.play(self.reset(seed), steps)]


class BatchDriver(Driver):
    def __init__(self, name, **options):
        self.env = gg.load(name, **options).batch(1)

    def reset(self, seed=None):
        return self.turn(self.env.reset(seed))

    def step(self, action):
        return self.turn(self.env.step([action]))

    def turn(self, step):
        turn = Turn(step.observation[0], step.action_mask[0], step.seat[0])
        if not len(step.final_observation):
            assert not step.rewards.any()
            return turn
        ending = dict(enumerate(step.rewards[0])), dict(enumerate(step.final_observation[0]))
        return Turn(*turn[:3], *ending, step.terminated[0], step.truncated[0])


class AECDriver(Driver):
    def __init__(self, name, **options):
        self.env = pettingzoo.make("aec", f"ghostgames/{name}-v0", **options)

    def reset(self, seed=None):
        self.env.reset(seed=seed)
        return self.decision()

    def decision(self):
        seen, reward, _, _, info = self.env.last()
        assert reward == 0
        return Turn(seen["observation"], seen["action_mask"], info["seat"])

    def step(self, action):
        self.env.step(action)
        if not any(self.env.last()[2:4]):
            return self.decision()
        rewards, final, illegal = {}, {}, False
        for _ in self.env.agent_iter():
            seen, reward, terminated, truncated, info = self.env.last()
            rewards[info["seat"]], final[info["seat"]] = reward, seen["observation"]
            illegal |= info["illegal_action"]
            self.env.step(None)
        return Turn(*self.reset()[:3], rewards, final, terminated, truncated, illegal)


class ParallelDriver(Driver):
    def __init__(self, name, **options):
        self.env = pettingzoo.make("parallel", f"ghostgames/{name}-v0", **options)

    def reset(self, seed=None):
        return self.decision(*self.env.reset(seed=seed))

    def decision(self, observations, infos):
        seat = infos["player_0"]["to_move"]
        seen = observations[f"player_{seat}"]
        return Turn(seen["observation"], seen["action_mask"], seat)

    def step(self, action):
        seen, rewards, terminated, truncated, infos = self.env.step(
            dict.fromkeys(self.env.possible_agents, action)
        )
        if self.env.agents:
            assert not any(rewards.values())
            return self.decision(seen, infos)
        return Turn(
            *self.reset()[:3],
            dict(enumerate(rewards.values())),
            dict(enumerate(view["observation"] for view in seen.values())),
            all(terminated.values()),
            all(truncated.values()),
            any(info["illegal_action"] for info in infos.values()),
        )


class GymDriver(Driver):
    def __init__(self, name, **options):
        self.env = gymnasium.make(GYM_IDS[name], **options)

    def reset(self, seed=None):
        observation, info = self.env.reset(seed=seed)
        assert np.array_equal(info["action_mask"], self.env.action_masks())
        return Turn(observation, info["action_mask"], info["seat"])

    def step(self, action):
        observation, reward, terminated, truncated, info = self.env.step(action)
        assert np.array_equal(info["action_mask"], self.env.action_masks())
        if not (terminated or truncated):
            assert reward == 0
            return Turn(observation, info["action_mask"], info["seat"])
        ending = {info["seat"]: reward}, {info["seat"]: observation}, terminated, truncated
        return Turn(*self.reset()[:3], *ending, info["illegal_action"])


class GymVectorDriver(Driver):
    def __init__(self, name, **options):
        self.env = gymnasium.make_vec(GYM_IDS[name], 1, **options)

    def reset(self, seed=None):
        return self.decision(*self.env.reset(seed=seed))

    def decision(self, observations, infos):
        assert np.array_equal(infos["action_mask"], self.env.action_masks())
        return Turn(observations[0], infos["action_mask"][0], infos["seat"][0])

    def step(self, action):
        observations, rewards, terminated, truncated, infos = self.env.step([action])
        turn = self.decision(observations, infos)
        if not (terminated[0] or truncated[0]):
            assert rewards[0] == 0
            return turn
        seat, illegal = (infos["final_info"][key][0] for key in ("seat", "illegal_action"))
        ending = {seat: rewards[0]}, {seat: infos["final_obs"][0]}, terminated[0], truncated[0]
        return Turn(*turn[:3], *ending, illegal)


class SB3Driver(Driver):
    def __init__(self, name, **options):
        self.env = gg.sb3.make_vec_env(name, 1, **options)

    def reset(self, seed=None):
        if seed is not None:
            self.env.seed(seed)
        return self.decision(self.env.reset(), self.env.reset_infos[0])

    def decision(self, observations, info):
        assert np.array_equal([info["action_mask"]], self.env.env_method("action_masks"))
        return Turn(observations[0], info["action_mask"], info["seat"])

    def step(self, action):
        observations, rewards, dones, (info,) = self.env.step(np.array([action]))
        turn = self.decision(observations, info)
        if not dones[0]:
            assert rewards[0] == 0
            return turn
        seat, truncated = info["terminal_seat"], info["TimeLimit.truncated"]
        ending = {seat: rewards[0]}, {seat: info["terminal_observation"]}, not truncated, truncated
        return Turn(*turn[:3], *ending, info["illegal_action"])


LEARNERS = [GymDriver, GymVectorDriver, SB3Driver]
ADAPTERS = [AECDriver, ParallelDriver, *LEARNERS]
every_learner = pytest.mark.parametrize("driver", LEARNERS)
every_adapter = pytest.mark.parametrize("driver", ADAPTERS)
every_interface = pytest.mark.parametrize("driver", [BatchDriver, *ADAPTERS])
