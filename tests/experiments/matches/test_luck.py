"""The correction for luck, against exact values, and the coverage of the intervals."""

import json
from functools import cache

import numpy as np
import pytest
from scipy import stats

import ghostgames_env as gg
from ghostgames_agents import best_response, solve
from ghostgames_agents.analysis import analyst_for
from ghostgames_env.play.agent_runner import AgentRunner
from ghostgames_experiments import match
from ghostgames_experiments.matches.luck import LuckBatch
from ghostgames_experiments.matches.tally import Tally
from ghostgames_experiments.tournaments.standings import Standings
from helpers import first_legal, played
from spooky_helpers import stairs


def covers(figure, value, key="ci95"):
    return figure[key][0] <= value <= figure[key][1]


def is_about_95_percent(hits):
    return stats.binomtest(int(np.sum(hits)), len(hits), 0.95).pvalue > 0.002


@pytest.mark.slow
def test_over_many_seeds_both_figures_are_unbiased_and_cover_the_exact_rate():
    game, rival = stairs(2, steps=10, disk_swap=True), "greedy"
    reply = best_response(game, rival)
    # With fewer games, the allowance for unseen blocks makes the corrected interval wider.
    results = [match(game, [reply.agent, rival], 3200, seed)["agents"][0] for seed in range(120)]
    corrected = [result["corrected"] for result in results]
    for figures in (results, corrected):
        assert stats.ttest_1samp([f["win_rate"] for f in figures], reply.win_rate).pvalue > 0.002
        assert is_about_95_percent([covers(figure, reply.win_rate) for figure in figures])
    # The reported gain is the one that the seeds show.
    plain, left = (np.var([f["win_rate"] for f in figures]) for figures in (results, corrected))
    reported = np.mean([figure["variance_ratio"] for figure in corrected])
    assert reported == pytest.approx(plain / left, rel=0.25)
    assert reported > 5


@pytest.mark.slow
def test_the_correction_is_unbiased_with_only_a_few_blocks():
    game = stairs(2, steps=9)
    reply = best_response(game, "random")
    tables = LuckBatch(game, 24_000, analyst_for(game).dice_values())
    runner, entries = AgentRunner(tables), np.array([[0, 1], [1, 0]] * 12_000)
    numbers = np.array(runner.admit([reply.agent, "random"]))
    runner.start(0)
    runner.deal(tables.rows, tables.rows // 2, numbers[entries])
    columns = (each.reshape(-1, 12, 2) for each in (entries, tables.returns(), tables.take_luck()))
    rates = [
        Tally.of_games(np.arange(12) // 2, *games, 0).corrected_wins()[:, 0].sum() / 12
        for games in zip(*columns, strict=True)
    ]
    assert stats.ttest_1samp(rates, reply.win_rate).pvalue > 0.002


@pytest.mark.boundscheck
def test_between_perfect_players_luck_explains_every_game():
    game = stairs(2, steps=6, first_player=0, disk_swap=True)
    tables = LuckBatch(game, 200, analyst_for(game).dice_values())
    runner = AgentRunner(tables)
    (optimal,) = runner.admit(["optimal"])
    runner.start(0)
    runner.deal(tables.rows, tables.rows, np.full((200, 2), optimal))
    luck = tables.take_luck()
    skill = (tables.returns() == 1) - luck
    assert skill[:, 0] == pytest.approx(solve(game).first_player_wins, abs=1e-9)
    assert luck.sum(axis=1) == pytest.approx(0, abs=1e-9)


@pytest.mark.boundscheck
def test_in_casper_it_is_unbiased_against_an_exact_ending_under_an_uneven_spinner():
    game = gg.load(
        "casper", players=2, spinner=[[1, 4], [4, 1], [1, 4], [2, 2], [6, 3]], max_turns=9
    )
    start = game.state_from({"discs": [[71, 71, 71, 52], [71, 71, 71, 56]], "mover": 0})

    @cache
    def exact(text):
        state = game.state_from(json.loads(text))
        total = 0.0
        for outcome, chance in state.chance_outcomes():
            after = played(state.clone(), outcome)
            while after.legal_actions():
                after.apply(after.legal_actions()[0])
            is_over = after.current_player == gg.TERMINAL
            position = after.position() | {"spins_since": [[0, 0], [0, 0]]}
            total += chance * (after.returns()[0] == 1 if is_over else exact(json.dumps(position)))
        return total

    tables = LuckBatch(game, 10_000, analyst_for(game).dice_values(), threads=2)
    runner = AgentRunner(tables)
    (agent,) = runner.admit([first_legal])
    runner.deal(tables.rows, tables.rows, np.full((len(tables), 2), agent), start._states)
    wins, rate = tables.returns()[:, 0] == 1, exact(json.dumps(start.position()))
    luck = tables.take_luck()[:, 0]
    assert 0.1 < rate < 0.9
    assert stats.ttest_1samp(wins - luck, rate).pvalue > 0.002
    assert np.corrcoef(wins, luck)[0, 1] > 0.3


@pytest.mark.parametrize(
    ("game", "agents", "games", "least"),
    [
        (stairs(2), ["recurrent", "optimal"], 2000, 10),
        (gg.load("casper", players=2), ["value", "heuristic"], 200, 3),
    ],
)
@pytest.mark.slow
def test_it_saves_games_and_changes_none(game, agents, games, least):
    with_luck, without = (match(game, agents, games, luck=luck)["agents"] for luck in (None, False))
    corrected = [agent.pop("corrected") for agent in with_luck]
    assert [agent.pop("corrected") for agent in without] == [None, None]
    assert with_luck == without
    assert corrected[0]["variance_ratio"] > least
    assert sum(figure["win_rate"] for figure in corrected) == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "options", "games", "is_corrected"),
    [
        (
            "spooky_stairs",
            {"players": 2, "steps": 6, "secret_swaps": True, "max_turns": 5},
            1,
            True,
        ),
        ("spooky_stairs", {"players": 2, "steps": 100}, 2, False),
        ("spooky_stairs", {"players": 3}, 2, False),
        ("casper", {"players": 4, "sight": 0, "max_turns": 30}, 8, True),
        ("casper", {"players": 4, "max_turns": 1}, 1201, False),
    ],
)
def test_by_default_luck_is_measured_where_that_is_quick(name, options, games, is_corrected):
    game = gg.load(name, **options)
    for agent in match(game, ["random"] * game.players, games)["agents"]:
        assert (agent["corrected"] is not None) == is_corrected


