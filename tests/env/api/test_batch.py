"""Batch, playouts and their dice."""

import dataclasses
import multiprocessing
import re
import signal
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import ghostgames_env as gg
from casper_helpers import H
from dice_oracle import playable_games
from helpers import every_game, every_option_set

pytestmark = pytest.mark.boundscheck


def same_step(one, other):
    return all(map(np.array_equal, dataclasses.astuple(one), dataclasses.astuple(other)))


def run(batch, steps):
    return [batch.reset(), *(batch.step(batch.random_actions()) for _ in range(steps))]


@every_option_set
def test_single_games_and_the_batch_agree_move_for_move(name, options):
    game, tables, seats = gg.load(name, **options), 3, range(options.get("players", 4))
    batch, rng = game.batch(tables, seed=5), np.random.default_rng(0)
    dealers = [playable_games(game, 5, table, tables) for table in range(tables)]
    singles = [next(dealer) for dealer in dealers]
    step, finished = batch.reset(), 0
    while finished < 5:
        for table, single in enumerate(singles):
            seat = single.state.current_player
            assert (step.seat[table], step.game_id[table]) == (seat, single.game_id)
            assert step.first[table] == (seat not in single.decided)
            assert np.flatnonzero(step.action_mask[table]).tolist() == single.state.legal_actions()
            assert np.array_equal(step.observation[table], single.state.observation(seat))
            assert np.array_equal(batch.observe(1)[table], single.state.observation(1))
        actions, moving = batch.random_actions(), rng.random(tables) < 0.8
        step = batch.step(np.where(moving, actions, -7), where=moving)
        finals = list(step.final_observation)
        for table, single in enumerate(singles):
            if moving[table]:
                single.play(actions[table])
            assert step.rewards[table].tolist() == single.state.returns()
            assert step.truncated[table] == single.state.truncated
            assert step.terminated[table] == (single.over and not single.state.truncated)
            if single.over:
                assert np.array_equal(finals.pop(0), [single.state.observation(s) for s in seats])
                singles[table] = next(dealers[table])
                finished += 1
        assert not finals


@every_game
def test_step_has_the_documented_shapes_and_types(name):
    game = gg.load(name, players=3)
    step, size = game.batch(5).reset(), game.observation_size
    assert {key: (value.shape, value.dtype) for key, value in vars(step).items()} == {
        "observation": ((5, size), np.float32),
        "action_mask": ((5, game.num_actions), bool),
        "seat": ((5,), np.int64),
        "first": ((5,), bool),
        "game_id": ((5,), np.int64),
        "rewards": ((5, 3), np.float64),
        "terminated": ((5,), bool),
        "truncated": ((5,), bool),
        "final_observation": ((0, 3, size), np.float32),
    }


@every_game
def test_threads_change_nothing(name):
    game = gg.load(name, max_turns=40)
    alone, shared = (run(game.batch(3333, threads=threads), 80) for threads in (1, 3))
    assert all(map(same_step, alone, shared))
    assert same_step(game.playouts(999, seed=4), game.playouts(999, seed=4, threads=3))


@every_game
@pytest.mark.parametrize("tables", [1, 7])
def test_a_game_id_plays_the_same_at_any_batch_size_and_in_playouts(name, tables):
    game = gg.load(name, players=3)
    playouts, steps = game.playouts(500, seed=2), run(game.batch(tables, seed=2), 900)
    decisions, ended = np.zeros(500, int), 0
    for before, after in zip(steps, steps[1:], strict=False):  # noqa: RUF007
        decisions[before.game_id] += 1
        ids = before.game_id[after.terminated]
        assert np.array_equal(playouts.returns[ids], after.rewards[after.terminated])
        assert np.array_equal(playouts.decisions[ids], decisions[ids])
        ended += len(ids)
    assert ended >= 2 * tables


def test_a_seats_dice_do_not_depend_on_anyones_actions():
    game = gg.load("spooky_stairs", players=2, steps=100, first_player=0)
    one, other = game.batch(20), game.batch(20)
    steps, roll = (one.reset(), other.reset()), game.observation_layout["roll"]
    for _ in range(24):
        assert np.array_equal(steps[0].observation[:, roll], steps[1].observation[:, roll])
        steps = one.step(one.random_actions()), other.step(steps[1].action_mask.argmax(axis=1))


