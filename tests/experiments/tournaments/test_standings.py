import numpy as np
import pytest

from ghostgames_experiments import tournament
from ghostgames_experiments.matches.tally import Tally
from ghostgames_experiments.tournaments.standings import Standings
from ghostgames_experiments.tournaments.wording import warnings_of
from spooky_helpers import stairs


def test_results_by_seat_show_the_exact_worth_of_moving_first():
    result = tournament(stairs(2, steps=4, first_player=1), ["optimal", "optimal"], games=20_000)
    assert [agent["name"] for agent in result["agents"]] == ["optimal", "optimal #2"]
    for seats in (result["seats"], *(row["seats"] for row in result["standings"])):
        assert (
            seats[1]["ci95"][0] < 0.6229449312 < seats[1]["ci95"][1] < seats[1]["ci95"][0] + 0.025
        )


def standings_of(rates, blocks):
    standings, entries = Standings(list("abcd"), 2, luck=False), np.array([[0, 1], [1, 0]] * blocks)
    for pair, rate in rates.items():
        first_wins = np.arange(2 * blocks) // 2 < rate * blocks
        returns = np.where((entries == 0) == first_wins[:, None], 1.0, -1.0)
        tally = Tally.of_games(np.arange(2 * blocks) // 2, entries, returns, 0 * returns, 0)
        standings.add(pair, tally, 2 * blocks)
    return standings


def test_a_cycle_is_reported_in_its_order_but_only_beyond_doubt():
    rates = {(0, 1): 0.35, (0, 2): 0.65, (1, 2): 0.35, (0, 3): 0.9, (1, 3): 0.9, (2, 3): 0.9}
    cycle = standings_of(rates, 100).cycle()
    assert len(cycle) == 3
    assert "".join(cycle) in "acbac"
    assert standings_of(rates, 20).cycle() is None
    assert standings_of(rates | {(0, 2): 0.35}, 100).cycle() is None
    result = tournament(stairs(2, steps=4), ["random", "greedy"], 10) | {"cycle": ["x", "y", "z"]}
    assert any("x beats y beats z beats x" in warning for warning in warnings_of(result))


def test_ratings_are_on_elos_scale_and_have_no_interval_if_an_agent_never_won():
    level = {(0, 1): 0.5, (2, 3): 0.5}
    rates = level | dict.fromkeys([(0, 2), (0, 3), (1, 2), (1, 3)], 10 / 11)
    ratings = [row["rating"] for row in standings_of(rates, 1100).table()]
    assert ratings == pytest.approx([200, 200, -200, -200], abs=1)
    unbeaten = standings_of(dict.fromkeys(rates, 1) | level, 100).table()
    assert [row["rating_ci95"] for row in unbeaten] == [None] * 4
