"""Spooky Stairs' exact chances of winning, each seat's beliefs, and which moves were bluffs."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import ClassVar

import numpy as np

from ghostgames_agents.analysis import (
    Analyst,
    Annotation,
    BeliefTable,
    DiceValues,
    Measure,
    register_analyst,
)
from ghostgames_agents.spooky_stairs.beliefs.inference import OBSERVERS, UNLIKELY
from ghostgames_agents.spooky_stairs.beliefs.own_actions import own_entries_shown
from ghostgames_agents.spooky_stairs.beliefs.tracker import BeliefTracker
from ghostgames_agents.spooky_stairs.feints import feint_rate
from ghostgames_agents.spooky_stairs.responses import exploitability
from ghostgames_agents.spooky_stairs.solver import value_iteration
from ghostgames_agents.spooky_stairs.solver.perfect_play import perfect_play, solve
from ghostgames_agents.spooky_stairs.solver.turn_limit import is_turn_limit_remote
from ghostgames_agents.spooky_stairs.solver.value_function import ValueFunction
from ghostgames_agents.spooky_stairs.tree_solver.size import require_small
from ghostgames_env import Game, State, load
from ghostgames_env.engine import Doubles, InputError, Structs, art, checks, structs_of
from ghostgames_env.games.spooky_stairs.board import FEINT, MOVE, is_lined_up, kind_of
from ghostgames_env.games.spooky_stairs.narration import NEUTRAL_LETTER

_MOST_QUICK_STEPS = 30
_PLAIN_OBSERVER = "coin_toss"


class StairsAnalyst(Analyst):
    measures_luck_in = "two-player Spooky Stairs"
    priced_in = (
        f"games of two players, on up to {_MOST_QUICK_STEPS} steps, without secret swaps or a low "
        "max_turns"
    )
    marks: ClassVar[Mapping[str, str]] = {
        "feint": "two ghosts were handled, and left as they were",
        "decoy": "the mover had good reason to think that this ghost was another's",
        "other ghost": "the mover's own was elsewhere, which may be good tactics or a slip",
    }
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

    def belief_table(self) -> BeliefTable:
        ghosts, players = self.game.options["ghosts"], self.game.players
        has_neutrals = ghosts > players
        return BeliefTable(
            "The chance, in percent, that each lane holds each figure"
            + f"; {NEUTRAL_LETTER} is a neutral" * has_neutrals,
            [f"lane {lane}" for lane in range(ghosts)],
            [*art.LETTERS[:players], *[NEUTRAL_LETTER] * has_neutrals],
        )

    def annotate(
        self, states: Sequence[State], history: Sequence[int], observer: str | None
    ) -> list[Annotation]:
        shown = _Observer(self.game, observer or _PLAIN_OBSERVER)
        plain = _Observer(self.game, _PLAIN_OBSERVER)
        annotations, mark = [], None
        for state, number in zip(states, [*history, None], strict=True):
            is_set_up = is_lined_up(structs_of(state)[0])
            annotations.append(Annotation(mark, shown.beliefs(state) if is_set_up else None))
            is_action = state.current_player >= 0 and number is not None
            mark = self._mark(state, number or 0, plain) if is_action else None
        return annotations

    def _mark(self, state: State, action: int, observer: "_Observer") -> str | None:
        own = observer.owners(state, state.current_player)[:, 0]
        if kind_of(action) == MOVE and own[action] < UNLIKELY:
            if self.game.options["secret_swaps"]:
                return "decoy"
            # Where moves have a price, that tells a slip from good tactics.
            return None if self.pricing() else "other ghost"
        return "feint" if kind_of(action) == FEINT else None


def _weigh_rolls(solved: ValueFunction, states: Structs) -> Doubles:
    worth, scratch = np.empty((len(states), value_iteration.ROLLS, 2)), np.zeros(3, states.dtype)
    value_iteration.weigh_rolls(states, solved.space, scratch, solved.values, worth)
    return worth


class _Observer:
    """Every seat's belief, from that seat's own observations."""

    def __init__(self, game: Game, model: str) -> None:
        self._tracker = BeliefTracker(game, *OBSERVERS[model])
        self._is_first = np.ones(game.players, np.bool_)

    def owners(self, state: State, seat: int) -> Doubles:
        """(lane, seats on from this one). Call it once for each seat in each state."""
        with own_entries_shown(structs_of(state)):
            observation, slot = state.observation(seat)[None], np.array([seat])
        is_turn = state.current_player == seat
        look = self._tracker.update if is_turn else self._tracker.peek
        belief = look(observation, slot, self._is_first[slot])
        self._is_first[seat] &= not is_turn
        return self._tracker.owners(belief, observation)[0, :, : state.game.players]

    def beliefs(self, state: State) -> list[list[list[float]] | None]:
        truth, players = structs_of(state)[0], state.game.players
        beliefs: list[list[list[float]] | None] = []
        for seat in range(players):
            if truth.places[seat] and truth.play_on:
                beliefs.append(None)
                continue
            holders = np.roll(truth.disks[:players], -seat).argsort()
            chances = self.owners(state, seat)[: truth.ghosts, holders]
            if truth.ghosts > players:
                chances = np.c_[chances, (1 - chances.sum(axis=1)).clip(0)]
            beliefs.append(chances.round(3).tolist())
        return beliefs


register_analyst("spooky_stairs-v0", StairsAnalyst)
