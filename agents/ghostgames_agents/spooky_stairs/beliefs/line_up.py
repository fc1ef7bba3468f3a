"""Following the ghosts by the log in a seat's observations, taking every handling for a swap."""

import numpy as np
from numpy.typing import NDArray

from ghostgames_agents.spooky_stairs.beliefs.events import by_owner
from ghostgames_agents.spooky_stairs.beliefs.joining import recalled_colours, warn_of_hidden_figures
from ghostgames_agents.spooky_stairs.beliefs.own_actions import OwnActions
from ghostgames_env import Agent, Game
from ghostgames_env.games.spooky_stairs import observation as seen
from ghostgames_env.games.spooky_stairs.board import COVER, LANES, LINE_UPS, LOG_LENGTH, SWAP
from ghostgames_env.play.agent import checked_rows, checked_slots, slot_count
from ghostgames_env.simulation.jit.bits import has_bit, set_of
from ghostgames_env.simulation.jit.compiler import compiled, inlined, kernel
from ghostgames_env.simulation.options import RECALL_BLOCK
from ghostgames_env.simulation.state_struct import MAX_PLAYERS
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints

# By lane, the colour code that an agent takes to be there.
Codes = NDArray[np.int8]
NONE = -1
_BELIEF = seen.LAYOUT.slices[RECALL_BLOCK]


class TrackingAgent(Agent):
    """Keeps one line-up in mind for each slot, and leaves the choice to `decide`."""

    recall = "none"
    accepts_rivals_only = True
    games = ("spooky_stairs-v0",)
    reads_recall_at_first = True
    miss = 0.0

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._own_actions = OwnActions(game)
        self._memory = np.full((game.players, LANES), seen.NEUTRAL, np.int8)

    def start(self, slots: int, seed: int) -> None:
        super().start(slots, seed)
        self._own_actions.start(slots)
        self._memory = np.full((slot_count(slots, LANES), LANES), seen.NEUTRAL, np.int8)

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        rows = checked_rows(self.game, observation, mask)
        slots, fresh = checked_slots(slot, first, len(rows.mask), len(self._memory))
        codes = self._memory[slots]
        codes[fresh] = seen.NEUTRAL
        view = self._own_actions.restored(rows.observation, slots, fresh)
        _follow_all(codes, view, self.rng.random((len(slots), LOG_LENGTH)) < self.miss)
        warn_of_hidden_figures(rows.observation, fresh, self.game.players)
        if (starting := rows.observation[fresh])[:, _BELIEF].any():
            codes[fresh] = _as_recalled(codes[fresh], recalled_colours(starting))
        self._memory[slots] = codes
        actions = self.decide(codes, *rows)
        self._own_actions.note(view, slots, actions)
        return actions

    def hidden_state(self, slot: Ints) -> Floats:
        """The line-up that it has in mind, one-hot by lane."""
        return np.eye(seen.CODES, dtype=np.float32)[self._memory[slot]].reshape(len(slot), -1)

    def believes(self, observation: Floats, slot: Ints) -> Doubles:
        return by_owner(observation, np.eye(seen.CODES)[self._memory[slot]])

    def decide(self, codes: Codes, observation: Floats, mask: Bools) -> Ints:
        raise NotImplementedError


def _as_recalled(codes: Codes, probabilities: Floats) -> Codes:
    """The likeliest line-up, in the rows that have these chances by lane and colour."""
    likeliest = LINE_UPS[probabilities[:, range(LANES), LINE_UPS].sum(axis=2).argmax(axis=1)]
    is_players = np.take_along_axis(probabilities.any(axis=1), likeliest, axis=1)
    recalled = np.where(is_players, likeliest, seen.NEUTRAL)
    return np.where(is_players.any(axis=1, keepdims=True), recalled, codes)


@inlined
def which(view: Floats, start: int, count: int, after: int = NONE) -> int:
    """The index of the first 1 in this part of an observation, past `after`."""
    for index in range(after + 1, count):
        if view[start + index] == 1:
            return index
    return NONE


@inlined
def lane_of(codes: Codes, code: int) -> int:
    for lane in range(LANES):
        if codes[lane] == code:
            return lane
    return NONE


@compiled
def _recognise(codes: Codes, lane: int, code: int, view: Floats) -> None:
    """A lane is seen to hold `code`: what was taken to be there is where that figure was."""
    if codes[lane] == code:
        return
    for other in range(LANES):
        if codes[other] == code and _shown_code(view, other) != code:
            codes[other] = codes[lane]
            break
    codes[lane] = code


@inlined
def _shown_code(view: Floats, lane: int) -> int:
    return which(view, seen.COLOURS + lane * seen.CODES, seen.CODES)


@compiled
def follow(codes: Codes, view: Floats, missed: int) -> None:
    """`missed`: the set of entries whose swaps it overlooks."""
    for entry in range(LOG_LENGTH):
        kind = which(view, seen.LOG_KIND + entry * seen.LOG_KINDS, seen.LOG_KINDS)
        one = which(view, seen.LOG_TARGETS + entry * LANES, LANES)
        other = which(view, seen.LOG_TARGETS + entry * LANES, LANES, one)
        if kind == COVER and one != NONE:
            codes[one] = which(view, seen.LOG_COLOUR + entry * MAX_PLAYERS, MAX_PLAYERS)
        elif (
            (kind == SWAP or kind == seen.HANDLED) and other != NONE and not has_bit(missed, entry)
        ):
            codes[one], codes[other] = codes[other], codes[one]
    for lane in range(LANES):
        if _shown_code(view, lane) != NONE:
            _recognise(codes, lane, _shown_code(view, lane), view)


@kernel
def _follow_all(codes: Codes, observation: Floats, missed: Bools) -> None:
    for row in range(len(codes)):
        follow(codes[row], observation[row], set_of(missed[row]))
