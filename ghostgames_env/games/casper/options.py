"""Casper's options, and what they do to a new game."""

from collections.abc import Sequence
from itertools import product

from ghostgames_env.engine import (
    DICE,
    FIRST_PLAYER,
    PLAYERS,
    Facts,
    InputError,
    Option,
    Options,
    checks,
    flag_option,
    max_turns_option,
)
from ghostgames_env.games.casper.board import (
    DISCS,
    ENTRY_AMOUNT,
    FULL_SIGHT,
    HIGHEST_NUMBER,
    START,
    TRACK_LENGTH,
    CasperState,
    spin_outcome,
)

MAX_SECTORS = 10_000
MAX_SIGHT = TRACK_LENGTH // 2
_ALL_PAIRS = tuple(product(range(1, HIGHEST_NUMBER + 1), repeat=2))


def _sector(name: str, value: object) -> tuple[int, ...]:
    return tuple(checks.integers(name, value, 2, 1, HIGHEST_NUMBER))


def _spinner(name: str, value: object, _: Options) -> tuple[tuple[int, ...], ...] | None:
    if value is None:
        return None
    sectors = tuple(checks.listed(name, value, range(1, MAX_SECTORS + 1), _sector))
    if not any(ENTRY_AMOUNT in (*sector, sum(sector)) for sector in sectors):
        raise InputError(
            f"spinner {checks.shown(value)} can never enter a disc: "
            f"some sector must have a {ENTRY_AMOUNT} or add up to {ENTRY_AMOUNT}"
        )
    return sectors


OPTIONS = (
    PLAYERS,
    flag_option("strict_finish", "a spin is all or nothing even at the finish"),
    Option(
        "sight",
        None,
        f"0 to {MAX_SIGHT}, or None",
        "how far a seat sees lone rival discs; None shows everything",
        lambda name, value, _: checks.optional_integer(name, value, 0, MAX_SIGHT),
    ),
    Option(
        "spinner",
        None,
        f"1 to {MAX_SECTORS:,} pairs of 1 to {HIGHEST_NUMBER}, or None",
        "equally likely sectors; None has all 36 pairs",
        _spinner,
        may_be_list=True,
    ),
    FIRST_PLAYER,
    max_turns_option(2000, "spins, forfeited ones included,"),
)


def chance_faces(options: Options) -> dict[int, Sequence[int]]:
    return {DICE: [spin_outcome(*sector) for sector in options["spinner"] or _ALL_PAIRS]}


def facts(options: Options) -> Facts:
    rivals = options["players"] - 1
    return Facts(
        # A move for each of one's own discs, and a bonus for each of the rivals'.
        most_decisions_per_turn=DISCS + DISCS * rivals,
        lowest_return=-1 / rivals,
        perfect_information=options["sight"] is None,
    )


def set_up(state: CasperState, options: Options) -> None:
    players = options["players"]
    state.strict_finish = options["strict_finish"]
    state.sight[:] = FULL_SIGHT if options["sight"] is None else options["sight"]
    state.sides[:players] = (0, 2) if players == 2 else range(players)
    state.discs[:] = START
