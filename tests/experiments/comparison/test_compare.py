import csv
import json
import re
import shutil
from pathlib import Path
from statistics import fmean

import pytest

from ghostgames_experiments import benchmark, compare, plot, print_result, train
from ghostgames_experiments.benchmarks.suites import BASELINES, SUITES, shipped_baselines
from ghostgames_experiments.reporting.tables import TextTable, as_latex, as_markdown
from ghostgames_experiments.results import save_result
from helpers import ROOT, command

SHORT = "memory-v2/short"
SMALL = {"steps": 128, "evaluations": 2, "evaluation_games": 4}
SIZES = {"tables": 8, "n_steps": 8, "batch_size": 32}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("ghostgames_experiments.training.logs.draw_curves", lambda *_: None)
        for name, config, seeds, settings in [
            ("seeds", SHORT, [1, 2], {}),
            ("lr=1", SHORT, None, {"aux_coef": 1, "cell": "gru"}),
            ("four", "memory-v2/four-players", None, {}),
        ]:
            keys = SMALL | {"config": config, "seeds": seeds, "settings": SIZES | settings}
            train("spooky_stairs", folder / name, **keys)
    return folder


@pytest.fixture(autouse=True)
def beside_the_runs(trained, runs_here):
    shutil.copytree(trained, ".", dirs_exist_ok=True)


def method(table, name):
    (found,) = (each for each in table["methods"] if each["name"] == name)
    return found


def test_each_seed_gets_its_benchmarks_score_its_cost_and_its_curve_beside_our_baselines():
    result = compare({"mine": "seeds"}, games=20)
    (part,) = result["parts"]
    mine, (alone,) = method(part, "mine"), benchmark("seeds", games=20)["suites"]
    scores = [score["normalised"] for score in alone["seeds"].values()]
    assert [seed["score"] for seed in mine["seeds"]] == scores
    assert mine["mean"]["value"] == pytest.approx(fmean(scores))
    assert mine["mean"]["value"] == pytest.approx(alone["score"]["normalised"])
    seed = mine["seeds"][0]
    parameters = (157 + 26 + 1) * 64 + 4 * 48 * (64 + 48 + 2) + (64 + 48 + 1) * 64 + 65 * 26
    assert (seed["parameters"], seed["state_size"], seed["steps"]) == (parameters, 96, 128)
    assert (seed["curve"]["steps"], "help" in seed) == ([64, 128], False)
    assert method(part, "lstm (shipped)")["seeds"] == shipped_baselines(SHORT)["lstm"]
    beats = {(pair["method"], pair["other"]): pair["value"] for pair in part["beats"]}
    assert (beats["mine", "lstm (shipped)"], beats["lstm (shipped)", "mine"]) == (0, 1)
    assert part["methods"][-1] is mine
    assert len(plot(result).axes[0].lines) == len(part["methods"]) + 2