def test_dice_and_random_actions_are_fair_and_independent():
    game = gg.load("spooky_stairs", first_player=0)
    batch, roll = game.batch(60_000), game.observation_layout["roll"]
    step, actions = batch.reset(), batch.random_actions()
    first = step.observation[:, roll].argmax(axis=1)
    second = batch.step(actions).observation[:, roll].argmax(axis=1)
    die = np.array([1, 1, 1, 1, 2]) / 6
    for one, other in ((first, second), (first[::2], first[1::2])):
        counts = np.bincount(5 * one + other)
        assert stats.chisquare(counts, np.outer(die, die).ravel() * len(one)).pvalue > 0.001
    assert stats.chisquare(np.bincount(actions[first == 4])[4:]).pvalue > 0.001


def test_random_actions_are_uniform_over_all_26():
    game = gg.load("spooky_stairs", disk_swap=True, secret_swaps=True)
    batch = game.batch(20_000)
    position = {"steps": [0] * 4, "covered": [True] * 4, "figures": [0, 1, 2, 3]}
    batch.reset(positions=position | {"mover": 0, "roll": "ghost"})
    counts = np.bincount(batch.random_actions())
    assert (len(counts), counts[:8].sum()) == (26, 0)
    assert stats.chisquare(counts[8:]).pvalue > 0.001


@every_game
def test_an_unseeded_reset_goes_on_and_a_seeded_one_starts_over(name):
    batch = gg.load(name).batch(4, seed=3)
    start = batch.reset()
    assert start.game_id.tolist() == [0, 1, 2, 3]
    assert batch.reset().game_id.tolist() == [4, 5, 6, 7]
    assert same_step(batch.reset(seed=3), start)
    assert not same_step(batch.reset(seed=2**64 - 1), start)


def test_positions_start_the_first_games_only():
    game = gg.load("casper", players=2)
    positions = [
        {"discs": [[68, H, H, H], [n, H, H, H]], "mover": 0, "spin": [1, 2]} for n in (1, 2)
    ]
    batch = game.batch(2)
    step = batch.reset(seed=1, positions=positions)
    assert np.array_equal(step.observation, [game.state_from(p).observation(0) for p in positions])
    assert np.array_equal(batch.observe([0, 1])[1], game.state_from(positions[1]).observation(1))
    step = batch.step([8, 8])
    assert step.terminated.all()
    assert not step.observation[:, game.observation_layout["progress"]].any()


@every_game
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda a: np.r_[a[:-1], 15], "illegal action 15 by seat . at table 2; the legal actions"),
        (lambda a: np.r_[a[:-1], -1], "illegal action -1"),
        (lambda a: np.r_[a[:-1], a[-1] + 2**32], "illegal action 42949"),
        (lambda a: [*a[:-1].tolist(), 2**70], "actions must be whole numbers"),
        (lambda a: np.full(3, 2**64 - 1, np.uint64), "18446744073709551615"),
        (lambda a: a + 0.5, "actions must be whole numbers, not float64"),
        (lambda a: a > 0, "actions must be whole numbers, not bool"),
        (lambda a: a[:2], re.escape("actions must have shape (3,), not (2,)")),
        (lambda a: a[:, None], re.escape("not (3, 1)")),
        (lambda a: [[0], 1, 2], "actions must be an array of whole numbers"),
        (lambda a: None, "must have shape"),
    ],
)
def test_a_refused_step_changes_no_table(name, spoil, message):
    batch, twin = (gg.load(name).batch(3) for _ in range(2))
    batch.reset(), twin.reset()
    actions = batch.random_actions()
    with pytest.raises(ValueError, match=message):
        batch.step(spoil(actions))
    assert same_step(batch.step(actions), twin.step(actions))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda b: b.step(b.random_actions(), where=[0, 1, 2]), "where must be booleans"),
        (lambda b: b.step(b.random_actions(), where=[True]), "where must have shape"),
        (lambda b: b.observe(4), "seat must be a whole number from 0 to 3, not 4"),
        (lambda b: b.observe([0, -1, 0]), "seat must be from 0 to 3, not -1"),
        (lambda b: b.reset(seed=-1), "seed must be"),
        (lambda b: b.reset(seed=1, positions=[{}]), "positions must be a list of 3 items"),
        (lambda b: b.reset(positions=[{}] * 3), r"positions\[0\]: position lacks 'discs'"),
        (lambda b: b.reset(positions={"discs": [[H] * 4] + [[-1] * 4] * 3}), "game is over"),
        (lambda b: b.game.batch(0), "the number of tables must be"),
        (lambda b: b.game.batch(10**8), "GB of memory"),
        (lambda b: b.game.batch(1, threads=0), "threads must be a whole number from 1 to 256"),
        (lambda b: b.game.playouts(-1), "games must be"),
        (lambda b: b.game.playouts(10**10), "GB of memory"),
        (lambda b: b.game.playouts(1, seed=1.5), "seed must be"),
    ],
)
def test_other_bad_arguments_are_named_and_change_nothing(call, message):
    batch, twin = (gg.load("casper").batch(3) for _ in range(2))
    batch.reset(), twin.reset()
    with pytest.raises(ValueError, match=message):
        call(batch)
    assert same_step(batch.step(twin.random_actions()), twin.step(twin.random_actions()))


