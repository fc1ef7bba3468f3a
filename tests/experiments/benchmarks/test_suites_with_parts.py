import json
import re
from statistics import mean

import numpy as np
import pytest

import ghostgames_agents
import ghostgames_env as gg
from ghostgames_agents.networks.shipped import WEIGHTS
from ghostgames_experiments import benchmark, plot, print_result
from ghostgames_experiments.benchmarks.suites import leaderboard, suite_names
from ghostgames_experiments.matches.intervals import mean_rate_interval
from helpers import Recorder, command
from tournament_helpers import without_rounding


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def score_of(suite, agent):
    (row,) = (row for row in leaderboard()[suite] if row["name"] == agent)
    return row["score"]["win_rate"]


def test_a_bare_name_means_the_newest_version_and_a_wrong_one_is_refused():
    names = ["memory", "Tracking", "tracking/EASY", "memory-v1/four-players"]
    assert suite_names(names) == ["memory-v2", "tracking-v0", "tracking-v0/easy", names[-1]]
    for name in ("tracking/", "tracking/middle", "bluffing-v1/two-players"):
        with pytest.raises(ValueError, match="unknown suite"):
            suite_names(name)
    for family, newest in (("memory", 2), ("bluffing", 2)):
        with pytest.raises(ValueError, match=f"is gone; use {family}-v{newest}"):
            suite_names(f"{family}-v0")


def test_a_level_gives_accuracy_by_swaps_and_its_line_of_the_leaderboard():
    result = benchmark("follower:last=0", "tracking/medium")
    (level,) = result["suites"]
    (row,) = (row for row in level["shipped"] if row["name"] == "follower:last=0")
    assert {key: level[key] for key in row} == without_rounding(row)
    assert [length["swaps"] for length in level["lengths"]] == [
        [2**n - 1, 2**n] for n in range(1, 8)
    ]
    # A swap halves the excess chance that one of five figures is still where it began.
    expected = [mean(0.2 + 0.8 / 2**n for n in length["swaps"]) for length in level["lengths"]]
    rates = [length["win_rate"] for length in level["lengths"]]
    assert rates == pytest.approx(expected, abs=0.045)
    assert (level["score"]["win_rate"], level["chance"]) == pytest.approx((mean(rates), 0.2))
    assert plot(result).axes[0].lines[0].get_ydata().tolist() == rates


def test_with_two_ghosts_no_length_gives_the_answer_away():
    (level,) = benchmark("follower:last=0", "tracking/easy", games=400)["suites"]
    assert all(0.4 < length["win_rate"] < 0.6 for length in level["lengths"])


def test_a_whole_suite_is_the_mean_of_parts_that_are_the_same_alone(capsys):
    result = benchmark("follower:last=4", "tracking", games=50)
    (suite,) = result["suites"]
    assert suite["parts"][2:] == benchmark("follower:last=4", "tracking/hard", games=50)["suites"]
    scores = [part["score"]["win_rate"] for part in suite["parts"]]
    assert suite["score"]["win_rate"] == pytest.approx(mean(scores))
    assert not suite["standard"]
    print_result(result)
    printed = capsys.readouterr().out
    assert printed.startswith("In tracking-v0, follower:last=4 takes place")
    assert re.findall(r"Chance is (\d+)%", printed) == ["50", "20", "20"]


def test_the_interval_of_a_mean_of_parts_covers_it():
    truths, margins = np.array([0.3, 0.5, 0.9]), np.array([0.01, 0.03, 0.002])
    samples = np.random.default_rng(0).normal(truths, margins / 1.96, (4000, 3))
    ends = [mean_rate_interval([*zip(s, s - margins, s + margins, strict=True)]) for s in samples]
    assert 0.935 < np.mean([low <= truths.mean() <= high for _, low, high in ends]) < 0.965


def test_a_level_goes_on_from_its_saved_rounds(monkeypatch):
    line = "benchmark follower --suite tracking/easy --games 5 --out out --json"
    first = json.loads(command(line).stdout)
    monkeypatch.setattr("ghostgames_experiments.tournaments.playing._play_round", None)
    assert json.loads(command(line).stdout) == first


def test_a_failure_leaves_no_score_and_can_be_seen_again():
    ran = command("benchmark tournament_agents:illegal --suite tracking --games 2", code=1)
    again = re.search("To see it again: ghostgames (.*)", ran.stdout)[1]
    assert "illegal action" in command(again, code=1).stderr
    assert not re.search(r"^> .*%", ran.stdout, re.MULTILINE)


def test_an_agent_for_another_game_or_table_is_told_what_it_can_play():
    assert [suite["suite"] for suite in benchmark("follower", games=1)["suites"]] == ["tracking-v0"]
    for_two = ghostgames_agents.load("notepad", gg.load("spooky_stairs", players=2))
    with pytest.raises(ValueError, match="ask for memory-v1/two-players alone"):
        benchmark(for_two, "memory-v1")


@pytest.mark.slow
@pytest.mark.parametrize("recall", [None, "rivals_only"])
def test_in_memory_v1_no_agent_sees_its_own_actions(recall, capsys):
    agent = Recorder(recall=recall)
    print_result(benchmark(agent, "memory-v1", games=4))
    own_entry = gg.load("spooky_stairs").observation_layout["log_seat"].start
    assert not any(observation[own_entry] for observation, *_ in agent.rows)
    assert "Its view was recall='rivals_only'" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("suite", "recall", "advice"),
    [
        ("memory", "none", "rivals_only"),
        ("memory", "perfect", "rivals_only"),
        ("tracking", "perfect", "none"),
    ],
)
def test_a_memory_suite_refuses_an_agent_that_needs_more(suite, recall, advice):
    with pytest.raises(ValueError, match=f"train or build it with -o recall={advice}"):
        benchmark(Recorder(recall=recall), suite)


def test_the_notepad_does_not_pass_memory_v1():
    for part in ("memory-v1/two-players", "memory-v1/four-players"):
        least, most = score_of(part, "random"), score_of(part, "greedy")
        assert score_of(part, "notepad") < least + 0.3 * (most - least)


@pytest.mark.slow
def test_the_worst_case_at_a_table_of_four_goes_by_the_plain_rates():
    (part,) = benchmark("reader", "bluffing-v2/four-players", games=40)["suites"]
    assert part["score"]["win_rate"] == min(each["win_rate"] for each in part["opponents"])


@pytest.mark.slow
def test_an_agent_for_two_is_told_which_exact_parts_it_can_play():
    with pytest.raises(ValueError, match=r"players.*; or ask for .*v1/tiny"):
        benchmark(str(WEIGHTS / "balanced-2.json"), "bluffing-exact")
