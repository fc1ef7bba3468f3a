import json

import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_agents import load
from ghostgames_experiments import plot, print_result, study_bluffing, study_memory, study_sight
from helpers import ROOT, STAMP
from spooky_helpers import stairs

SECRET = stairs(2, secret_swaps=True)


def by_belief(observation, mask):
    knows = observation[:, SECRET.observation_layout["belief"]].any(axis=1)
    return np.where(knows, mask.argmax(axis=1), mask.argmin(axis=1))


def rerun(stored):
    game, size = gg.load(stored["game"], **stored["options"]), (stored["games"], stored["seed"])
    if stored["study"] == "memory":
        return study_memory(game, stored["agent"], *size)
    if stored["study"] == "sight":
        return study_sight(
            game, stored["agent"], *size, sights=[r["sight"] for r in stored["by_sight"]]
        )
    names = [agent["name"] for agent in stored["agents"]]
    return study_bluffing(
        game, names, *size, against=stored["against"], observer=stored["observer"]
    )


def figures_of(data, is_win_rate=False):
    """With the intervals of win rates only: the others are too short in the samples."""
    if isinstance(data, dict):
        left_out = ("options", "seed") if is_win_rate else ("options", "seed", "ci95")
        return {
            key: figures_of(value, is_win_rate or "win_rate" in key or key == "full_sight")
            for key, value in data.items()
            if key not in left_out
        }
    if isinstance(data, list):
        return [figures_of(item, is_win_rate) for item in data]
    return round(data, 6) if isinstance(data, float) else data


@pytest.mark.parametrize("study", ["memory", "bluffing", "sight"])
def test_a_stored_study_of_format_1_is_reproduced_from_its_seed(study, capsys):
    stored = json.loads((ROOT / f"tests/samples/{study}-format-1.json").read_text())
    again, expected = rerun(stored), figures_of(stored | STAMP | {"kind": "study"})
    if study == "sight":  # `tracker` now has a better belief, which in full sight it does not use
        assert figures_of(again)["by_sight"][0].keys() == expected.pop("by_sight")[0].keys()
        del again["by_sight"]
    assert figures_of(again) == expected != figures_of(rerun(stored | {"seed": 99}))
    assert again["options"].items() >= stored["options"].items()
    print_result(stored)
    assert "95% intervals" in capsys.readouterr().out
    assert plot(stored).axes


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: study_memory(SECRET, "greedy"), "cannot take secret_swaps"),
        (lambda: study_memory(gg.load("casper"), "random"), "is for spooky_stairs-v0"),
        (lambda: study_memory(stairs(), "optimal"), "known for 2 players"),
        (lambda: study_memory("spooky_stairs", "greedy"), "game must be a Game"),
        (lambda: study_memory(stairs(2), "greedy", games=10**7), "games must be"),
        (
            lambda: study_memory(stairs(2, recall="perfect"), by_belief, 20),
            "by_belief, with its mem",
        ),
        (
            lambda: study_sight(gg.load("casper"), load("tracker", gg.load("casper"))),
            "name or class",
        ),
        (lambda: study_bluffing(stairs(2), ["bluffer"]), "needs secret_swaps"),
        (lambda: study_bluffing(SECRET, "bluffer"), "agents must be a list"),
        (lambda: study_bluffing(SECRET, ["bluffer", "optimal"]), "cannot take secret_swaps"),
        (lambda: study_bluffing(SECRET, ["bluffer"], observer="raeder"), "Did you mean 'reader'"),
        (lambda: study_sight(gg.load("casper", sight=3)), "sets `sight` itself"),
        (lambda: study_sight(gg.load("casper"), sights=[35]), "from 0 to 34"),
        (lambda: study_sight(gg.load("casper"), "greedy"), "plays spooky_stairs-v0"),
    ],
)
def test_what_a_study_cannot_handle_gets_a_reason(call, message):
    with pytest.raises(ValueError, match=message):
        call()
