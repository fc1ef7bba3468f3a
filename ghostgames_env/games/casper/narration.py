"""Casper in people's words: what happened, what to do now, and each action's name."""

from collections import defaultdict

from ghostgames_env.engine import CHANCE, NOBODY, TERMINAL, X_RAY, Voice, art, legal_list
from ghostgames_env.games.casper.board import (
    BONUS,
    BONUS_AMOUNT,
    DISCS,
    ENTRY_AMOUNT,
    ENTRY_STAR,
    HIGHER,
    HOME,
    LOWER,
    OWN_STAR,
    PENALTY_DOUBLES,
    START,
    TOTAL,
    CasperState,
    is_star,
    on_track,
    spin_numbers,
)
from ghostgames_env.games.casper.cells import cell_of
from ghostgames_env.games.casper.moves import destination
from ghostgames_env.games.casper.observation import sees_disc, sees_spin
from ghostgames_env.games.casper.plans import amount_of, is_doubles

# (seat, disc)
Disc = tuple[int, int]


def disc_name(seat: int, disc: int) -> str:
    return f"{art.LETTERS[seat]}{disc}"


def discs_at(state: CasperState, progress: int, viewer: int = X_RAY) -> list[Disc]:
    """Those that the viewer sees on a square of the mover's way. Home is no square."""
    cell = cell_of(int(state.sides[state.mover]), progress)
    return [
        (seat, disc)
        for seat in range(state.players)
        for disc, there in enumerate(state.discs[seat].tolist())
        if there not in (START, HOME)
        and cell_of(int(state.sides[seat]), there) == cell
        and (viewer == X_RAY or sees_disc(state, viewer, seat, disc))
    ]


def _sent_back(before: CasperState, after: CasperState) -> list[str]:
    seats, discs = (after.discs < before.discs).nonzero()
    return list(map(disc_name, seats.tolist(), discs.tolist()))


def _spin(numbers: tuple[int, int]) -> str:
    lower, higher = sorted(numbers)
    return f"double {lower}" if lower == higher else f"{lower} and {higher}"


def _deed(state: CasperState, action: int, viewer: int) -> tuple[str, str]:
    """An action's verb, and the rest of its sentence."""
    kind, disc = divmod(action, DISCS)
    origin, amount = int(state.discs[state.mover, disc]), int(amount_of(state, kind))
    target, words = destination(origin, amount), disc_name(state.mover, disc)
    if origin != START:
        words += f" by {'the bonus of ' * (kind == BONUS)}{amount}"
    is_safe = origin != START and on_track(target) and is_star(target)
    if is_safe:
        words += " to a safe star"
    elif target == HOME or origin <= OWN_STAR < target:
        words += " to Home" if target == HOME else " to the home path"
    met = discs_at(state, target, viewer)
    if not is_safe and (rivals := [disc_name(*each) for each in met if each[0] != state.mover]):
        words += f", capturing {Voice.listed(rivals)}"
    if any(seat == state.mover for seat, _ in met):
        words += ", forming a blockade"
    return "enter" if origin == START else "move", words


