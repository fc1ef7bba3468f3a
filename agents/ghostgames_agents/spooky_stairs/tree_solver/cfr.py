"""Predictive CFR+ (Farina, Kroer and Sandholm, 2021), with alternation and quadratic averages."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ghostgames_agents.spooky_stairs.tree_solver.sequence_form import SequenceForm, Treeplex, expand
from ghostgames_agents.spooky_stairs.tree_solver.treeplex import best_plan, utilities_of
from ghostgames_env.engine import Bools, Doubles, Ints, kernel

_CHECK_EVERY = 10


class Profile(NamedTuple):
    plans: list[Doubles]  # by seat
    value: float  # seat 0's expected return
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
    banned: tuple[Bools | None, Bools | None] = (None, None),
) -> Profile:
    """Until the exploitability is at most `target`. By seat, `banned` sequences are not played."""
    learners = list(map(_new_learner, form.seats, banned))
    iteration = 0
    while True:
        iteration += 1
        for seat, (tree, learner) in enumerate(zip(form.seats, learners, strict=True)):
            utilities = utilities_of(form, seat, learners[1 - seat].plan)
            _update(tree.parents, tree.starts, learner, utilities, float(iteration**2))
        if iteration % _CHECK_EVERY == 0:
            plans = [learner.total / learner.total[0] for learner in learners]
            against = [utilities_of(form, seat, plans[1 - seat]) for seat in range(2)]
            best = [value for value, _ in map(best_plan, form.seats, against, banned)]
            exploitability = sum(best) / 4  # half the mean return, which is a share of the wins
            report(exploitability)
            if exploitability <= target:
                return Profile(plans, float(plans[0] @ against[0]), exploitability, iteration)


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
