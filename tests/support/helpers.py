"""Shared by the tests. Everything here goes through the public API."""

import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import ghostgames_env as gg
from ghostgames_experiments import match
from ghostgames_experiments.cli import main

ROOT = Path(__file__).resolve().parents[2]
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
STAMP = {"ghostgames_version": VERSION}  # in every new result; the first release's lack it
GAME_NAMES = ["spooky_stairs", "casper"]
GYM_IDS = {"spooky_stairs": "ghostgames/SpookyStairs-v0", "casper": "ghostgames/Casper-v0"}

OPTION_SETS = [
    ("spooky_stairs", {}),
    ("spooky_stairs", {"players": 2, "recall": "perfect", "first_player": 1}),
    ("spooky_stairs", {"players": 3, "disk_swap": True, "play_on": True}),
    ("spooky_stairs", {"players": 2, "secret_swaps": True, "recall": ["none", "perfect"]}),
    (
        "spooky_stairs",
        {"disk_swap": True, "play_on": True, "secret_swaps": True, "recall": "perfect"},
    ),
    ("spooky_stairs", {"players": 3, "steps": 3}),
    ("spooky_stairs", {"players": 2, "steps": 100, "max_turns": 30}),
    ("spooky_stairs", {"players": 2, "ghosts": 3, "cover_first": True, "secret_swaps": True}),
    ("casper", {}),
    ("casper", {"players": 2, "first_player": 0}),
    ("casper", {"players": 3, "sight": 6}),
    ("casper", {"players": 2, "strict_finish": True, "sight": 0, "max_turns": 400}),
    ("casper", {"players": 3, "spinner": [[5, 5], [1, 4], [1, 4], [6, 2], [1, 1]]}),
    ("casper", {"players": 2, "max_turns": 12}),
]


def label(name, options):
    return "-".join([name, *(f"{key}={value}" for key, value in options.items())]).replace(" ", "")


every_option_set = pytest.mark.parametrize(
    ("name", "options"), OPTION_SETS, ids=[label(*entry) for entry in OPTION_SETS]
)
every_game = pytest.mark.parametrize("name", GAME_NAMES)


def pettingzoo_module(name):
    return getattr(gg, f"{name}_v0")


def played(state, *numbers):
    for number in numbers:
        state.apply(number)
    return state


def block(state, seat, name, columns=None):
    values = state.observation(seat)[state.game.observation_layout[name]]
    return values if columns is None else values.reshape(-1, columns)


def random_number(state, rng):
    if state.current_player == gg.CHANCE:
        outcomes, chances = zip(*state.chance_outcomes(), strict=True)
        return rng.choices(outcomes, chances)[0]
    return rng.choice(state.legal_actions())


def walk(game, rng):
    """Yields the same State at every step of a random game, the first and the last included."""
    state = game.new_state()
    yield state
    while state.current_player != gg.TERMINAL:
        state.apply(random_number(state, rng))
        yield state


def first_legal(observation, mask):
    return mask.argmax(axis=-1)


def sample(mask, rng):
    return np.where(mask, rng.random(np.shape(mask)), -1).argmax(axis=-1)


def command(line, code=0):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def run_python(*arguments, check=True, **keywords):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=500,
        **keywords,
    )
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


class Recorder:
    """An agent that plays at random and keeps every row it was given."""

    def __init__(self, game=None, recall=None):
        self.recall = recall
        self.rows = []

    def start(self, slots, seed):
        self.slots, self.rng = slots, np.random.default_rng(seed)

    def act(self, observation, mask, slot, first):
        assert mask.any(axis=1).all()
        assert len(set(slot)) == len(slot)
        assert slot.min() >= 0
        assert slot.max() < self.slots
        actions = sample(mask, self.rng)
        self.rows += zip(observation, slot, first, actions, strict=True)
        return actions


def plain_match(*arguments, **keywords):
    """Without the correction for luck, which takes most of the time and changes no other figure."""
    return match(*arguments, **keywords, luck=False)
