"""Chance. A draw is a hash of (seed, game id, stream, how many that stream gave before).

Each seat's dice, each set-up event and the random player have a stream of their own, so none
of them depends on the others, on the batch size or on the thread count.
"""

import secrets
from collections.abc import Mapping, Sequence
from typing import Annotated

import numpy as np

from ghostgames_env.simulation.jit.bits import count_bits, nth_bit
from ghostgames_env.simulation.jit.compiler import as_index, as_int, inlined
from ghostgames_env.simulation.jit.structs import Flags, Int32, Int32s, Int64, struct_dtype
from ghostgames_env.simulation.state_struct import DICE, MAX_PLAYERS, StateStruct
from ghostgames_env.utils import checks
from ghostgames_env.utils.types import Structs

MAX_FACES = 2**16
MAX_EVENTS = 4
_STREAMS = MAX_PLAYERS + MAX_EVENTS
DECISIONS = _STREAMS - 1


class Dice:
    """What a table keeps beside the game's state."""

    key: Annotated[np.uint64, np.uint64]
    game_id: Int64
    redealt: Int64
    draws: Annotated[Int32s, _STREAMS]
    has_decided: Annotated[Flags, MAX_PLAYERS]
    passed_over: Int32  # the games in a row that were redealt


DICE_DTYPE = struct_dtype(Dice)
_ODDS = struct_dtype([("count", np.int32), ("faces", np.uint16, (MAX_FACES,))])

# The constants of SplitMix64 (Steele, Lea and Flood, 2014), with Stafford's mixer.
_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)
# A draw is a fraction of 50 bits. Where its product would overflow, it is scaled in two halves.
_UNUSED_BITS, _HALF = np.uint64(14), np.uint64(25)
_LOWER_HALF = np.uint64(2**25 - 1)


def fresh_seed() -> int:
    return secrets.randbits(63)


def derive_seed(seed: int, *purpose: int) -> int:
    """An independent seed that any library accepts."""
    return int(np.random.SeedSequence(seed, spawn_key=purpose).generate_state(1)[0])


def pack_odds(faces_by_event: Mapping[int, Sequence[int]]) -> Structs:
    odds = np.zeros(MAX_EVENTS, _ODDS)
    for event, faces in faces_by_event.items():
        checks.integer("a chance event", event, 0, MAX_EVENTS - 1)
        checks.integers("its faces", list(faces), range(1, MAX_FACES + 1), 0, MAX_FACES - 1)
        odds["count"][event] = len(faces)
        odds["faces"][event, : len(faces)] = faces
    return odds


@inlined
def _split_mix(origin: np.uint64, index: int) -> np.uint64:
    bits = origin + _STRIDE * np.uint64(index + 1)
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MULTIPLIER
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MULTIPLIER
    return bits ^ (bits >> np.uint64(31))


@inlined
def begin_game(dice: Dice, seed: np.uint64, game_id: int) -> None:
    dice.key = _split_mix(_split_mix(seed, 0), game_id)
    dice.game_id = game_id
    for stream in range(_STREAMS):
        dice.draws[stream] = 0
    for seat in range(MAX_PLAYERS):
        dice.has_decided[seat] = False


@inlined
def _next_below(dice: Dice, stream: int, count: int) -> int:
    bits = _split_mix(dice.key, as_int(dice.draws[stream]) * _STREAMS + stream)
    fraction, faces = bits >> _UNUSED_BITS, np.uint64(count)
    if not faces >> _UNUSED_BITS:
        return as_int(fraction * faces >> (_HALF + _HALF))
    carry = (fraction & _LOWER_HALF) * faces >> _HALF
    return as_int(((fraction >> _HALF) * faces + carry) >> _HALF)


@inlined
def seating_draw(dice: Dice, number: int, count: int) -> int:
    """The game's `number`th draw of an opponent, from before the start of all its streams."""
    return as_int(_split_mix(dice.key, -2 - number) % np.uint64(count))


@inlined
def draw_outcome(state: StateStruct, dice: Dice, odds: Structs) -> int:
    stream = as_index(state.mover if state.event == DICE else MAX_PLAYERS + state.event - 1)
    event = odds[as_index(state.event)]
    face = _next_below(dice, stream, event.count)
    dice.draws[stream] += 1
    return as_index(event.faces[face])


@inlined
def random_action(state: StateStruct, dice: Dice) -> int:
    """Uniform over the legal actions, and the same until a decision is made."""
    legal = state.legal
    return as_index(nth_bit(legal, _next_below(dice, DECISIONS, count_bits(legal))))
