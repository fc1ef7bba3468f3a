"""Tries every way to play a spin with the engine's rules, and judges where each leads."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from ghostgames_agents.casper.view import OBSERVER, rebuild
from ghostgames_env import TERMINAL, Game
from ghostgames_env.games.casper.board import (
    DISCS,
    ENTRY_AMOUNT,
    ENTRY_STAR,
    HIGHEST_NUMBER,
    HOME,
    OWN_STAR,
    SIDE_LENGTH,
    START,
    TRACK_LENGTH,
    CasperState,
    is_star,
    on_track,
    sides_between,
    square_of,
)
from ghostgames_env.games.casper.rules import apply_action
from ghostgames_env.simulation.jit.bits import count_bits, lowest_bit, set_of
from ghostgames_env.simulation.jit.compiler import as_index, as_int, compiled, inlined, kernel
from ghostgames_env.simulation.jit.local_arrays import local_structs, local_zeros
from ghostgames_env.simulation.jit.structs import struct_dtype
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_struct import MAX_PLAYERS
from ghostgames_env.simulation.threads import spread
from ghostgames_env.utils.types import Bools, Floats, Ints, Struct, Structs

# Moves looked ahead: any whole spin, and the first bonuses that it earns.
_DEPTH = 7
STACK = _DEPTH + 1
_ROWS_BETWEEN_INTERRUPTS = 4096

# The judge's weights, in squares of progress.
_ENTERED = 12.0
_OFF_THE_TRACK = 10.0
_AT_HOME = 4.0
_LEAD = 0.3  # the last squares of the track count for more than the first
CAPTOR_GAIN = 20.0
_WIN = 1e6


def _worth(progress: int) -> float:
    """A disc is worth more than its squares once it is out, safe, or needs no more spins."""
    if progress == START:
        return 0
    travelled = min(progress, OWN_STAR)
    worth = _ENTERED + travelled + _LEAD * travelled**2 / OWN_STAR
    return worth + _OFF_THE_TRACK * (progress > OWN_STAR) + _AT_HOME * (progress == HOME)


def _chance_to_move(amount: int) -> float:
    """The share of the standard spinner's sectors that offer a move of this amount by one disc."""
    numbers = range(1, HIGHEST_NUMBER + 1)
    offers = [(2 * a, 4 * a) if a == b else (a, b, a + b) for a, b in product(numbers, numbers)]
    return sum(amount in offer for offer in offers) / len(offers)


WORTH = np.array([_worth(progress) for progress in range(START, HOME + 1)], np.float64)
REACH = np.array([_chance_to_move(gap) for gap in range(TRACK_LENGTH)])
_ENTRY_CHANCE = _chance_to_move(ENTRY_AMOUNT)

# What is thought of unseen rival discs, by the observer's progress: the chance that one captures
# a disc standing there, and the expected worth of landing there.
HUNCH = struct_dtype([("threat", np.float64, (HOME + 1,)), ("prize", np.float64, (HOME + 1,))])
# Of one search: by progress, the capture chances that are known so far.
_NOTES = struct_dtype([("risks", np.float64, (OWN_STAR + 1,))])
_UNKNOWN = -1.0


def best_spins(game: Game, observation: Floats, mask: Bools, hunches: Structs) -> Ints:
    """The first move of each row's best plan. `hunches` has one for each row, or one for all."""
    actions = np.empty(len(mask), np.int64)
    spread(_choose, len(mask), 1, observation, mask, hunches, simulator_of(game).blank, actions)
    return actions


@compiled
def _capture_chance(state: CasperState, hunch: Struct, progress: int) -> float:
    """Roughly, the chance that a lone disc of the observer is captured before its next turn."""
    escape: float = 1 - hunch.threat[progress]
    is_exposed = not is_star(progress)
    for rival in range(1, state.players):
        side = sides_between(state.sides[OBSERVER], state.sides[rival])
        can_enter = False
        for disc in range(DISCS):
            chaser = state.discs[rival, disc]
            can_enter |= chaser == START
            gap = progress - square_of(side, min(max(chaser, ENTRY_STAR), OWN_STAR))
            gap = as_index(gap + TRACK_LENGTH * (gap < 0))
            can_reach = is_exposed & on_track(chaser) & (chaser + gap <= OWN_STAR)
            escape *= 1 - can_reach * REACH[gap]
        if can_enter and progress == SIDE_LENGTH * side + ENTRY_STAR:
            escape *= 1 - _ENTRY_CHANCE
    return 1 - escape


