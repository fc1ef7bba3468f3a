"""docs/casper.md, sentence by sentence, and its worked cases."""

import itertools

import pytest

import ghostgames_env as gg
from casper_helpers import BONUS, WAITING, H, S, before_spin, discs_of, next_to_spin, spin, spun
from helpers import played

pytestmark = pytest.mark.boundscheck
FORFEIT = []


@pytest.mark.parametrize(
    ("own", "rival", "numbers", "legal"),
    [
        (WAITING, WAITING, (2, 3), [8, 9, 10, 11]),
        (WAITING, WAITING, (3, 5), [4, 5, 6, 7]),
        (WAITING, WAITING, (4, 6), FORFEIT),
        ([10, S, S, S], WAITING, (5, 5), [0, 1, 2, 3, 8]),
        ([10, 20, S, S], WAITING, (4, 4), [4, 5, 8, 9]),
        ([36, S, S, S], [8, 8, S, S], (2, 4), FORFEIT),
        (WAITING, [34, 34, S, S], (2, 3), FORFEIT),
        (WAITING, [34, S, S, S], (2, 3), [8, 9, 10, 11]),
        ([0, 0, S, S], WAITING, (3, 5), [0, 1, 4, 5, 8, 9]),
        ([37, S, S, S], [5, S, S, S], (2, 6), [0, 4, 8]),
        ([38, S, S, S], [7, S, S, S], (1, 2), [0, 4, 8]),
        ([70, H, H, H], WAITING, (1, 4), [0]),
    ],
)
def test_worked_case(own, rival, numbers, legal):
    assert spun(numbers, own, rival).legal_actions() == legal
    assert spun(numbers[::-1], own, rival).legal_actions() == legal


def test_worked_case_entering_captures():
    state = played(spun((2, 3), WAITING, [34, S, S, S]), 8)
    assert (discs_of(state, 1), state.legal_actions()) == (WAITING, [12])


def test_worked_case_a_bonus_waits_for_the_whole_spin():
    start = spun((2, 6), [37, S, S, S], [5, S, S, S])
    state = played(start.clone(), 0)
    assert (discs_of(state, 1), state.legal_actions()) == (WAITING, [4])
    assert played(state, 4).legal_actions() == [12]
    assert discs_of(played(state, 12)) == [65, S, S, S]
    assert played(start, 8).position()["discs"] == [[45, S, S, S], [5, S, S, S]]


@pytest.mark.parametrize("actions", [(0, 4), (4, 0), (8,)])
def test_worked_case_a_star_is_shared(actions):
    state = played(spun((1, 2), [38, S, S, S], [7, S, S, S]), *actions)
    assert state.position()["discs"] == [[41, S, S, S], [7, S, S, S]]
    assert next_to_spin(state) == 1


def test_worked_case_two_captured_discs_earn_two_bonuses():
    state = played(spun((2, 3), WAITING, [51, S, S, S], [34, S, S, S]), 8)
    assert state.position()["discs"][1:] == [WAITING, WAITING]
    assert next_to_spin(played(state, 12, 12)) == 1
    assert discs_of(state) == [40, S, S, S]


def test_default_options():
    game = gg.load("casper")
    assert game.num_actions == 16
    assert game.options == {
        "players": 4,
        "strict_finish": False,
        "sight": None,
        "spinner": None,
        "first_player": None,
        "max_turns": 2000,
    }


# Board and chance


@pytest.mark.parametrize(("players", "seat", "side"), [(2, 1, 2), (3, 1, 1), (3, 2, 2), (4, 3, 3)])
def test_seats_sit_on_sides_17_squares_apart(players, seat, side):
    discs = [[17 * side, S, S, S]] + [WAITING] * (players - 1)
    discs[seat] = [3, S, S, S]
    assert discs_of(played(spun((1, 2), *discs), 8), seat) == WAITING


def test_the_track_has_68_squares_and_stars_at_0_7_and_12_of_each_side():
    for square in range(3, 64):
        rival = (square - 34) % 68
        if rival <= 63:
            state = played(spun((1, 2), [square - 3, S, S, S], [rival, S, S, S]), 8)
            assert (discs_of(state, 1)[0] == rival) == (square % 17 in (0, 7, 12))


def test_a_home_path_is_off_the_track():
    state = played(spun((1, 2), [62, S, S, S], [31, 32, 32, S]), 8)
    assert state.position()["discs"] == [[65, S, S, S], [31, 32, 32, S]]
    state = played(spun((1, 2), [28, S, S, S], [65, 64, 64, S]), 8)
    assert state.position()["discs"] == [[31, S, S, S], [65, 64, 64, S]]


