"""A Casper state rebuilt from one seat's observation, so that a search cannot cheat."""

from ghostgames_env import Game
from ghostgames_env.games.casper import observation as seen
from ghostgames_env.games.casper.board import (
    DISCS,
    HIGHEST_NUMBER,
    HOME,
    MAX_BONUSES,
    OWN_STAR,
    SIDES,
    SPIN_KINDS,
    START,
    TRACK_LENGTH,
    CasperState,
    is_star,
    on_track,
    square_of,
)
from ghostgames_env.games.casper.options import MAX_SIGHT
from ghostgames_env.games.casper.plans import legal_actions
from ghostgames_env.simulation.jit.compiler import as_int, compiled, inlined
from ghostgames_env.simulation.state_struct import await_action
from ghostgames_env.utils.types import Floats

OBSERVER = 0


@inlined
def scaled(view: Floats, index: int, scale: int) -> int:
    return as_int(view[index] * scale + 0.5)


@inlined
def progress_seen(view: Floats, side: int, disc: int) -> int:
    return START + scaled(view, seen.PROGRESS + side * DISCS + disc, seen.PROGRESS_SCALE)


@inlined
def zone_seen(view: Floats, side: int, disc: int, zone: int) -> bool:
    return bool(view[seen.ZONE + (side * DISCS + disc) * seen.ZONES + zone])


@inlined
def is_seated(view: Floats, side: int) -> bool:
    seated = side == OBSERVER
    for zone in range(seen.ZONES):
        seated |= zone_seen(view, side, 0, zone)
    return seated


@inlined
def _number_seen(view: Floats, start: int) -> int:
    number = 0
    for index in range(HIGHEST_NUMBER):
        if view[start + index]:
            number = index + 1
    return number


@compiled
def rebuild(view: Floats, legal: int, state: CasperState) -> None:
    """Write the observer's decision into a new game's state, with the observer as seat 0.

    Unseen discs are put at Home, where they neither threaten nor can be captured.
    """
    seat = 0
    for side in range(SIDES):
        if is_seated(view, side):
            state.sides[seat] = side
            for disc in range(DISCS):
                unseen = zone_seen(view, side, disc, seen.UNSEEN)
                state.discs[seat, disc] = HOME if unseen else progress_seen(view, side, disc)
            seat += 1
    state.players = max(seat, 2)
    state.mover = OBSERVER
    state.lower = _number_seen(view, seen.SPIN)
    state.higher = _number_seen(view, seen.SPIN + HIGHEST_NUMBER)
    for kind in range(SPIN_KINDS):
        state.moves_left[kind] = scaled(view, seen.MOVES_LEFT + kind, seen.MOVES_SCALE)
    for disc in range(DISCS):
        state.moved |= scaled(view, seen.MOVED + disc, 1) << disc
    state.entry_due = view[seen.ENTRY_DUE] != 0
    state.bonuses = scaled(view, seen.BONUSES, MAX_BONUSES)
    state.doubles = scaled(view, seen.DOUBLES, seen.DOUBLES_SCALE)
    await_action(state, legal_actions(state) & legal)


def sight_of(game: Game) -> int:
    """Full sight is the same as seeing half-way round the track."""
    sight = game.options["sight"]
    return MAX_SIGHT if sight is None else int(sight)


@compiled
def is_out_of_sight(view: Floats, sight: int, square: int) -> bool:
    """Whether a lone rival disc on this square, counted from the observer's side, is unseen."""
    hidden = not is_star(square)
    for disc in range(DISCS):
        progress = progress_seen(view, as_int(OBSERVER), disc)
        gap = abs(square - progress)
        hidden &= not on_track(progress) or min(gap, TRACK_LENGTH - gap) > sight
    return hidden


@compiled
def guess_unseen(view: Floats, state: CasperState, sight: int) -> None:
    """Spread each rival's unseen discs evenly over the free squares where they could be."""
    for seat in range(1, state.players):
        side, unseen = as_int(state.sides[seat]), 0
        for disc in range(DISCS):
            unseen += zone_seen(view, side, disc, seen.UNSEEN)
        guessed = 0
        for disc in range(DISCS):
            if zone_seen(view, side, disc, seen.UNSEEN):
                guessed += 1
                start = OWN_STAR * guessed // (unseen + 1)
                state.discs[seat, disc] = _hiding_place(view, state, sight, side, start)


@inlined
def _hiding_place(view: Floats, state: CasperState, sight: int, side: int, start: int) -> int:
    for step in range(OWN_STAR):
        progress = (start + step) % OWN_STAR
        square = square_of(side, progress)
        is_free = is_out_of_sight(view, sight, square)
        for seat in range(1, state.players):
            for other in state.discs[seat]:
                is_free &= not on_track(other) or square_of(state.sides[seat], other) != square
        if is_free:
            return progress
    return HOME
