"""Baselines for Casper."""

from itertools import product

import numpy as np

from ghostgames_agents.casper_view import OBSERVER, rebuild
from ghostgames_env import Agent
from ghostgames_env.casper.board import (
    ACTIONS,
    DISCS,
    ENTRY_AMOUNT,
    ENTRY_STAR,
    HIGHEST_NUMBER,
    HOME,
    OWN_STAR,
    SIDE_LENGTH,
    START,
    TRACK_LENGTH,
    is_star,
    on_track,
    sides_between,
    square_of,
)
from ghostgames_env.casper.rules import apply_action
from ghostgames_env.core.agent import checked_rows
from ghostgames_env.core.arrays import Bools, Floats, Ints, Record, Records
from ghostgames_env.core.bits import has_bit, lowest_bit
from ghostgames_env.core.jit import as_int, compiled, inlined, kernel
from ghostgames_env.core.record import TERMINAL
from ghostgames_env.core.threads import spread

# Moves looked ahead: any whole spin, and the first bonuses that it earns.
_DEPTH = 7
_ROWS_BETWEEN_INTERRUPTS = 4096

# The judge's weights, in squares of progress.
_ENTERED = 12.0
_OFF_THE_TRACK = 10.0
_AT_HOME = 4.0
_LEAD = 0.3  # the last squares of the track count for more than the first
_CAPTOR_GAIN = 20.0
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


_WORTH = np.array([_worth(progress) for progress in range(START, HOME + 1)], np.float64)
_REACH = np.array([_chance_to_move(gap) for gap in range(TRACK_LENGTH)])
_ENTRY_CHANCE = _chance_to_move(ENTRY_AMOUNT)


class Runner(Agent):
    """Always moves its leading disc that can move, and as far as it can."""

    recall = "none"
    games = ("casper-v0",)

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        rows = checked_rows(self.game, observation, mask)
        progress = rows.observation[:, self.game.observation_layout["progress"]][:, :DISCS]
        kinds, discs = np.divmod(np.arange(ACTIONS), DISCS)
        # The kind only breaks ties: it never outweighs one square of progress.
        appeal = progress[:, discs] + kinds / (ACTIONS * TRACK_LENGTH)
        actions: Ints = np.where(rows.mask, appeal, -1).argmax(axis=1)
        return actions


class Heuristic(Agent):
    """Judges each way to play the whole spin by progress, captures and danger."""

    recall = "none"
    games = ("casper-v0",)

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        rows = checked_rows(self.game, observation, mask)
        actions: Ints = rows.mask.argmax(axis=1)
        blank = self.game._blank
        spread(_choose, len(actions), 1, *rows, blank, np.zeros(_DEPTH + 1, blank.dtype), actions)
        return actions


@inlined
def _capture_chance(state: Record, progress: int) -> float:
    """Roughly, the chance that a lone disc of the observer is captured before its next turn."""
    escape = 1.0
    for rival in range(1, state.players):
        side = sides_between(state.sides[OBSERVER], state.sides[rival])
        can_enter = False
        for disc in range(DISCS):
            chaser = state.discs[rival, disc]
            can_enter |= chaser == START
            if on_track(chaser) and not is_star(progress):
                gap = (progress - square_of(side, chaser)) % TRACK_LENGTH
                if chaser + gap <= OWN_STAR:
                    escape *= 1 - _REACH[gap]
        if can_enter and progress == SIDE_LENGTH * side + ENTRY_STAR:
            escape *= 1 - _ENTRY_CHANCE
    return 1 - escape


@compiled
def _judge(state: Record) -> float:
    if state.player == TERMINAL and not state.truncated:
        return _WIN
    rival_share = 1 / (state.players - 1)
    score = 0.0
    for disc in range(DISCS):
        progress = as_int(state.discs[OBSERVER, disc])
        worth = _WORTH[progress - START]
        company = 0
        for other in range(DISCS):
            company += state.discs[OBSERVER, other] == progress
        score += worth
        if on_track(progress) and company == 1:
            at_stake = worth + _CAPTOR_GAIN * rival_share
            score -= _capture_chance(state, progress) * at_stake
        for rival in range(1, state.players):
            score -= rival_share * _WORTH[state.discs[rival, disc] - START]
    return score


@compiled
def _best_opening(stack: Records, fallback: int) -> int:
    """Search depth first from `stack[0]`. Each record's `legal` holds the actions yet to try."""
    best_score, best_action, opening = -np.inf, fallback, fallback
    depth = 0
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
        if child.player == OBSERVER and depth + 1 < _DEPTH:
            depth += 1
            continue
        score = _judge(child)
        if score > best_score:
            best_score, best_action = score, opening
    return best_action


@kernel
def _choose(
    start: int,
    stop: int,
    observation: Floats,
    mask: Bools,
    blank: Records,
    stack: Records,
    actions: Ints,
) -> int:
    stop = min(stop, start + _ROWS_BETWEEN_INTERRUPTS)
    for row in range(start, stop):
        stack[0] = blank[0]
        root = stack[0]
        rebuild(observation[row], root)
        for action in range(ACTIONS):
            if has_bit(root.legal, action) and not mask[row, action]:
                root.legal ^= 1 << action
        actions[row] = _best_opening(stack, actions[row])
    return stop
