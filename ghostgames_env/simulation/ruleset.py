"""All that a game gives the engine. docs/extending.md goes through it with an example."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeAlias

from ghostgames_env.render.scene import Picture
from ghostgames_env.render.text import Text
from ghostgames_env.simulation.information_sets import InformationSets
from ghostgames_env.simulation.jit.bits import SET_SIZE
from ghostgames_env.simulation.jit.compiler import inlined
from ghostgames_env.simulation.layout import Layout
from ghostgames_env.simulation.options import Option, Options
from ghostgames_env.simulation.state_struct import GameState, StateStruct
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Floats, Structs

Position: TypeAlias = Mapping[str, Any]

MAX_ACTIONS = SET_SIZE
_SEATING_OPTIONS = ("players", "first_player", "max_turns")


class Facts(NamedTuple):
    """What holds for every game played under some options."""

    most_decisions_per_turn: int  # of the turns that `max_turns` counts
    lowest_return: float
    perfect_information: bool  # every seat can tell any two histories apart


@dataclass(frozen=True)
class Positions(Generic[GameState]):
    """A state as plain data. The engine adds "game", "mover" and "turns"."""

    required: Sequence[str]
    optional: Sequence[str]
    write: Callable[[GameState], dict[str, Any]]
    # Fills an array of one new state. Compiled code trusts it, so this must check every value.
    read: Callable[[Structs, Position], None]


@inlined
def _no_truth(state: StateStruct, out: Floats) -> None:
    return


@dataclass(frozen=True, eq=False, kw_only=True)
class Ruleset(Generic[GameState]):
    name: str
    version: int
    summary: str
    options: Sequence[Option]
    state: type[GameState]
    actions: int
    observation_layout: Layout
    # For each chance event, its equally likely faces; an outcome may stand on several.
    chance_faces: Callable[[Options], Mapping[int, Sequence[int]]]
    facts: Callable[[Options], Facts]
    text: Text[GameState]

    # Compiled. They trust their arguments, and `observe` writes to a zeroed vector.
    apply_chance: Callable[[GameState, int], None]
    apply_action: Callable[[GameState, int], None]
    observe: Callable[[GameState, int, Floats], None]

    # The rest is optional.
    # A game for one seat has no `players`, `first_player` or `max_turns` among its options. Its
    # `set_up` says what chance draws first, and sets `max_turns` to the length of its longest game.
    is_solo: bool = False
    # Sets of options by name, as in `load(name, preset="tiny")`.
    presets: Mapping[str, Options] = field(default_factory=dict)
    # Fills a new state's own fields; the engine has filled in the shared ones.
    set_up: Callable[[GameState, Options], None] = lambda state, options: None
    # Like `observe`, with nothing hidden: for critics.
    truth: Callable[[GameState, Floats], None] = _no_truth
    truth_layout: Layout = field(default_factory=Layout)
    positions: Positions[GameState] | None = None
    picture: Picture[GameState] | None = None
    # Compiled. What a seat has to remember, one-hot, for an auxiliary loss. It writes to a zeroed
    # array of `label_shape`, which is (targets, classes).
    labels: Callable[[GameState, int, Floats], None] | None = None
    label_shape: tuple[int, int] | None = None
    # For OpenSpiel's algorithms for hidden information. It is built from a new game's state.
    information_sets: Callable[[GameState], InformationSets[Any]] | None = None
    # The agent that a training run is evaluated against, where the user names none.
    default_rival: str = "random"

    @property
    def id(self) -> str:
        return f"{self.name}-v{self.version}"

    @property
    def option_names(self) -> list[str]:
        return [option.name for option in self.options] + ["preset"] * bool(self.presets)

    def seats(self, players: int) -> dict[str, int]:
        """The options that ask for this many players."""
        return {} if self.is_solo else {"players": players}

    def require_rivals(self, what: str) -> None:
        if self.is_solo:
            raise InputError(f"{self.id} is for one player, so it has no {what}")

    def expand(self, *layers: Options) -> dict[str, Any]:
        """The layers as one, each above those before it, and with its preset written out."""
        merged: dict[str, Any] = {}
        for layer in map(dict, layers):
            if self.presets and "preset" in layer:
                merged |= self.presets[
                    checks.choice("preset", layer.pop("preset"), list(self.presets))
                ]
            merged |= layer
        return merged

    def resolve(self, given: Options) -> dict[str, Any]:
        """Every option, checked. One that is not given comes from the preset, or is the default."""
        for name in given:
            if name not in self.option_names:
                raise checks.unknown(f"{self.name} option", name, self.option_names)
        given = self.expand(given)
        options: dict[str, Any] = {}
        for option in self.options:
            value = given.get(option.name, option.default)
            options[option.name] = option.check(option.name, value, options)
        return options

    def check(self) -> None:
        """Refuse what the engine would play wrongly."""
        if not self.name.isidentifier():
            raise checks.refuse("a game's name", "letters, digits and underscores", self.name)
        checks.integer(f"the version of {self.name}", self.version, 0, 1_000_000)
        checks.integer(f"the number of actions of {self.id}", self.actions, 1, MAX_ACTIONS)
        for name in _SEATING_OPTIONS:
            if self.is_solo and name in self.option_names:
                raise InputError(f"{self.id} is solo, so it cannot have the option {name!r}")
            if not self.is_solo and name not in self.option_names:
                raise InputError(f"{self.id} needs the option {name!r}, unless it is_solo")
        for name in ("apply_chance", "apply_action", "observe", "truth", "labels"):
            if (rule := getattr(self, name)) and not hasattr(rule, "compiled_as"):
                raise InputError(f"the {name} of {self.id} must be decorated with @compiled")
        if (self.truth is _no_truth) != (self.truth_layout.size == 0):
            raise InputError(f"{self.id} must give both truth and truth_layout, or neither")
        if (self.labels is None) != (self.label_shape is None):
            raise InputError(f"{self.id} must give both labels and label_shape, or neither")


RULESETS: dict[str, Ruleset[Any]] = {}
# By id, the module that registered a game, which another process must import to know it.
HOME_MODULES: dict[str, str] = {}


def find_ruleset(name: object) -> Ruleset[Any]:
    if isinstance(name, str):
        # A bare name means v0 for ever, so that old programs keep their rules.
        for game_id, ruleset in RULESETS.items():
            if game_id.lower() in (name.lower(), f"{name.lower()}-v0"):
                return ruleset
    names = dict.fromkeys(ruleset.name for ruleset in RULESETS.values())
    raise checks.unknown("game", name, [*names, *RULESETS])
