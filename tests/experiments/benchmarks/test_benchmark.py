import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_agents import exploitability
from ghostgames_experiments import benchmark, plot, print_result
from ghostgames_experiments.benchmarks.report import leaderboard_table
from ghostgames_experiments.benchmarks.suites import SUITES, leaderboard, suite_names
from ghostgames_experiments.matches.intervals import lowest_rate_interval
from helpers import ROOT, command
from tournament_helpers import SAMPLES, without_rounding


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
def test_the_benchmark_gives_a_shipped_agent_its_line_of_the_leaderboard():
    (suite,) = benchmark("forgetful:miss=0.1", "memory-v1/two-players")["suites"]
    (row,) = (row for row in suite["shipped"] if row["name"] == "forgetful:miss=0.1")
    assert suite["standard"]
    assert {key: suite[key] for key in row} == without_rounding(row)
    rates = [opponent["corrected"]["win_rate"] for opponent in suite["opponents"]]
    assert suite["score"]["win_rate"] == pytest.approx(np.mean(rates))


def test_the_docs_hold_the_suites_and_each_has_a_leaderboard():
    page = (ROOT / "docs/benchmark.md").read_text(encoding="utf-8")
    for name, suite in SUITES.items():
        opponents = ", ".join(f"`{opponent}`" for opponent in suite.opponents) or "none"
        assert re.search(rf"`{name}` .* \| {opponents} \| {suite.games:,} \| {suite.seed} \|", page)
        assert all(row["games"] == suite.games for row in leaderboard()[name])
    for name, rows in leaderboard().items():
        assert len(leaderboard_table(name, rows).rows) > 3


@pytest.mark.slow
def test_a_trial_is_marked_and_set_beside_the_shipped_agents_in_every_suite_it_can_play():
    printed = command("benchmark optimal --games 10").stdout
    assert re.search(r"^> optimal +\d", printed, re.MULTILINE)
    assert re.search(r"^recurrent \(helped\) +\d", printed, re.MULTILINE)
    assert "A trial of 10 games" in printed
    assert re.findall(r"Skipped (\S+):", printed) == [
        "memory-v2/four-players",
        "bluffing-v2",
        "casper-v1",
        "sight-v0",
        "tracking-v0",
    ]
    perfect = shlex.quote("helpers:Recorder:recall=perfect")
    assert "(perfect recall)" in command(f"benchmark {perfect} --suite bluffing --games 2").stdout


def test_an_agent_that_fails_a_suite_gets_no_score():
    (suite,) = benchmark(
        lambda observation, mask: mask.argmin(axis=1), "memory-v1/two-players", games=2
    )["suites"]
    assert (suite["score"], len(suite["failures"])) == (None, 4)


def test_the_games_are_as_the_suites_say():
    assert [suite.game for suite in SUITES.values()] == [
        gg.load("casper-v0", players=2),
        gg.load("spooky_stairs-v0", players=2, secret_swaps=True),
        gg.load("spooky_stairs-v0", players=2, recall="rivals_only"),
        gg.load("spooky_stairs-v0", players=4, recall="rivals_only"),
        gg.load("casper-v0", players=2),
        gg.load("casper-v0", players=4),
        gg.load("shell_game-v0", ghosts=2, swaps=(0, 16), follow=1),
        gg.load("shell_game-v0", ghosts=5, swaps=(0, 16), follow=1),
        gg.load("shell_game-v0", ghosts=5, swaps=(0, 16), follow=5),
        gg.load("spooky_stairs-v0", players=2, recall="rivals_only", steps=7, cover_first=True),
        gg.load("spooky_stairs-v0", players=2, recall="rivals_only"),
        gg.load("spooky_stairs-v0", players=4, recall="rivals_only"),
        *(gg.load("spooky_stairs-v0", players=n, secret_swaps=True) for n in (2, 4)),
        *(gg.load("casper-v0", players=2, sight=sight) for sight in (0, 2, 4)),
    ]
    assert len({suite.seed for suite in SUITES.values()}) == len(SUITES)


