"""Spooky Stairs in people's words: what happened, what to do now, and each action's name."""

from ghostgames_env.engine import (
    CHANCE,
    DRAW_FIRST_PLAYER,
    NOBODY,
    PERFECT,
    X_RAY,
    Voice,
    art,
    seat_after,
)
from ghostgames_env.games.spooky_stairs.beliefs import chance_of
from ghostgames_env.games.spooky_stairs.board import (
    COVER,
    FEINT,
    FORCED_GHOST,
    GHOST,
    MOVE,
    SWAP,
    SWAP_DISKS,
    StairsState,
    in_play,
    is_lined_up,
    is_neutral,
    is_roll,
    is_shown,
    kind_of,
    operand_of,
    owner_of,
    pair_of,
    sees_through,
)

NEUTRAL_LETTER = "n"


def letter_of(state: StairsState, colour: int) -> str:
    return NEUTRAL_LETTER if is_neutral(state, colour) else art.LETTERS[colour]


def remembered(state: StairsState, viewer: int, lane: int) -> dict[str, float]:
    """The chance of each letter that the lane may hold. Empty but for a seat of perfect recall."""
    probabilities: dict[str, float] = {}
    if viewer >= 0 and state.recall[viewer] == PERFECT and is_lined_up(state):
        for colour in range(state.ghosts):
            if chance := chance_of(state, viewer, lane, colour):
                letter = letter_of(state, colour)
                probabilities[letter] = probabilities.get(letter, 0) + chance
    return probabilities


def seats_of(state: StairsState, actor: int, pair: int) -> list[int]:
    """Whose disks an action swaps; the actor comes first, if it is one of them."""
    return [seat_after(state, actor, offset) for offset in pair_of(pair)]


def _colour(colour: int) -> str:
    return f"{art.COLOUR_NAMES[colour]} ({art.LETTERS[colour]})"


def _figure(
    state: StairsState, lane: int, voice: Voice, subject: int = NOBODY, noun: str = "figure"
) -> str:
    owner = owner_of(state, state.figures[lane])
    if owner == NOBODY:
        return f"a neutral {noun}"
    return f"{voice.whose(owner, subject)} {noun} ({art.LETTERS[state.figures[lane]]})"


def _lanes(state: StairsState, pair: int, viewer: int) -> str:
    return "lanes " + " and ".join(_lane(state, lane, viewer) for lane in pair_of(pair))


def _lane(state: StairsState, lane: int, viewer: int) -> str:
    return f"{lane}" + f" ({letter_of(state, state.figures[lane])})" * (viewer == X_RAY)


def narrate(before: StairsState, number: int, after: StairsState, viewer: int, voice: Voice) -> str:
    if before.player == CHANCE:
        return _chance(before, number, after, voice)
    mover, kind, operand = int(before.mover), kind_of(number), operand_of(number)
    if kind == MOVE:
        return _move(before, operand, after, viewer, voice)
    if kind == COVER:
        figure = _figure(before, operand, voice, mover)
        return f"{voice.does(mover, 'cover')} {figure} in lane {operand}."
    if kind == SWAP_DISKS:
        seats = seats_of(before, mover, operand)
        one, other = map(voice.name, seats)
        whose = f"disks with {other}" if mover in seats else f"the disks of {one} and {other}"
        news = f" You are now {_colour(after.disks[voice.you])}." * (voice.you in seats)
        if after.disks[after.mover] == before.disks[mover]:
            colour = art.COLOUR_NAMES[before.disks[mover]]
            news += f" The die passes to seat {after.mover}, which now plays {colour}."
        return f"{voice.does(mover, 'swap')} {whose}.{news}"
    ghosts = f"the ghosts in {_lanes(before, operand, viewer)}"
    if viewer != X_RAY and not sees_through(before, viewer, mover):
        return f"{voice.does(mover, 'handle')} {ghosts}: a swap, or a feint."
    if kind == SWAP:
        return f"{voice.does(mover, 'swap')} {ghosts}."
    return f"{voice.does(mover, 'feint')} with {ghosts}, which stay as they were."


def _chance(before: StairsState, outcome: int, after: StairsState, voice: Voice) -> str:
    if is_roll(before.event):
        roll = "a ghost" if after.roll == GHOST else after.roll
        why = ", as the die must while a figure is bare" * bool(before.event == FORCED_GHOST)
        return f"{voice.does(before.mover, 'roll')} {roll}{why}."
    if before.event == DRAW_FIRST_PLAYER:
        return f"{voice.does(outcome, 'start')}."
    figures = [f"{_figure(after, lane, voice)} in lane {lane}" for lane in range(after.ghosts)]
    return f"The line-up is {voice.listed(figures)}."


def _move(before: StairsState, lane: int, after: StairsState, viewer: int, voice: Voice) -> str:
    noun = "ghost" if before.covered[lane] else "figure"
    is_hidden = before.covered[lane] and viewer != X_RAY
    piece = "the ghost" if is_hidden else _figure(before, lane, voice, before.mover, noun)
    words = f"{voice.does(before.mover, 'move')} {piece} in lane {lane} up {before.roll}"
    if in_play(after, lane):
        return f"{words}, to step {after.steps[lane]}."
    words += ", to the top."
    if is_hidden:
        words += f" It is {_figure(after, lane, voice)}."
    if (owner := owner_of(after, after.figures[lane])) == NOBODY:
        return f"{words} It leaves play."
    if after.play_on:
        return f"{words} {voice.does(owner, 'take')} {voice.place(after.places[owner])} place."
    return words


def prompt(state: StairsState) -> str:
    own = int(state.disks[state.mover])
    own_lane, lanes = state.figures.tolist().index(own), range(state.ghosts)
    if state.roll != GHOST and not state.covered[own_lane]:
        return f"You rolled {state.roll}. Your figure is bare, so it is the one that you move."
    if state.roll != GHOST:
        words = f"You rolled {state.roll}. Move any ghost up. Which one hides your figure?"
    elif any(in_play(state, lane) and not state.covered[lane] for lane in lanes):
        words = "You rolled a ghost. Cover a bare figure, and remember its lane."
    else:
        ways = ["Swap two ghosts"]
        ways += ["feint (only pretend to swap)"] * bool(state.secret_swaps)
        ways += ["swap two players' disks"] * bool(state.disk_swap)
        words = f"You rolled a ghost, and no figure is bare. {Voice.listed(ways, 'or')}."
    probabilities = [remembered(state, state.mover, lane).get(art.LETTERS[own]) for lane in lanes]
    places = [f"lane {lane} ({chance:.0%})" for lane, chance in enumerate(probabilities) if chance]
    return words + f" With perfect recall, yours is in {Voice.listed(places, 'or')}." * bool(places)


def label(state: StairsState, action: int, viewer: int) -> str:
    kind, operand = kind_of(action), operand_of(action)
    if kind == SWAP_DISKS:
        seats = seats_of(state, state.mover, operand)
        one, other = (_colour(state.disks[seat]) for seat in seats)
        if state.mover in seats:
            return f"Swap disks with {other}"
        return f"Swap the disks of {one} and {other}"
    if kind in (SWAP, FEINT):
        return f"{'Swap' if kind == SWAP else 'Feint with'} {_lanes(state, operand, viewer)}"
    if is_shown(state, operand):
        piece = f"{letter_of(state, state.figures[operand])} in lane {operand}"
    else:
        piece = f"the ghost in lane {_lane(state, operand, viewer)}"
    return f"Cover {piece}" if kind == COVER else f"Move {piece} up {state.roll}"
