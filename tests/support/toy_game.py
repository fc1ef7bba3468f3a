"""Echo, a whole game in one file: name the number that a 36-sided die shows, twice, to win."""

from typing import Annotated

from ghostgames_env import engine

NUMBERS, HITS_TO_WIN = 36, 2


class EchoState(engine.StateStruct):
    shown: engine.Int8
    hits: Annotated[engine.Int8s, engine.MAX_PLAYERS]


LAYOUT = engine.Layout()
SHOWN = LAYOUT.add("shown", NUMBERS)
HITS = LAYOUT.add("hits", engine.MAX_PLAYERS)


@engine.compiled
def apply_chance(state: EchoState, outcome: int) -> None:
    if state.event == engine.DRAW_FIRST_PLAYER:
        state.mover = outcome
        engine.await_dice_or_truncate(state)
    else:
        state.turns += 1
        state.shown = outcome
        engine.await_action(state, engine.bit(NUMBERS) - 1)  # the set of all numbers


@engine.compiled
def apply_action(state: EchoState, action: int) -> None:
    state.hits[state.mover] += action == state.shown
    if state.hits[state.mover] == HITS_TO_WIN:
        engine.end_with_winner(state, state.mover)
    else:
        state.mover = engine.seat_after(state, state.mover, 1)
        engine.await_dice_or_truncate(state)


@engine.compiled
def observe(state: EchoState, seat: int, out: engine.Floats) -> None:
    out[SHOWN + state.shown] = 1
    for offset in range(state.players):
        out[HITS + offset] = state.hits[engine.seat_after(state, seat, offset)] / HITS_TO_WIN


class EchoText(engine.Text[EchoState]):
    def describe(self, state: EchoState, number: int) -> str:
        if state.player != engine.CHANCE:
            return f"seat {state.mover} says {number}"
        return f"the die shows {number}" if state.event == engine.DICE else f"seat {number} starts"

    def board(self, state: EchoState, seat: int | None) -> str:
        return f"{engine.headline(state)}; hits: {state.hits[: state.players].tolist()}"


RULESET = engine.Ruleset(
    name="echo",
    version=0,
    summary="name the number that the die shows",
    options=(engine.PLAYERS, engine.FIRST_PLAYER, engine.max_turns_option(500, "rolls")),
    state=EchoState,
    actions=NUMBERS,
    observation_layout=LAYOUT,
    chance_faces=lambda options: {engine.DICE: range(NUMBERS)},
    facts=lambda options: engine.Facts(
        most_decisions_per_turn=1,
        lowest_return=-1 / (options["players"] - 1),
        perfect_information=True,
    ),
    text=EchoText(),
    apply_chance=apply_chance,
    apply_action=apply_action,
    observe=observe,
)
engine.register_game(RULESET)
