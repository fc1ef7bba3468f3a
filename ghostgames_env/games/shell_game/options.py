"""The shell game's options, and what they do to a new game."""

from collections.abc import Sequence
from math import comb, factorial

from ghostgames_env.engine import (
    RECALLS,
    Facts,
    Option,
    Options,
    await_chance,
    checks,
    integer_option,
)
from ghostgames_env.games.shell_game.rules import (
    DRAW_LINE_UP,
    DRAW_PAIR,
    DRAW_QUESTION,
    DRAW_SWAP_COUNT,
    LANES,
    MAX_SWAPS,
    NOWHERE,
    ShellState,
)


def _swaps(name: str, value: object, _: Options) -> tuple[int, int]:
    if not isinstance(value, list | tuple):
        value = [checks.integer(name, value, 0, MAX_SWAPS)] * 2
    least, most = checks.integers(name, value, 2, 0, MAX_SWAPS)
    if least > most:
        raise checks.refuse(name, "the least number and then the most", value)
    return least, most


OPTIONS = (
    integer_option("ghosts", 4, 2, LANES, "figures, each under a ghost in its own lane"),
    Option(
        "swaps",
        (0, 16),
        f"0 to {MAX_SWAPS:,}, or a least and a most",
        "how many swaps a game has; given two numbers, each game draws its own",
        _swaps,
        may_be_list=True,
    ),
    Option(
        "follow",
        1,
        "1 to ghosts",
        "the figure asked for is drawn from this many",
        lambda name, value, options: checks.integer(name, value, 1, options["ghosts"]),
    ),
    Option(
        "recall",
        "none",
        "'none' or 'perfect'",
        "whether every observation holds the present line-up",
        lambda name, value, _: checks.choice(name, value, ("none", "perfect")),
    ),
)


def swap_counts(options: Options) -> range:
    least, most = options["swaps"]
    return range(least, most + 1)


def chance_faces(options: Options) -> dict[int, Sequence[int]]:
    return {
        DRAW_SWAP_COUNT: swap_counts(options),
        DRAW_LINE_UP: range(factorial(options["ghosts"])),
        DRAW_PAIR: range(comb(options["ghosts"], 2)),
        DRAW_QUESTION: range(options["follow"]),
    }


def facts(options: Options) -> Facts:
    return Facts(
        most_decisions_per_turn=1,
        lowest_return=-1 / (options["ghosts"] - 1),
        perfect_information=len(swap_counts(options)) == 1,
    )


def set_up(state: ShellState, options: Options) -> None:
    state.ghosts, state.pointed = options["ghosts"], NOWHERE
    state.recall[0] = RECALLS.index(options["recall"])
    state.max_turns = swap_counts(options)[-1] + 2  # with the line-up and the question
    await_chance(state, DRAW_SWAP_COUNT)
