"""docs/casper.md: what a seat sees."""

import random

import numpy as np
import pytest

import ghostgames_env as gg
from casper_helpers import BONUS, WAITING, H, S, before_spin, discs_of, spin, spun
from helpers import block, played, walk

pytestmark = pytest.mark.boundscheck
ZONES = ["start", "white", "star", "path", "home", "unseen"]
SPIN_BLOCKS = ["spin", "moves_left", "moved", "entry_due", "bonuses", "doubles"]


def zones(state, seat, side):
    rows = block(state, seat, "zone", 6)[4 * side : 4 * side + 4]
    return [ZONES[row.argmax()] if row.any() else None for row in rows]


def test_all_discs_are_shown_with_the_observers_side_first():
    state = before_spin([S, 3, 7, H], [65, 10, 10, S], [40, S, S, S])
    progress = np.rint(block(state, 2, "progress", 4) * 72 - 1).tolist()
    assert progress == [[40, S, S, S], WAITING, [S, 3, 7, H], [65, 10, 10, S]]
    assert zones(state, 2, 1) == [None] * 4
    assert zones(state, 2, 2) == ["start", "white", "star", "home"]
    assert zones(state, 2, 3) == ["path", "white", "white", "start"]
    assert block(state, 2, "turn").tolist() == [0, 0, 1, 0]


def test_nearby_counts_rivals_within_12_squares_of_each_own_disc_on_the_track():
    state = before_spin([2, 41, 64, S], [25, 25, 24, 12], [12, 17, 1, 66], [23, 7, S, S])
    around = [
        {k - 12: row[k] for k in np.flatnonzero(row)} for row in block(state, 0, "nearby", 25)
    ]
    assert around == [
        {-12: 0.5, 4: 0.5},
        {-12: 0.5, -6: 0.5, 0: 0.5, 1: 1, 5: 0.5, 10: 0.5},
        {},
        {},
    ]


@pytest.mark.parametrize("options", [{"players": 2}, {"players": 4}, {"players": 3, "sight": 6}])
def test_nearby_repeats_what_progress_holds_all_round_the_track(options):
    game, met = gg.load("casper", **options), set()
    batch, layout = game.batch(100), game.observation_layout
    batch.reset()
    for number in range(400):
        views = batch.step(batch.random_actions()).observation
        for view in views[number % 10 :: 10]:
            progress = np.rint(view[layout["progress"]] * 72 - 1).astype(int).reshape(4, 4)
            on_track, expected = (progress >= 0) & (progress <= 63), np.zeros((4, 25))
            for disc in np.flatnonzero(on_track[0]):
                met.add(progress[0, disc])
                for side, rival in np.argwhere(on_track):
                    place = (17 * side + progress[side, rival] - progress[0, disc] + 12) % 68
                    if side and place < 25:
                        expected[disc, place] += 0.5
            assert view[layout["nearby"]].tolist() == expected.ravel().tolist()
    assert met == set(range(64))


def test_the_spin_and_what_is_left_of_it_are_shown_to_all():
    state = spun((6, 2), [37, S, S, S], [5, S, S, S])
    for seat in (0, 1):
        assert block(state, seat, "spin", 6).argmax(axis=1).tolist() == [1, 5]
        assert (4 * block(state, seat, "moves_left")).tolist() == [1, 1, 1]
    state.apply(0)
    assert (4 * block(state, 1, "moves_left")).tolist() == [0, 1, 0]
    assert block(state, 1, "bonuses") == pytest.approx(1 / 12)


def test_doubles_show_their_count_the_discs_moved_and_an_entry_that_is_due():
    state = played(spun((2, 2), [1, 11, 21, 31]), 2, 0)
    assert block(state, 0, "moved").tolist() == [1, 0, 1, 0]
    assert (4 * block(state, 0, "moves_left")).tolist() == [2, 0, 0]
    assert block(state, 0, "doubles") == 0.5
    assert block(played(state, 1, 3, spin(1, 1)), 0, "doubles") == 1
    fives = spun((5, 5), [10, S, S, S])
    assert block(played(fives.clone(), 0), 0, "entry_due") == 1
    assert block(played(fives, 1), 0, "entry_due") == 0


@pytest.mark.parametrize("sight", [None, 3])
def test_rivals_spins_are_counted_since_the_observers_last_decision(sight):
    state = spun((1, 2), [1, S, S, S], [1, S, S, S], WAITING, sight=sight)
    played(state, 8, spin(1, 1), 8, spin(1, 2), 8, spin(4, 6), spin(1, 2))
    assert (16 * block(state, 0, "spins_since")).tolist() == [2, 1, 0]
    assert not block(played(state, 8), 0, "spins_since").any()


def test_the_count_of_spins_goes_on_through_forfeits_and_is_clipped():
    state = played(before_spin(WAITING), *[spin(4, 6)] * 10)
    assert block(state, 0, "spins_since").tolist() == [0, 5 / 16, 0]
    assert block(played(state, *[spin(4, 6)] * 40), 0, "spins_since").tolist() == [0, 1, 0]


@pytest.mark.parametrize("sight", [0, 1, 5, 33, 34])
def test_a_lone_disc_on_white_shows_within_sight_either_way_round(sight):
    for progress in range(64):
        square = (34 + progress) % 68
        if square % 17 not in (0, 7, 12) and square != 2:
            state = before_spin([2, S, S, S], [progress, S, S, S], sight=sight)
            distance = min(abs(square - 2), 68 - abs(square - 2))
            seen = distance <= sight
            assert zones(state, 0, 2)[0] == ("white" if seen else "unseen")
            assert block(state, 0, "nearby").any() == (seen and distance <= 12)
            assert block(state, 0, "progress", 4)[2].any() == seen
            assert ("unseen" not in state.to_text(0)) == seen


def test_only_discs_on_the_track_can_see():
    assert zones(before_spin([S, 64, H, S], [31, S, S, S], sight=34), 0, 2)[0] == "unseen"


def test_blockades_stars_starts_home_paths_and_home_stay_visible():
    state = before_spin(WAITING, [3, 3, 7, S], [66, H, 4, S], sight=0)
    assert zones(state, 0, 1) == ["white", "white", "star", "start"]
    assert zones(state, 0, 2) == ["path", "home", "unseen", "start"]


def test_with_sight_a_rivals_spin_is_never_shown():
    rng, hidden = random.Random(0), 0
    for state in walk(gg.load("casper", players=3, sight=34), rng):
        mover = state.position()["mover"]
        if mover is not None:
            rival = (mover + 1) % 3
            assert not any(block(state, rival, name).any() for name in SPIN_BLOCKS)
            assert "spun" not in state.to_text(rival) + state.to_text()
            hidden += block(state, mover, "spin").any()
    assert hidden > 100


def test_an_unseen_disc_can_be_captured():
    state = spun((4, 6), [30, S, S, S], [6, S, S, S], sight=2)
    assert zones(state, 0, 2)[0] == "unseen"
    assert (discs_of(played(state, 8), 1), state.legal_actions()) == (WAITING, [BONUS])


def test_the_truth_is_seat_0s_view_without_limits():
    position = {"discs": [[1, S, S, S], [20, 3, S, S]], "mover": 1, "spin": [1, 2]}
    batch = gg.load("casper", players=2, sight=0).batch(1)
    batch.reset(positions=position)
    in_full = gg.load("casper", players=2).state_from(position)
    assert np.array_equal(batch.truth()[0], in_full.observation(0))


def test_the_picture_offers_only_what_can_be_played():
    assert "spun 4 and 4; can play: 1 x 16; doubles" in str(spun((4, 4), [10, S, S, S]))
