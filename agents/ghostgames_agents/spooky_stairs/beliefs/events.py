"""Observations decoded, for agents that reason in NumPy. Every array has one row for each view."""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ghostgames_env.games.spooky_stairs.board import (
    ACTIONS,
    COVER,
    FEINT,
    FIRST_ACTION,
    GHOST,
    HIGHEST_NUMBER,
    LANES,
    LOG_LENGTH,
    MOVE,
    PAIRS,
    SWAP,
    SWAP_DISKS,
    kind_of,
    operand_of,
)
from ghostgames_env.games.spooky_stairs.observation import HANDLED, LAYOUT, NEUTRAL
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints

NONE = -1
SELF = 0
KINDS = np.array([kind_of(action) for action in range(ACTIONS)])
TARGETS = np.array(
    [PAIRS[operand_of(a)] if kind_of(a) >= SWAP else [operand_of(a)] * 2 for a in range(ACTIONS)],
    np.int64,
)
SWAP_TO_FEINT = FIRST_ACTION[FEINT] - FIRST_ACTION[SWAP]
# What an onlooker sees of each action.
SEEN_AS = np.arange(ACTIONS) - SWAP_TO_FEINT * (KINDS == FEINT)


class Board(NamedTuple):
    steps: Ints  # (rows, lanes)
    disks: Ints  # (rows, players): colour codes, with seats counted from the observer


class LogEntry(NamedTuple):
    """An action. `one` and `other` are its lanes, or the seats of a disk swap."""

    actor: Ints
    kind: Ints
    one: Ints
    other: Ints
    number: Ints
    colour: Ints


Rowwise = TypeVar("Rowwise", Board, LogEntry)


def select(arrays: Rowwise, rows: Ints | Bools) -> Rowwise:
    return type(arrays)(*(array[rows] for array in arrays))


def block(observation: Floats, name: str) -> Floats:
    return observation[:, LAYOUT.slices[name]].reshape(len(observation), *LAYOUT.shapes[name])


def codes_in(observation: Floats, name: str) -> Ints:
    """For each one-hot row of a block its index, or NONE."""
    rows = block(observation, name)
    return np.where(rows.any(axis=-1), rows.argmax(axis=-1), NONE)


def board_seen(observation: Floats, players: int, top: int) -> Board:
    steps = np.rint(block(observation, "steps") * top).astype(np.int64)
    return Board(steps, block(observation, "disks")[:, :players, :players].argmax(axis=2))


def rolls_in(observation: Floats) -> Ints:
    rolls: Ints = block(observation, "roll").argmax(axis=1) + 1
    return rolls


def rolls_behind(entry: LogEntry) -> Ints:
    return np.where(entry.kind == MOVE, entry.number, GHOST)


def own_entries(observation: Floats, actions: Ints) -> LogEntry:
    """What these actions of the observer would be."""
    kinds, numbers = KINDS[actions], rolls_in(observation)
    numbers = np.where((kinds == MOVE) & (numbers != GHOST), numbers, 0)
    one, other = TARGETS[actions].T
    return LogEntry(
        np.full_like(kinds, SELF), kinds, one, other, numbers, np.full_like(kinds, NONE)
    )


def actions_that_look_like(entry: LogEntry, players: int = 2) -> Ints:
    """(rows, 2): the action, and the feint that it may have been instead."""
    targets = np.stack([entry.one, entry.other], axis=1)
    seats = np.sort((targets - entry.actor[:, None]) % players)  # counted from the actor
    targets = np.where(entry.kind[:, None] == SWAP_DISKS, seats, targets)
    pair = (targets[:, None] == PAIRS).all(axis=2).argmax(axis=1)
    kind = np.where(entry.kind == HANDLED, SWAP, entry.kind)
    operand = np.where(kind >= SWAP, pair, entry.one)
    return np.stack([np.take(FIRST_ACTION, kind) + operand, FIRST_ACTION[FEINT] + pair], axis=1)


def after(board: Board, entry: LogEntry, direction: int = 1) -> Board:
    """The board after the entry or, with a `direction` of -1, before it."""
    rows, last_seat = np.arange(len(entry.kind)), board.disks.shape[1] - 1
    steps, disks = board.steps.copy(), board.disks.copy()
    steps[rows, entry.one] += direction * entry.number
    swaps = rows[(entry.kind == SWAP_DISKS) & (np.maximum(entry.one, entry.other) <= last_seat)]
    one, other = entry.one[swaps], entry.other[swaps]
    disks[swaps, one], disks[swaps, other] = disks[swaps, other], disks[swaps, one]
    return Board(steps, disks)


def log_entries(observation: Floats, players: int) -> list[LogEntry]:
    """Oldest first. Where a view has fewer than others, the missing ones have kind NONE."""
    targets = block(observation, "log_targets")
    columns: Any = (
        block(observation, "log_seat")[:, :, :players].argmax(axis=2),
        codes_in(observation, "log_kind"),
        targets.argmax(axis=2),
        LANES - 1 - targets[:, :, ::-1].argmax(axis=2),
        np.rint(block(observation, "log_number") * HIGHEST_NUMBER).astype(np.int64),
        codes_in(observation, "log_colour"),
    )
    log = [LogEntry(*(column[:, index] for column in columns)) for index in range(LOG_LENGTH)]
    return [entry for entry in log if (entry.kind != NONE).any()]


def first_line_up(observation: Floats, log: list[LogEntry]) -> Ints:
    """(rows, lanes) colour codes at a seat's first turn, with the neutrals numbered in order."""
    codes, rows = codes_in(observation, "colours"), np.arange(len(observation))
    for entry in log:
        covers = entry.kind == COVER
        codes[rows[covers], entry.one[covers]] = entry.colour[covers]
    return np.where(codes == NONE, NEUTRAL, codes).argsort(axis=1, kind="stable").argsort(axis=1)


def history(
    observation: Floats, now: Board, last_steps: Ints, top: int
) -> Iterator[tuple[Board, LogEntry]]:
    """The `log_entries`, each with the board before it.

    A move may overshoot the top, so undoing it needs `last_steps`, from the seat's previous turn.
    """
    log = log_entries(observation, now.disks.shape[1])
    board = now
    for entry in reversed(log):
        board = after(board, entry, direction=-1)
    arrived = (now.steps == top) & (board.steps < top)
    board = Board(np.where(arrived, last_steps, board.steps), board.disks)
    for entry in log:
        yield board, entry
        board = after(board, entry)


def by_owner(observation: Floats, by_colour: Floats | Doubles) -> Doubles:
    """From (rows, lanes, colour codes) chances to the labels' shape, which goes by the disks."""
    return with_neutrals(by_colour[:, :, :NEUTRAL] @ block(observation, "disks").transpose(0, 2, 1))


def with_neutrals(owned: Floats | Doubles) -> Doubles:
    return np.dstack([owned, (1 - owned.sum(axis=2)).clip(0)]).astype(np.float64)
