"""What a replay tells beyond the moves: beliefs, bluffs, chances of winning and mistakes."""

from dataclasses import dataclass, field

from ghostgames_agents.analysis import analyst_for
from ghostgames_agents.spooky_stairs.beliefs.inference import OBSERVERS
from ghostgames_env import GameRecord, State
from ghostgames_env.engine import checks, states_along, structs_of

# Below these, in chance of winning, a loss is rounding, or within the network's error.
_LEAST_MISTAKE = {"exact": 0.0005, "estimated": 0.02}


@dataclass
class Moment:
    """The game after one move."""

    actor: int | None = None  # None for chance
    mark: str | None = None  # see Annotation, for this and for `beliefs`
    cost: float | None = None  # of a mistake, in its actor's chance of winning
    chances: list[float] | None = None  # of winning, by seat
    beliefs: list[list[list[float]] | None] | None = None


@dataclass
class Analysis:
    moments: list[Moment] = field(default_factory=list)  # the first is the start
    pricing: str | None = None  # "exact" or "estimated"


def analyse(record: GameRecord, observer: str = "coin_toss") -> Analysis:
    observer = checks.choice("observer", observer, list(OBSERVERS))
    analyst = analyst_for(record.game)
    states = [State(record.game, structs_of(state).copy()) for state in states_along(record)]
    actors = [None, *(s.current_player if s.current_player >= 0 else None for s in states[:-1])]
    notes = analyst.annotate(states, record.history, observer)
    moments = [Moment(actor, **note._asdict()) for actor, note in zip(actors, notes, strict=True)]
    if pricing := analyst.pricing():
        before = None
        for moment, state, now in zip(moments, states, analyst.win_chances(states), strict=True):
            # A game that is cut short has no chances at its end: no move is to blame for that.
            moment.chances = None if state.truncated else now.tolist()
            if before and moment.chances and moment.actor is not None:
                lost = before[moment.actor] - moment.chances[moment.actor]
                moment.cost = lost if lost >= _LEAST_MISTAKE[pricing] else None
            before = moment.chances
    return Analysis(moments, pricing)


def remark_on(moment: Moment, pricing: str | None) -> str:
    about = "about " * (pricing == "estimated")
    mistake = f"costs {about}{100 * moment.cost:.1f} points" if moment.cost else None
    return ", ".join(filter(None, [moment.mark, mistake]))
