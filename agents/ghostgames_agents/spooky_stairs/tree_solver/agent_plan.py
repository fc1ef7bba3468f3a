"""Any agent's plan, found by asking it about each information state that it can reach."""

import numpy as np

from ghostgames_agents.spooky_stairs.tree_solver.asking import (
    FIRST_BRANCHES,
    ROWS,
    Asker,
    Question,
)
from ghostgames_agents.spooky_stairs.tree_solver.sequence_form import Treeplex, observations
from ghostgames_agents.spooky_stairs.tree_solver.treeplex import Children, sequences_at
from ghostgames_env.utils.types import Doubles, Ints


def plan_of(asker: Asker, tree: Treeplex, seat: int) -> Doubles:
    plan, children = np.zeros(tree.starts[-1]), Children(tree)
    plan[0] = 1

    def visit(sequences: Ints, past_slots: Ints, turn: int) -> None:
        """`past_slots`: the slots that remember how the agent came to play `sequences`."""
        all_states, origins = children.of(sequences)
        for low in range(0, len(all_states), ROWS):
            states, before = all_states[low : low + ROWS], past_slots[origins[low : low + ROWS]]
            observation, mask = observations(asker.game, tree.states[states])
            seats = np.full(len(states), seat)
            question = Question(observation, mask, seats, before if turn else None)
            own, (rows, actions) = sequences_at(tree, states), mask.nonzero()
            plan[own] = plan[tree.parents[states]][rows] * asker.probabilities(question)[mask]
            if (goes_on := (plan[own] > 0) & (children.counts[own] > 0)).any():
                branches = rows[goes_on], actions[goes_on], plan[own[goes_on]]
                slots = asker.follow(
                    question, *branches, FIRST_BRANCHES + turn * asker.most_actions
                )
                visit(own[goes_on], slots, turn + 1)  # noqa: F821

    visit(np.zeros(1, np.int64), np.zeros(1, np.int64), 0)
    del visit  # it refers to itself, and would keep the tree alive
    return plan
