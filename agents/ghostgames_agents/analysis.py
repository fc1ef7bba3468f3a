"""What a game's solver or network can tell about its states. This reads the truth: no agent may."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from ghostgames_env import Agent, Game, State
from ghostgames_env.engine import Doubles, InputError, Structs

# From states that wait for the dice, to (states, outcomes, players) chances of winning.
# Several threads call it at once.
DiceValues = Callable[[Structs], Doubles]
# From an agent, a number of games and a seed, to a figure; NaN if there is none.
Measure = Callable[[Agent, int, int], float]


class Annotation(NamedTuple):
    """What a replay shows beside a state."""

    mark: str | None = None  # on the move that led to it, such as "feint"
    # By seat, the chances in a `BeliefTable`; None for a seat that has left.
    beliefs: list[list[list[float]] | None] | None = None


class BeliefTable(NamedTuple):
    """The words round a seat's beliefs."""

    caption: str
    rows: Sequence[str]
    columns: Sequence[str]


class Analyst:
    """Knows nothing. A game registers a subclass, for the correction for luck and for replays."""

    measures_luck_in: ClassVar[str] = ""  # for the refusal that other games get
    priced_in: ClassVar[str] = ""  # for the replay of a game that has no `pricing`
    marks: ClassVar[Mapping[str, str]] = {}  # what each mark of an `Annotation` means
    observers: ClassVar[Sequence[str]] = ()  # the models behind its beliefs, the default first

    def __init__(self, game: Game) -> None:
        self.game = game

    def measures_luck(self) -> bool:
        return False

    def is_luck_quick(self, games: int) -> bool:
        """Whether measuring it adds less than a minute to this many games."""
        return False

    def require_luck(self) -> None:
        if not self.measures_luck():
            known = filter(None, (analyst.measures_luck_in for analyst in _ANALYSTS.values()))
            raise InputError(f"luck is measured in {' and in '.join(known)}, not in {self.game!r}")

    def dice_values(self) -> DiceValues:
        """Only if it `measures_luck`."""
        raise NotImplementedError

    def measure(self, name: str) -> Measure:
        """One that a training run can log. Refuses a name that this game lacks."""
        raise InputError(f"{self.game.id} has no measures for a run to log, such as {name!r}")

    def pricing(self) -> str | None:
        """Whether its `win_chances` are "exact" or "estimated"; None if it has none."""
        return None

    def win_chances(self, states: Sequence[State]) -> Doubles:
        """(states, players), at any kind of step."""
        raise NotImplementedError

    def belief_table(self) -> BeliefTable:
        """Only if it has `observers`."""
        raise NotImplementedError

    def annotate(
        self, states: Sequence[State], history: Sequence[int], observer: str | None
    ) -> list[Annotation]:
        """One for each of a game's `states`: the first, and that after each step of `history`."""
        return [Annotation()] * len(states)


_ANALYSTS: dict[str, type[Analyst]] = {}


def register_analyst(game_id: str, analyst: type[Analyst]) -> None:
    _ANALYSTS[game_id] = analyst


def analyst_for(game: Game) -> Analyst:
    return _ANALYSTS.get(game.id, Analyst)(game)
