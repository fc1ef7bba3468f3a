"""The belief tracker, and the agents that act on beliefs."""

import itertools
import random
from collections import Counter

import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_agents import BeliefTracker, load
from helpers import Recorder, plain_match, played, walk
from spooky_helpers import DISKS, FEINT, GHOST, SWAP, at, stairs

LINE_UPS = list(itertools.permutations(range(4)))
EVERYTHING = {"secret_swaps": True, "disk_swap": True, "play_on": True}


def look(tracker, state, seat, first, method="update"):
    return getattr(tracker, method)(state.observation(seat)[None], [seat], [first])[0]


def alike(line_up, players):
    return tuple(min(code, players) for code in line_up)


def standing(position, seat, top):
    lanes = [position["figures"].index(disk) for disk in position["disks"]]
    odds = [np.exp(0.25 * position["steps"][n]) * (position["steps"][n] < top) for n in lanes]
    return odds[seat] / sum(odds)


def chances_by_model(world, number, swap_chance, trust, purpose):
    """The actions that look like `number`, each with its chance by docs/bluffing.md."""
    position, legal, mover = world.position(), world.legal_actions(), world.current_player
    if number < 4 and trust is not None and len(legal) > 1:
        is_own = position["figures"][number] == position["disks"][mover]
        return [(number, trust if is_own else (1 - trust) / (len(legal) - 1))]
    if not (SWAP <= number < DISKS or number >= FEINT):
        return [(number, 1)]
    prior = {
        a: swap_chance if a < DISKS else 1 - swap_chance for a in legal if not DISKS <= a < FEINT
    }
    top = world.game.options["steps"] - 1
    appeal = {
        a: purpose and standing(played(world.clone(), a).position(), mover, top) ** purpose
        for a in prior
    }
    whims = 0.1 if purpose else 1
    total = sum(prior[a] * appeal[a] for a in prior) or 1
    pair = (number - SWAP) % (FEINT - SWAP)
    return [
        (a, whims * prior[a] / sum(prior.values()) + (1 - whims) * prior[a] * appeal[a] / total)
        for a in (SWAP + pair, FEINT + pair)
    ]


def enumerate_worlds(game, history, seat, model):
    """Replays every way the rivals' handlings could have gone, weighted by the model."""
    actual, worlds = game.new_state(), [(game.new_state(), 1)]
    for number in history:
        by_rival = actual.current_player not in (gg.CHANCE, seat)
        actual.apply(number)
        next_worlds = []
        for world, weight in worlds:
            for choice, chance in (
                chances_by_model(world, number, *model) if by_rival else [(number, 1)]
            ):
                after = played(world.clone(), choice)
                if np.array_equal(after.observation(seat), actual.observation(seat)):
                    next_worlds.append((after, weight * chance))
        worlds = next_worlds
    totals, players = Counter(), game.players
    for world, weight in worlds:
        codes = [(c - seat) % players if c < players else c for c in world.position()["figures"]]
        totals[alike(codes, players)] += weight / sum(weight for _, weight in worlds)
    return totals


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("model", [(0.5, None, 0), (0.7, 0.8, 4)])
def test_beliefs_equal_a_brute_force_enumeration(players, model):
    game, rng = stairs(players, steps=11, max_turns=28, **EVERYTHING), random.Random(players)
    covered = Counter()
    for _ in range(60):
        tracker, turns = BeliefTracker(game, *model), []
        for state in walk(game, rng):
            if state.current_player == 1:
                turns.append((look(tracker, state, 1, not turns), state.clone()))
        belief, state = turns[-1]
        found = Counter()
        for line_up, chance in zip(LINE_UPS, belief, strict=True):
            found[alike(line_up, players)] += chance
        expected = enumerate_worlds(game, state.history, 1, model)
        assert dict(+found) == pytest.approx(dict(expected), abs=1e-9)
        if len(expected) > 1:
            covered["reveal"] += 10 in state.position()["steps"]
            covered["disk swap"] += state.position()["disks"] != [*range(players)]
    assert min(covered["reveal"], covered["disk swap"]) >= 2


@pytest.mark.parametrize("players", [2, 3, 4])
def test_its_marginals_are_the_engines_own_belief_block(players):
    game = stairs(players, recall="perfect", **EVERYTHING)
    batch, tracker = game.batch(64), BeliefTracker(game)
    tracker.start(64 * players)
    step = batch.reset()
    for _ in range(200):
        belief = tracker.update(step.observation, np.arange(64) * players + step.seat, step.first)
        engines = step.observation[:, game.observation_layout["belief"]].reshape(64, 4, 4)
        np.testing.assert_allclose(tracker.owners(belief, step.observation), engines, atol=1e-6)
        step = batch.step(batch.random_actions())


def rival_handles(tracker, steps, pair):
    """Seat 0 covers the last bare figure; seat 1 handles a pair. Returns seat 0's next turn."""
    state = at(tracker.game, steps, [0, 1, 1, 1], roll="ghost", log=[COVERED_1])
    look(tracker, state, 0, True)
    return played(state, 4, GHOST, FEINT + pair, 0)


