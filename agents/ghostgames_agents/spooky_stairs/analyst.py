"""Spooky Stairs' exact chances of winning, each seat's beliefs, and which moves were bluffs."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np

from ghostgames_agents.analysis import (
    Analyst,
    Annotation,
    BeliefTable,
    DiceValues,
    Measure,
    labels_of,
    register_analyst,
)
from ghostgames_agents.spooky_stairs.beliefs.events import SELF, by_owner
from ghostgames_agents.spooky_stairs.beliefs.inference import (
    OBSERVERS,
    UNLIKELY,
    colour_probabilities,
)
from ghostgames_agents.spooky_stairs.beliefs.own_actions import own_entries_shown
from ghostgames_agents.spooky_stairs.beliefs.tracker import BeliefTracker
from ghostgames_agents.spooky_stairs.feints import feint_rate
from ghostgames_agents.spooky_stairs.responses import exploitability
from ghostgames_agents.spooky_stairs.solver import value_iteration
from ghostgames_agents.spooky_stairs.solver.perfect_play import perfect_play, solve
from ghostgames_agents.spooky_stairs.solver.turn_limit import is_turn_limit_remote
from ghostgames_agents.spooky_stairs.solver.value_function import ValueFunction
from ghostgames_agents.spooky_stairs.tree_solver.size import require_small
from ghostgames_env import Game, GameRecord, State, load
from ghostgames_env.games.spooky_stairs.board import FEINT, MOVE, is_lined_up, kind_of
from ghostgames_env.games.spooky_stairs.narration import NEUTRAL_LETTER
from ghostgames_env.games.spooky_stairs.observation import NEUTRAL
from ghostgames_env.render import art
from ghostgames_env.simulation.simulator import structs_of
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Doubles, Structs

_MOST_QUICK_STEPS = 30
_CONVINCED = 0.5
_PLAIN_OBSERVER = "coin_toss"


class StairsAnalyst(Analyst):
    measures_luck_in = "two-player Spooky Stairs"
    priced_in = (
        f"games of two players, on up to {_MOST_QUICK_STEPS} steps, without secret swaps or a low "
        "max_turns"
    )
    marks: ClassVar[Mapping[str, str]] = {
        "feint": "two ghosts were handled, and left as they were",
        "decoy": "by the agent's own belief, this ghost was another's",
        "slip": "the agent took this ghost for its own, though it could have known better",
        "other ghost": "the seat could know that its own was elsewhere, whatever its reason",
    }
    belief_caption = "The chance, in percent, that each lane holds each figure; n is a neutral"
    observers = (_PLAIN_OBSERVER, *(name for name in OBSERVERS if name != _PLAIN_OBSERVER))

    def measures_luck(self) -> bool:
        return self.game.players == 2

    def is_luck_quick(self, games: int) -> bool:
        return self.measures_luck() and self.game.options["steps"] <= _MOST_QUICK_STEPS

    def dice_values(self) -> DiceValues:
        # The open game's values stand in for those of a game with secrets.
        open_game = load(self.game.id, **self.game.options | {"secret_swaps": False})
        return partial(_weigh_rolls, perfect_play(open_game))

    def measure(self, name: str) -> Measure:
        name = checks.choice("a measure", name, ["exploitability", "feint_rate"])
        if not self.game.options["secret_swaps"]:
            raise InputError(f"the measure {name!r} is for Spooky Stairs with secret_swaps")
        if name == "feint_rate":
            return partial(feint_rate, self.game)
        require_small(self.game, "the measure 'exploitability'")
        return lambda agent, games, seed: exploitability(self.game, agent)

    def pricing(self) -> str | None:
        is_solved = self.is_luck_quick(1) and not self.game.options["secret_swaps"]
        return "exact" if is_solved and is_turn_limit_remote(self.game) else None

    def win_chances(self, states: Sequence[State]) -> Doubles:
        solution = solve(self.game)
        values = (solution.value(state, 0) for state in states)
        return np.array([[value, 1 - value] for value in values])

    def belief_table(self, state: State, seat: int, belief: Doubles) -> BeliefTable:
        """By colour, and without the lanes that are left out."""
        ghosts, players = self.game.options["ghosts"], self.game.players
        holders = np.roll(structs_of(state)[0].disks[:players], -seat).argsort()
        shown = np.ix_(range(ghosts), [*holders, *[NEUTRAL] * (ghosts > players)])
        return BeliefTable(
            [f"lane {lane}" for lane in range(ghosts)],
            [*art.LETTERS[:players], *[NEUTRAL_LETTER] * (ghosts > players)],
            belief[shown].round(3).tolist(),
            labels_of(state, seat)[shown].argmax(axis=1).tolist(),
        )

    def annotate(self, states: Sequence[State], record: GameRecord) -> list[Annotation]:
        observers = {model: _Observer(self.game, model) for model in self.observers}
        annotations, mark = [], None
        for move, state in enumerate(states, 1):
            is_set_up = is_lined_up(structs_of(state)[0])
            known = {model: each.beliefs(state) for model, each in observers.items() if is_set_up}
            tables = {
                model: [
                    None if belief is None else self.belief_table(state, seat, belief).probabilities
                    for seat, belief in enumerate(beliefs)
                ]
                for model, beliefs in known.items()
            }
            annotations.append(Annotation(mark, tables or None))
            mark = None
            if state.current_player >= 0 and move < len(states):
                could_know = known[_PLAIN_OBSERVER][state.current_player]
                believed = record.thoughts.get(move, {}).get("belief")
                mark = self._mark(record.history[move - 1], could_know, believed)
        return annotations

    def _mark(self, action: int, could_know: Any, believed: Any) -> str | None:
        """Both beliefs go by lane and owner. The agent's own may be None."""
        if kind_of(action) != MOVE:
            return "feint" if kind_of(action) == FEINT else None
        if believed and believed[action][SELF] < UNLIKELY and self.game.options["secret_swaps"]:
            return "decoy"
        if could_know[action][SELF] >= UNLIKELY:
            return None
        if believed and believed[action][SELF] > _CONVINCED:
            return "slip"
        # Where moves have a price, that tells a slip from good tactics.
        return None if self.pricing() else "other ghost"


def _weigh_rolls(solved: ValueFunction, states: Structs) -> Doubles:
    worth, scratch = np.empty((len(states), value_iteration.ROLLS, 2)), np.zeros(3, states.dtype)
    value_iteration.weigh_rolls(states, solved.space, scratch, solved.values, worth)
    return worth


class _Observer:
    """Every seat's belief, from that seat's own observations."""

    def __init__(self, game: Game, model: str) -> None:
        self._tracker = BeliefTracker(game, *OBSERVERS[model])
        self._is_first = np.ones(game.players, np.bool_)

    def _belief(self, state: State, seat: int) -> Doubles:
        with own_entries_shown(structs_of(state)):
            observation, slot = state.observation(seat)[None], np.array([seat])
        is_turn = state.current_player == seat
        look = self._tracker.update if is_turn else self._tracker.peek
        belief = look(observation, slot, self._is_first[slot])
        self._is_first[seat] &= not is_turn
        owners: Doubles = by_owner(observation, colour_probabilities(belief))[0]
        return owners

    def beliefs(self, state: State) -> list[Doubles | None]:
        """Call it once for each state."""
        truth, seats = structs_of(state)[0], range(state.game.players)
        return [
            None if truth.places[s] and truth.play_on else self._belief(state, s) for s in seats
        ]


register_analyst("spooky_stairs-v0", StairsAnalyst)
