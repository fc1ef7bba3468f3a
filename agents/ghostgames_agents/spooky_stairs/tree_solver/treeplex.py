"""Passes over one seat's decisions.

A *policy* gives each sequence the chance of its last action, a *plan* the chance of all its
actions, and *utilities* what it earns at once against the other seats' plans.
"""

from collections.abc import Sequence

import numpy as np

from ghostgames_agents.spooky_stairs.tree_solver.sequence_form import SequenceForm, Treeplex
from ghostgames_env.simulation.jit.compiler import kernel
from ghostgames_env.simulation.jit.structs import Int32s
from ghostgames_env.utils.types import Bools, Doubles, Ints


def utilities_of(form: SequenceForm, seat: int, plans: Sequence[Doubles]) -> Doubles:
    """`plans` go by seat, and its own is not read."""
    utilities, payoffs = np.zeros(form.seats[seat].starts[-1]), form.payoffs[seat]
    *others, last = (other for other in range(len(plans)) if other != seat)
    for other in others:
        payoffs = payoffs * plans[other][form.ends[other]]
    _add_payoffs(form.ends[seat], payoffs, form.ends[last], plans[last], utilities)
    return utilities


@kernel
def _add_payoffs(
    own: Int32s, payoffs: Doubles, others: Int32s, plan: Doubles, utilities: Doubles
) -> None:
    for end in range(len(own)):
        utilities[np.uint32(own[end])] += payoffs[end] * plan[np.uint32(others[end])]


def gain_of(mean_return: float, players: int) -> float:
    """How far its share of the wins lies above a fair one, if a draw is shared equally."""
    return mean_return * (players - 1) / players


def best_plan(
    tree: Treeplex, utilities: Doubles, banned: Bools | None = None
) -> tuple[float, Doubles]:
    """The most that the seat can earn without the `banned` sequences, and a pure plan that does."""
    values = utilities.copy() if banned is None else np.where(banned, -np.inf, utilities)
    plan = np.zeros(len(values))
    _choose_best(tree.parents, tree.starts, values, plan)
    return float(values[0]), plan


@kernel
def _choose_best(parents: Ints, starts: Ints, values: Doubles, plan: Doubles) -> None:
    for state in range(len(parents) - 1, -1, -1):
        best = starts[state]
        for sequence in range(starts[state] + 1, starts[state + 1]):
            if values[sequence] > values[best]:
                best = sequence
        values[parents[state]] += values[best]
        plan[best] = 1
    plan[0] = 1
    for state in range(len(parents)):
        for sequence in range(starts[state], starts[state + 1]):
            plan[sequence] *= plan[parents[state]]


def policy_of(tree: Treeplex, plan: Doubles) -> Doubles:
    """0 where the plan never comes."""
    reach = np.r_[1, plan[tree.parents].repeat(np.diff(tree.starts))]
    policy: Doubles = np.divide(plan, reach, out=np.zeros_like(plan), where=reach > 0)
    return policy


def sequences_at(tree: Treeplex, states: Ints) -> Ints:
    """Those of their legal actions, state by state."""
    counts = tree.starts[states + 1] - tree.starts[states]
    sequences: Ints = np.repeat(tree.starts[states] - counts.cumsum() + counts, counts)
    return sequences + np.arange(len(sequences))


class Children:
    """The information states that each sequence leads to."""

    def __init__(self, tree: Treeplex) -> None:
        self._order = tree.parents.argsort(kind="stable")
        self.counts = np.bincount(tree.parents, minlength=tree.starts[-1])
        self._firsts = self.counts.cumsum() - self.counts

    def of(self, sequences: Ints) -> tuple[Ints, Ints]:
        """Those states, and for each the place of its parent in `sequences`."""
        counts = self.counts[sequences]
        origins = np.repeat(np.arange(len(sequences)), counts)
        offsets = self._firsts[sequences] - counts.cumsum() + counts
        return self._order[offsets[origins] + np.arange(len(origins))], origins


@kernel
def _add_upwards(parents: Ints, starts: Ints, values: Doubles) -> None:
    for state in range(len(parents) - 1, -1, -1):
        for sequence in range(starts[state], starts[state + 1]):
            values[parents[state]] += values[sequence]


def totals_below(tree: Treeplex, values: Doubles) -> Doubles:
    """By sequence, the sum over it and all that continue it."""
    totals = values.copy()
    _add_upwards(tree.parents, tree.starts, totals)
    return totals