@inlined
def _has_captured(root: CasperState, state: CasperState) -> bool:
    differences = 0
    for rival in range(1, MAX_PLAYERS):
        for disc in range(DISCS):
            differences |= root.discs[rival, disc] ^ state.discs[rival, disc]
    return differences != 0


@inlined
def _risk(
    root: CasperState, state: CasperState, hunch: Struct, notes: Struct, progress: int
) -> float:
    """Most plans leave the rivals as they stand, and so share their capture chances."""
    if _has_captured(root, state):
        return _capture_chance(state, hunch, progress)
    if notes.risks[progress] == _UNKNOWN:
        notes.risks[progress] = _capture_chance(root, hunch, progress)
    return float(notes.risks[progress])


@compiled
def _judge(
    root: CasperState, state: CasperState, prize: float, hunch: Struct, notes: Struct
) -> float:
    if state.player == TERMINAL and not state.truncated:
        return _WIN
    rival_share = 1 / (state.players - 1)
    score = 0.0
    for disc in range(DISCS):
        progress = as_int(state.discs[OBSERVER, disc])
        worth = WORTH[progress - START]
        company = 0
        for other in range(DISCS):
            company += state.discs[OBSERVER, other] == progress
        score += worth
        if on_track(progress) and company == 1:
            at_stake = worth + CAPTOR_GAIN * rival_share
            score -= _risk(root, state, hunch, notes, as_index(progress)) * at_stake
        for rival in range(1, state.players):
            score -= rival_share * WORTH[state.discs[rival, disc] - START]
    return score + prize


def searching(judge: Callable[..., float]) -> Callable[[Structs, Struct, Any, int], int]:
    """A search by `judge(root, end, prize, hunch, notes)`, which may spoil `end`."""

    def best_opening(stack: Structs, hunch: Struct, notes: Any, fallback: int) -> int:
        """Depth first from `stack[0]`. Each state's `legal` holds the actions yet to try."""
        best_score, best_action, opening = -np.inf, fallback, fallback
        depth, prizes = 0, local_zeros(STACK)
        while depth >= 0:
            node = stack[depth]
            if not node.legal:
                depth -= 1
                continue
            action = lowest_bit(node.legal)
            node.legal ^= 1 << action
            if depth == 0:
                opening = action
            stack[depth + 1] = node
            child = stack[depth + 1]
            apply_action(child, action)
            prizes[depth + 1] = prizes[depth] + hunch.prize[child.discs[OBSERVER, action % DISCS]]
            if child.player == OBSERVER and depth + 1 < _DEPTH:
                depth += 1
                continue
            score = judge(stack[0], child, float(prizes[depth + 1]), hunch, notes)
            if score > best_score:
                best_score, best_action = score, opening
        return best_action

    best_opening.__qualname__ += judge.__module__.replace(".", "_")
    return compiled(best_opening)


_best_opening = searching(_judge)


@compiled
def best_spin(view: Floats, legal: int, hunch: Struct, blank: Structs) -> int:
    stack, notes = local_structs(STACK, blank.dtype), local_structs(1, _NOTES)[0]
    stack[0] = blank[0]
    rebuild(view, legal, stack[0])
    if count_bits(as_int(stack[0].legal)) < 2:
        return lowest_bit(legal)
    for progress in range(OWN_STAR + 1):
        notes.risks[progress] = _UNKNOWN
    return _best_opening(stack, hunch, notes, lowest_bit(legal))


@kernel
def _choose(
    start: int,
    stop: int,
    observation: Floats,
    mask: Bools,
    hunches: Structs,
    blank: Structs,
    actions: Ints,
) -> int:
    stop = min(stop, start + _ROWS_BETWEEN_INTERRUPTS)
    for row in range(start, stop):
        hunch = hunches[row % len(hunches)]
        actions[row] = best_spin(observation[row], set_of(mask[row]), hunch, blank)
    return stop
