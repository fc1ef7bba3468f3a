import os
import re
import runpy

import pytest

import ghostgames_env as gg
from helpers import ROOT, label, pettingzoo_module, run_python

# Casper has extra and forfeited turns. With a low `max_turns`, some of its seats never decide.
SETTINGS = [
    ("spooky_stairs", {"players": 2, "steps": 9, "secret_swaps": True}),
    ("spooky_stairs", {"players": 4, "steps": 6, "play_on": True, "disk_swap": True}),
    ("spooky_stairs", {"players": 3, "steps": 5, "max_turns": 5}),
    ("casper", {"players": 3, "sight": 6}),
    ("casper", {"players": 4, "max_turns": 8}),
]
every_setting = pytest.mark.parametrize(
    ("name", "options"), SETTINGS, ids=[label(*entry) for entry in SETTINGS]
)


def env_of(name, api, options, **more):
    """The Parallel API refuses `sight`, so it plays that setting in plain view."""
    options = options | {"sight": None} if "sight" in options and api != "env" else options
    return getattr(pettingzoo_module(name), api)(**options, **more), options


def example(name):
    return runpy.run_path(str(ROOT / "examples" / name))


def printed_intervals(name, *arguments, **environment):
    """Runs an example as its reader would, and returns its win rates' intervals, in percent."""
    printed = run_python(ROOT / "examples" / name, *arguments, env=os.environ | environment).stdout
    print(printed)
    found = re.findall(r"against random \(([\d.]+)% to ([\d.]+)%\)", printed)
    return [(float(low), float(high)) for low, high in found]


class Referee:
    """Follows a wrapped environment's games on a `Batch` with the same dice."""

    def __init__(self, name, options, seed):
        self.batch = gg.load(name, **options).batch(1, seed)
        self.step = self.batch.reset()

    def check_view(self, seat, observation, mask):
        assert seat == self.step.seat[0]
        assert observation.tolist() == self.step.observation[0].tolist()
        assert [bool(bit) for bit in mask] == self.step.action_mask[0].tolist()

    def check_result(self, action, rewards, terminated, truncated):
        self.step = self.batch.step([int(action)])
        assert list(rewards) == pytest.approx(self.step.rewards[0].tolist())
        assert (terminated, truncated) == (self.step.terminated[0], self.step.truncated[0])
