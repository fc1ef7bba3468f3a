"""A spin is all or nothing: an action is legal only if the rest of the spin can follow it."""

from ghostgames_env.engine import (
    as_int,
    bit,
    bit_if,
    compiled,
    count_bits,
    has_bit,
    inlined,
    lowest_bit,
)
from ghostgames_env.games.casper.board import (
    BONUS,
    BONUS_AMOUNT,
    DISCS,
    ENTRY_AMOUNT,
    HIGHER,
    LOWER,
    TOTAL,
    CasperState,
)
from ghostgames_env.games.casper.moves import (
    ALL_DISCS,
    NO_DISCS,
    Discs,
    Reach,
    Rivals,
    after_move,
    discs_of,
    in_start,
    movable,
    reach_of,
    rivals_of,
    with_room_for,
)


@inlined
def is_doubles(state: CasperState) -> bool:
    return bool(state.lower == state.higher)


@inlined
def spin_is_used_up(state: CasperState) -> bool:
    return bool(state.moves_left[LOWER] + state.moves_left[HIGHER] == 0)


@inlined
def amount_of(state: CasperState, kind: int) -> int:
    if kind == BONUS:
        return BONUS_AMOUNT
    if kind == LOWER:
        return as_int(state.lower)
    number = state.higher if kind == HIGHER else state.lower + state.higher
    return as_int(2 * number if is_doubles(state) else number)


@inlined
def _actions(kind: int, discs: int) -> int:
    return discs << (DISCS * kind)


@inlined
def _leaving_a_second(discs: Discs, rivals: Rivals, reach: Reach, first: int, second: int) -> int:
    """The discs that can move by `first` so that some disc can then move by `second`."""
    found = movable(reach, first)
    # A disc that could move by the total can take the second number itself.
    doubtful = found & ~movable(reach, first + second)
    while doubtful:
        disc = lowest_bit(doubtful)
        doubtful ^= bit(disc)
        if not movable(reach_of(after_move(discs, disc, first), rivals), second):
            found ^= bit(disc)
    return found


@inlined
def _two_numbers(state: CasperState, discs: Discs, rivals: Rivals, reach: Reach) -> int:
    lower, higher = as_int(state.lower), as_int(state.higher)
    if state.moves_left[TOTAL]:
        return (
            _actions(LOWER, _leaving_a_second(discs, rivals, reach, lower, higher))
            | _actions(HIGHER, _leaving_a_second(discs, rivals, reach, higher, lower))
            | _actions(TOTAL, movable(reach, lower + higher))
        )
    legal = 0
    if state.moves_left[LOWER]:
        legal |= _actions(LOWER, movable(reach, lower))
    if state.moves_left[HIGHER]:
        legal |= _actions(HIGHER, movable(reach, higher))
    return legal


@inlined
def _plain_fives(discs: Discs, rivals: Rivals, found: int, fives: int) -> int:
    """Of the discs `found` able to take a five, those with which it or the next enters a disc."""
    waiting = in_start(discs)
    if fives == 1:
        return found & waiting
    for disc in range(DISCS):
        if has_bit(found, disc):
            reach = reach_of(after_move(discs, disc, ENTRY_AMOUNT), rivals)
            seconds = ALL_DISCS if has_bit(waiting, disc) else waiting
            if not movable(reach, ENTRY_AMOUNT) & seconds:
                found ^= bit(disc)
    return found


@compiled
def _can_follow(discs: Discs, rivals: Rivals, amount: int, moves: int, unmoved: int) -> bool:
    """Whether `moves` different `unmoved` discs can each move by `amount`, in some order."""
    # The board depends on which discs have moved, not on their order: so try sets, not orders.
    reached = bit(NO_DISCS)
    for group in range(ALL_DISCS + 1):
        if not has_bit(reached, group):
            continue
        if count_bits(group) == moves:
            return True
        board = discs
        for disc in range(DISCS):
            if has_bit(group, disc):
                board = after_move(board, disc, amount)
        able = movable(reach_of(board, rivals), amount) & unmoved & ~group
        for disc in range(DISCS):
            reached |= bit_if(has_bit(able, disc), group | bit(disc))
    return False


@inlined
def _each_with_another_disc(
    discs: Discs, rivals: Rivals, found: int, amount: int, moves: int, unmoved: int
) -> int:
    """Of the discs `found` able to move, those that can begin `moves` moves by different discs."""
    candidates = unmoved & with_room_for(discs, amount)
    if count_bits(candidates) < moves:
        return 0
    for disc in range(DISCS):
        if has_bit(found, disc):
            after, others = after_move(discs, disc, amount), candidates ^ bit(disc)
            if not _can_follow(after, rivals, amount, moves - 1, others):
                found ^= bit(disc)
    return found


@inlined
def _doubles(state: CasperState, discs: Discs, rivals: Rivals, reach: Reach) -> int:
    legal, unmoved = 0, ALL_DISCS & ~state.moved
    for kind in range(LOWER, TOTAL + 1):
        moves, amount = as_int(state.moves_left[kind]), amount_of(state, kind)
        if moves == 0:
            continue
        found = movable(reach, amount) & unmoved
        if kind == LOWER and state.entry_due:
            found = _plain_fives(discs, rivals, found, moves)
        elif moves > 1:
            found = _each_with_another_disc(discs, rivals, found, amount, moves, unmoved)
        legal |= _actions(kind, found)
    return legal


@inlined
def legal_actions(state: CasperState) -> int:
    return legal_among(state, rivals_of(state, state.mover))


@compiled
def legal_among(state: CasperState, rivals: Rivals) -> int:
    """The actions that continue a plan or, once the spin is used up, play a bonus."""
    discs = discs_of(state, state.mover)
    reach = reach_of(discs, rivals)
    if spin_is_used_up(state):
        return _actions(BONUS, movable(reach, BONUS_AMOUNT)) if state.bonuses else 0
    if is_doubles(state):
        return _doubles(state, discs, rivals, reach)
    return _two_numbers(state, discs, rivals, reach)
