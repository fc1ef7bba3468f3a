"""Every interval of a tournament and a benchmark, on made-up games whose truth is known."""

from collections import defaultdict

import numpy as np
import pytest

from ghostgames_experiments import tournament
from ghostgames_experiments.matches.schedule import Schedule
from ghostgames_experiments.matches.tally import Tally
from ghostgames_experiments.tournaments.pooling import Pooled
from ghostgames_experiments.tournaments.standings import Standings
from ghostgames_experiments.tournaments.tournament import _lineups
from ghostgames_experiments.tournaments.wording import warnings_of
from spooky_helpers import stairs

STRENGTHS = np.array([0.8, 0.5, 0, -1])


def made_up(players, games, rng):
    """The best sum of strength, dice and form wins. All line-ups and seatings share the dice."""
    dice = rng.normal(size=(games, players))
    standings, tallies = Standings(list("abcd"), players, luck=True), []
    for lineup in _lineups(4, players):
        schedule = Schedule(lineup, games)
        numbers = np.arange(schedule.games)
        entries, blocks = schedule.entries(numbers), numbers // schedule.block_size
        worth = STRENGTHS[np.array(lineup)[entries]] + dice[blocks] + rng.normal(size=entries.shape)
        returns = np.where(worth == worth.max(axis=1, keepdims=True), 1.0, -1.0)
        # Of mean 0, as luck is, and not the same in every seating.
        luck = 0.2 * dice[blocks] * (1 + STRENGTHS[np.array(lineup)[entries]])
        tally = Tally.of_games(blocks, entries, returns, luck, 0)
        standings.add(lineup, tally, schedule.games)
        tallies.append((tally, schedule))
    (row,) = (row for row in standings.table() if row["name"] == "a")
    (tally, schedule), score = tallies[0], Pooled()
    for each, _ in tallies[:3]:  # agent a against each of the others
        score.add((), each.corrected_wins()[:, 0], each.blocks, schedule.games)
    cell, lead = tally.result(0, schedule.block_size, luck=True), standings.lead("a", "b")
    rates = {
        "payoff": cell,
        "corrected payoff": cell["corrected"],
        "standing": row,
        "corrected standing": row["corrected"],
        "own seat": row["seats"][0],
        "seat": standings.seats()[0],
        "score": score.rate(lambda wins: wins / (3 * schedule.games)),
    }
    return {name: (rate["win_rate"], rate["ci95"]) for name, rate in rates.items()} | {
        "rating": (row["rating"], row["rating_ci95"]),
        "lead": (lead["value"], lead["ci95"]),
    }


def coverage(players, games, repeats):
    """Give whole blocks of every line-up, or else fewer games than any block has."""
    rng, hits = np.random.default_rng(0), defaultdict(list)
    truth = made_up(players, 48_000, rng)
    for _ in range(repeats):
        for name, (value, ends) in made_up(players, games, rng).items():
            if ends:
                assert ends[0] <= value <= ends[1]
                hits[name].append(ends[0] <= truth[name][0] <= ends[1])
    return {name: np.mean(each) for name, each in hits.items()}


@pytest.mark.slow
@pytest.mark.parametrize(("players", "games"), [(2, 1), (2, 4), (2, 24), (3, 12), (4, 24), (4, 96)])
def test_every_interval_covers_its_truth_from_the_smallest_size_up(players, games):
    found = coverage(players, games, 100)
    assert min(found.values()) >= 0.9, found
    assert np.mean(list(found.values())) >= 0.94, found


@pytest.mark.slow
def test_with_enough_blocks_no_interval_is_wider_than_it_need_be():
    found = coverage(2, 200, 200)
    assert all(0.92 <= share <= 0.98 for share in found.values()), found


def test_one_line_up_with_few_blocks_does_not_swamp_the_evidence_of_the_others():
    agents = ["greedy", "forgetful", "random", "credulous"]
    result = tournament(stairs(4), agents, 96, luck=False)
    worst, alone = result["standings"][-1], result["payoff"][2][0]
    assert worst["ci95"][1] < result["standings"][0]["win_rate"]
    assert np.ptp(worst["ci95"]) < 1.25 * np.ptp(alone["ci95"])
    assert any("only 4 blocks. 720 games" in warning for warning in warnings_of(result))


def test_a_corrected_share_lies_within_its_interval_and_that_within_0_and_1():
    game, rates = stairs(2, max_turns=15), []
    for seed in range(4):
        result = tournament(game, ["greedy", "forgetful", "random"], 48, seed)
        entries = [agent for lineup in result["lineups"] for agent in lineup["agents"]]
        rates += [each["corrected"] for each in (*entries, *result["standings"])]
    assert all(0 <= rate["ci95"][0] <= rate["win_rate"] <= rate["ci95"][1] <= 1 for rate in rates)
    assert min(rate["win_rate"] for rate in rates) == 0
