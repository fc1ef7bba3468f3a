"""docs/spooky_stairs.md: what a seat sees."""

import itertools
import random

import numpy as np
import pytest

import ghostgames_env as gg
from helpers import block, played, walk
from spooky_helpers import ALL, COVER, DISKS, FEINT, GHOST, PAIRS, SWAP, at, stairs

pytestmark = pytest.mark.boundscheck
KINDS = ["move", "cover", "swap", "disks", "feint", "handled"]


def codes(rows):
    return [int(row.argmax()) if row.any() else None for row in rows]


def log(state, seat):
    """(who, kind, targets, the number moved or the colour covered) for each entry."""
    entries = zip(
        codes(block(state, seat, "log_seat", 4)),
        codes(block(state, seat, "log_kind", 6)),
        block(state, seat, "log_targets", 4),
        block(state, seat, "log_number"),
        codes(block(state, seat, "log_colour", 4)),
        strict=True,
    )
    return [
        (who, KINDS[kind], np.flatnonzero(targets).tolist(), int(4 * number) or colour)
        for who, kind, targets, number, colour in entries
        if who is not None
    ]


def test_the_table_is_shown_with_seats_counted_from_the_observer():
    game = stairs(3, play_on=True, disk_swap=True)
    state = at(game, [21, 7, 0, 21], [1, 0, 1, 1], [3, 1, 2, 0], mover=2, disks=[1, 0, 2], roll=3)
    assert block(state, 2, "steps").tolist() == pytest.approx([1, 1 / 3, 0, 1])
    assert block(state, 2, "covered").tolist() == [1, 0, 1, 1]
    assert codes(block(state, 2, "colours", 5)) == [4, 2, None, 1]
    assert codes(block(state, 2, "disks", 4)) == [0, 2, 1, None]
    assert block(state, 2, "roll").tolist() == [0, 0, 1, 0, 0]
    assert [codes([block(state, seat, "turn")]) for seat in range(3)] == [[2], [1], [0]]
    assert codes(block(state, 2, "places", 3)) == [None, None, 0, None]


def test_all_neutrals_share_one_code():
    game = stairs(2, recall="perfect")
    one, other = (at(game, [0, 0, 21, 5], figures=[0, 1, *order]) for order in ([2, 3], [3, 2]))
    assert np.array_equal(one.observation(0), other.observation(0))
    assert one.to_text() == other.to_text()


def test_the_log_runs_from_the_start_before_a_seats_first_action():
    state = played(at(stairs()), 2, 0, GHOST, COVER + 3)
    assert log(state, 2) == [(2, "move", [0], 3), (3, "cover", [3], 1)]


def test_the_log_starts_at_a_seats_own_last_action():
    state = played(at(stairs(3), covered=ALL), 0, 0, 1, 1, GHOST, SWAP + 4, 3, 2)
    assert log(state, 1) == [(0, "move", [1], 2), (1, "swap", [1, 3], None), (2, "move", [2], 4)]
    assert log(state, 0) == [(0, "move", [2], 4)]


def test_rivals_only_leaves_a_seats_own_last_action_out_of_its_log_and_its_text():
    game = stairs(3, recall=["rivals_only", "rivals_only", "none"])
    state = played(at(game, covered=ALL), 0, 0, 1, 1, GHOST, SWAP + 4, 3, 2)
    assert log(state, 1) == [(1, "swap", [1, 3], None), (2, "move", [2], 4)]
    assert log(state, 0) == []
    assert log(state, 2) == [(0, "swap", [1, 3], None), (1, "move", [2], 4)]
    assert "seat 1 moves" in state.to_text()
    assert "seat 1 moves" not in state.to_text(1)


def test_rivals_only_keeps_the_whole_log_before_a_seats_first_action():
    state = played(at(stairs(recall="rivals_only")), 2, 0, GHOST, COVER + 3)
    assert log(state, 2) == [(2, "move", [0], 3), (3, "cover", [3], 1)]


def test_under_rivals_only_nothing_in_a_seats_view_tells_which_ghosts_it_swapped():
    start = at(stairs(2, recall="rivals_only"), [1, 2, 3, 4], ALL, roll="ghost")
    states = [played(start.clone(), SWAP + pair, 0, 1, 2) for pair in range(len(PAIRS))]
    assert len({(state.observation(0).tobytes(), state.to_text(0)) for state in states}) == 1


def test_a_finished_seat_sees_the_last_players_actions():
    state = played(at(stairs(3, play_on=True), [20, 0, 0, 0], ALL), 0, 0, 0, 1, 1, 2, 2, 1, 3, 2)
    assert log(state, 0) == [(2, "move", [2], 2), (1, "move", [1], 3), (2, "move", [2], 4)]


