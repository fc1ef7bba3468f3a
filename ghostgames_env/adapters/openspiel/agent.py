"""An OpenSpiel `Policy` or `Bot` as an agent.

It is never handed the true state. What a seat knows is gathered from that seat's observations, and
a state is made up from that alone.
"""

import random
from collections.abc import Hashable
from typing import Any

import numpy as np
import pyspiel

from ghostgames_env.adapters.openspiel.game import SpielGame, load
from ghostgames_env.adapters.openspiel.state import replayed
from ghostgames_env.api.game import Game
from ghostgames_env.play.agent import Agent, checked_rows, checked_slots, slot_count
from ghostgames_env.simulation.options import RECALL_BLOCK
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints


def agent_for(game: Game, player: Any) -> Agent:
    if not isinstance(player, pyspiel.Bot):
        return PolicyAgent(game, player)
    # The compiled MCTSBot's step() lets go of the GIL, which crashes a game written in Python.
    has_own_method = "step_with_policy" in {
        name for kind in type(player).__mro__ if kind is not pyspiel.Bot for name in vars(kind)
    }
    if has_own_method or isinstance(player, pyspiel.MCTSBot) or player.provides_policy():
        return BotWithPolicyAgent(game, player)
    return BotAgent(game, player)


class _InformedAgent(Agent):
    recall = "none"
    accepts_rivals_only = True

    def __init__(self, game: Game, player: Any) -> None:
        super().__init__(game)
        self.player = player
        self.options_relied_on = tuple(name for name in game.options if name != "recall")
        self._spiel = load(game)
        self._sets = self._spiel._require_sets("no OpenSpiel Policy or Bot can be its agent")
        self._knowledge = np.full(game.players, None)
        self._last_actions = np.zeros(game.players, np.int64)
        made_for = getattr(player, "game", None)
        if isinstance(made_for, pyspiel.Game):
            ours = made_for._game if isinstance(made_for, SpielGame) else None
            if not (ours and ours.id == game.id) or any(
                ours.options[name] != game.options[name] for name in self.options_relied_on
            ):
                raise InputError(
                    f"this {type(player).__name__} was made for {ours or made_for!r}, not {game!r}"
                )
            self._spiel = made_for

    def start(self, slots: int, seed: int) -> None:
        super().start(slots, seed)
        self._knowledge = np.full(slot_count(slots, 16), None)
        self._last_actions = np.zeros(slots, np.int64)

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        known, legal = self._follow(observation, mask, slot, first)
        actions = self._decide(known, legal)
        for index, knowledge in zip(slot, known, strict=True):
            self._knowledge[index] = knowledge
        self._last_actions[slot] = actions
        return actions

    def _decide(self, known: list[Hashable], legal: Bools) -> Ints:
        raise NotImplementedError

    def _follow(
        self, observation: Floats, mask: Bools, slot: Ints, first: Bools
    ) -> tuple[list[Hashable], Bools]:
        """What each row's seat knows now, or None if it missed the start; and the checked mask."""
        views, legal = checked_rows(self.game, observation, mask)
        slots, fresh = checked_slots(slot, first, len(legal), len(self._knowledge))
        known: list[Hashable] = []
        is_opening: dict[bytes, bool] = {}
        for view, index, is_first in zip(views, slots.tolist(), fresh, strict=True):
            before = None if is_first else self._knowledge[index]
            action = int(self._last_actions[index])
            knowledge = self._sets.observed(before, action, view, index % self.game.players)
            if before is None and view.tobytes() not in is_opening:
                is_opening[view.tobytes()] = self._explains(knowledge, view)
            known.append(knowledge if before is not None or is_opening[view.tobytes()] else None)
        if None in known and not self.is_wiped:
            raise InputError(
                f"{type(self.player).__name__} has no information state in a game that starts "
                "from a position"
            )
        return known, legal

    def _explains(self, knowledge: Hashable, view: Floats) -> bool:
        try:
            differs = self._state_for(knowledge).observation_tensor() != view
        except (InputError, pyspiel.SpielError):  # no game can begin like this
            return False
        differs[self.game.observation_layout.get(RECALL_BLOCK, slice(0))] = False
        return not differs.any()

    def _state_for(self, knowledge: Hashable) -> Any:
        # Always the same one, so that even a policy that peeks is a function of what it knows.
        uniform = random.Random(repr(knowledge)).random
        return replayed(self._spiel, self._sets.draw_history(knowledge, uniform))


def _rows_to_ask(known: list[Hashable], legal: Bools) -> list[int]:
    return [row for row in np.flatnonzero(legal.sum(axis=1) > 1).tolist() if known[row] is not None]


class BotAgent(_InformedAgent):
    def _decide(self, known: list[Hashable], legal: Bools) -> Ints:
        actions: Ints = np.where(legal, self.rng.random(legal.shape), -1).argmax(axis=1)
        for row in _rows_to_ask(known, legal):
            actions[row] = self.player.step(self._state_for(known[row]))
        return actions


class PolicyAgent(_InformedAgent):
    def probabilities(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Doubles:
        return self._probabilities(*self._follow(observation, mask, slot, first))

    def _decide(self, known: list[Hashable], legal: Bools) -> Ints:
        actions: Ints = self.rng.multinomial(1, self._probabilities(known, legal)).argmax(axis=1)
        return actions

    def _probabilities(self, known: list[Hashable], legal: Bools) -> Doubles:
        probabilities = legal.astype(np.float64)
        rows = _rows_to_ask(known, legal)
        for row, answer in zip(rows, self._answers([known[row] for row in rows]), strict=True):
            probabilities[row] *= [answer.get(action, 0) for action in range(legal.shape[1])]
        totals = probabilities.sum(axis=1, keepdims=True)
        if not (np.isfinite(totals).all() and (totals > 0).all() and (probabilities >= 0).all()):
            raise InputError(
                f"{type(self.player).__name__} gave no chances for the legal actions; "
                "was it made for another seat?"
            )
        normalised: Doubles = probabilities / totals  # Deep CFR's add up to less than 1
        return normalised

    def _answers(self, known: list[Hashable]) -> list[dict[int, float]]:
        answers = {
            knowledge: self.player.action_probabilities(self._state_for(knowledge))
            for knowledge in dict.fromkeys(known)
        }
        return [answers[knowledge] for knowledge in known]


class BotWithPolicyAgent(PolicyAgent):
    def _answers(self, known: list[Hashable]) -> list[dict[int, float]]:
        # Each table gets a search of its own, or the games of a match would not be independent.
        return [dict(self.player.step_with_policy(self._state_for(each))[0]) for each in known]
