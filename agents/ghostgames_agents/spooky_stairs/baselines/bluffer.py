"""An agent that plays on its rivals' beliefs."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ghostgames_agents.spooky_stairs.baselines.afterstates import Afterstates, best
from ghostgames_agents.spooky_stairs.beliefs import inference
from ghostgames_agents.spooky_stairs.beliefs.events import (
    KINDS,
    SELF,
    Board,
    LogEntry,
    board_seen,
    by_owner,
    history,
)
from ghostgames_agents.spooky_stairs.beliefs.inference import CREDULOUS, READER, Model
from ghostgames_agents.spooky_stairs.beliefs.joining import warn_of_hidden_figures
from ghostgames_agents.spooky_stairs.beliefs.own_actions import OwnActions
from ghostgames_env import Agent, Game
from ghostgames_env.games.spooky_stairs.board import LANES, LINE_UP_COUNT, MOVE
from ghostgames_env.play.agent import checked_rows, checked_slots, slot_count
from ghostgames_env.utils import checks
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints


class _Rivals(NamedTuple):
    """A kind of opponent that it may be facing."""

    prior: float
    conduct: Model  # how they behave
    suspicion: Model  # how they take the bluffer to behave
    slips: float  # how often they move another ghost than the one they are thought to favour


_KINDS_OF_RIVALS = (
    _Rivals(0.5, CREDULOUS, CREDULOUS, slips=0.01),
    _Rivals(0.3, CREDULOUS, READER, slips=0.1),
    _Rivals(0.2, READER, READER, slips=0.3),
)
_PRIORS = np.array([rivals.prior for rivals in _KINDS_OF_RIVALS])
# The steps that a rival is expected to give the ghost that it takes for its own.
_PUSH = 4.0
# A rival pushes its likeliest ghost, so its chances count to this power.
_CONVICTION = 3


class Bluffer(Agent):
    """Feints, and moves other ghosts when the false belief is worth more than the steps.

    rate: the share of its decisions at which it may deceive.
    decoys: whether it moves other ghosts to deceive, or only feints.
    """

    recall = "none"
    accepts_rivals_only = True
    reads_recall_at_first = True
    games = ("spooky_stairs-v0",)
    options_relied_on = ("players", "steps", "secret_swaps")
    usual_options = (("secret_swaps", True),)

    def __init__(self, game: Game, rate: float = 1.0, decoys: bool = True) -> None:
        super().__init__(game)
        self._own_actions = OwnActions(game)
        self._rate = checks.probability("rate", rate)
        self._decoys = checks.flag("decoys", decoys)
        self._top = game.options["steps"] - 1
        self._secret = game.options["secret_swaps"]
        self._forget(game.players)

    def start(self, slots: int, seed: int) -> None:
        super().start(slots, seed)
        self._own_actions.start(slots)
        self._forget(slot_count(slots, 8 * (len(_PRIORS) * (2 * LINE_UP_COUNT + 1) + LANES)))

    def _forget(self, slots: int) -> None:
        # By slot, for each kind of rivals: its chance, the bluffer's own belief, and theirs.
        self._odds = np.tile(_PRIORS, (slots, 1))
        self._own = np.stack([inference.uniform(slots)] * len(_PRIORS), axis=1)
        self._theirs = self._own.copy()
        self._steps = np.zeros((slots, LANES), np.int64)

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        rows = checked_rows(self.game, observation, mask)
        slots, fresh = checked_slots(slot, first, len(rows.mask), len(self._odds))
        view = self._own_actions.restored(rows.observation, slots, fresh)
        actions = self._choose(view, rows.mask, slots, fresh)
        self._own_actions.note(view, slots, actions)
        return actions

    def believes(self, observation: Floats, slot: Ints) -> Doubles:
        belief = np.einsum("rk,rkl->rl", self._odds[slot], self._own[slot])
        return by_owner(observation, inference.colour_probabilities(inference.normalised(belief)))

    def _choose(self, observation: Floats, mask: Bools, slots: Ints, fresh: Bools) -> Ints:
        odds = self._odds[slots]
        own, theirs = (kept.swapaxes(0, 1)[:, slots] for kept in (self._own, self._theirs))
        odds[fresh], own[:, fresh], theirs[:, fresh] = _PRIORS, 1 / LINE_UP_COUNT, 1 / LINE_UP_COUNT
        now = board_seen(observation, self.game.players, self._top)
        log = history(observation, now, self._steps[slots] * ~fresh[:, None], self._top)
        self._catch_up(log, odds, own, theirs)
        shown = inference.shown_line_ups(observation, self.game.players, fresh)
        warn_of_hidden_figures(observation, fresh, self.game.players)
        for belief in (*own, *theirs):
            belief[:] = inference.given(belief, shown)
        self._steps[slots] = now.steps
        self._odds[slots] = odds
        self._own[slots], self._theirs[slots] = own.swapaxes(0, 1), theirs.swapaxes(0, 1)

        afterstates = Afterstates(self.game, observation, mask)
        honest = afterstates.honest_choice(np.einsum("rk,krl->rl", odds, own))
        if not self._secret:
            return honest
        worth = np.zeros(mask.shape)
        for kind, rivals in enumerate(_KINDS_OF_RIVALS):
            at = afterstates.before, afterstates.entry
            misled = self._their_update(theirs[kind][afterstates.rows], *at, rivals)
            pushes = sum(
                _favoured(misled, afterstates.after.disks[:, seat], afterstates.in_play)
                for seat in range(1, self.game.players)
            )
            worth += odds[:, [kind]] * afterstates.worth(own[kind], _PUSH * np.asarray(pushes))
        deceives = self.rng.random(len(slots)) < self._rate
        if not self._decoys:
            deceives &= KINDS[honest] != MOVE
        return np.where(deceives, best(worth), honest)

    def _their_update(
        self, belief: Doubles, board: Board, entry: LogEntry, rivals: _Rivals
    ) -> Doubles:
        suspicion = rivals.suspicion if self._secret else None
        return inference.updated(belief, board, entry, self._top, rivals.conduct, suspicion)

    def _catch_up(
        self, log: Iterable[tuple[Board, LogEntry]], odds: Doubles, own: Doubles, theirs: Doubles
    ) -> None:
        """Take in the log. Which ghosts the rivals move tells what kind of rivals they are."""
        views = np.arange(len(odds))
        for board, entry in log:
            rival_moved = (entry.kind == MOVE) & (entry.actor != SELF)
            disks = inference.disk_of_actor(board, entry)
            for kind, rivals in enumerate(_KINDS_OF_RIVALS):
                expected = _favoured(theirs[kind], disks, board.steps < self._top)[views, entry.one]
                likelihood = (1 - rivals.slips) * expected + rivals.slips / LANES
                odds[rival_moved, kind] *= likelihood[rival_moved]
                own[kind] = inference.updated(own[kind], board, entry, self._top, rivals.conduct)
                theirs[kind] = self._their_update(theirs[kind], board, entry, rivals)
        # No kind is ever ruled out for good.
        odds[:] = np.maximum(odds / odds.sum(axis=1, keepdims=True), 1e-9)


def _favoured(belief: Doubles, colours: Ints, in_play: Bools) -> Doubles:
    """(rows, lanes): the chance that the holder of this colour moves each lane."""
    weights = inference.lane_probabilities(belief, colours) ** _CONVICTION
    favoured: Doubles = in_play * weights / weights.sum(axis=1, keepdims=True)
    return favoured
