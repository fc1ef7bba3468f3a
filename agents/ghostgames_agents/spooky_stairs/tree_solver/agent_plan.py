"""Any agent's plan, found by asking it about each information state that it can reach."""

import numpy as np

from ghostgames_agents.spooky_stairs.solver.policy_probe import ask_for_chances
from ghostgames_agents.spooky_stairs.tree_solver.sequence_form import Treeplex, observations
from ghostgames_agents.spooky_stairs.tree_solver.treeplex import Children, sequences_at
from ghostgames_env import Game, load
from ghostgames_env.engine import (
    AgentHandle,
    AgentLike,
    Bools,
    Doubles,
    Floats,
    InputError,
    Ints,
)

_ROWS = 4096
_MOST_ACTIONS = 13  # six swaps, six feints, and the disks


class AgentPlans:
    """The agent's memory follows the tree: before each branch, its slot is copied."""

    def __init__(self, agent: AgentLike, game: Game, check: bool) -> None:
        self._handle, self._check = AgentHandle(agent, game), check
        recall = self._handle.recall or game.options["recall"]
        self._game = load(game.id, **game.options | {"recall": recall})
        self._gives_chances = hasattr(self._handle.agent, "probabilities")
        # Two blocks of tables to ask at, and one for the branches of each of a seat's turns.
        turns = -(-game.options["max_turns"] // 2)
        self._handle.start(2 * _ROWS * (2 + turns * _MOST_ACTIONS), 0)

    def plan(self, tree: Treeplex, seat: int) -> Doubles:
        plan, children = np.zeros(tree.starts[-1]), Children(tree)
        plan[0] = 1

        def slots_from(block: int, count: int) -> Ints:
            return 2 * (block * _ROWS + np.arange(count)) + seat

        def visit(sequences: Ints, memories: Ints, turn: int) -> None:
            """`memories`: the slots that remember how the agent came to play `sequences`."""
            all_states, origins = children.of(sequences)
            for low in range(0, len(all_states), _ROWS):
                states, before = all_states[low : low + _ROWS], memories[origins[low : low + _ROWS]]
                observation, mask = observations(self._game, tree.states[states])
                asked = slots_from(0, len(states)), slots_from(1, len(states))
                chances = self._chances(observation, mask, before if turn else None, *asked)
                own, (rows, actions) = sequences_at(tree, states), mask.nonzero()
                plan[own] = plan[tree.parents[states]][rows] * chances[mask]
                if (goes_on := (plan[own] > 0) & (children.counts[own] > 0)).any():
                    rows, actions = rows[goes_on], actions[goes_on]
                    branches = slots_from(2 + turn * _MOST_ACTIONS, len(rows))
                    self._handle.copy_slots(asked[0][rows], branches)
                    if self._gives_chances:  # it has yet to act, and must take each branch
                        only = np.eye(mask.shape[1], dtype=np.bool_)[actions]
                        first = np.full(len(rows), not turn)
                        self._handle.call("act", observation[rows], only, branches, first)
                    visit(own[goes_on], branches, turn + 1)  # noqa: F821

        visit(np.zeros(1, np.int64), np.zeros(1, np.int64), 0)
        del visit  # it refers to itself, and would keep the tree alive
        return plan

    def _chances(
        self, observation: Floats, mask: Bools, before: Ints | None, slots: Ints, spare: Ints
    ) -> Doubles:
        """`before`: the slots that remember its earlier turns, if it has had any."""

        def ask(slots: Ints) -> Doubles:
            if before is not None:
                self._handle.copy_slots(before, slots)
            first = np.full(len(slots), before is None)
            return ask_for_chances(self._handle, observation.copy(), mask.copy(), slots, first)

        chances = ask(slots)
        if self._check and not self._gives_chances and (ask(spare) != chances).any():
            raise InputError(
                f"agent {self._handle.name!r} samples: it chose differently after the same "
                "history. For an exact figure it must give its chances by probabilities(), and "
                "keep a memory that does not depend on chance"
            )
        return chances