def test_a_batch_needs_a_reset_first():
    batch = gg.load("casper").batch(1)
    for call in (
        lambda: batch.step([0]),
        batch.random_actions,
        batch.truth,
        lambda: batch.observe(0),
    ):
        with pytest.raises(RuntimeError, match=r"call reset\(\) first"):
            call()


def test_games_without_a_decision_are_passed_over_and_counted():
    game = gg.load("casper", max_turns=1)
    batch = game.batch(1)
    *_, last = run(batch, 200)
    silent = game.playouts(int(last.game_id[0])).decisions == 0
    assert batch.redealt == silent.sum() > 50


def test_a_thousand_such_games_in_a_row_raise():
    batch = gg.load("casper", max_turns=1, spinner=[(1, 2)] * 9999 + [(1, 4)]).batch(20)
    with pytest.raises(RuntimeError, match=r"1,000 games .* in a row ended before anyone"):
        batch.reset()
    with pytest.raises(RuntimeError, match="reset"):
        batch.random_actions()


@pytest.mark.parametrize("threads", [1, 2])
def test_hours_of_locked_games_can_be_interrupted(threads):
    game = gg.load("casper", players=2, spinner=[(5, 6)], max_turns=1_000_000)
    game.playouts(1)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    try:
        with pytest.raises(KeyboardInterrupt):
            game.playouts(1_000_000, threads=threads)
    finally:
        signal.signal(signal.SIGALRM, previous)


def decisions_on_two_threads():
    return gg.load("spooky_stairs").playouts(1000, threads=2).decisions.sum()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_threads_work_in_a_child_process(method):
    expected = decisions_on_two_threads()
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(decisions_on_two_threads).get(timeout=200) == expected


@every_game
def test_a_step_writes_into_the_callers_arrays(name):
    game = gg.load(name, players=2, max_turns=12)
    plain, batch = game.batch(9, seed=1), game.batch(9, seed=1)
    plain.reset()
    rollout, step = np.ones((60, 9, game.observation_size), np.float32), batch.reset()
    for row in rollout:
        out, expected = replace(step, observation=row), plain.step(plain.random_actions())
        assert batch.step(batch.random_actions(), out=out) is out
        assert (out.observation is row, out.rewards is step.rewards) == (True, True)
        np.testing.assert_equal(vars(out), vars(expected))


def test_arrays_that_do_not_fit_are_refused_and_no_table_moves():
    batch = gg.load("casper").batch(4)
    step, before = batch.reset(), batch.truth()
    for name, array in [
        ("observation", step.observation[:3]),
        ("observation", np.asfortranarray(step.observation)),
        ("rewards", step.rewards.astype(np.float32)),
        ("seat", np.broadcast_to(step.seat, 4)),
        ("first", step.first.tolist()),
    ]:
        with pytest.raises(ValueError, match=f"out.{name} must be a writable, contiguous"):
            batch.step(batch.random_actions(), out=replace(step, **{name: array}))
    with pytest.raises(ValueError, match="out must be a Step"):
        batch.step(batch.random_actions(), out=step.observation)
    assert np.array_equal(batch.truth(), before)
