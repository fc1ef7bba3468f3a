"""What a replay tells beyond the moves: beliefs, bluffs, chances of winning and mistakes."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ghostgames_agents.analysis import Analyst, analyst_for
from ghostgames_env import GameRecord, State
from ghostgames_env.api.game_record import states_along
from ghostgames_env.render.scene import Move
from ghostgames_env.simulation.simulator import structs_of
from ghostgames_env.simulation.state_struct import StateStruct

FORFEIT = "forfeit"
MOST_ANALYSED = 20_000  # moves
# Below these, in chance of winning, a loss is rounding, or within the network's error.
_LEAST_MISTAKE = {"exact": 0.0005, "estimated": 0.02}


class Mistake(NamedTuple):
    chance: float  # that its actor wins, after it
    best_chance: float  # after the best move
    best_move: Move
    best_state: StateStruct

    @property
    def cost(self) -> float:
        return self.best_chance - self.chance


@dataclass
class Moment:
    """The game after one move."""

    actor: int | None = None  # None for chance
    mark: str | None = None  # see Annotation, for this and for `beliefs`
    beliefs: dict[str, Any] | None = None
    win_chances: list[float] | None = None  # by seat
    mistake: Mistake | None = None


def analyse(record: GameRecord) -> list[Moment]:
    """One for each of `steps_of` the record."""
    analyst = analyst_for(record.game)
    states = [State(record.game, structs_of(state).copy()) for state in states_along(record)]
    actors = [None, *(s.current_player if s.current_player >= 0 else None for s in states[:-1])]
    notes = analyst.annotate(states, record)
    moments = [Moment(actor, *note) for actor, note in zip(actors, notes, strict=True)]
    if pricing := analyst.pricing():
        _price(analyst, states, moments, _LEAST_MISTAKE[pricing])
    if record.forfeited:
        loser, rivals = states[-1].current_player, max(record.game.players - 1, 1)
        shares = [(seat != loser) / rivals for seat in range(record.game.players)]
        moments.append(Moment(loser, FORFEIT, moments[-1].beliefs, shares if pricing else None))
    return moments


def _price(analyst: Analyst, states: list[State], moments: list[Moment], least: float) -> None:
    chances = analyst.win_chances(states).tolist()
    for number, (state, moment) in enumerate(zip(states, moments, strict=True)):
        # A game that is cut short has no chances at its end: no move is to blame for that.
        if state.truncated:
            return
        moment.win_chances, actor = chances[number], moment.actor
        if actor is not None and chances[number - 1][actor] - chances[number][actor] >= least:
            mistake = _against_the_best(analyst, states[number - 1], chances[number][actor])
            moment.mistake = mistake if mistake.cost >= least else None


def _against_the_best(analyst: Analyst, state: State, chance: float) -> Mistake:
    afters = {action: state.clone() for action in state.legal_actions()}
    for action, after in afters.items():
        after.apply(action)
    actions = [action for action, after in afters.items() if not after.truncated]
    chances = analyst.win_chances([afters[action] for action in actions])[:, state.current_player]
    move = Move(structs_of(state)[0], actions[chances.argmax()])
    return Mistake(chance, float(chances.max()), move, structs_of(afters[move.number])[0])
