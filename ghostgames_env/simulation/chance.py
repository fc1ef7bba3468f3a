"""Chance. A draw is a hash of (seed, game id, stream, how many that stream gave before).

Each seat's dice, each set-up event and the random player have a stream of their own, so none
of them depends on the others, on the batch size or on the thread count.
"""

import secrets
from collections.abc import Mapping, Sequence

import numpy as np

from ghostgames_env.simulation.jit.bits import count_bits, nth_bit
from ghostgames_env.simulation.jit.compiler import as_index, as_int, inlined
from ghostgames_env.simulation.state_struct import DICE, FLAGS, MAX_PLAYERS
from ghostgames_env.utils.types import Struct, Structs

MAX_FACES = 10_000
STREAMS = 8
DECISIONS = STREAMS - 1

# What a table keeps beside the game's state.
STREAMS_TYPE = np.dtype(
    [
        ("key", np.uint64),
        ("game_id", np.int64),
        ("redealt", np.int64),
        ("draws", np.int32, (STREAMS,)),
        ("has_decided", FLAGS, (MAX_PLAYERS,)),
    ],
    align=True,
)
_ODDS = np.dtype([("count", np.int32), ("faces", np.int8, (MAX_FACES,))], align=True)

# The constants of SplitMix64 (Steele, Lea and Flood, 2014), with Stafford's mixer.
_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)
# Bits left free so that a draw times MAX_FACES fits in 64.
_HEADROOM = MAX_FACES.bit_length()


def fresh_seed() -> int:
    return secrets.randbits(63)


def derive_seed(seed: int, *purpose: int) -> int:
    """An independent seed that any library accepts."""
    return int(np.random.SeedSequence(seed, spawn_key=purpose).generate_state(1)[0])


def pack_odds(faces_by_event: Mapping[int, Sequence[int]]) -> Structs:
    odds = np.zeros(len(faces_by_event), _ODDS)
    for event, faces in faces_by_event.items():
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
def begin_game(dice: Struct, seed: np.uint64, game_id: int) -> None:
    dice.key = _split_mix(_split_mix(seed, 0), game_id)
    dice.game_id = game_id
    for stream in range(STREAMS):
        dice.draws[stream] = 0
    for seat in range(MAX_PLAYERS):
        dice.has_decided[seat] = False


@inlined
def _next_below(dice: Struct, stream: int, count: int) -> int:
    bits = _split_mix(dice.key, dice.draws[stream] * STREAMS + stream)
    scaled = (bits >> np.uint64(_HEADROOM)) * np.uint64(count)
    return as_int(scaled >> np.uint64(64 - _HEADROOM))


@inlined
def draw_outcome(state: Struct, dice: Struct, odds: Structs) -> int:
    stream = as_index(state.mover if state.event == DICE else MAX_PLAYERS + state.event - 1)
    event = odds[as_index(state.event)]
    face = _next_below(dice, stream, event.count)
    dice.draws[stream] += 1
    return as_index(event.faces[face])


@inlined
def random_action(state: Struct, dice: Struct) -> int:
    """Uniform over the legal actions, and the same until a decision is made."""
    legal = as_index(state.legal)
    return as_index(nth_bit(legal, _next_below(dice, DECISIONS, count_bits(legal))))
