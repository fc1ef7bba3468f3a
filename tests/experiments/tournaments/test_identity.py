import importlib
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import torch

import ghostgames_env as gg
from ghostgames_experiments import match
from ghostgames_experiments.matches.entrants import Entrant
from ghostgames_experiments.tournaments.identity import identity_of
from helpers import ROOT, run_python
from spooky_helpers import stairs

GAME = stairs(2, steps=4)


def identity(agent):
    return identity_of(Entrant.of("mine", agent, GAME), GAME)


class Holder(gg.Agent):
    def __init__(self, held):
        super().__init__(GAME)
        self.held, self.lock = held, threading.Lock()

    def start(self, slots, seed):
        self.moves = np.zeros(slots)

    def act(self, observation, mask, slot, first):
        self.moves[slot] += 1
        return mask.argmax(axis=1)


def network(seed):
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        return torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.GRU(2, 2))


@pytest.mark.parametrize(
    "make",
    [
        lambda n: f"forgetful:miss={n / 1000}",
        lambda n: Holder(n),
        lambda n: Holder({"table": {(0, "a"): {n}}}),
        lambda n: Holder(np.eye(3)[:, n]),
        lambda n: Holder(network(n)),
        lambda n: Holder(Holder(str(n)).act),
        lambda n: lambda observation, mask: mask.argmax(axis=1) + 0 * n,
    ],
)
def test_settings_and_weights_count_wherever_they_are_held(make):
    assert identity(make(0)) == identity(make(0)) != identity(make(1))


def test_what_an_agent_remembers_of_its_games_does_not_count():
    agent = Holder(0)
    before = identity(agent)
    match(GAME, [agent, "random"], 10, luck=False)
    assert identity(agent) == before


def test_an_agent_or_a_part_of_one_may_say_itself_what_it_is():
    def saying(words, held):
        agent = Holder(held)
        agent.identity = words
        return agent

    assert identity(saying("a", 0)) == identity(saying("a", 1)) != identity(saying("b", 0))
    assert identity(Holder(saying("a", 0))) == identity(Holder(saying("a", 1)))
    assert identity(saying(None, 0)) != identity(saying(None, 1))


FILES = {
    "own_policy.py": """
import functools
import numpy as np
import own_helper

LIMIT = 10

@functools.cache
def weights():
    return np.load("weights.npy") * 20

class Mine:
    def __init__(self, game): ...
    def act(self, observation, mask, slot, first):
        import own_late
        return [own_helper.pick(row, weights(), LIMIT) + 30 for row in mask]  # a remark
""",
    "own_helper.py": "def pick(*_): return 40",
    "own_late.py": "RATE = 50",
    "weights.npy": "60",
}


@pytest.mark.parametrize("old", ["10", "20", "30", "40", "50", "60", "remark"])
def test_source_counts_with_all_that_it_refers_to_but_not_its_comments(old, tmp_path, monkeypatch):
    def identity_with(new):
        for name, text in FILES.items():
            Path(name).write_text(text.replace(old, new))
        importlib.invalidate_caches()
        try:
            return identity("own_policy:Mine")
        finally:
            del sys.modules["own_policy"], sys.modules["own_helper"]

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    assert identity_with(old) == identity_with(old)
    assert (identity_with(old) == identity_with("7")) == (old == "remark")


@pytest.mark.slow
def test_it_is_the_same_in_another_process(monkeypatch):
    script = """
import ghostgames_env as gg
from ghostgames_experiments.matches.entrants import Entrant
from ghostgames_experiments.tournaments.identity import identity_of

own = ["tournament_agents:Stubborn", "tournament_agents:noisy"]
for name, agents in {"spooky_stairs": ["greedy", "recurrent", *own], "casper": ["value"]}.items():
    game = gg.load(name, players=2)
    print([identity_of(Entrant.of(agent, agent, game), game) for agent in agents])
"""
    monkeypatch.chdir(ROOT / "tests/support")
    assert run_python("-c", script).stdout == run_python("-c", script).stdout