def test_discs_keep_their_numbers_when_one_overtakes():
    assert discs_of(played(spun((4, 6), [1, 2, S, S]), 8)) == [11, 2, S, S]


def test_chance_draws_the_first_player_and_then_one_of_36_spins():
    state = gg.load("casper", players=3).new_state()
    assert state.position()["discs"] == [WAITING] * 3
    assert state.chance_outcomes() == [(0, 1 / 3), (1, 1 / 3), (2, 1 / 3)]
    assert played(state, 2).chance_outcomes() == [(k, 1 / 36) for k in range(36)]
    assert played(state, 6 * 4 + 2).position()["spin"] == [3, 5]
    assert state.current_player == 2


def test_a_fixed_first_player_is_not_drawn():
    assert played(gg.load("casper", first_player=3).new_state(), spin(1, 4)).current_player == 3


def test_a_custom_spinner_weights_its_own_pairs():
    state = before_spin(WAITING, spinner=[(5, 1), (1, 2), (5, 1), (2, 1)])
    assert state.chance_outcomes() == [(1, 0.25), (6, 0.25), (24, 0.5)]


def test_a_spinner_is_refused_exactly_when_it_can_never_enter_a_disc():
    for pair in itertools.product(range(1, 7), repeat=2):
        if spun(pair, WAITING).legal_actions():
            gg.load("casper", spinner=[pair])
        else:
            with pytest.raises(ValueError, match="never enter"):
                gg.load("casper", spinner=[pair])


# One move


def test_only_exactly_5_enters_and_onto_progress_0():
    for low, high in itertools.combinations(range(1, 7), 2):
        state = spun((low, high), [S, 20, H, H])
        entering = [4 * kind for kind, amount in enumerate([low, high, low + high]) if amount == 5]
        assert [action for action in state.legal_actions() if action % 4 == 0] == entering
        assert all(discs_of(played(state.clone(), action))[0] == 0 for action in entering)


def test_home_needs_the_exact_count_and_earns_no_bonus():
    state = spun((2, 4), [69, 10, H, H])
    assert state.legal_actions() == [0, 1, 5, 9]
    assert next_to_spin(played(state, 0, 5)) == 1


@pytest.mark.parametrize(("numbers", "legal"), [((1, 2), [0, 4, 8]), ((1, 3), []), ((4, 6), [])])
def test_a_rivals_blockade_can_be_neither_landed_on_nor_passed(numbers, legal):
    assert spun(numbers, [40, S, S, S], [10, 10, S, S]).legal_actions() == legal


@pytest.mark.parametrize("blockade", [30, 66])
def test_an_own_blockade_stops_other_discs_on_the_track_and_the_home_path(blockade):
    assert spun((2, 3), [blockade - 2, blockade, blockade, H]).legal_actions() == [
        1,
        2,
        5,
        6,
        9,
        10,
    ]


def test_discs_at_home_are_no_blockade():
    assert 8 in spun((1, 2), [68, H, H, 5]).legal_actions()


def test_with_no_other_plan_a_blockade_must_open():
    assert spun((4, 6), [20, 20, S, S]).legal_actions() == [0, 1, 4, 5, 8, 9]


def test_two_colours_on_a_star_may_be_passed_but_not_joined():
    assert spun((1, 2), [23, S, S, S], [7, S, S, S], [58, S, S, S]).legal_actions() == [4, 8]
    assert spun((1, 2), [40, 41, H, H], [7, S, S, S]).legal_actions() == [1, 4, 5, 8, 9]


def test_entering_beside_an_own_disc_captures_the_rival_there():
    state = played(spun((2, 3), [0, S, S, S], [34, S, S, S]), 9)
    assert state.position()["discs"] == [[0, 0, S, S], WAITING]


def test_landing_on_a_rivals_entry_star_captures_nothing():
    assert discs_of(played(spun((1, 2), [31, S, S, S], [0, S, S, S]), 8), 1) == [0, S, S, S]


# Actions and plans


@pytest.mark.parametrize(("numbers", "amounts"), [((6, 2), [2, 6, 8]), ((3, 3), [3, 6, 12])])
def test_an_action_is_4_times_its_kind_plus_its_disc(numbers, amounts):
    start = [1, 15, 30, 45]
    for kind, disc in itertools.product(range(3), range(4)):
        expected = [progress + amounts[kind] * (n == disc) for n, progress in enumerate(start)]
        assert discs_of(played(spun(numbers, start), 4 * kind + disc)) == expected


