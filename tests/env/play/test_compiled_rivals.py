"""Opponents that play inside the step, beside the same agents in Python."""

from collections import Counter
from itertools import permutations

import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_agents import load
from ghostgames_agents.spooky_stairs.baselines.greedy import Greedy
from ghostgames_agents.training.teacher import Teacher
from ghostgames_env.engine import AgentHandle, LearnerBatch
from helpers import OPTION_SETS, label, sample

RIVALS = {"spooky_stairs": "greedy", "casper": "heuristic"}
SETS = [*OPTION_SETS, ("spooky_stairs", {"recall": "rivals_only", "disk_swap": True})]
with_many_options = pytest.mark.parametrize(
    ("name", "options"), SETS, ids=[label(*x) for x in SETS]
)


def course(game, opponents, steps=150, teacher=None, **keywords):
    learner = LearnerBatch(game, 24, opponents, None, "raise", **keywords)
    advise = teacher(learner) if teacher else lambda actions: actions
    learner.reset(5)
    rng, seen = np.random.default_rng(0), []
    for _ in range(steps):
        actions = sample(learner.action_masks(), rng)
        advice, outcome = advise(actions).copy(), learner.step(actions)
        seen.append([advice, outcome.rewards, *learner.view(), learner.seats.copy()])
        learner.deal(outcome.finished)
    return seen


@pytest.mark.boundscheck
@with_many_options
def test_a_compiled_rival_chooses_exactly_as_its_agent_does(name, options, monkeypatch):
    game = gg.load(name, **options)
    hosted = course(game, load(RIVALS[name], game))
    monkeypatch.setattr(AgentHandle, "call", lambda _, method, *a: method == "start" or 1 / 0)
    np.testing.assert_equal(course(game, RIVALS[name]), hosted)


@with_many_options
def test_a_compiled_teacher_advises_exactly_as_its_agent_does(name, options):
    def in_the_step(learner):
        assert learner.runner.teaches_in_the_step(RIVALS[name])
        return lambda actions: learner.runner.stepper.seating.advice

    game = gg.load(name, **options)
    hosted = course(game, "random", 60, lambda learner: Teacher(RIVALS[name], learner, 0).advise)
    np.testing.assert_equal(course(game, "random", 60, in_the_step), hosted)


def test_keeping_records_changes_no_game_among_compiled_and_hosted_rivals():
    game, mixed = gg.load("spooky_stairs", steps=6), ["greedy", "random", "guesser"]
    np.testing.assert_equal(course(game, mixed, keep_records=5), course(game, mixed))


def test_the_compiled_random_rival_is_uniform():
    game = gg.load("spooky_stairs", players=2, first_player=0, cover_first=True, steps=9)
    learner = LearnerBatch(game, 6000, "random", 0, "raise")
    learner.reset(0)
    for _ in range(2):
        learner.step(learner.action_masks().argmax(axis=1))
    counts = np.bincount(learner.tables.states["log_action"][:, 3], minlength=14)
    assert counts[:4] == pytest.approx([1000] * 4, rel=0.1)
    assert counts[8:] == pytest.approx([2000 / 6] * 6, rel=0.2)


def test_a_subclass_or_a_changed_object_is_asked_in_python():
    class Lowest(Greedy):
        def decide(self, codes, observation, mask):
            return mask.argmax(axis=1)

    game = gg.load("spooky_stairs")
    for opponent in (Lowest, "forgetful", Greedy(game)):
        assert not LearnerBatch(game, 2, opponent, None, "raise").runner.is_all_compiled
    assert LearnerBatch(game, 2, ["greedy", "random"], None, "raise").runner.is_all_compiled


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_the_other_seats_are_dealt_from_the_shuffled_pool(size):
    names = ["random", "greedy", "guesser", "notepad"][:size]
    learner = LearnerBatch(gg.load("spooky_stairs"), 4800, names, 0, "raise")
    learner.reset(0)
    counts = Counter(map(tuple, learner.runner.occupants[:, 1:].tolist()))
    assert counts.keys() == {(order * 3)[:3] for order in permutations(range(size))}
    assert list(counts.values()) == pytest.approx([4800 / len(counts)] * len(counts), rel=0.25)