def test_only_the_mover_can_tell_a_feint_from_a_swap():
    start = at(stairs(3, secret_swaps=True, recall="perfect"), [1, 2, 3, 4], ALL, roll="ghost")
    swapped, feinted = played(start.clone(), SWAP + 1), played(start.clone(), FEINT + 1)
    assert (log(swapped, 0), log(feinted, 0)) == (
        [(0, "swap", [0, 2], None)],
        [(0, "feint", [0, 2], None)],
    )
    assert log(swapped, 1) == [(2, "handled", [0, 2], None)]
    for seat in (1, 2):
        assert np.array_equal(swapped.observation(seat), feinted.observation(seat))
        assert swapped.to_text(seat) == feinted.to_text(seat)
    assert swapped.to_text() == feinted.to_text()
    assert swapped.to_text(0) != feinted.to_text(0)


def test_nobody_peeks_even_when_handling_ghosts():
    game = stairs(secret_swaps=True)
    views = {
        played(at(game, covered=ALL, figures=figures, roll="ghost"), SWAP).observation(0).tobytes()
        for figures in itertools.permutations(range(4))
    }
    assert len(views) == 1


def test_disk_swaps_are_public_even_with_secret_swaps():
    state = at(stairs(disk_swap=True, secret_swaps=True), covered=ALL, mover=1, roll="ghost")
    state.apply(DISKS + PAIRS.index((0, 2)))
    assert log(state, 2) == [(3, "disks", [1, 3], None)]


def test_perfect_recall_shows_where_each_seats_current_figure_is():
    game = stairs(3, disk_swap=True, recall="perfect")
    state = at(game, covered=ALL, figures=[2, 3, 0, 1], disks=[1, 0, 2])
    assert block(state, 1, "belief", 4).tolist() == [
        [0, 1, 0, 0],
        [0, 0, 0, 0],
        [1, 0, 0, 0],
        [0, 0, 1, 0],
    ]


def test_recall_changes_only_the_belief_block_and_may_go_by_seat():
    none, mixed = (at(stairs(2, recall=recall)) for recall in ("none", ["none", "perfect"]))
    assert not block(none, 1, "belief").any()
    assert not block(mixed, 0, "belief").any()
    changed = np.flatnonzero(none.observation(1) != mixed.observation(1))
    assert len(changed) == 2
    assert changed.min() >= none.game.observation_layout["belief"].start


def enumerated_belief(game, history, seat):
    """Replay every way the rivals' handlings could have gone; keep those that look the same."""
    actual, worlds = game.new_state(), [game.new_state()]
    for number in history:
        rivals_turn = actual.current_player not in (gg.CHANCE, seat)
        handling = rivals_turn and (SWAP <= number < DISKS or number >= FEINT)
        pair = (number - SWAP) % (FEINT - SWAP)
        actual.apply(number)
        choices = [SWAP + pair, FEINT + pair] if handling else [number]
        worlds = [played(world.clone(), choice) for world in worlds for choice in choices]
        worlds = [
            w for w in worlds if np.array_equal(w.observation(seat), actual.observation(seat))
        ]
    belief = np.zeros((4, 4))
    for position in (world.position() for world in worlds):
        for offset in range(game.players):
            disk = position["disks"][(seat + offset) % game.players]
            belief[position["figures"].index(disk), offset] += 1 / len(worlds)
    return belief


@pytest.mark.parametrize("players", [2, 3, 4])
def test_secret_beliefs_equal_an_enumeration_of_coin_tosses(players):
    options = {
        "steps": 11,
        "secret_swaps": True,
        "disk_swap": True,
        "play_on": True,
        "max_turns": 30,
    }
    rng, in_doubt_after_a_reveal = random.Random(players), 0
    for _ in range(60):
        *_, state = walk(stairs(players, recall="perfect", **options), rng)
        state = played(state.game.new_state(), *state.history[:-2])
        belief = block(state, 0, "belief", 4)
        expected = enumerated_belief(stairs(players, **options), state.history, 0)
        np.testing.assert_allclose(belief, expected, atol=1e-6)
        in_doubt_after_a_reveal += 10 in state.position()["steps"] and (belief % 1).any()
    assert in_doubt_after_a_reveal >= 3


def test_the_truth_lifts_the_ghosts_and_names_their_owners():
    game = stairs(3, disk_swap=True)
    batch = game.batch(1)
    batch.reset(positions=at(game, covered=ALL, figures=[2, 3, 0, 1], disks=[1, 0, 2]).position())
    truth = {name: batch.truth()[0, part] for name, part in game.truth_layout.items()}
    assert codes(truth["colours"].reshape(4, 5)) == [2, 4, 0, 1]
    assert codes(truth["owners"].reshape(4, 5)) == [2, 4, 1, 0]
