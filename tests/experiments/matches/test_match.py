import json
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import ghostgames_env as gg
from dice_oracle import SeededGame
from ghostgames_experiments import match, print_result
from ghostgames_experiments.matches.intervals import win_rate_interval
from helpers import ROOT, STAMP, Recorder, first_legal
from user_agents import raising


def last_legal(observation, mask):
    return mask.shape[1] - 1 - mask[:, ::-1].argmax(axis=1)


@pytest.mark.parametrize("max_turns", [1, 90, 2000])
def test_a_match_is_games_0_to_n_in_both_seatings_and_counts_every_one(max_turns):
    game = gg.load("casper", players=2, max_turns=max_turns)
    returns, truncated = [], 0
    for block in range(12):
        for seat in (0, 1):
            single = SeededGame(game, 9, block)
            while not single.over:
                single.play(single.state.legal_actions()[-(single.state.current_player != seat)])
            returns.append(single.state.returns()[seat])
            truncated += single.state.truncated
    result = match(game, [first_legal, last_legal], games=23, seed=9)
    assert (result["games"], result["blocks"], result["truncated"]) == (24, 12, truncated)
    first, last = result["agents"]
    assert (first["name"], last["name"]) == ("first_legal", "last_legal")
    assert (first["wins"], last["wins"]) == (returns.count(1), returns.count(-1))
    assert (first["win_rate"], first["mean_return"]) == (returns.count(1) / 24, np.mean(returns))
    rates = (np.reshape(returns, (12, 2)) == 1).mean(axis=1)
    assert first["ci95"] == pytest.approx(win_rate_interval(12, rates.mean(), rates.var(ddof=1)))


@pytest.mark.parametrize(
    ("pattern", "size"),
    [
        ("AB", 2),
        ("AA", 2),
        ("ABC", 6),
        ("ABB", 3),
        ("ABBB", 4),
        ("AABB", 6),
        ("ABCC", 12),
        ("ABCD", 24),
    ],
)
def test_a_block_is_every_distinct_seating(pattern, size):
    agents, players = {letter: Recorder() for letter in pattern}, len(pattern)
    assert match("spooky_stairs", [agents[letter] for letter in pattern], games=1)["games"] == size
    seated = {slot: letter for letter, agent in agents.items() for _, slot, *_ in agent.rows}
    seatings = {tuple(seated[g * players + s] for s in range(players)) for g in range(size)}
    assert len(seatings) == (size if len(agents) > 1 else 1)
    assert all(Counter(seating) == Counter(pattern) for seating in seatings)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_same_dice_cancel_all_luck_between_equal_agents(players):
    game = gg.load("spooky_stairs", players=players, first_player=0)
    for agent in match(game, ["greedy"] * players, games=1200)["agents"]:
        assert agent["win_rate"] == 1 / players
        assert agent["ci95"][1] - agent["ci95"][0] < 0.015


def test_entries_of_one_agent_share_its_seats_fairly():
    game = gg.load("spooky_stairs", steps=4, first_player=0)
    agents = match(game, ["random", "greedy", "random", "random"], games=60_000)["agents"]
    assert stats.chisquare([agents[entry]["wins"] for entry in (0, 2, 3)]).pvalue > 0.001


def test_results_follow_the_order_given_and_the_seed():
    one = match("spooky_stairs", ["random", "greedy", "forgetful"], games=6000, seed=1)
    assert sorted(range(3), key=lambda entry: one["agents"][entry]["wins"]) == [0, 2, 1]
    assert one == match("spooky_stairs", ["random", "greedy", "forgetful"], games=6000, seed=1)
    other = match("spooky_stairs", ["random", "greedy", "forgetful"], games=6000, seed=2)
    assert one["agents"] != other["agents"]


def test_with_play_on_only_first_places_are_wins():
    agents = match(gg.load("spooky_stairs", play_on=True), ["random"] * 4, games=400)["agents"]
    assert sum(agent["wins"] for agent in agents) == 400
    assert sum(agent["mean_return"] for agent in agents) == pytest.approx(0)


def test_each_agent_gets_only_the_view_it_asks_for():
    game = gg.load("spooky_stairs", players=2, recall=["perfect", "none"])
    agents = [Recorder(recall="none"), Recorder(recall="perfect")]
    result = match(game, agents, games=10)
    assert [agent["recall"] for agent in result["agents"]] == ["none", "perfect"]
    belief = game.observation_layout["belief"]
    assert [{row[0][belief].any() for row in agent.rows} for agent in agents] == [{False}, {True}]


