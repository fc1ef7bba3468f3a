import json
import random
import shutil
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import torch

from ghostgames_experiments import match, tournament
from ghostgames_experiments.tournaments.wording import warnings_of
from helpers import Recorder, command, first_legal
from spooky_helpers import stairs
from tournament_helpers import SAMPLES, SHORT, rounds_played


def names_of(lineup):
    return [agent["name"] for agent in lineup["agents"]]


@pytest.mark.parametrize(("players", "count"), [(2, 6), (3, 16), (4, 13)])
def test_each_line_up_is_its_match_and_the_tables_add_up(players, count):
    game = stairs(players, steps=6, max_turns=9)
    agents = ["random", "greedy", "forgetful:miss=0.5", "credulous"]
    result = tournament(game, agents, games=100, seed=3)
    assert len({tuple(sorted(names_of(lineup))) for lineup in result["lineups"]}) == count
    wins, seats = dict.fromkeys(agents, 0), dict.fromkeys(agents, 0)
    for lineup in result["lineups"]:
        alone = match(game, names_of(lineup), games=100, seed=3)
        for entry in alone["agents"]:
            del entry["recall"]
            wins[entry["name"]] += entry["wins"]
            seats[entry["name"]] += alone["games"]
        assert lineup == {key: alone[key] for key in lineup}
    assert result["truncated"] == result["games"] - sum(wins.values()) > 0
    assert any("truncated" in warning for warning in warnings_of(result))
    for row in result["standings"]:
        assert row["win_rate"] == pytest.approx(wins[row["name"]] / seats[row["name"]])
        assert np.mean([seat["win_rate"] for seat in row["seats"]]) == pytest.approx(
            row["win_rate"]
        )
    ratings = [row["rating"] for row in result["standings"]]
    assert ratings == sorted(ratings, reverse=True)
    assert sum(ratings) == pytest.approx(0, abs=0.01)
    against = match(game, ["random", *["greedy"] * (players - 1)], games=100, seed=3)["agents"]
    assert result["payoff"][0][1]["wins"] == against[0]["wins"] < result["payoff"][1][0]["wins"]
    assert [row[number] for number, row in enumerate(result["payoff"])] == [None] * 4


@pytest.mark.slow
def test_the_result_is_the_same_however_the_work_is_split_and_if_a_worker_dies(monkeypatch):
    agents = {
        "function": "tournament_agents:noisy",
        "own generator": "tournament_agents:Stubborn",
        "doomed": "tournament_agents:Doomed",
        "file": SAMPLES / "run-format-1",
        "lambda": lambda observation, mask: mask.argmax(axis=1),
    }
    alone = tournament(stairs(2, steps=4), agents, games=5000)
    assert rounds_played() == 8
    monkeypatch.setenv("FATAL", "3")
    assert tournament(stairs(2, steps=4), agents, games=5000, jobs=2) == alone
    assert rounds_played() > 8


def by_numpy(observation, mask):
    return np.where(mask, np.random.random(mask.shape), -1).argmax(axis=1)  # noqa: NPY002


def by_python(observation, mask):
    return [random.choice(np.flatnonzero(row)) for row in mask]


def by_torch(observation, mask):
    return torch.multinomial(torch.tensor(mask).float(), 1)[:, 0]


@pytest.mark.parametrize("agent", [by_numpy, by_python, by_torch])
def test_a_function_may_use_global_randomness_which_is_seeded_and_then_put_back(agent):
    def play(seed):
        return tournament(stairs(2, steps=6), [agent, first_legal], 60, seed)["lineups"]

    def states():
        return random.getstate(), np.random.get_state()[2], torch.get_rng_state().tolist()  # noqa: NPY002

    first = play(1)
    agent(None, np.ones((3, 3), bool))
    before = states()
    assert play(1) == first != play(2)
    assert states() == before


def test_a_match_leaves_the_global_generators_to_its_caller():
    def wins(seed):
        np.random.seed(seed)  # noqa: NPY002
        return match("spooky_stairs", [by_numpy, "random"], 400, luck=False)["agents"]

    assert wins(1) == wins(1) != wins(2)


@pytest.mark.parametrize("agent", ["saved/value.json", "value:checkpoint=saved/value.json"])
def test_an_agents_file_is_read_once_at_the_start(agent):
    def remove_the_file(done, total):
        shutil.rmtree("saved", ignore_errors=True)

    shutil.copytree(SAMPLES / "checkpoints-format-1", "saved")
    agents = [agent, "random", "runner"]
    result = tournament("casper", agents, 2, luck=False, progress=remove_the_file)
    assert (result["games"], result["failures"]) == (6, [])


def test_an_agent_that_can_no_longer_be_built_fails_alone():
    class Fragile(Recorder):
        builds = iter(range(3))

        def __init__(self, game):
            super().__init__()
            next(self.builds)

    result = tournament(stairs(2, steps=4), [Fragile, "random", "greedy"], games=4)
    assert [failure["lineup"] for failure in result["failures"]] == [["Fragile", "greedy"]]
    assert [row["name"] for row in result["standings"]] in (
        ["greedy", "random"],
        ["random", "greedy"],
    )


@pytest.mark.parametrize(
    ("fault", "message"), [("raise", "raised KeyError('oops') at"), ("cheat", "illegal action")]
)
def test_a_faulty_agent_is_named_with_its_seed_and_the_others_results_stand(fault, message):
    faulty, terms = (
        f"tournament_agents:Faulty:fault={fault}",
        "--games 14400 --seed 2 -o first_player=0",
    )
    ran = command(f"{SHORT} greedy {faulty} random {terms} --out out", code=1)
    assert f"{faulty} failed in the line-up" in ran.stdout
    result = json.loads(Path("out/results.json").read_text())
    sound = json.loads(command(f"{SHORT} greedy random {terms} --json").stdout)
    assert result["standings"] == sound["standings"]
    assert sound["lineups"][0] in result["lineups"]
    assert result["failures"]
    assert len(result["failures"]) + len(result["lineups"]) == 3
    for failure in result["failures"]:
        assert (failure["agent"], failure["seed"]) == (faulty, 2)
        assert message in failure["error"]
        again = command(failure["command"].removeprefix("ghostgames "), code=1)
        assert failure["error"] in again.stdout


class Unpicklable(Recorder):
    def __init__(self):
        super().__init__()
        self.lock = threading.Lock()


ONE_OBJECT = Recorder()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"agents": [ONE_OBJECT, ONE_OBJECT]}, "the very object of another"),
        ({"agents": ["random", Unpicklable()], "jobs": 2}, "'Unpicklable' cannot be pickled"),
        ({"agents": {"a\x1b[31m": "random", "b": "random"}}, "one line of at most"),
        ({"agents": {1: "random", 2: "random"}}, "an agent's name must be some text"),
        ({"agents": "random"}, "a list or dict of 2 to 100 agents"),
    ],
)
def test_bad_agents_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        tournament(stairs(2, steps=4), games=2, **arguments)


@pytest.mark.slow
def test_memory_does_not_grow_with_the_games():
    def peak(games):
        tracemalloc.start()
        tournament(stairs(2, steps=3), [first_legal, "random"], games, luck=False)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(2)
    assert peak(12 * 4800) < peak(2 * 4800) + 100_000
