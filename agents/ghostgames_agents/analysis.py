"""What a game's solver or network can tell about its states. This reads the truth: no agent may."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from ghostgames_env import Agent, Game, GameRecord, State
from ghostgames_env.simulation.simulator import simulator_of, structs_of
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Doubles, Structs

# From states that wait for the dice, to (states, outcomes, players) chances of winning.
# Several threads call it at once.
DiceValues = Callable[[Structs], Doubles]
# From an agent, a number of games and a seed, to a figure; NaN if there is none.
Measure = Callable[[Agent, int, int], float]


class Annotation(NamedTuple):
    """What a replay shows beside a state."""

    mark: str | None = None  # on the move that led to it, such as "feint"
    # By model and seat, what it could know, as a `BeliefTable`'s chances; None once it has left.
    beliefs: dict[str, list[list[list[float]] | None]] | None = None


class BeliefTable(NamedTuple):
    rows: Sequence[str]
    columns: Sequence[str]
    probabilities: list[list[float]]
    truth: list[int]  # by row, a column


class Analyst:
    """Knows nothing. A game registers a subclass, for the correction for luck and for replays."""

    measures_luck_in: ClassVar[str] = ""  # for the refusal that other games get
    priced_in: ClassVar[str] = ""  # for the replay of a game that has no `pricing`
    marks: ClassVar[Mapping[str, str]] = {}  # what each mark of an `Annotation` means
    belief_caption: ClassVar[str] = "The chance, in percent, of each class for each label"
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

    def belief_table(self, state: State, seat: int, belief: Doubles) -> BeliefTable:
        """A seat's belief, which comes in the shape of the game's labels, beside the truth."""
        rows, columns = ([*map(str, range(count))] for count in belief.shape)
        return BeliefTable(
            rows,
            columns,
            belief.tolist(),
            labels_of(state, seat).argmax(axis=1).tolist(),
        )

    def annotate(self, states: Sequence[State], record: GameRecord) -> list[Annotation]:
        """One for each of a record's `states`: the first, and that after each move."""
        return [Annotation()] * len(states)


def labels_of(state: State, seat: int) -> Doubles:
    ruleset = simulator_of(state.game).ruleset
    labels = np.zeros(ruleset.label_shape or (0, 0), np.float32)
    if ruleset.labels:
        ruleset.labels(structs_of(state)[0], seat, labels)
    return labels.astype(np.float64)


_ANALYSTS: dict[str, type[Analyst]] = {}


def register_analyst(game_id: str, analyst: type[Analyst]) -> None:
    _ANALYSTS[game_id] = analyst


def analyst_for(game: Game) -> Analyst:
    return _ANALYSTS.get(game.id, Analyst)(game)