COVERED_1 = {"seat": 1, "roll": "ghost", "action": 5, "colour": 1}


def test_a_purposeful_rival_is_taken_to_swap_when_that_helps_it():
    def chance_of_a_swap(steps, purpose):
        tracker = BeliefTracker(stairs(2, secret_swaps=True), purpose=purpose)
        state = rival_handles(tracker, steps, 0)
        return tracker.owners([look(tracker, state, 0, False)], state.observation(0)[None])[0, 1, 0]

    assert (
        chance_of_a_swap([9, 2, 0, 0], 0) == chance_of_a_swap([5, 5, 0, 0], 4) == pytest.approx(0.5)
    )
    assert chance_of_a_swap([9, 2, 0, 0], 4) > 0.9
    assert chance_of_a_swap([2, 9, 0, 0], 4) < 0.1


def test_a_handling_is_judged_on_its_own_steps_though_a_later_move_overshoots_the_top():
    def belief(roll):
        game = stairs(3, secret_swaps=True, play_on=True)
        tracker, state = BeliefTracker(game, purpose=4), at(game, [15, 17, 20, 18], roll=1)
        look(tracker, state, 0, True)
        state = at(game, [15, 17, 20, 18], [1, 1, 1, 1], roll=1)
        return look(tracker, played(state, 0, GHOST, SWAP + 4, roll - 1, 2, 0), 0, False)

    assert 0.05 < belief(1).max() < 1
    assert np.array_equal(belief(1), belief(4))


def test_a_peek_changes_no_memory():
    tracker = BeliefTracker(stairs(2, secret_swaps=True), swap_chance=0.9)
    state = rival_handles(tracker, [0] * 4, 0)
    looks = [look(tracker, state, 0, False, method) for method in ("peek", "peek", "update")]
    assert np.array_equal(looks[0], looks[1])
    assert np.array_equal(looks[0], looks[2])


def test_what_the_model_calls_impossible_leaves_a_belief_that_fits_the_table():
    game = stairs(3, steps=9, **EVERYTHING)
    batch, tracker = game.batch(64), BeliefTracker(game, swap_chance=1, trust=1)
    tracker.start(192)
    step = batch.reset()
    for _ in range(200):
        belief = tracker.update(step.observation, np.arange(64) * 3 + step.seat, step.first)
        np.testing.assert_allclose(belief.sum(axis=1), 1)
        step = batch.step(batch.random_actions())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: BeliefTracker(gg.load("casper")), "is for spooky_stairs-v0"),
        (
            lambda: BeliefTracker(stairs(), swap_chance=2),
            "swap_chance must be a number from 0 to 1",
        ),
        (lambda: BeliefTracker(stairs()).update(np.zeros((1, 5)), [0], [True]), "observation must"),
        (lambda: BeliefTracker(stairs()).update(np.zeros((1, 157)), [4], [True]), "slot"),
        (lambda: load("bluffer:rate=-1", stairs()), "rate must be a number from 0 to 1"),
        (lambda: load("reader:purpose=99", stairs()), "purpose must be a number from 0 to 50"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def first_agents_interval(players, agent, rival, **options):
    game = stairs(players, secret_swaps=True, **options)
    return plain_match(game, [agent] + [rival] * (players - 1), 3000, seed=8)["agents"][0]["ci95"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("players", "rival", "least"),
    [(2, "credulous", 0.7), (2, "reader", 0.55), (3, "reader", 0.4), (4, "credulous", 0.4)],
)
def test_bluffer_wins(players, rival, least):
    assert first_agents_interval(players, "bluffer", rival)[0] > least


@pytest.mark.slow
def test_reading_helps_against_feints_and_credulous_is_no_weaker_than_greedy():
    feinter = "bluffer:decoys=false"
    assert (
        first_agents_interval(2, "reader", feinter)[0]
        > first_agents_interval(2, "credulous", feinter)[1]
    )
    assert first_agents_interval(2, "credulous", "greedy")[1] > 0.5


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("agent", ["credulous", "reader", "bluffer:rate=0"])
def test_honest_agents_never_feint_under_any_options(agent, players):
    game, actions = stairs(players, **EVERYTHING), []
    honest = load(agent, game)

    class Watched:
        start = honest.start

        def act(self, *turn):
            actions.extend(chosen := honest.act(*turn))
            return chosen

    plain_match(game, [Watched(), "bluffer", Recorder(), "reader"][:players], 96)
    assert SWAP <= max(actions) < FEINT


def test_without_secrets_the_bluffer_has_nothing_to_play_on():
    assert plain_match(stairs(2), ["bluffer", "credulous"], 400)["agents"][0]["win_rate"] == 0.5


def test_tracker_is_heuristic_when_it_sees_everything():
    assert plain_match("casper", ["tracker", "heuristic"], 400)["agents"][0]["win_rate"] == 0.5
