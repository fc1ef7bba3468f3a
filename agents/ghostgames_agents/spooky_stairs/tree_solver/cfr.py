"""Predictive CFR+ (Farina, Kroer and Sandholm, 2021), with alternation and quadratic averages."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from ghostgames_agents.spooky_stairs.tree_solver.sequence_form import SequenceForm, Treeplex, expand
from ghostgames_agents.spooky_stairs.tree_solver.treeplex import best_plan, gain_of, utilities_of
from ghostgames_env.simulation.jit.compiler import kernel
from ghostgames_env.utils.types import Bools, Doubles, Ints

_CHECK_EVERY = 10
_MOST_ITERATIONS = 3000  # with more than two players, where it need not converge


class Profile(NamedTuple):
    plans: list[Doubles]  # by seat
    returns: list[float]
    exploitability: float
    iterations: int


class _Learner(NamedTuple):
    """By sequence."""

    allowed: Bools
    regrets: Doubles
    policy: Doubles
    plan: Doubles
    total: Doubles  # the weighted sum of its plans


def solve_tree(
    form: SequenceForm,
    target: float,
    report: Callable[[float], None] = lambda exploitability: None,
    banned: Mapping[int, Bools] | None = None,
) -> Profile:
    """Until the exploitability is at most `target`. By seat, `banned` sequences are not played."""
    players = len(form.seats)
    bans = [(banned or {}).get(seat) for seat in range(players)]
    learners, iteration = list(map(_new_learner, form.seats, bans)), 0
    while True:
        iteration += 1
        for seat, (tree, learner) in enumerate(zip(form.seats, learners, strict=True)):
            utilities = utilities_of(form, seat, [each.plan for each in learners])
            _update(tree.parents, tree.starts, learner, utilities, float(iteration**2))
        if iteration % _CHECK_EVERY == 0:
            plans = [learner.total / learner.total[0] for learner in learners]
            against = [utilities_of(form, seat, plans) for seat in range(players)]
            best = [value for value, _ in map(best_plan, form.seats, against, bans)]
            report(exploitability := gain_of(sum(best) / players, players))
            if exploitability <= target or (players > 2 and iteration >= _MOST_ITERATIONS):
                returns = [float(np.dot(*each)) for each in zip(plans, against, strict=True)]
                return Profile(plans, returns, exploitability, iteration)


def _new_learner(tree: Treeplex, banned: Bools | None) -> _Learner:
    count = tree.starts[-1]
    allowed = np.ones(count, np.bool_) if banned is None else ~banned
    learner = _Learner(allowed, *np.zeros((4, count)))
    _update(tree.parents, tree.starts, learner, np.zeros(count), 0.0)
    return learner


@kernel
def _update(parents: Ints, starts: Ints, learner: _Learner, values: Doubles, weight: float) -> None:
    """`values` come as the utilities, and take in what follows each sequence."""
    allowed, regrets, policy, plan, total = learner
    for state in range(len(parents) - 1, -1, -1):
        sequences = range(np.uint64(starts[state]), np.uint64(starts[state + 1]))
        value = positive = choices = 0.0
        for each in sequences:
            value += policy[each] * values[each]
        for each in sequences:
            regret = allowed[each] * (values[each] - value)
            regrets[each] = max(regrets[each] + regret, 0.0)
            policy[each] = max(regrets[each] + regret, 0.0)  # it expects the same regret again
            positive += policy[each]
            choices += allowed[each]
        for each in sequences:
            policy[each] = policy[each] / positive if positive else allowed[each] / choices
        values[parents[state]] += value
    plan[0] = 1
    total[0] += weight
    for state in range(len(parents)):
        reach = plan[parents[state]]
        for each in range(np.uint64(starts[state]), np.uint64(starts[state + 1])):
            plan[each] = reach * policy[each]
            total[each] += weight * plan[each]


KERNELS = expand, _update  # for the stamp of a cached solution
