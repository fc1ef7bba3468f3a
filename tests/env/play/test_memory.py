"""One agent object in several places plays as separate objects would."""

from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest

import ghostgames_agents
import ghostgames_env as gg
from ghostgames_env.engine import AgentHandle
from helpers import GYM_IDS, plain_match, sample

GAME = gg.load("spooky_stairs", players=2, steps=9)


def nth_legal(mask, counts):
    return (mask.cumsum(axis=1) > (counts % mask.sum(axis=1))[:, None]).argmax(axis=1)


class Lazy:
    """`start` assigns the very value that `__init__` did."""

    def __init__(self):
        self.hidden = None

    def start(self, slots, seed):
        self.hidden = None

    def act(self, observation, mask, slot, first):
        self.hidden = (self.hidden or 0) + 1
        return nth_legal(mask, np.full(len(mask), self.hidden))


class Slotted:
    __slots__ = ("hidden",)
    start, act = Lazy.start, Lazy.act


class Wrapper:
    def __init__(self):
        self.inner = [ghostgames_agents.load("greedy", GAME)]

    def start(self, slots, seed):
        self.inner[0].start(slots, seed)

    def act(self, *turn):
        return self.inner[0].act(*turn)


def namespace():
    agent = SimpleNamespace(hidden=None)
    agent.start, agent.act = (getattr(Lazy, name).__get__(agent) for name in ("start", "act"))
    return agent


def interleaved_traces(rivals):
    envs = [gymnasium.make_vec(GYM_IDS[GAME.name], 4, opponents=r, **GAME.options) for r in rivals]
    infos = [env.reset(seed=seed)[1] for seed, env in enumerate(envs)]
    rng, trace = np.random.default_rng(0), []
    for _ in range(40):
        for number, env in enumerate(envs):
            observation, *_, infos[number] = env.step(sample(infos[number]["action_mask"], rng))
            trace.append(observation)
    return np.array(trace)


@pytest.mark.parametrize(
    "build", [Lazy, Slotted, Wrapper, namespace, lambda: ghostgames_agents.load("reader", GAME)]
)
def test_a_shared_agent_plays_as_separate_ones_do(build):
    assert np.array_equal(interleaved_traces([build()] * 2), interleaved_traces([build(), build()]))


def test_all_but_its_memory_is_the_users_own_and_its_class_is_left_as_it_was():
    class Counting(Lazy):
        calls = 0

        def act(self, *turn):
            self.calls += 1
            return super().act(*turn)

    agent, attributes = Counting(), dict(vars(Counting))
    plain_match(GAME, [agent, "random"], games=2)
    once = agent.calls
    plain_match(GAME, [agent, "random"], games=2)
    assert (agent.calls, agent.hidden) == (2 * once, once)
    assert dict(vars(Counting)) == attributes


def gymnasium_turns(agent, seed):
    env = gymnasium.make(GYM_IDS[GAME.name], opponents="greedy", **GAME.options)
    observation, info = env.reset(seed=seed)
    while True:
        yield (action := agent.choose(observation, info))
        observation, _, terminated, _, info = env.step(action)
        if terminated:
            observation, info = env.reset()


def pettingzoo_turns(agent, seed):
    env = gg.spooky_stairs_v0.env(**GAME.options)
    env.reset(seed=seed)
    while True:
        observation, _, terminated, _, info = env.last()
        if terminated:
            env.reset()
            continue
        yield (action := agent.choose(observation, info))
        env.step(action)


@pytest.mark.parametrize("turns", [gymnasium_turns, pettingzoo_turns])
@pytest.mark.parametrize("is_started", [False, True])
def test_choosing_in_two_environments_in_turn_keeps_their_memories_apart(turns, is_started):
    def actions(agents):
        for agent in agents * is_started:
            agent.start(2, 0)
        loops = [turns(agent, seed) for seed, agent in enumerate(agents)]
        return [next(loop) for _ in range(300) for loop in loops]

    shared, *own = (ghostgames_agents.load("greedy", GAME) for _ in range(3))
    assert actions([shared, shared]) == actions(own)


def test_choosing_at_each_table_of_a_vec_env_plays_as_the_same_agent_on_the_batch_does():
    env = gg.sb3.make_vec_env(GAME, 8, opponents="greedy", seed=0)
    one_by_one, at_once = (ghostgames_agents.load("greedy", GAME) for _ in range(2))
    at_once.start(8, 0)
    observations, infos = env.reset(), env.reset_infos
    for _ in range(60):
        first = np.array([info["first"] for info in infos])
        actions = at_once.act(observations, env.action_masks(), np.arange(8), first)
        assert list(map(one_by_one.choose, observations, infos)) == actions.tolist()
        observations, _, _, infos = env.step(actions)


def test_a_seed_given_to_start_makes_choosing_repeatable_and_infos_are_plain_dicts():
    def actions():
        agent = ghostgames_agents.load("random", GAME)
        agent.start(2, 7)
        loops = [gymnasium_turns(agent, seed) for seed in range(2)]
        return [next(loop) for _ in range(50) for loop in loops]

    assert actions() == actions()
    _, info = gymnasium.make(GYM_IDS[GAME.name]).reset()
    assert type(info) is dict


class ByDict:
    def start(self, slots, seed):
        self.seen = {}

    def act(self, observation, mask, slot, first):
        for each, is_first in zip(slot.tolist(), first, strict=True):
            if is_first:
                self.seen[each] = []
            self.seen[each].append(1)
        return nth_legal(mask, np.array([len(self.seen[each]) for each in slot.tolist()]))


@pytest.mark.parametrize("agent", ["greedy", "reader", "bluffer", Wrapper(), ByDict()])
def test_a_slot_that_is_given_anothers_memory_plays_as_that_one_does(agent):
    game, tables = gg.load("spooky_stairs", players=2, secret_swaps=True), 64
    handle, batch = AgentHandle(agent, game), game.batch(tables)
    handle.start(4 * tables, 0)
    step = batch.reset()
    for _ in range(30):
        slots = 2 * np.arange(tables) + step.seat
        handle.copy_slots(slots, slots + 2 * tables)
        original, twin = (
            handle.call("act", step.observation, step.action_mask, each, step.first)
            for each in (slots, slots + 2 * tables)
        )
        assert np.array_equal(original, twin)
        # Spoil the twins, so that only a copy can put them right.
        handle.call("act", step.observation, step.action_mask, slots + 2 * tables, slots >= 0)
        step = batch.step(batch.random_actions())


def test_a_memory_that_is_not_by_slot_cannot_be_copied():
    class Sideways(Lazy):
        def start(self, slots, seed):
            self.hidden = np.zeros((3, slots))

    handle = AgentHandle(Sideways(), GAME)
    handle.start(8, 0)
    with pytest.raises(ValueError, match="'Sideways': its memory 'hidden' cannot be copied"):
        handle.copy_slots(np.array([0]), np.array([1]))