def narrate(before: CasperState, number: int, after: CasperState, viewer: int, voice: Voice) -> str:
    mover = int(before.mover)
    if mover == NOBODY:
        return f"{voice.does(number, 'start')}."
    if viewer != X_RAY and not sees_spin(before, viewer):
        return f"{voice.does(mover, 'spin')}, out of sight." * bool(before.player == CHANCE)
    if before.player == CHANCE:
        numbers = spin_numbers(number)
        words = f"{voice.does(mover, 'spin')} {_spin(numbers)}."
        return words if after.legal else f"{words} {_why_lost(before, numbers, after, voice)}"
    verb, rest = _deed(before, number, X_RAY)
    sentences = [f"{voice.does(mover, verb)} {rest}."]
    if captures := len(_sent_back(before, after)):
        sentences.append(f"That earns {_bonuses(captures)} of {BONUS_AMOUNT}.")
    is_spin_over = not after.legal and after.returns[mover] != 1
    if is_spin_over and (lost := before.bonuses + captures - (number // DISCS == BONUS)):
        sentences.append(f"{voice.does(mover, 'lose')} {_bonuses(lost)}, as no disc can play it.")
    if after.player == CHANCE and after.mover == mover:
        sentences.append(f"{voice.does(mover, 'spin')} again after doubles.")
    return " ".join(sentences)


def news(last_seen: CasperState, now: CasperState, viewer: int, voice: Voice) -> str:
    """A seat's discs stand still between its turns, so any that went back was captured."""
    if last_seen.mover == NOBODY and now.turns == 0:
        return ""
    sentences = []
    if viewer != NOBODY:
        lost = (now.discs[viewer] < last_seen.discs[viewer]).nonzero()[0].tolist()
        if names := [disc_name(viewer, disc) for disc in lost]:
            whose, verb = voice.whose(viewer).capitalize(), "were" if names[1:] else "was"
            sentences.append(f"{whose} {voice.listed(names)} {verb} captured.")
    if now.player == TERMINAL:
        return " ".join([*sentences, "The game is over."])
    return " ".join([*sentences, f"It is {voice.whose(int(now.mover))} turn."])


def _bonuses(count: int) -> str:
    return "a bonus" if count == 1 else f"{count} bonuses"


def _why_lost(
    before: CasperState, numbers: tuple[int, int], after: CasperState, voice: Voice
) -> str:
    is_double = numbers[0] == numbers[1]
    if before.doubles + is_double == PENALTY_DOUBLES:
        penalty = "".join(f", and sends {n} back to start" for n in _sent_back(before, after))
        return f"A third doubles ends the turn{penalty}."
    # No plan exists, so each disc has something in the way of its taking the whole spin alone.
    stopped, reasons = defaultdict(list), []
    for disc, origin in enumerate(before.discs[before.mover].tolist()):
        name, target = disc_name(before.mover, disc), origin + sum(numbers) * (1 + is_double)
        if origin == START:
            if ENTRY_AMOUNT not in (*numbers, sum(numbers)):
                reasons.append(f"it takes a {ENTRY_AMOUNT} to enter a disc")
                continue
            name, target = "a disc from start", ENTRY_STAR + sum(numbers) - ENTRY_AMOUNT
        if origin == HOME:
            continue
        if (owner := _first_blockade(before, range(origin + 1, min(target + 1, HOME)))) != NOBODY:
            stopped[f"{voice.whose(owner, before.mover)} blockade"].append(name)
        elif target > HOME:
            reasons.append(f"{name} is only {HOME - origin} from Home")
        else:
            stopped["a star with two discs"].append(name)
    stops = [f"{what} stops {voice.listed([*dict.fromkeys(who)])}" for what, who in stopped.items()]
    is_waiting = set(before.discs[before.mover].tolist()) <= {START, HOME}
    lost = "The turn is lost" + ", as the spin cannot be used whole" * (not is_waiting)
    return f"{lost}: {'; '.join([*stops, *dict.fromkeys(reasons)])}."


def _first_blockade(state: CasperState, way: range) -> int:
    """Its owner, or NOBODY."""
    owners = ([seat for seat, _ in discs_at(state, progress)] for progress in way)
    return next((seats[0] for seats in owners if len(seats) == 2 and len(set(seats)) == 1), NOBODY)


def prompt(state: CasperState) -> str:
    actions = legal_list(state)
    kinds = sorted({action // DISCS for action in actions})
    if kinds == [BONUS]:
        return f"You have {_bonuses(state.bonuses)} for capturing. Move a disc by {BONUS_AMOUNT}."
    words = f"You spun {_spin((state.lower, state.higher))}. {_ways(state, kinds)}"
    can_enter = any(state.discs[state.mover, action % DISCS] == START for action in actions)
    if can_enter and not state.entry_due:
        words += f" A move of {ENTRY_AMOUNT} can enter a disc from start."
    has_a_five = any(
        state.moves_left[k] and amount_of(state, k) == ENTRY_AMOUNT for k in range(BONUS)
    )
    if has_a_five and not can_enter and START in state.discs[state.mover].tolist():
        words += f" No disc can enter, as {_why_no_entry(state)}."
    return words


def _why_no_entry(state: CasperState) -> str:
    if (owner := _first_blockade(state, range(ENTRY_STAR, ENTRY_STAR + 1))) == NOBODY:
        return "the rest of the spin could then not be played"
    whose = Voice(art.COLOUR_NAMES, int(state.mover)).whose(owner)
    return f"{whose} blockade stands on your entry star"


def _ways(state: CasperState, kinds: list[int]) -> str:
    """To play what is left of the spin."""
    amounts = [str(amount_of(state, kind)) for kind in kinds]
    if not state.moves_left[TOTAL]:
        if state.moves_left[LOWER] and state.moves_left[HIGHER]:
            return f"So near Home, one number is enough: move a disc by {' or '.join(amounts)}."
        if state.entry_due:
            return "Now enter a disc with the other five."
        return f"Now move {'another' if state.moved else 'a'} disc by {amounts[0]}."
    if is_doubles(state):
        ways = ["four discs by {} each", "two discs by {} each", "one disc by {}"]
        if state.entry_due:
            ways[LOWER] = "by {} twice (one must enter a disc)"
    else:
        ways = [f"by {{}} and then {state.higher}", f"by {{}} and then {state.lower}"]
        ways.append("one disc by {} at once")
    offers = [ways[kind].format(amount) for kind, amount in zip(kinds, amounts, strict=True)]
    return f"Move {', or '.join(offers)}."


def label(state: CasperState, action: int, viewer: int) -> str:
    verb, rest = _deed(state, action, viewer)
    return f"{verb.title()} {rest}"
