"""The course of a turn: the roll, what it allows, and what each action does."""

import numpy as np

from ghostgames_env.engine import (
    CHANCE,
    DRAW_FIRST_PLAYER,
    NOBODY,
    as_index,
    as_int,
    await_action,
    await_chance,
    await_dice_or_truncate,
    bit_if,
    compiled,
    end_game,
    end_with_winner,
    has_bit,
    inlined,
    seat_after,
)
from ghostgames_env.games.spooky_stairs.beliefs import (
    keeps_belief,
    learn_lane,
    learn_line_up,
    watch_handling,
)
from ghostgames_env.games.spooky_stairs.board import (
    COVER,
    DRAW_LINE_UP,
    FEINT,
    FIRST_ACTION,
    FORCED_GHOST,
    GHOST,
    LANES,
    LINE_UPS,
    LOG_LENGTH,
    MOVE,
    NO_COLOUR,
    NO_ROLL,
    PAIRS,
    SWAP,
    SWAP_DISKS,
    StairsState,
    in_play,
    is_lined_up,
    is_neutral,
    is_roll,
    kind_of,
    line_up_drawn,
    operand_of,
    owner_of,
    pair_of,
    sees_through,
)

_COIN_TOSS = 0.5
# For each set of lanes (or of seats), the set of pairs within it.
_PAIRS_WITHIN = np.array(
    [
        sum(1 << pair for pair, (a, b) in enumerate(PAIRS) if has_bit(group, a) & has_bit(group, b))
        for group in range(1 << LANES)
    ]
)


@compiled
def apply_chance(state: StairsState, outcome: int) -> None:
    if is_roll(state.event):
        state.turns += 1
        state.roll = outcome + 1
        await_action(state, legal_actions(state))
        return
    if state.event == DRAW_FIRST_PLAYER:
        state.mover = outcome
    else:
        _line_up(state, line_up_drawn(state, outcome))
    if is_lined_up(state):
        await_roll(state)
    else:
        await_chance(state, DRAW_LINE_UP)


@inlined
def await_roll(state: StairsState) -> None:
    await_dice_or_truncate(state)
    if must_roll_a_ghost(state) and state.player == CHANCE:
        await_chance(state, FORCED_GHOST)


@inlined
def must_roll_a_ghost(state: StairsState) -> bool:
    return bool(state.cover_first and _bare_figures(state))


@compiled
def _line_up(state: StairsState, line_up: int) -> None:
    for lane in range(LANES):
        state.figures[lane] = LINE_UPS[line_up, lane]
        state.covered[lane] = is_neutral(state, state.figures[lane])
    for seat in range(state.players):
        if keeps_belief(state, seat):
            learn_line_up(state, seat)


@inlined
def legal_actions(state: StairsState) -> int:
    bare, ghosts = _bare_figures(state), _ghosts(state)
    if state.roll != GHOST:
        own_if_bare = _lane_of_own_figure(state) & bare
        return _actions(MOVE, own_if_bare if own_if_bare else ghosts)
    if bare:
        return _actions(COVER, bare)
    legal = _actions(SWAP, _pairs_among(ghosts))
    if state.disk_swap:
        legal |= _actions(SWAP_DISKS, _pairs_among(_seats_still_playing(state)))
    if state.secret_swaps:
        legal |= _actions(FEINT, _pairs_among(ghosts))
    return legal


# These give sets, as the bits of an integer.
@inlined
def _actions(kind: int, lanes_or_pairs: int) -> int:
    return lanes_or_pairs << FIRST_ACTION[kind]


@inlined
def _pairs_among(lanes_or_seats: int) -> int:
    return as_int(_PAIRS_WITHIN[as_index(lanes_or_seats)])


@inlined
def _bare_figures(state: StairsState) -> int:
    lanes = 0
    for lane in range(LANES):
        lanes |= bit_if(in_play(state, lane) & (not state.covered[lane]), lane)
    return lanes


@inlined
def _ghosts(state: StairsState) -> int:
    lanes = 0
    for lane in range(LANES):
        lanes |= bit_if(in_play(state, lane) & bool(state.covered[lane]), lane)
    return lanes


@inlined
def _lane_of_own_figure(state: StairsState) -> int:
    lanes = 0
    for lane in range(LANES):
        lanes |= bit_if(state.figures[lane] == state.disks[as_index(state.mover)], lane)
    return lanes


@inlined
def _seats_still_playing(state: StairsState) -> int:
    """Counted from the mover."""
    offsets = 0
    for offset in range(state.players):
        offsets |= bit_if(state.places[seat_after(state, state.mover, offset)] == 0, offset)
    return offsets


@compiled
def apply_action(state: StairsState, action: int) -> None:
    kind, operand = kind_of(action), operand_of(action)
    _log(state, action, state.figures[operand] if kind == COVER else NO_COLOUR)
    placed = False
    if kind == MOVE:
        state.steps[operand] = min(state.steps[operand] + state.roll, state.top)
        placed = not in_play(state, operand) and _reach_top(state, operand)
    elif kind == COVER:
        state.covered[operand] = True
    elif kind == SWAP_DISKS:
        first, second = pair_of(operand)
        one, other = seat_after(state, state.mover, first), seat_after(state, state.mover, second)
        state.disks[one], state.disks[other] = state.disks[other], state.disks[one]
    else:
        _handle_ghosts(state, operand, kind == SWAP)
    state.roll = NO_ROLL
    if not (placed and end_if_decided(state)):
        _pass_the_die(state)


@inlined
def _log(state: StairsState, action: int, colour: int) -> None:
    entry = state.logged % LOG_LENGTH
    state.log_seat[entry] = state.mover
    state.log_action[entry] = action
    state.log_roll[entry] = state.roll
    state.log_colour[entry] = colour
    state.logged += 1


@inlined
def _handle_ghosts(state: StairsState, pair: int, swap: bool) -> None:
    if swap:
        one, other = pair_of(pair)
        state.figures[one], state.figures[other] = state.figures[other], state.figures[one]
    if state.secret_swaps:
        known = 1.0 if swap else 0.0
        for seat in range(state.players):
            if keeps_belief(state, seat):
                chance = known if sees_through(state, seat, state.mover) else _COIN_TOSS
                watch_handling(state.beliefs[seat], pair, chance)


@compiled
def _reach_top(state: StairsState, lane: int) -> bool:
    """Show the figure to all. Returns whether it won its owner a place."""
    for seat in range(state.players):
        if keeps_belief(state, seat):
            learn_lane(state, seat, lane)
    owner = owner_of(state, state.figures[lane])
    if owner != NOBODY:
        state.places[owner] = _places_won(state) + 1
    return owner != NOBODY


@inlined
def _places_won(state: StairsState) -> int:
    won = 0
    for seat in range(state.players):
        won = max(won, state.places[seat])
    return won


@inlined
def return_for_place(state: StairsState, place: int) -> float:
    return float((state.players + 1 - 2 * place) / (state.players - 1))


@compiled
def end_if_decided(state: StairsState) -> bool:
    last_place = as_int(state.players)
    if _places_won(state) < (last_place - 1 if state.play_on else 1):
        return False
    for seat in range(state.players):
        if state.play_on:
            place = state.places[seat] if state.places[seat] else last_place
            state.returns[seat] = return_for_place(state, place)
        elif state.places[seat]:
            end_with_winner(state, seat)
    end_game(state)
    return True


@inlined
def _pass_the_die(state: StairsState) -> None:
    for _ in range(state.players):
        state.mover = seat_after(state, state.mover, 1)
        if not state.places[as_index(state.mover)]:
            break
    await_roll(state)
