"""What a game gives the core, and how generic kernels reach its compiled functions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numba
import numpy as np
from numba.extending import overload

from ghostgames_env.render.scene import Choice, Move, Scene
from ghostgames_env.simulation.jit.compiler import JIT_OPTIONS
from ghostgames_env.simulation.layout import Layout
from ghostgames_env.simulation.options import Option, Options
from ghostgames_env.utils.types import Floats, Ints, Struct, Structs

Position: TypeAlias = Mapping[str, Any]


class Facts(NamedTuple):
    """What holds for every game played under some options."""

    most_decisions_per_turn: int  # of the turns that `max_turns` counts
    lowest_return: float
    perfect_information: bool  # every seat can tell any two histories apart


@dataclass(frozen=True, eq=False)
class Ruleset:
    name: str
    version: int
    summary: str
    options: Sequence[Option]
    record: np.dtype[Any]
    actions: int
    observation_layout: Layout
    truth_layout: Layout
    # For each chance event, its equally likely faces; an outcome may stand on several.
    chance_faces: Callable[[Options], Mapping[int, Sequence[int]]]
    # Fills a zeroed state's own fields; the core has filled in the shared ones.
    set_up: Callable[[Struct, Options], None]
    facts: Callable[[Options], Facts]

    # Compiled. They trust their arguments, and `observe` and `truth` write to zeroed vectors.
    apply_chance: Callable[[Struct, int], None]
    apply_action: Callable[[Struct, int], None]
    observe: Callable[[Struct, int, Floats], None]
    truth: Callable[[Struct, Floats], None]

    # A position's own keys: those it must have, those it may have, and the ways out and in.
    position_keys: tuple[Sequence[str], Sequence[str]]
    to_position: Callable[[Struct], dict[str, Any]]
    from_position: Callable[[Structs, Position], None]

    # An outcome or action in words, and the table as a seat or the spectators (None) see it.
    describe: Callable[[Struct, int], str]
    to_text: Callable[[Struct, int | None], str]
    # All that a seat learns from a step, as lines: (before, outcome or action, after, seat).
    perceive: Callable[[Struct, int, Struct, int], list[str]]
    # The same step in a sentence for people, for any viewer; empty if that viewer sees nothing.
    narrate: Callable[[Struct, int, Struct, int], str]

    # The table for a viewer, with the move that led to it, and the mover's legal actions as clicks.
    scene: Callable[[Struct, int, Move | None], Scene]
    choices: Callable[[Struct], list[Choice]]
    # Whether a seat, or NOBODY, may see the table after a step: (before, after, seat).
    is_looking: Callable[[Struct, Struct, int], bool] = lambda before, after, seat: True

    # What a seat has to remember, as (states, targets, classes) for an auxiliary loss.
    labels: Callable[[Structs, Ints], Floats] | None = None

    @property
    def id(self) -> str:
        return f"{self.name}-v{self.version}"


RULESETS: dict[str, Ruleset] = {}


def _ruleset_of(record_type: object) -> Ruleset:
    (ruleset,) = (
        ruleset for ruleset in RULESETS.values() if numba.from_dtype(ruleset.state) == record_type
    )
    return ruleset


def _by_record_type(name: str) -> Callable[..., None]:
    """A function that, in compiled code, is `name` of the game whose state it is given."""

    def generic(*arguments: object) -> None:
        raise NotImplementedError(f"{name} exists only in compiled code")

    def choose(state: object, second: object, third: object = None) -> Callable[..., None]:
        function = getattr(_ruleset_of(state), name)
        if third is None:
            return lambda state, second, third=None: function(state, second)
        return lambda state, second, third=None: function(state, second, third)

    overload(generic, jit_options={"forceinline": True, **JIT_OPTIONS}, strict=False)(choose)
    return generic


apply_chance = _by_record_type("apply_chance")
apply_action = _by_record_type("apply_action")
observe = _by_record_type("observe")
truth = _by_record_type("truth")
