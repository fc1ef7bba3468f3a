"""The course of a turn: the spin, its moves, captures, bonuses and doubles."""

from ghostgames_env.engine import (
    DRAW_FIRST_PLAYER,
    MAX_PLAYERS,
    as_index,
    await_action,
    await_dice_or_truncate,
    bit,
    compiled,
    end_with_winner,
    inlined,
    seat_after,
)
from ghostgames_env.games.casper.board import (
    BONUS,
    DISCS,
    ENTRY_AMOUNT,
    HIGHER,
    HOME,
    LOWER,
    MAX_SPINS_COUNTED,
    OWN_STAR,
    PENALTY_DOUBLES,
    START,
    TOTAL,
    CasperState,
    is_star,
    on_track,
    spin_numbers,
    square_of,
)
from ghostgames_env.games.casper.moves import destination, discs_of, in_start, only, rivals_of
from ghostgames_env.games.casper.plans import amount_of, is_doubles, legal_among, spin_is_used_up

# What a spin offers: how many moves by its LOWER number, by its HIGHER, and by their TOTAL.
# On doubles of n, those are moves by n, 2n and 4n.
_EACH_NUMBER_OR_THE_TOTAL = (1, 1, 1)
_DOUBLES_FOR_FOUR_TWO_OR_ONE_DISC = (4, 2, 1)
_PLAIN_FIVES_OR_DOUBLES = (2, 2, 1)
_EITHER_NUMBER = (1, 1, 0)
_THE_LOWER_NUMBER = (1, 0, 0)
_THE_HIGHER_NUMBER = (0, 1, 0)
_NOTHING = (0, 0, 0)
# Of two numbers, by the kind of move that is played first.
_LEFT_AFTER = (_THE_HIGHER_NUMBER, _THE_LOWER_NUMBER, _NOTHING)


@compiled
def apply_chance(state: CasperState, outcome: int) -> None:
    if state.event == DRAW_FIRST_PLAYER:
        state.mover = outcome
        await_dice_or_truncate(state)
        return
    outer, inner = spin_numbers(as_index(outcome))
    state.lower, state.higher = min(outer, inner), max(outer, inner)
    state.doubles += outer == inner
    _count_spin(state)
    if state.doubles == PENALTY_DOUBLES:
        _send_back_leader(state)
        _end_turn(state)
        return
    legal = open_spin(state)
    if legal:
        await_action(state, legal)
    else:
        _end_turn(state)


@compiled
def apply_action(state: CasperState, action: int) -> None:
    kind, disc = divmod(as_index(action), DISCS)
    mover = as_index(state.mover)
    origin = state.discs[mover, disc]
    target = destination(origin, amount_of(state, kind))
    state.discs[mover, disc] = target
    rivals = rivals_of(state, mover)
    meets_a_rival = rivals.occupied & only(target, 0)
    if meets_a_rival and (origin == START or not is_star(target)):
        _capture_on(state, square_of(state.sides[mover], target))
    _use_up(state, kind, disc, origin == START)
    for rival in range(MAX_PLAYERS):
        state.spins_since[mover, rival] = 0

    if has_won(state, state.mover):
        _clear_spin(state)
        state.doubles = 0
        end_with_winner(state, state.mover)
        return
    legal = legal_among(state, rivals) if state.bonuses or not spin_is_used_up(state) else 0
    if legal:
        await_action(state, legal)
    elif is_doubles(state):
        _clear_spin(state)
        await_dice_or_truncate(state)
    else:
        _end_turn(state)


@inlined
def has_won(state: CasperState, seat: int) -> bool:
    return min(discs_of(state, seat)) == HOME


@inlined
def open_spin(state: CasperState) -> int:
    """Lay out the moves that a fresh spin offers, and return the legal actions."""
    discs = discs_of(state, state.mover)
    if not is_doubles(state):
        _offer(state, _EACH_NUMBER_OR_THE_TOTAL)
    elif state.lower == ENTRY_AMOUNT and in_start(discs):
        _offer(state, _PLAIN_FIVES_OR_DOUBLES)
        state.entry_due = True
    else:
        _offer(state, _DOUBLES_FOR_FOUR_TWO_OR_ONE_DISC)
    rivals = rivals_of(state, state.mover)
    legal = legal_among(state, rivals)
    if not legal and not state.strict_finish and min(discs) > OWN_STAR:
        # The finish: one single number is the whole spin.
        _offer(state, _THE_LOWER_NUMBER if is_doubles(state) else _EITHER_NUMBER)
        legal = legal_among(state, rivals)
    return legal


@inlined
def _offer(state: CasperState, moves: tuple[int, int, int]) -> None:
    state.moves_left[LOWER], state.moves_left[HIGHER], state.moves_left[TOTAL] = moves


@inlined
def _use_up(state: CasperState, kind: int, disc: int, entered: bool) -> None:
    if kind == BONUS:
        state.bonuses -= 1
    elif is_doubles(state):
        plain_five = kind == LOWER and state.entry_due
        left = state.moves_left[kind] - 1
        _offer(state, _NOTHING)
        state.moves_left[kind] = left
        state.moved = state.moved | bit(disc) if left and not plain_five else 0
        state.entry_due = plain_five and not entered
    elif state.moves_left[TOTAL]:
        _offer(state, _LEFT_AFTER[kind])
    else:
        _offer(state, _NOTHING)


@inlined
def _capture_on(state: CasperState, square: int) -> None:
    for rival in range(state.players):
        if rival != state.mover:
            for disc in range(DISCS):
                progress = state.discs[rival, disc]
                if on_track(progress) & (square_of(state.sides[rival], progress) == square):
                    state.discs[rival, disc] = START
                    state.bonuses += 1


@inlined
def _send_back_leader(state: CasperState) -> None:
    leader, furthest = 0, START
    for disc in range(DISCS):
        progress = state.discs[state.mover, disc]
        if furthest < progress < HOME:
            leader, furthest = disc, progress
    if furthest != START:
        state.discs[state.mover, leader] = START


@inlined
def _count_spin(state: CasperState) -> None:
    state.turns += 1
    mover = as_index(state.mover)
    for seat in range(MAX_PLAYERS):
        count = state.spins_since[seat, mover] + (seat != mover)
        state.spins_since[seat, mover] = min(count, MAX_SPINS_COUNTED)


@inlined
def _clear_spin(state: CasperState) -> None:
    state.lower = state.higher = state.moved = state.bonuses = 0
    state.entry_due = False
    _offer(state, _NOTHING)


@inlined
def _end_turn(state: CasperState) -> None:
    _clear_spin(state)
    state.doubles = 0
    state.mover = seat_after(state, state.mover, 1)
    await_dice_or_truncate(state)
