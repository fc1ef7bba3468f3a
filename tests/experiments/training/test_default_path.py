"""`train`, `benchmark` and `exploit` with no flags, one after the other."""

import json
from statistics import fmean

import pytest

import ghostgames_env as gg
from ghostgames_agents.networks.checkpoint import help_in
from ghostgames_experiments import benchmark, match, plot, tournament, train
from ghostgames_experiments.benchmarks.suites import suites_for
from ghostgames_experiments.training.config import RunConfig
from helpers import OPTION_SETS, command, label, plain_match
from training_helpers import SMALL

pytestmark = pytest.mark.usefixtures("runs_here")
BRIEF = {"steps": 256, "evaluations": 1, "evaluation_games": 20, "settings": SMALL}
FLAGS = "--steps 256 -s tables=16 -s n_steps=8 --evaluations 1 --evaluation-games 20"
GAMES = [each for each in OPTION_SETS if not isinstance(each[1].get("recall"), list)]
GAMES += [("shell_game", {}), ("shell_game", {"ghosts": 5, "follow": 5})]


def config_of(game, **given):
    return RunConfig.from_data({"game": game, **given})


@pytest.mark.slow
@pytest.mark.parametrize(("name", "options"), GAMES, ids=[label(*each) for each in GAMES])
def test_a_recipe_fits_any_options(name, options):
    run = train(name, "run", options=options, **BRIEF)
    game = gg.load(name, **run["config"]["options"])
    assert game == gg.load(name, **game.options | options)
    assert plain_match(game, ["run"] * game.players, games=2)["games"] >= 2


@pytest.mark.parametrize(("name", "options"), GAMES, ids=[label(*each) for each in GAMES])
def test_one_flag_trains_from_the_reward_alone(name, options):
    assert help_in(config_of(name, options=options, reward_only=True).to_data()) in ([], ["stages"])


@pytest.mark.parametrize(
    ("game", "given", "algorithm"),
    [
        ("spooky_stairs", {}, "recurrent"),
        ("spooky_stairs", {"self_play": True}, "mmd"),
        ("spooky_stairs", {"options": {"secret_swaps": True}}, "mmd"),
        ("spooky_stairs", {"options": {"secret_swaps": True, "players": 2}}, "pbs"),
        ("spooky_stairs", {"options": {"preset": "tiny"}, "against": "reader"}, "mmd"),
        ("spooky_stairs", {"self_play": True, "settings": {"pool_size": 2}}, "recurrent"),
        ("casper", {}, "td"),
        ("casper", {"self_play": True}, "td"),
        ("casper", {"options": {"sight": 2}}, "belief-td"),
        ("casper", {"against": "runner"}, "recurrent"),
        ("casper", {"settings": {"cell": "lstm"}}, "recurrent"),
    ],
)
def test_the_recipe_is_the_best_that_heeds_all_that_was_given(game, given, algorithm):
    config = config_of(game, **given)
    assert config.algorithm == algorithm
    for stage in config.plan:
        assert given.get("settings", {}).items() <= vars(stage.settings).items()
        assert "against" not in given or stage.against == (given["against"],)


def test_naming_an_algorithm_sets_the_recipe_aside():
    config = config_of("spooky_stairs", algorithm="recurrent")
    assert config.game == gg.load("spooky_stairs")
    assert (config.stages, config.against, config.settings.aux_coef) == ((), ("random",), 0)


def test_reward_only_refuses_help_that_was_asked_for():
    with pytest.raises(ValueError, match="reward_only goes against this run's labels"):
        config_of("spooky_stairs", reward_only=True, settings={"aux_coef": 1})


def test_a_run_says_what_it_plays_what_helps_it_and_that_it_learnt_nothing():
    said = command(f"train spooky_stairs --out run {FLAGS}").stdout
    for words in (
        "recall='rivals_only'",
        "players=4",
        "against random, greedy, taught by greedy",
        "trained with labels, a teacher and stages",
        "Chance is 25%",
        "no better than chance",
    ):
        assert words in " ".join(said.split())


