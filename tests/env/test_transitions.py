"""Each seat's own transitions, against a plain diary of what every seat saw and did."""

from collections import defaultdict

import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_env.transitions import SeatBatch, SeatEnv
from helpers import label, pettingzoo_module, sample

# Casper has extra and forfeited turns. With a low `max_turns`, some of its seats never decide.
SETTINGS = [
    ("spooky_stairs", {"players": 4, "steps": 5, "play_on": True}),
    ("spooky_stairs", {"players": 2, "steps": 6, "max_turns": 5, "secret_swaps": True}),
    ("casper", {"players": 2, "sight": 6}),
    ("casper", {"players": 4, "max_turns": 8}),
]
every_setting = pytest.mark.parametrize(
    ("name", "options"), SETTINGS, ids=[label(*entry) for entry in SETTINGS]
)
COLUMNS = [name for name in gg.transitions.Transitions.__annotations__ if name != "extras"]


def small_batch(tables=3, **keywords):
    return SeatBatch(gg.load("spooky_stairs", players=2, steps=9).batch(tables), **keywords)


@every_setting
def test_every_seat_gets_its_own_steps_rewards_and_memory(name, options):
    game, rng, tables = gg.load(name, **options), np.random.default_rng(0), 3
    seats = SeatBatch(game.batch(tables, seed=1), memory=[100])
    step, diaries, endings = seats.reset(), defaultdict(list), {}
    for tick in range(400):
        actions, moving = sample(step.action_mask, rng), rng.random(tables) < 0.9
        for table in np.flatnonzero(moving):
            seen = step.observation[table].copy(), step.action_mask[table].copy()
            diaries[step.game_id[table], step.seat[table]].append((*seen, actions[table], tick))
        game_ids = step.game_id
        step.observation[:] = -1  # a step's arrays are its reader's
        step = seats.step(
            actions, moving, memory=seats.memory + 1, game=game_ids, tick=np.full(tables, tick)
        )
        ended = np.flatnonzero(step.terminated | step.truncated)
        for table, finals in zip(ended, step.final_observation, strict=True):
            endings[game_ids[table]] = step.rewards[table], finals, step.truncated[table]

    got = seats.collect()
    assert len(endings) >= 3
    for (game_id, seat), diary in diaries.items():
        rows = np.flatnonzero((got.extras["game"] == game_id) & (got.seat == seat))
        if game_id not in endings:
            assert len(diary) - 1 <= len(rows) <= len(diary)
            assert not got.reward[rows].any()
            continue
        returns, finals, truncated = endings[game_id]
        observations, masks, actions, ticks = map(np.array, zip(*diary, strict=True))
        before_the_last = [0] * (len(diary) - 1)
        expected = {
            "table": [game_id % tables] * len(diary),
            "first": [1, *before_the_last],
            "observation": observations,
            "action_mask": masks,
            "memory": 100 + np.arange(len(diary))[:, None],
            "action": actions,
            "reward": np.float32([*before_the_last, returns[seat]]),
            "terminated": [*before_the_last, not truncated],
            "truncated": [*before_the_last, truncated],
            "next_observation": [*observations[1:], finals[seat]],
            "next_action_mask": [*masks[1:], np.zeros(game.num_actions)],
            "next_memory": 101 + np.arange(len(diary))[:, None],
            "next_row": [*rows[1:], -1],
        }
        for column, values in expected.items():
            assert np.array_equal(getattr(got, column)[rows], values), column
        assert np.array_equal(got.extras["tick"][rows], ticks)
    assert len(seats.collect()) == 0


@every_setting
def test_a_pettingzoo_loop_gives_the_same_as_a_batch(name, options):
    env = SeatEnv(pettingzoo_module(name).env(**options), memory=np.zeros(2))
    seats = SeatBatch(env.game.batch(1, seed=4), memory=np.zeros(2))
    seats.reset()
    rng, paid = np.random.default_rng(0), np.zeros(env.game.players)
    for seed in (4, None):
        env.reset(seed)
        for _ in env.agent_iter():
            view, reward, terminated, truncated, info = env.last()
            if terminated or truncated:
                paid[info["seat"]] += reward
                env.step(None)
                continue
            action = sample(view["action_mask"], rng)
            env.step(action, memory=env.memory + action, twice=2 * action)
            seats.step([action], memory=seats.memory + action, twice=[2 * action])
    ours, theirs = env.collect(), seats.collect()
    for column in COLUMNS:
        assert np.array_equal(getattr(ours, column), getattr(theirs, column)), column
    assert np.array_equal(ours.extras["twice"], 2 * ours.action)
    assert np.bincount(ours.seat, ours.reward, len(paid)) == pytest.approx(paid)


def test_collecting_often_loses_and_repeats_nothing():
    def tags(every):
        seats, rng, collected = small_batch(), np.random.default_rng(0), []
        step = seats.reset()
        for tick in range(1, 61):
            step = seats.step(sample(step.action_mask, rng), tag=3 * tick + np.arange(3))
            if tick % every == 0:
                collected += seats.collect().extras["tag"].tolist()
        return collected

    assert tags(every=1) == tags(every=60)
    assert 180 - 3 <= len(set(tags(every=1))) <= 180


def test_a_reset_drops_open_decisions_and_memory_and_links_no_two_games():
    seats = small_batch(tables=1, memory=0.0)
    assert seats.collect().observation.shape == (0, 157)
    for _ in range(2):
        step = seats.reset()
        for _ in range(2):
            assert seats.memory == 0
            step = seats.step(step.action_mask.argmax(axis=1), memory=[1.0])
    got = seats.collect()
    assert (got.first.tolist(), got.next_row.tolist()) == ([True, True], [-1, -1])


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"actions": [25, 25, 25]}, "illegal"),
        ({"memory": np.zeros((3, 5))}, r"memory must be int64 of shape \(3, 2\)"),
        ({"memory": np.full((3, 2), 0.5)}, "It is float64"),
        ({"value": 1.0}, r"value must be float64 of shape \(3,\)"),
        ({"other": np.zeros(3)}, r"the same extras, \['value'\]"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(keywords, message):
    results = []
    for is_disturbed in (True, False):
        seats = small_batch(memory=[0, 0])
        step = seats.reset()
        for tick in range(4):
            good = {"actions": step.action_mask.argmax(axis=1), "value": np.full(3, tick / 2)}
            if is_disturbed and tick:
                with pytest.raises(ValueError, match=message):
                    seats.step(**good | keywords)
            step = seats.step(**good)
        results.append(seats.collect())
    for column in COLUMNS:
        assert np.array_equal(*(getattr(result, column) for result in results))


def test_what_cannot_be_followed_is_refused():
    with pytest.raises(ValueError, match="AEC environment"):
        SeatEnv(gg.casper_v0.parallel_env())
    with pytest.raises(ValueError, match=r"from game.batch\(\)"):
        SeatBatch(gg.load("casper"))
    batch = gg.load("casper").batch(2)
    batch.reset()
    with pytest.raises(RuntimeError, match="on the wrapper itself"):
        SeatBatch(batch).step(batch.random_actions())
