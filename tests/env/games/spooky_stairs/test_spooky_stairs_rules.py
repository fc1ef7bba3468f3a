"""docs/spooky_stairs.md, sentence by sentence: options, pieces, chance, actions and the top."""

import itertools

import pytest

import ghostgames_env as gg
from helpers import played
from spooky_helpers import ALL, COVER, DISKS, FEINT, GHOST, PAIRS, SWAP, at, stairs

pytestmark = pytest.mark.boundscheck


def test_default_options():
    assert gg.load("spooky_stairs").options == {
        "players": 4,
        "steps": 22,
        "disk_swap": False,
        "play_on": False,
        "secret_swaps": False,
        "recall": "none",
        "first_player": None,
        "max_turns": 1000,
        "ghosts": 4,
        "cover_first": False,
    }


@pytest.mark.parametrize("steps", [3, 22, 100])
def test_steps_count_the_lowest_and_the_top(steps):
    game = stairs(steps=steps)
    assert played(at(game, [steps - 3, 0, 0, 0], roll=1), 0).current_player == gg.CHANCE
    assert played(at(game, [steps - 2, 0, 0, 0], roll=1), 0).current_player == gg.TERMINAL


@pytest.mark.parametrize("players", [2, 3, 4])
def test_four_figures_start_on_step_0_with_neutrals_covered_and_without_disks(players):
    position = played(stairs(players, first_player=0).new_state(), 0).position()
    assert position["steps"] == [0, 0, 0, 0]
    assert position["figures"] == [0, 1, 2, 3]
    assert position["covered"] == [colour >= players for colour in range(4)]
    assert position["disks"] == list(range(players))


def test_a_figure_belongs_to_whoever_holds_its_disk():
    state = at(stairs(disk_swap=True), [20, 0, 0, 0], ALL, disks=[2, 1, 0, 3], roll=1)
    assert played(state, 0).returns()[2] == 1


def test_neutral_ghosts_can_be_moved_before_swapping_begins():
    assert at(stairs(2), covered=[1, 0, 1, 1], roll=2).legal_actions() == [0, 2, 3]


def test_a_swap_exchanges_figures_and_leaves_steps():
    for pair, (one, other) in enumerate(PAIRS):
        position = played(at(stairs(), [1, 2, 3, 4], ALL, roll="ghost"), SWAP + pair).position()
        expected = [0, 1, 2, 3]
        expected[one], expected[other] = other, one
        assert (position["figures"], position["steps"]) == (expected, [1, 2, 3, 4])


@pytest.mark.parametrize("players", [2, 3, 4])
def test_chance_draws_first_player_then_line_up_then_die(players):
    state = stairs(players).new_state()
    assert state.chance_outcomes() == [(seat, 1 / players) for seat in range(players)]
    assert played(state, 1).chance_outcomes() == [(k, 1 / 24) for k in range(24)]
    assert played(state, 5).chance_outcomes() == [*((k, 1 / 6) for k in range(4)), (4, 1 / 3)]
    assert played(state, 0).current_player == 1


def test_a_fixed_first_player_is_not_drawn():
    state = stairs(first_player=2).new_state()
    assert len(state.chance_outcomes()) == 24
    assert played(state, 0, 0).current_player == 2


def test_line_ups_are_numbered_as_permutations():
    for outcome, figures in enumerate(itertools.permutations(range(4))):
        state = played(stairs(first_player=0).new_state(), outcome)
        assert state.position()["figures"] == list(figures)


def test_die_outcomes_show_1_to_4_and_the_ghost():
    for outcome in range(4):
        assert played(at(stairs()), outcome, 0).position()["steps"] == [outcome + 1, 0, 0, 0]
    assert played(at(stairs()), GHOST).position()["roll"] == "ghost"


def test_there_are_26_actions_under_every_option():
    for players, flag in itertools.product([2, 3, 4], [False, True]):
        assert stairs(players, disk_swap=flag, secret_swaps=flag).num_actions == 26


def test_with_its_own_figure_bare_a_seat_moves_only_that():
    assert at(stairs(), covered=[1, 1, 0, 1], figures=[3, 2, 0, 1], roll=3).legal_actions() == [2]


def test_with_its_own_figure_covered_a_seat_moves_any_ghost_but_no_bare_figure():
    state = at(stairs(3), covered=[1, 1, 0, 1], roll=3)
    assert state.legal_actions() == [0, 1, 3]
    assert played(state, 1).position()["steps"] == [0, 3, 0, 0]


def test_a_ghost_covers_any_bare_figure():
    state = at(stairs(disk_swap=True, secret_swaps=True), covered=[0, 1, 0, 0], roll="ghost")
    assert state.legal_actions() == [COVER, COVER + 2, COVER + 3]
    assert played(state, COVER + 2).position()["covered"] == [False, True, True, False]


def test_swaps_begin_when_no_figure_in_play_is_bare():
    assert at(stairs(), covered=ALL, roll="ghost").legal_actions() == list(range(8, 14))
    bare_at_top = at(stairs(play_on=True), [0, 0, 0, 21], [1, 1, 1, 0], roll="ghost")
    assert bare_at_top.legal_actions() == [SWAP, SWAP + 1, SWAP + 3]