@pytest.mark.slow
def test_the_shell_games_recipe_learns_it():
    said = command("train shell_game --out run --steps 1000000 --evaluations 1").stdout
    assert "no better than chance" not in said
    assert match("shell_game", ["run"], games=2000)["agents"][0]["win_rate"] > 0.95


@pytest.mark.slow
def test_every_result_marks_an_agent_that_had_help():
    train("spooky_stairs", "run", options={"players": 2}, **BRIEF)
    train("spooky_stairs", "alone", options={"players": 2}, reward_only=True, **BRIEF)
    for line in (
        "match spooky_stairs AGENT random --games 4",
        "tournament spooky_stairs AGENT random --games 4",
        "benchmark AGENT --games 2",
        "study memory AGENT --games 40",
        "exploit AGENT --steps 1 --games 100 -s tables=4",
    ):
        for agent, is_helped in (("run", True), ("alone", False)):
            own = line.replace("AGENT", agent)
            assert ("labels, a teacher" in " ".join(command(own).stdout.split())) == is_helped
            assert ('"teacher"' in _help_lists(command(f"{own} --json").stdout)) == is_helped


def _help_lists(text):
    found = []
    json.loads(text, object_hook=lambda table: found.append(table.get("help")) or table)
    return json.dumps(found)


@pytest.mark.parametrize(
    ("name", "options", "suites"),
    [
        ("spooky_stairs", {"recall": "rivals_only"}, ["memory-v2/four-players"]),
        ("spooky_stairs", {"players": 2, "recall": "rivals_only"}, ["memory-v2/two-players"]),
        ("spooky_stairs", {"players": 2, "secret_swaps": True}, ["bluffing-v2/two-players"]),
        ("casper", {"players": 2, "sight": 2}, ["sight-v0/sight-2"]),
        ("casper", {}, ["casper-v1/four-players"]),
        ("casper", {"players": 2}, ["casper-v1/two-players"]),
        ("shell_game", {"ghosts": 5}, ["tracking-v0/medium"]),
    ],
)
def test_a_run_is_benchmarked_on_what_fits_it(name, options, suites):
    assert suites_for(gg.load(name, **options)) == suites


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("game", "other"), [("spooky_stairs", "casper"), ("casper", "stairs")])
def test_the_three_commands_chain(game, other):
    command(f"train {game} --out run {FLAGS}")
    said = command("benchmark run --games 4")
    assert "four-players" in said.stdout
    assert other not in said.output.lower()
    found = json.loads(command("exploit run --steps 1 --games 100 -s tables=4 --json").stdout)
    assert found["options"]["players"] == 4


@pytest.mark.slow
def test_a_folder_of_seeds_works_wherever_a_run_does():
    runs = train("spooky_stairs", "runs", seeds=[1, 2], options={"players": 2}, **BRIEF)
    last = [run["history"][-1]["win_rate/random"] for run in runs["runs"].values()]
    assert runs["history"][-1]["win_rate/random"] == pytest.approx(fmean(last))
    assert plot("runs").axes

    (suite,) = benchmark("runs", games=20)["suites"]
    own = [benchmark(f"runs/seed-{seed}", games=20)["suites"][0]["score"] for seed in (1, 2)]
    assert list(suite["seeds"].values()) == own
    assert suite["score"]["win_rate"] == pytest.approx(fmean(each["win_rate"] for each in own))
    assert "2 seeds" in command("benchmark runs --games 20").stdout

    found = json.loads(command("exploit runs --steps 1 --games 100 -s tables=4 --json").stdout)
    assert len(found["runs"]) == 2
    game = gg.load("spooky_stairs", players=2)
    assert not tournament(game, ["runs", "random"], games=8)["failures"]
    train(
        "spooky_stairs",
        "next",
        options={"players": 2},
        against="runs",
        start_from="runs",
        seed=2,
        **BRIEF,
    )