@pytest.mark.slow
def test_figures_across_line_ups_cover_their_true_values_although_the_line_ups_share_dice():
    logits, blocks, rng = np.array([0.6, 0.0, -0.6]), 40, np.random.default_rng(0)
    chances = 1 / (1 + np.exp(logits - logits[:, None]))
    entries, hits = np.array([[0, 1], [1, 0]] * blocks), []
    for _ in range(200):
        standings, dice = Standings(list("abc"), 2, luck=False), rng.random(blocks).repeat(2)
        for pair in [(0, 1), (0, 2), (1, 2)]:
            # The same dice favour the first agent throughout, so line-ups agree far beyond chance.
            first_wins = dice < chances[pair]
            returns = np.where((entries == 0) == first_wins[:, None], 1.0, -1.0)
            tally = Tally.of_games(np.arange(2 * blocks) // 2, entries, returns, 0 * returns, 0)
            standings.add(pair, tally, 2 * blocks)
        (best,) = (row for row in standings.table() if row["name"] == "a")
        rating, rate = 400 / np.log(10) * logits[0], chances[0, 1:].mean()
        hits.append([covers(best, rating, "rating_ci95"), covers(best, rate)])
        hits[-1].append(covers(best["seats"][1], rate))
    assert all(map(is_about_95_percent, np.transpose(hits)))


def test_a_ratings_interval_allows_for_the_rare_blocks_that_part_two_close_agents():
    # Nearly every block is split, so that many tournaments see no other kind.
    blocks, chance, rng, hits = 20, 0.04, np.random.default_rng(0), []
    entries, rating = (
        np.array([[0, 1], [1, 0]] * blocks),
        200 * np.log10((1 + chance) / (1 - chance)),
    )
    for _ in range(100):
        first_wins = np.column_stack([np.ones(blocks, bool), rng.random(blocks) < chance]).ravel()
        returns = np.where((entries == 0) == first_wins[:, None], 1.0, -1.0)
        standings = Standings(list("ab"), 2, luck=False)
        tally = Tally.of_games(np.arange(2 * blocks) // 2, entries, returns, 0 * returns, 0)
        standings.add((0, 1), tally, 2 * blocks)
        hits.append(covers(standings.table()[0], rating, "rating_ci95"))
    assert np.mean(hits) >= 0.95