@pytest.mark.parametrize("blocks", [20, 500])
@pytest.mark.parametrize("chances", [[0.25, 0.5, 0.25], [0.05, 0.9, 0.05], [0.002, 0.056, 0.942]])
def test_intervals_cover_the_true_rate_about_95_percent_of_the_time(blocks, chances):
    rates = np.random.default_rng(0).choice([0, 0.5, 1], (3000, blocks), p=chances)
    true_rate = chances[1] / 2 + chances[2]
    intervals = np.array([win_rate_interval(blocks, r.mean(), r.var(ddof=1)) for r in rates])
    coverage = ((intervals[:, 0] <= true_rate) & (true_rate <= intervals[:, 1])).mean()
    assert 0.935 < coverage <= (0.965 if blocks == 500 else 1)
    assert intervals.min() >= 0
    assert intervals.max() <= 1


def test_winning_every_game_is_no_certainty():
    assert win_rate_interval(10, 1, 0) == pytest.approx(stats.binomtest(10, 10).proportion_ci())
    assert win_rate_interval(1, 0, 0) == pytest.approx((0, 0.975))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"agents": ["random"]}, ValueError, "2 to 4 agents"),
        ({"agents": ["random"] * 5}, ValueError, "2 to 4 agents"),
        ({"agents": "random"}, ValueError, "2 to 4 agents"),
        ({"game": gg.load("casper")}, ValueError, "has 4 players but there are 2 agents"),
        ({"games": 0}, ValueError, "games must be a whole number from 1"),
        ({"luck": "yes"}, ValueError, "luck must be True or False"),
        (
            {"game": "spooky_stairs", "agents": ["random"] * 3, "luck": True},
            ValueError,
            "luck is measured in Casper and in two-player Spooky Stairs",
        ),
        ({"agents": ["random", lambda o, m: exit()]}, RuntimeError, "raised SystemExit"),
        ({"seed": -1}, ValueError, "seed must be"),
        (
            {"agents": ["random", raising]},
            RuntimeError,
            r"'raising' raised KeyError.*user_agents.py:\d+",
        ),
        ({"agents": ["random", lambda o, m: 0]}, ValueError, "one for each row it is given"),
        ({"agents": ["random", lambda o, m: m.argmax(1) / 1]}, ValueError, "whole numbers"),
        (
            {"agents": ["random", lambda o, m: m.argmin(1)]},
            ValueError,
            "'<lambda>': illegal action",
        ),
    ],
)
def test_bad_arguments_and_bad_agents_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        match(**{"game": "casper", "agents": ["random"] * 2, "games": 10} | arguments)


def test_a_stored_result_of_format_1_is_reproduced_from_its_own_settings():
    stored = json.loads((ROOT / "tests/samples/match-format-1.json").read_text())
    names = [agent["name"] for agent in stored["agents"]]
    result = match(
        gg.load(stored["game"], **stored["options"]), names, stored["games"], stored["seed"]
    )
    for agent in stored["agents"]:
        agent["ci95"] = pytest.approx(agent["ci95"])
    for agent in result["agents"]:
        del agent["corrected"]  # a key that format 1 may lack
    assert result.pop("options").items() >= stored.pop("options").items()
    assert result == stored | STAMP | {"kind": "match"}


def test_a_stored_result_without_corrected_rates_is_printed(capsys):
    stored = json.loads((ROOT / "tests/samples/match-format-1.json").read_text())
    print_result(stored)
    printed = capsys.readouterr().out
    for agent in stored["agents"]:
        assert agent["name"] in printed
        assert f"{agent['win_rate']:.1%}" in printed
    assert "corrected" not in printed


def test_a_folder_without_games_to_record_is_refused(tmp_path):
    with pytest.raises(ValueError, match="is for the games of `record`"):
        match("spooky_stairs", ["random"] * 2, 2, luck=False, out=tmp_path)


def test_a_match_opens_with_who_leads(capsys):
    result = match("spooky_stairs", ["random", "greedy"], 200, luck=False)
    print_result(result)
    lead, low = (
        200 * rate - 100
        for rate in (result["agents"][1]["win_rate"], result["agents"][1]["ci95"][0])
    )
    first = capsys.readouterr().out.splitlines()[0]
    assert first.startswith("greedy leads random")
    assert f"{lead:+.1f} points ({low:+.1f} to" in first
    assert first.endswith("which is clear of zero.")