def test_an_action_that_strands_the_other_number_is_illegal():
    # Disc 0 could take the 1, but then no disc could take the 6.
    assert spun((1, 6), [65, 70, S, S]).legal_actions() == [1, 4]


def test_a_forfeited_spin_moves_nothing_and_gives_no_decision():
    state = spun((4, 6), [66, S, S, S])
    assert (discs_of(state), next_to_spin(state)) == ([66, S, S, S], 1)


def test_both_numbers_are_played_in_either_order_with_no_pass():
    assert played(spun((1, 3), [10, 20, S, S]), 0).legal_actions() == [4, 5]
    assert played(spun((1, 3), [10, 20, S, S]), 4).legal_actions() == [0, 1]


def test_the_disc_just_entered_may_take_the_other_number():
    assert discs_of(played(spun((3, 5), WAITING), 6, 2)) == [S, S, 3, S]


def test_doubles_move_four_different_discs_in_any_order():
    for order in itertools.permutations(range(4)):
        state = played(spun((2, 2), [1, 11, 21, 31]), order[0])
        assert state.legal_actions() == sorted(order[1:])
        assert discs_of(played(state, *order[1:])) == [3, 13, 23, 33]


def test_doubles_move_two_different_discs_twice_as_far():
    state = played(spun((2, 2), [1, 11, 21, S]), 5)
    assert state.legal_actions() == [4, 6]
    assert next_to_spin(played(state, 4)) == 0


@pytest.mark.parametrize("absent", [S, H])
def test_four_single_moves_need_all_four_discs_on_the_board(absent):
    assert min(spun((2, 2), [1, 11, 21, absent]).legal_actions()) == 4


def test_a_blockade_may_move_as_a_pair():
    assert discs_of(played(spun((3, 3), [10, 10, S, S]), 4, 5)) == [16, 16, S, S]


def test_doubles_look_ahead_to_blockades_that_they_would_form():
    # With discs 0 and 1 both on 12, disc 2 could not pass; so it must go before the second.
    assert played(spun((2, 2), [10, 10, 11, 40]), 0).legal_actions() == [2, 3]


def test_double_five_with_a_disc_in_start_is_two_fives_of_which_one_enters():
    start = spun((5, 5), [10, 20, S, S])
    assert start.legal_actions() == [0, 1, 2, 3, 4, 5, 8, 9]
    assert played(start.clone(), 0).legal_actions() == [2, 3]
    assert played(start.clone(), 2).legal_actions() == [0, 1, 2, 3]
    assert discs_of(played(start.clone(), 2, 2)) == [10, 20, 5, S]
    assert discs_of(played(start.clone(), 2, 3)) == [10, 20, 0, 0]
    assert discs_of(played(start.clone(), 4, 5)) == [20, 30, S, S]
    assert next_to_spin(played(start, 2, 0)) == 0


def test_plain_fives_are_not_offered_when_neither_could_enter():
    assert spun((5, 5), [10, S, S, S], [34, 34, S, S]).legal_actions() == [8]


def test_double_five_with_no_disc_in_start_is_ordinary_doubles():
    assert played(spun((5, 5), [1, 11, 21, 31]), 0).legal_actions() == [1, 2, 3]
    assert spun((5, 5), [1, 11, 21, H]).legal_actions() == [4, 5, 6, 8, 9, 10]


def test_reaching_home_with_the_last_disc_does_not_excuse_the_other_number():
    assert spun((4, 4), [63, H, H, H]).legal_actions() == FORFEIT
    assert spun((1, 4), [67, H, H, H], strict_finish=True).legal_actions() == FORFEIT


# After the spin


def test_a_bonus_is_20_with_any_one_disc_and_must_be_played():
    state = played(spun((1, 2), [36, 2, 60, S], [5, S, S, S]), 8)
    assert state.legal_actions() == [BONUS, BONUS + 1]
    assert discs_of(played(state, BONUS + 1)) == [39, 22, 60, S]


def test_a_bonus_that_no_disc_can_play_is_lost():
    state = played(spun((1, 2), [52, S, S, S], [21, S, S, S]), 8)
    assert (discs_of(state, 1), next_to_spin(state), state.position()["bonuses"]) == (WAITING, 1, 0)


def test_a_bonus_that_captures_earns_another():
    state = played(spun((1, 2), [2, S, S, S], [39, 59, S, S]), 8, BONUS)
    assert (discs_of(state, 1), state.legal_actions()) == (WAITING, [BONUS])


def test_doubles_spin_again_after_their_bonuses():
    state = played(spun((1, 1), [1, S, S, S], [39, S, S, S]), 8)
    assert next_to_spin(played(state, BONUS)) == 0
    assert next_to_spin(played(state, spin(1, 2), 8)) == 1


