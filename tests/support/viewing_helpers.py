"""Shared by the tests of records, replays and play."""

import json
import re
from pathlib import Path

import pytest

import ghostgames_env as gg
from ghostgames_env.engine import NOBODY, X_RAY, simulator_of, structs_of
from ghostgames_experiments import replay
from helpers import ROOT

SAMPLE = ROOT / "tests/samples/record-format-1.json"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    """Each test of a module that imports this runs in a folder of its own."""
    monkeypatch.chdir(tmp_path)


def views_in(record):
    """What each mover saw."""
    state = record.state(0)
    for number in record.history:
        if state.current_player != gg.CHANCE:
            yield state.current_player, state.observation(state.current_player)
        state.apply(number)


def page_data(record, **more):
    replay(record, "page.html", **more)
    text = Path("page.html").read_text(encoding="utf-8")
    return json.loads(re.search(r'application/json">(.*?)</script>', text)[1])


def told(state, number, viewer=X_RAY, you=NOBODY):
    """Plays a step, and gives it in words."""
    before = structs_of(state).copy()[0]
    state.apply(number)
    text = simulator_of(state.game).ruleset.text
    return text.narrate(before, number, structs_of(state)[0], viewer, you)


def prompt_of(state):
    return simulator_of(state.game).ruleset.text.prompt(structs_of(state)[0])


def labels_of(state):
    text, struct = simulator_of(state.game).ruleset.text, structs_of(state)[0]
    return [text.label(struct, action, state.current_player) for action in state.legal_actions()]