def test_the_command_names_its_runs_marks_help_and_writes_every_format():
    printed = command(
        "compare '=a_b|c=lr=1' lr=1 two=seeds/seed-1 two=seeds/seed-2 --games 4"
    ).stdout
    assert "=a_b|c has one seed, so it has no interval" in printed
    assert "lr=1 was trained with labels" in printed
    assert "not for citing" in printed
    folder = Path("runs/compare-1")
    with (folder / "methods.csv").open(encoding="utf-8-sig") as file:
        runs = {row["method"]: row["runs"] for row in csv.DictReader(file)}
    assert {"'=a_b|c": "1", "lr=1": "1", "two": "2"}.items() < runs.items()
    assert r"| =a\_b\|c (helped) | 1 |" in (folder / "table.md").read_text()
    assert r"=a\_b\textbar{}c (helped) & 1 &" in (folder / "table.tex").read_text()
    assert (folder / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads((folder / "comparison.json").read_text())["format"] == 1
    assert "already in use" in command("compare seeds --out runs/compare-1", code=1).stderr


def test_runs_play_their_own_parts_and_only_a_method_with_all_gets_an_overall_score():
    result = compare({"both": ["seeds", "four"], "one": "lr=1"}, "memory", games=4, baselines=False)
    assert [part["suite"] for part in result["parts"]] == [SHORT, "memory-v2/four-players"]
    (both,) = result["overall"]["methods"]
    means = [method(part, "both")["mean"]["value"] for part in result["parts"]]
    assert both["mean"] == {"value": pytest.approx(fmean(means)), "ci95": None}


def test_a_run_of_another_game_is_marked_and_has_no_curve():
    result = compare({"_mine": "seeds"}, "memory-v2/two-players", games=4, baselines=False)
    seed = result["parts"][0]["methods"][0]["seeds"][0]
    assert (seed["trained_under"], seed["curve"]["steps"]) == (
        {"steps": 7, "cover_first": True},
        [],
    )
    legend = plot(result).axes[0].get_legend().get_texts()[0].get_text()
    assert legend == "_mine (other options): logged no curve"


def test_exploitability_is_compared_too_and_lower_wins():
    keys = SMALL | {
        "measures": ["exploitability"],
        "settings": SIZES,
        "options": {"preset": "tiny"},
    }
    run = train("spooky_stairs", "bluffs", algorithm="mmd", **keys)
    (part,) = compare({"mine": "bluffs"})["parts"]
    (seed,) = method(part, "mine")["seeds"]
    assert seed["score"] == pytest.approx(run["history"][-1]["measure/exploitability"])
    assert seed["curve"]["values"][-1] == pytest.approx(seed["score"])
    names = {each["name"].removesuffix(" (shipped)") for each in part["methods"]}
    assert names == {"mine", "mmd", "plain-ppo", "pool", "openspiel-nfsp", "openspiel-deep-cfr"}
    means = [each["mean"]["value"] for each in part["methods"]]
    assert means == sorted(means)
    beats = {(pair["method"], pair["other"]): pair["value"] for pair in part["beats"]}
    assert beats["mmd (shipped)", "mine"] == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "name a suite"),
        ("mine=missing", "'missing' is no folder of a training run"),
        ("greedy", "'greedy' is no folder of a training run"),
        ("a=seeds a=seeds/seed-1", "one run twice"),
        ("seeds --suite tracking", "was trained on .* unlike tracking-v0/easy"),
        ("--suite casper", "nothing to compare"),
        ("--suite memory --games 5", "for runs of your own"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(line, message):
    assert re.search(message, command(f"compare {line}", code=1).stderr)
    assert not Path("runs").exists()


def test_the_shipped_baselines_are_on_the_suites_scales_and_kept_to_the_protocol():
    for part, methods in json.loads(BASELINES.read_bytes())["parts"].items():
        for seeds in methods.values():
            assert len(seeds) == 3
            assert not any("help" in seed or not seed["curve"]["steps"] for seed in seeds)
            if part in SUITES and (scale := SUITES[part].scale):
                rate = scale.floor + seeds[0]["score"] * (scale.ceiling - scale.floor)
                assert rate == pytest.approx(seeds[0]["rates"]["random"])
    sizes = [seeds[0]["parameters"] for seeds in shipped_baselines(SHORT).values()]
    assert len(sizes) == 6
    assert sizes == pytest.approx([shipped_baselines(SHORT)["lstm"][0]["parameters"]] * 6, rel=0.03)


def test_a_stored_comparison_prints_and_saves(capsys):
    stored = json.loads((ROOT / "tests/samples/comparison-format-1.json").read_text())
    print_result(stored)
    assert "P(mine beats it)" in capsys.readouterr().out
    save_result(stored, Path("again"))
    assert json.loads(Path("again/comparison.json").read_text()) == stored


def test_no_name_becomes_markup():
    table = TextTable("t", ["name", "x "], [[r"[a]*b* <i>\input{x} 5% ~^&#$ a--b", "1"]])
    assert r"| \[a\]\*b\* \<i\>\\input{x} 5% \~^\&\#\$ a--b | 1 |" in as_markdown(table)
    assert (
        r"{[}a{]}{*}b{*} \textless{}i\textgreater{}\textbackslash{}input\{x\} 5\% "
        r"\textasciitilde{}\textasciicircum{}\&\#\$ a{-}{-}b & 1 \\"
    ) in as_latex(table)
