"""The options `ghosts` and `cover_first`, through the rules, positions, agents and the solver."""

from itertools import permutations

import pytest

import ghostgames_env as gg
from ghostgames_agents import best_response, solve
from helpers import plain_match, played


def stairs(**options):
    return gg.load("spooky_stairs", **{"players": 2, "first_player": 0, "steps": 5} | options)


@pytest.mark.parametrize("ghosts", [2, 3, 4])
def test_line_ups_are_the_permutations_of_the_ghosts_and_the_other_lanes_are_done(ghosts):
    game, left_out = stairs(ghosts=ghosts), list(range(ghosts, 4))
    line_ups = list(permutations(range(ghosts)))
    assert game.new_state().chance_outcomes() == [
        (k, 1 / len(line_ups)) for k in range(len(line_ups))
    ]
    for outcome, line_up in enumerate(line_ups):
        position = played(game.new_state(), outcome).position()
        assert position["figures"] == [*line_up, *left_out]
        assert position["steps"] == [0] * ghosts + [4] * len(left_out)
        assert game.state_from(position).position() == position


def test_with_cover_first_the_die_shows_the_ghost_until_all_are_covered_and_those_rolls_count():
    state = played(stairs(cover_first=True, max_turns=3).new_state(), 0)
    for lane in range(2):
        assert state.chance_outcomes() == [(4, 1.0)]
        assert state.game.state_from(state.position()).chance_outcomes() == [(4, 1.0)]
        played(state, 4, 4 + lane)
    assert len(state.chance_outcomes()) == 5
    assert played(state, 0, 0).truncated


BARE = {
    "steps": [0] * 4,
    "covered": [False, False, True, True],
    "figures": [0, 1, 2, 3],
    "mover": 0,
}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: stairs(players=3, ghosts=2), "ghosts must be a whole number from 3 to 4"),
        (
            lambda: stairs(ghosts=3).state_from(BARE),
            "lane 3 must hold figure 3, covered, at the top",
        ),
        (lambda: stairs(cover_first=True).state_from(BARE | {"roll": 2}), "means a ghost"),
    ],
)
def test_what_they_rule_out_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_preset_is_its_options_and_gives_way_to_others():
    tiny = stairs(ghosts=2, cover_first=True, secret_swaps=True, max_turns=6)
    assert gg.load("spooky_stairs", preset="tiny") == tiny
    assert gg.spooky_stairs_v0.env(preset="Tiny", steps=6).game.options == tiny.options | {
        "steps": 6
    }


@pytest.mark.parametrize("options", [{"ghosts": 2}, {"ghosts": 3, "cover_first": True}])
def test_perfect_play_and_best_responses_earn_what_was_computed(options):
    game = stairs(**options)
    value, reply = solve(game).first_player_wins, best_response(game, "optimal")
    assert reply.return_by_turn[0] == pytest.approx(2 * value - 1)
    assert value != pytest.approx(solve(stairs()).first_player_wins)
    reply = best_response(game, "random")
    earned = plain_match(game, [reply.agent, "random"], games=20_000)["agents"][0]["mean_return"]
    assert earned == pytest.approx(reply.mean_return, abs=0.02)
