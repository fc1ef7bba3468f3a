"""An agent for limited sight, which keeps a belief about where each unseen disc is."""

from itertools import product

import numpy as np

from ghostgames_agents.casper.search import HUNCH, REACH, WORTH, best_spins
from ghostgames_agents.casper.view import (
    is_out_of_sight,
    progress_seen,
    scaled,
    sight_of,
    zone_seen,
)
from ghostgames_env import Agent, Game
from ghostgames_env.engine import (
    Bools,
    Doubles,
    Floats,
    Ints,
    Struct,
    Structs,
    checked_rows,
    checked_slots,
    compiled,
    inlined,
    kernel,
    slot_count,
    struct_dtype,
)
from ghostgames_env.games.casper import observation as seen
from ghostgames_env.games.casper.board import (
    BONUS_AMOUNT,
    DISCS,
    HIGHEST_NUMBER,
    MAX_SPINS_COUNTED,
    OWN_STAR,
    SIDES,
    START,
    TRACK_LENGTH,
    is_star,
    square_of,
)

_SQUARES = OWN_STAR + 1
_UNSEEN = START - 1
# Of one rival disc: a chance for each progress on the track, and its progress at the last look.
_MEMORY = struct_dtype([("belief", np.float32, (_SQUARES,)), ("last_seen", np.int32)])
_LONGEST_MOVE = DISCS * HIGHEST_NUMBER
# Spread over all squares each spin, for bonuses and for discs that were captured and came back.
_SURPRISE = 0.02 / _SQUARES
# Rivals keep out of reach, so a capture is less likely than a belief from their spins alone says.
_WARINESS = 0.5


def _advance_chances(sharers: int) -> Doubles:
    """How far a spin takes one of this many discs, if the rival shares it out at random."""
    chances, mine = np.zeros(_LONGEST_MOVE + 1), 1 / sharers
    for a, b in product(range(1, HIGHEST_NUMBER + 1), repeat=2):
        if a == b:
            ways = {4 * a: mine / 2, 2 * a: mine} if sharers > 1 else {4 * a: 1}
        else:
            alone = mine * (1 - mine) / 2
            ways = {a + b: (mine + mine**2) / 2, a: alone, b: alone}
        chances[list(ways)] += np.array(list(ways.values())) / HIGHEST_NUMBER**2
    chances[0] = max(1 - chances.sum(), 0)
    return chances


_ADVANCE = np.array([_advance_chances(max(sharers, 1)) for sharers in range(DISCS + 1)])


class Tracker(Agent):
    """Plays as heuristic does, but also reckons with where unseen discs are likely to be."""

    recall = "none"
    games = ("casper-v0",)
    options_relied_on = ("players", "sight")

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._sight = sight_of(game)
        self._memory = np.zeros((game.players, SIDES - 1, DISCS), _MEMORY)

    def start(self, slots: int, seed: int) -> None:
        super().start(slots, seed)
        shape = slot_count(slots, self._memory[0].nbytes), *self._memory.shape[1:]
        self._memory = np.zeros(shape, _MEMORY)

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        rows = checked_rows(self.game, observation, mask)
        slots, fresh = checked_slots(slot, first, len(rows.mask), len(self._memory))
        hunches, rival_share = np.zeros(len(slots), HUNCH), 1 / (self.game.players - 1)
        scratch = np.empty(TRACK_LENGTH, np.bool_), np.empty(_SQUARES)
        memory = slots, fresh, self._memory
        _track(rows.observation, *memory, self._sight, rival_share, *scratch, hunches)
        return best_spins(self.game, *rows, hunches)


@compiled
def _advance(belief: Floats, sharers: int) -> None:
    # From the far end, so that no square is read after it was written.
    for progress in range(OWN_STAR, -1, -1):
        chance = _SURPRISE
        for amount in range(min(progress, _LONGEST_MOVE) + 1):
            chance += belief[progress - amount] * _ADVANCE[sharers, amount]
        belief[progress] = chance


@compiled
def _keep_to_hiding_places(belief: Floats, side: int, hidden: Bools) -> None:
    total = 1e-30
    for progress in range(_SQUARES):
        belief[progress] = (belief[progress] + 1e-9) * hidden[square_of(side, progress)]
        total += belief[progress]
    for progress in range(_SQUARES):
        belief[progress] /= total


@inlined
def _count_sharers(view: Floats, side: int, memory: Structs) -> int:
    """The discs that may have had a share of this side's spins: all but those seen to stand."""
    count = 0
    for disc in range(DISCS):
        unseen = zone_seen(view, side, disc, seen.UNSEEN)
        progress = _UNSEEN if unseen else progress_seen(view, side, disc)
        count += unseen or progress != memory[disc].last_seen
        memory[disc].last_seen = progress
    return count


@compiled
def _add_hunches(unseen: Doubles, side: int, rival_share: float, hunch: Struct) -> None:
    """`unseen`: how many of this side's unseen discs are expected at each progress."""
    for progress in range(_SQUARES):
        if not unseen[progress]:
            continue
        square = square_of(side, progress)
        if square <= OWN_STAR:
            gain = BONUS_AMOUNT + rival_share * WORTH[progress - START]
            hunch.prize[square] += _WARINESS * unseen[progress] * gain
        for gap in range(1, min(_LONGEST_MOVE, OWN_STAR - progress) + 1):
            target = square_of(side, progress + gap)
            if target <= OWN_STAR and not is_star(target):
                escape = (1 - hunch.threat[target]) * (1 - min(unseen[progress] * REACH[gap], 1))
                hunch.threat[target] = 1 - escape


@kernel
def _track(
    observation: Floats,
    slots: Ints,
    fresh: Bools,
    memories: Structs,
    sight: int,
    rival_share: float,
    hidden: Bools,
    unseen: Doubles,
    hunches: Structs,
) -> None:
    for row in range(len(slots)):
        view = observation[row]
        for square in range(TRACK_LENGTH):
            hidden[square] = is_out_of_sight(view, sight, square)
        for side in range(1, SIDES):
            spins = scaled(view, seen.SPINS_SINCE + side - 1, MAX_SPINS_COUNTED)
            memory = memories[slots[row], side - 1]
            sharers = _count_sharers(view, side, memory)
            unseen[:] = 0
            for disc in range(DISCS):
                belief = memory[disc].belief
                if not zone_seen(view, side, disc, seen.UNSEEN):
                    # A disc in start can only turn up by way of its entry star.
                    belief[:] = 0
                    belief[min(max(progress_seen(view, side, disc), 0), OWN_STAR)] = 1
                    continue
                if fresh[row]:
                    belief[:] = 1 / _SQUARES
                else:
                    for _ in range(spins):
                        _advance(belief, sharers)
                _keep_to_hiding_places(belief, side, hidden)
                for progress in range(_SQUARES):
                    unseen[progress] += belief[progress]
            _add_hunches(unseen, side, rival_share, hunches[row])