def test_forfeited_doubles_do_not_spin_again():
    assert next_to_spin(spun((3, 3), WAITING)) == 1


def third_doubles(discs, number=1):
    game = gg.load("casper", players=2)
    state = game.state_from({"discs": [discs, WAITING], "mover": 0, "doubles": 2})
    return played(state, spin(number, number))


def test_the_third_doubles_of_a_turn_sends_the_leader_back_unplayed():
    state = played(before_spin([10, 3, S, S]), spin(1, 1), 8, spin(2, 2), 8, spin(3, 3))
    assert (discs_of(state), next_to_spin(state)) == ([S, 3, S, S], 1)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([10, 70, H, S], [10, S, H, S]),
        ([5, 30, 30, H], [5, S, 30, H]),
        ([H, S, H, S], [H, S, H, S]),
        ([60, S, S, S], WAITING),
    ],
)
def test_which_disc_the_third_doubles_sends_back_playable_or_not(before, after):
    state = third_doubles(before, 6)
    assert (discs_of(state), next_to_spin(state)) == (after, 1)


def test_doubles_are_counted_afresh_each_turn():
    state = played(before_spin([1, S, S, S], [1, S, S, S]), spin(1, 1), 8, spin(1, 1), 8)
    assert played(state, spin(1, 2), 8, spin(1, 1)).legal_actions() == [8]


# The finish


def test_at_the_finish_one_single_number_is_the_whole_spin():
    state = spun((2, 3), [68, 70, H, H])
    assert state.legal_actions() == [0, 4]
    assert next_to_spin(played(state, 0)) == 1


def test_the_finish_applies_only_without_a_plan():
    state = spun((1, 2), [68, 70, H, H])
    assert played(state, 0).legal_actions() == [4]


@pytest.mark.parametrize("straggler", [S, 63])
def test_the_finish_needs_all_four_discs_past_their_star(straggler):
    assert spun((6, 6), [65, straggler, H, H]).legal_actions() == FORFEIT
    assert spun((6, 6), [65, 64, H, H]).legal_actions() == [0, 1]


def test_doubles_at_the_finish_play_kind_0_once_and_spin_again():
    state = spun((1, 1), [69, H, H, H])
    assert state.legal_actions() == [0]
    assert (next_to_spin(played(state, 0)), discs_of(state)) == (0, [70, H, H, H])


def test_at_the_finish_a_spin_that_no_disc_can_use_is_forfeited():
    assert next_to_spin(spun((2, 3), [70, H, H, H])) == 1


def test_no_finish_locks_with_the_default_spinner():
    for discs in itertools.combinations_with_replacement(range(60, 72), 4):
        if min(discs) < H and all(discs.count(place) <= 2 for place in discs if place != H):
            start = before_spin(discs)
            assert any(played(start.clone(), k).legal_actions() for k in range(36)), discs


@pytest.mark.parametrize("options", [{"strict_finish": True}, {"spinner": [(2, 3)]}])
def test_max_turns_ends_a_locked_game(options):
    state = before_spin([70, H, H, H], [70, H, H, H], max_turns=50, **options)
    while state.current_player == gg.CHANCE:
        state.apply(state.chance_outcomes()[0][0])
    assert (state.truncated, len(state.history), state.returns()) == (True, 50, [0, 0])


def test_the_letter_of_the_rules_locks_about_a_third_of_two_player_games():
    locked = gg.load("casper", players=2, strict_finish=True).playouts(2000).truncated.mean()
    assert locked == pytest.approx(0.35, abs=0.05)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_four_discs_home_win_at_once(players):
    state = played(spun((1, 2), [68, H, H, H], *[WAITING] * (players - 1)), 8)
    assert state.returns() == [1] + [-1 / (players - 1)] * (players - 1)


def test_bonuses_left_at_the_win_are_dropped():
    state = played(spun((1, 2), [48, H, H, H], [15, S, S, S]), 0, 4)
    state = state.game.state_from(state.position() | {"bonuses": 2})
    assert played(state, BONUS).current_player == gg.TERMINAL


def test_truncation_waits_for_the_last_spins_bonuses():
    state = played(spun((1, 2), [2, S, S, S], [39, S, S, S], max_turns=1), 8)
    assert state.legal_actions() == [BONUS]
    assert (played(state, BONUS).truncated, state.returns()) == (True, [0, 0])


def test_a_win_on_the_last_spin_is_no_truncation():
    state = played(spun((1, 2), [68, H, H, H], max_turns=1), 8)
    assert (state.truncated, state.returns()) == (False, [1, -1])
