"""An agent that looks its policy up by a hash of all that it has seen."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from ghostgames_agents.spooky_stairs.beliefs.events import (
    NONE,
    SELF,
    block,
    codes_in,
    first_line_up,
    log_entries,
    rolls_in,
)
from ghostgames_agents.spooky_stairs.beliefs.own_actions import OwnActions
from ghostgames_agents.spooky_stairs.public_belief.policy import draw
from ghostgames_agents.spooky_stairs.solver.policy_probe import RENUMBERED
from ghostgames_agents.spooky_stairs.tree_solver.sequence_form import Treeplex, observations
from ghostgames_agents.spooky_stairs.tree_solver.treeplex import Children, sequences_at
from ghostgames_env import Agent, Game
from ghostgames_env.games.spooky_stairs.board import COVER, FEINT, LANES, LINE_UPS, SWAP, SWAP_DISKS
from ghostgames_env.games.spooky_stairs.observation import HANDLED
from ghostgames_env.play.agent import checked_observations, checked_rows, checked_slots, slot_count
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints

Keys = NDArray[np.uint64]

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_ROWS = 65_536
_DIGITS = LANES ** np.arange(LANES)[::-1]


class History(NamedTuple):
    """Lanes are renumbered as the line-up shows: its own figure's, its rivals', the neutrals'."""

    key: Keys
    renumbering: Ints  # a row of LINE_UPS


class Folds(NamedTuple):
    """What a table does not tell apart."""

    line_ups: bool = False
    covers: bool = False


class PolicyTable(NamedTuple):
    keys: Keys  # ascending
    probabilities: csr_array  # by key and renumbered action
    folds: Folds


def remember(
    history: History, observation: Floats, first: Bools, players: int, folds: Folds
) -> History:
    """The history with this turn's log and roll."""
    log = log_entries(observation, players)
    seen = (LINE_UPS @ _DIGITS).searchsorted(first_line_up(observation, log) @ _DIGITS)
    renumbering = np.where(first, seen, history.renumbering)
    # The line-up goes above the bits of the codes that are mixed in, so that none can cancel it.
    opening = 1 + (seen * (not folds.line_ups) << 32)
    key = np.where(first, opening.astype(np.uint64), history.key)
    for entry in log:
        one, other = (
            np.where(entry.kind == SWAP_DISKS, target, LINE_UPS[renumbering, target])
            for target in (entry.one, entry.other)
        )
        has_lanes = ~((entry.kind == COVER) & folds.covers)
        # A study may show it a rival's feints, which its table knows nothing of.
        kind = np.where(
            (entry.actor != SELF) & np.isin(entry.kind, (SWAP, FEINT)), HANDLED, entry.kind
        )
        code = has_lanes * (1 << one | 1 << other) + 16 * (entry.number + 5 * (kind + 1))
        key = np.where(entry.kind == NONE, key, _mixed(key, code))
    # With `play_on`, the figure that a move has shown at the top need not be a neutral.
    shown = (block(observation, "steps") == 1) * (1 + codes_in(observation, "colours"))
    key = _mixed(key, (shown << 3 * LINE_UPS[renumbering]).sum(axis=1))
    return History(_mixed(key, rolls_in(observation) - 1), renumbering)


def _mixed(key: Keys, code: Ints) -> Keys:
    product = (key ^ code.astype(np.uint64)) * _MULTIPLIER
    mixed: Keys = product ^ (product >> np.uint64(29))
    return mixed


def tabulate(game: Game, tree: Treeplex, policy: Doubles, folds: Folds) -> list[PolicyTable]:
    """In parts, to be joined. It leaves out what follows an action that is never played."""
    children, parts = Children(tree), []

    def visit(sequences: Ints, before: History, is_first: bool) -> None:
        all_states, origins = children.of(sequences)
        for low in range(0, len(all_states), _ROWS):
            states, origin = all_states[low : low + _ROWS], origins[low : low + _ROWS]
            observation, mask = observations(game, tree.states[states])
            earlier = History(before.key[origin], before.renumbering[origin])
            first = np.full(len(states), is_first)
            history = remember(earlier, observation, first, game.players, folds)
            own, (rows, actions) = sequences_at(tree, states), mask.nonzero()
            own, rows, actions = (each[policy[own] > 0] for each in (own, rows, actions))
            places = rows, RENUMBERED[history.renumbering[rows], actions]
            probabilities = csr_array((policy[own], places), mask.shape)
            parts.append(PolicyTable(history.key, probabilities, folds))
            visit(own, History(history.key[rows], history.renumbering[rows]), False)  # noqa: F821

    visit(np.zeros(1, np.int64), History(np.zeros(1, np.uint64), np.zeros(1, np.int64)), True)
    del visit  # it refers to itself, and would keep the tree alive
    return parts


def joined(parts: list[PolicyTable]) -> PolicyTable:
    keys = np.concatenate([part.keys for part in parts])
    order = keys.argsort()
    probabilities = csr_array(vstack([part.probabilities for part in parts]))
    return parts[0]._replace(keys=keys[order], probabilities=probabilities[order])


class TabularAgent(Agent):
    recall = "none"
    accepts_rivals_only = True
    games = ("spooky_stairs-v0",)
    options_relied_on = (
        *("players", "steps", "max_turns", "ghosts"),
        *("disk_swap", "secret_swaps", "cover_first", "play_on"),
    )

    def __init__(self, game: Game, table: PolicyTable) -> None:
        super().__init__(game)
        self._own_actions = OwnActions(game)
        self._table = table
        self._forget(game.players)

    def start(self, slots: int, seed: int) -> None:
        super().start(slots, seed)
        self._own_actions.start(slots)
        self._forget(slot_count(slots, 16))

    def _forget(self, slots: int) -> None:
        self._keys, self._renumberings = np.zeros(slots, np.uint64), np.zeros(slots, np.int64)

    def _look_up(
        self, observation: Floats, mask: Bools, slot: Ints, first: Bools
    ) -> tuple[Doubles, Ints, History]:
        table, rows = self._table, checked_rows(self.game, observation, mask)
        slots, fresh = checked_slots(slot, first, len(rows.mask), len(self._keys))
        before = History(self._keys[slots], self._renumberings[slots])
        view = self._own_actions.restored(rows.observation, slots, fresh)
        history = remember(before, view, fresh, self.game.players, table.folds)
        found = table.keys.searchsorted(history.key) % len(table.keys)
        if (table.keys[found] != history.key).any():
            raise InputError("it plays only whole games, from their start and by its own choices")
        renumbered = table.probabilities[found].toarray()
        probabilities = rows.mask * np.take_along_axis(
            renumbered, RENUMBERED[history.renumbering], axis=1
        )
        # Where covers are folded, the table may name the figure that is covered already.
        probabilities = np.where(probabilities.any(axis=1, keepdims=True), probabilities, rows.mask)
        return probabilities / probabilities.sum(axis=1, keepdims=True), slots, history

    def probabilities(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Doubles:
        return self._look_up(observation, mask, slot, first)[0]

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        probabilities, slots, history = self._look_up(observation, mask, slot, first)
        self._keys[slots], self._renumberings[slots] = history
        actions = draw(probabilities, self.rng)
        self._own_actions.note(checked_observations(self.game, observation), slots, actions)
        return actions