def test_a_suites_name_may_be_in_any_letter_case():
    assert suite_names(["Memory", "CASPER-V0", "memory-v2"]) == ["memory-v2", "casper-v0"]


def test_a_missing_file_is_named_once():
    (error,) = command("benchmark missing.zip", code=1).stderr.splitlines()
    assert error.count("no such file") == 1


def test_another_agent_under_one_name_plays_again_and_the_earlier_score_is_kept():
    first, second = (
        benchmark({"mine": agent}, "memory", games=20, out="out") for agent in ("greedy", "random")
    )
    assert first != second == benchmark({"mine": "random"}, "memory", games=20)
    assert json.loads(Path("out/earlier/1/results.json").read_text()) == first


def test_a_stored_result_opens_with_its_verdict_and_a_long_name_is_shortened(capsys):
    stored = json.loads((SAMPLES / "benchmark-format-1/results.json").read_text())
    print_result(stored)
    assert re.search(r"> greedy +69.1% ", capsys.readouterr().out)
    stored["suites"][0]["shipped"] = leaderboard()["memory-v1/two-players"]
    name = stored["suites"][0]["name"] = "runs/" + "long/" * 20 + "last.json"
    print_result(stored)
    printed = capsys.readouterr().out
    assert re.match(
        r"In memory-v0, runs/\S+…\S+ takes place \d of \d\..* not clear of zero", printed
    )
    assert printed.count(name) == 1
    assert max(len(label.get_text()) for label in plot(stored).axes[0].get_yticklabels()) <= 36


def test_bluffing_v1_scores_the_worst_case_beside_the_mean(capsys):
    result = benchmark("bluffer", "bluffing-v1", games=40)
    (suite,) = result["suites"]
    rates = {rival["name"]: rival["corrected"]["win_rate"] for rival in suite["opponents"]}
    assert suite["score"]["win_rate"] == rates[suite["score"]["against"]] == min(rates.values())
    assert suite["mean"]["win_rate"] == pytest.approx(np.mean(list(rates.values())))
    print_result(result)
    assert f"worst case is against {suite['score']['against']}" in capsys.readouterr().out


@pytest.mark.parametrize("truths", [[0.5] * 5, [0.4, 0.5, 0.5, 0.9]])
def test_the_worst_cases_interval_covers_it_even_if_opponents_are_level(truths):
    samples = np.random.default_rng(0).normal(truths, 0.01, (4000, len(truths)))
    ends = [lowest_rate_interval([(r, r - 0.0196, r + 0.0196) for r in row]) for row in samples]
    assert 0.945 < np.mean([low <= min(truths) <= high for low, high in ends]) < 0.985


def test_the_exact_suite_is_exploitability_and_is_kept_for_that_agent_only(monkeypatch):
    line = "benchmark reader --suite bluffing-exact --games 1 --out out"
    result = json.loads(command(f"{line} --json").stdout)
    exact = exploitability(gg.load("spooky_stairs", preset="tiny"), "reader")
    (suite,) = result["suites"]
    assert (suite["presets"], suite["score"]) == ({"tiny": exact}, {"exploitability": exact})
    monkeypatch.delattr(
        figure := "ghostgames_experiments.benchmarks.exact._exploitability_or_error"
    )
    assert re.search(rf"(?s)> reader .* {100 * exact:.2f}.*not for citing", command(line).stdout)
    assert 100 * exact in [bar.get_width() for bar in plot(result).axes[0].patches]
    monkeypatch.setattr(figure, lambda game, entrant: 0.25, raising=False)
    (suite,) = benchmark({"reader": "random"}, "bluffing-exact", games=1, out="out")["suites"]
    assert suite["presets"] == {"tiny": 0.25}
    assert json.loads(Path("out/earlier/1/results.json").read_text()) == result


def test_a_sampler_without_probabilities_fails_the_exact_suite():
    ran = command("benchmark tournament_agents:Stubborn --suite bluffing-exact --games 1", code=1)
    assert re.search("failed in tiny: .*probabilities", ran.stdout)