@pytest.mark.parametrize(("players", "pairs"), [(2, [0]), (3, [0, 1, 3]), (4, range(6))])
def test_disk_swaps_need_both_offsets_below_players(players, pairs):
    state = at(stairs(players, disk_swap=True), covered=ALL, roll="ghost")
    assert state.legal_actions() == [*range(8, 14), *(DISKS + pair for pair in pairs)]


def test_a_disk_swap_counts_seats_from_the_mover_and_moves_no_figure():
    state = at(stairs(disk_swap=True), covered=ALL, mover=2, roll="ghost")
    position = played(state, DISKS + PAIRS.index((1, 2))).position()
    assert (position["disks"], position["figures"]) == ([3, 1, 2, 0], [0, 1, 2, 3])


def test_a_disk_swap_counts_finished_seats_but_cannot_name_them():
    state = at(stairs(disk_swap=True, play_on=True), [0, 21, 0, 0], ALL, roll="ghost")
    assert [PAIRS[a - DISKS] for a in state.legal_actions() if a >= DISKS] == [
        (0, 2),
        (0, 3),
        (2, 3),
    ]
    assert played(state, DISKS + 1).position()["disks"] == [2, 1, 0, 3]


def test_a_feint_is_legal_as_a_swap_is_and_leaves_the_ghosts():
    state = at(stairs(2, secret_swaps=True), [1, 2, 3, 21], ALL, roll="ghost")
    assert state.legal_actions() == [8, 9, 11, 20, 21, 23]
    position = played(state, FEINT).position()
    assert (position["figures"], position["steps"]) == ([0, 1, 2, 3], [1, 2, 3, 21])


def test_level_ghosts_may_be_swapped():
    assert played(at(stairs(), [5, 5, 0, 0], ALL, roll="ghost"), SWAP).position()["mover"] == 1


def test_every_roll_is_one_decision_and_then_the_next_seat_rolls():
    state = played(at(stairs(3), covered=[0, 0, 0, 1], mover=2), 0)
    assert (state.current_player, state.legal_actions()) == (2, [2])
    assert played(state, 2).current_player == gg.CHANCE
    assert played(state, 0).current_player == 0


def test_the_top_needs_no_exact_count_and_a_bare_figure_wins():
    state = played(at(stairs(), [20, 0, 0, 0], roll=4), 0)
    assert state.position()["steps"][0] == 21
    assert state.position()["covered"][0] is False
    assert state.returns() == [1, -1 / 3, -1 / 3, -1 / 3]


def test_the_owner_wins_whoever_moved_it_and_it_stays_covered():
    state = played(at(stairs(3), [0, 20, 0, 0], ALL, roll=1), 1)
    assert state.returns() == [-0.5, 1, -0.5]
    assert state.position()["covered"][1] is True


def test_a_neutral_at_the_top_ends_nothing_and_leaves_play():
    state = played(at(stairs(2), [0, 0, 20, 0], ALL, roll=1), 2)
    assert played(state.clone(), 0).legal_actions() == [0, 1, 3]
    assert played(state, GHOST).legal_actions() == [SWAP, SWAP + 2, SWAP + 4]


def test_with_play_on_a_finished_seat_keeps_its_disk_and_rolls_no_more():
    state = played(at(stairs(play_on=True), [0, 20, 0, 0], ALL, roll=1), 1)
    assert state.position()["disks"] == [0, 1, 2, 3]
    assert state.returns() == [0, 0, 0, 0]
    movers = []
    for _ in range(4):
        movers.append(played(state, 0).current_player)
        state.apply(0)
    assert movers == [2, 3, 0, 2]


def test_with_play_on_the_roll_passes_from_the_mover_not_the_finisher():
    state = played(at(stairs(play_on=True), [0, 0, 20, 0], ALL, roll=1), 2, 0)
    assert state.current_player == 1


@pytest.mark.parametrize(
    ("order", "returns"),
    [([1], [-1, 1]), ([2, 0], [0, -1, 1]), ([3, 0, 2], [1 / 3, -1, -1 / 3, 1])],
)
def test_with_play_on_returns_are_evenly_spaced_once_one_seat_is_left(order, returns):
    state = at(stairs(len(returns), play_on=True), [20] * 4, ALL)
    for lane in order:
        assert not any(state.returns())
        played(state, 0, lane)
    assert (state.current_player, state.returns()) == (gg.TERMINAL, returns)
    assert state.position()["places"] == order


def test_truncation_comes_after_the_action_of_the_last_roll_and_pays_0():
    state = played(at(stairs(max_turns=2)), 0, 0, 0)
    assert (state.current_player, state.truncated) == (1, False)
    state.apply(1)
    assert (state.current_player, state.truncated, state.returns()) == (gg.TERMINAL, True, [0] * 4)


def test_truncation_pays_0_even_to_a_place_already_won():
    state = played(at(stairs(play_on=True, max_turns=1), [20, 0, 0, 0]), 0, 0)
    assert (state.truncated, state.returns()) == (True, [0] * 4)


def test_a_win_on_the_last_roll_is_no_truncation():
    state = played(at(stairs(max_turns=1), [20, 0, 0, 0]), 0, 0)
    assert (state.truncated, state.returns()[0]) == (False, 1)
