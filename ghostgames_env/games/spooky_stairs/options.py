"""Spooky Stairs' options, and what they do to a new game."""

from collections.abc import Sequence
from math import factorial

from ghostgames_env.engine import (
    DICE,
    FIRST_PLAYER,
    MAX_PLAYERS,
    NOBODY,
    PLAYERS,
    RECALLS,
    Facts,
    Option,
    Options,
    await_chance,
    checks,
    flag_option,
    integer_option,
    max_turns_option,
)
from ghostgames_env.games.spooky_stairs.board import (
    DIE,
    DRAW_LINE_UP,
    FORCED_GHOST,
    GHOST,
    LANES,
    NO_COLOUR,
    StairsState,
)


def _one_recall(name: str, value: object) -> str:
    return checks.choice(name, value, RECALLS)


def _recall(name: str, value: object, options: Options) -> str | tuple[str, ...]:
    if isinstance(value, list | tuple):
        return tuple(checks.listed(f"{name} by seat", value, options["players"], _one_recall))
    return _one_recall(name, value)


OPTIONS = (
    PLAYERS,
    integer_option("steps", 22, 3, 100, "steps of the staircase, lowest and top included"),
    flag_option("disk_swap", "a ghost may swap two players' disks instead"),
    flag_option("play_on", "play on for second and third place"),
    flag_option("secret_swaps", "a swap may be a feint, and rivals cannot tell"),
    Option(
        "recall",
        "none",
        "'rivals_only', 'none' or 'perfect', or one for each seat",
        "what an observation adds to the rivals' last actions: nothing, its own, or the line-up",
        _recall,
        may_be_list=True,
    ),
    FIRST_PLAYER,
    max_turns_option(1000, "rolls"),
    Option(
        "ghosts",
        LANES,
        f"players to {LANES}",
        "figures in play, the neutrals included",
        lambda name, value, options: checks.integer(name, value, options["players"], LANES),
    ),
    flag_option("cover_first", "the die shows the ghost for as long as any figure is bare"),
)

# Small enough for an exact best response and an equilibrium.
_BLUFFING = {"players": 2, "first_player": 0, "secret_swaps": True, "cover_first": True}
PRESETS = {
    "tiny": _BLUFFING | {"ghosts": 2, "steps": 5, "max_turns": 6},
    "medium": _BLUFFING | {"ghosts": 2, "steps": 7, "max_turns": 9},
    "large": _BLUFFING | {"ghosts": 4, "steps": 5, "max_turns": 7},
    "trio": _BLUFFING | {"players": 3, "ghosts": 3, "steps": 4, "max_turns": 8},
}


def chance_faces(options: Options) -> dict[int, Sequence[int]]:
    faces: dict[int, Sequence[int]] = {
        DICE: [roll - 1 for roll in DIE],
        DRAW_LINE_UP: range(factorial(options["ghosts"])),
    }
    return faces | {FORCED_GHOST: [GHOST - 1]} if options["cover_first"] else faces


def facts(options: Options) -> Facts:
    players = options["players"]
    neutrals_look_alike = options["ghosts"] - players > 1
    return Facts(
        most_decisions_per_turn=1,
        lowest_return=-1.0 if options["play_on"] else -1 / (players - 1),
        perfect_information=not (options["secret_swaps"] or neutrals_look_alike),
    )


def set_up(state: StairsState, options: Options) -> None:
    players, recall = options["players"], options["recall"]
    recalls = [recall] * players if isinstance(recall, str) else recall
    state.recall[:players] = [RECALLS.index(recall) for recall in recalls]
    state.top = options["steps"] - 1
    state.disk_swap = options["disk_swap"]
    state.play_on = options["play_on"]
    state.secret_swaps = options["secret_swaps"]
    state.ghosts, state.cover_first = options["ghosts"], options["cover_first"]
    state.steps[state.ghosts :], state.covered[state.ghosts :] = state.top, True
    state.figures[:] = NO_COLOUR
    state.disks[:] = range(MAX_PLAYERS)
    if state.mover != NOBODY:
        await_chance(state, DRAW_LINE_UP)
