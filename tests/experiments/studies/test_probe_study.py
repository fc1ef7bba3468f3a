import json

import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_agents import load
from ghostgames_experiments import plot, print_result, study_probe
from ghostgames_experiments.studies.probe.linear import LinearProbe
from helpers import ROOT, command

STAIRS = gg.load("spooky_stairs", players=2)
SHELL = gg.load("shell_game", ghosts=5, follow=2, swaps=6)


def values(rows, source):
    return [row[source]["value"] for row in rows if row[source]["count"]]


def showing(state_of):
    agent = load("random", STAIRS)
    agent.hidden_state = state_of
    return agent


def test_the_probe_is_least_squares_whatever_the_scale_of_the_columns():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(3000, 5))
    classes = (inputs @ rng.normal(size=(5, 6)) + rng.normal(size=(3000, 6))).reshape(-1, 2, 3)
    classes = classes.argmax(axis=2)
    ones = np.c_[inputs, np.ones(3000)]
    weights = np.linalg.lstsq(ones, np.eye(3)[classes].reshape(-1, 6))[0]
    probe, scaled = LinearProbe(6, 2, 3), ones * [1e-6, 1, 1e4, 1, 1, 0.3] + 2e-6
    for part in (slice(1000), slice(1000, None)):
        probe.add(scaled[part], classes[part])
    probe.fit()
    assert np.mean(probe.predict(scaled) == (ones @ weights).reshape(-1, 2, 3).argmax(2)) > 0.998


@pytest.mark.parametrize("options", [{}, {"players": 3, "recall": "rivals_only"}])
def test_an_agent_that_misses_no_swap_holds_every_lane_and_the_observation_does_not(options):
    game = gg.load("spooky_stairs", **{"players": 2} | options)
    accuracy = study_probe(game, "greedy", 300)["accuracy"]
    assert values(accuracy["by_figure"], "state") == [1] * game.players
    assert accuracy["all"]["observation"]["value"] < 0.7


def test_forgetting_shows_as_a_fall_with_the_swaps():
    by_swaps = study_probe(STAIRS, "forgetful:miss=0.3", 1000)["accuracy"]["by_swaps"]
    none, one, _, several = values(by_swaps, "state")[:4]
    assert none > 0.97 > one > several


def test_the_shell_game_counts_swaps_and_turns_and_its_observation_tells_little():
    accuracy = study_probe(SHELL, "follower", 500)["accuracy"]
    assert accuracy["all"]["state"]["value"] == 1
    # Six swaps and the question, for two figures.
    counts = [row["state"]["count"] / 1000 for row in accuracy["by_turns"]]
    assert counts == [1, 1, 2, 3, 0, 0, 0, 0]
    # A swap leaves a figure alone with chance 6 in 10.
    unswapped = sum(0.6**swaps for swaps in (1, 2, 3, 4, 5, 6, 6))
    assert accuracy["by_swaps"][0]["state"]["count"] / 1000 == pytest.approx(unswapped, rel=0.1)
    assert accuracy["all"]["observation"]["value"] == pytest.approx(0.2, abs=0.03)


def test_a_wide_state_of_noise_gains_nothing_since_other_games_are_scored():
    noise = np.random.default_rng(0).normal(size=(40, 200))
    result = study_probe(STAIRS, showing(lambda slot: noise[slot]), 20)
    assert result["accuracy"]["all"]["state"]["value"] < 0.45


@pytest.mark.parametrize(
    ("game", "agent", "more", "message"),
    [
        (STAIRS, "random", {}, r"no hidden_state\(slot\)"),
        (STAIRS, ROOT / "tests/samples/run-format-1", {}, "is empty: no memory"),
        (STAIRS, showing(lambda slot: np.full((len(slot), 2), np.nan)), {}, "not finite"),
        (STAIRS, showing(lambda slot: np.zeros((len(slot), 2, 2))), {}, "hidden_state of agent"),
        (SHELL, "follower", {"against": "random"}, "opponents"),
        (gg.load("casper"), "tracker", {}, "Casper hides nothing"),
    ],
)
def test_what_cannot_be_probed_is_named(game, agent, more, message):
    with pytest.raises(ValueError, match=message):
        study_probe(game, agent, 20, **more)


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["recurrent", "follower"])
def test_the_command_finds_the_agents_game_and_saves_a_plot(agent, tmp_path):
    result = json.loads(command(f"study probe {agent} --games 400 --json --out {tmp_path}").stdout)
    found = result["accuracy"]["all"]
    assert found["state"]["ci95"][0] > 0.85 > found["observation"]["ci95"][1]
    assert (tmp_path / "probe.png").exists()


@pytest.mark.slow
def test_a_result_of_format_1_still_prints_and_plots(capsys):
    result = json.loads((ROOT / "tests/samples/probe-format-1.json").read_text())
    print_result(result)
    assert "swaps since seen" in capsys.readouterr().out
    assert len(plot(result).axes) == 2
