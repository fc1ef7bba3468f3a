"""Asking an agent about histories, with a memory that is copied from branch to branch.

That is right only for some agents. So real games are played first, and then asked about likewise.
"""

from collections.abc import Callable
from contextlib import suppress
from math import comb
from typing import Any, NamedTuple

import numpy as np

from ghostgames_agents.spooky_stairs.solver.policy_probe import ask_for_probabilities
from ghostgames_agents.spooky_stairs.solver.sampling import require_drawn_by
from ghostgames_env import Game, load
from ghostgames_env.games.spooky_stairs.board import LANES
from ghostgames_env.play.agent_handle import AgentHandle
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError, PlayError
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints

ROWS = 4096
_ASKED, _SPARE, FIRST_BRANCHES = range(3)  # blocks of `ROWS` tables
_TOLERANCE = 1e-4
_MOST_REDRAWS = 20_000  # calls of `act` for one batch of branches
_NEGLIGIBLE = 1e-6  # a chance of getting to a branch


class Question(NamedTuple):
    observation: Floats
    mask: Bools
    seats: Ints
    past_slots: Ints | None  # the slots that remember its earlier turns, if it has had any

    def part(self, rows: Ints) -> "Question":
        past_slots = None if self.past_slots is None else self.past_slots[rows]
        return Question(self.observation[rows], self.mask[rows], self.seats[rows], past_slots)


class _RealTurn(NamedTuple):
    tables: Ints
    observation: Floats
    mask: Bools
    actions: Ints
    probabilities: Doubles  # NaN where it was not asked for them


class Asker:
    def __init__(self, agent: AgentLike, game: Game, check: bool, trial_games: int) -> None:
        self._handle = AgentHandle(agent, game)
        recall = self._handle.recall or game.options["recall"]
        self.game = load(game.id, **game.options | {"recall": recall})
        self._gives_probabilities = hasattr(self._handle.agent, "probabilities")
        # How it is brought to remember a branch. Each is right for more agents, and slower.
        ways = self._forced, self._left_to_choose, self._redrawn
        self._act: Callable[[Question, Ints, Ints, Doubles], None] = ways[0]
        real = self._play(min(trial_games, ROWS)) if check else []
        handlings = 2 * comb(game.options["ghosts"], 2) + comb(game.players, 2)
        self.most_actions = max(handlings, LANES)
        # Two seats at least are left in play, so each has at most half the turns.
        blocks = FIRST_BRANCHES + -(-game.options["max_turns"] // 2) * self.most_actions
        self._handle.start(game.players * ROWS * blocks, 0)
        for self._act in ways if self._gives_probabilities else ways[:1]:  # noqa: B020
            with suppress(PlayError):  # in real play it raised nothing
                if not real or self._replays(real):
                    return
        raise InputError(
            f"agent {self._handle.name!r} plays differently when its memory is copied from slot to "
            "slot, so no figure would be exact. Create all of its memory in start(), with a row "
            "for each slot. If it samples or overrides act(), give its whole policy by "
            "probabilities(), which must change nothing, and keep no coin toss in its memory"
        )

    def _slots(self, question: Question, block: int) -> Ints:
        return self.game.players * (block * ROWS + np.arange(len(question.seats))) + question.seats

    def _arguments(self, question: Question, slots: Ints) -> tuple[Floats, Bools, Ints, Bools]:
        """For a call in these slots, which now remember what led here."""
        if question.past_slots is not None:
            self._handle.copy_slots(question.past_slots, slots)
        first = np.full(len(slots), question.past_slots is None)
        return question.observation.copy(), question.mask.copy(), slots, first

    def probabilities(self, question: Question, block: int = _ASKED) -> Doubles:
        self._asked = self._slots(question, block)
        return ask_for_probabilities(self._handle, *self._arguments(question, self._asked))

    def follow(
        self, question: Question, rows: Ints, actions: Ints, reach: Doubles, block: int
    ) -> Ints:
        """After `probabilities`: slots from `block` on that remember these rows' actions."""
        branches = question.part(rows)
        slots = self._slots(branches, block)
        if self._gives_probabilities:
            self._act(branches, slots, actions, reach)
        else:  # it has acted
            self._handle.copy_slots(self._asked[rows], slots)
        return slots

    def _forced(self, branches: Question, slots: Ints, actions: Ints, _: Doubles) -> None:
        only = np.eye(branches.mask.shape[1], dtype=np.bool_)[actions]
        self._handle.call("act", *self._arguments(branches._replace(mask=only), slots))

    def _left_to_choose(self, branches: Question, slots: Ints, *_: object) -> None:
        """For a memory that reads the mask, but not its own choice."""
        self._handle.call("act", *self._arguments(branches, slots))

    def _redrawn(self, branches: Question, slots: Ints, actions: Ints, reach: Doubles) -> None:
        """For one that reads both: it acts again and again, until it chooses the branch."""
        self._forced(branches, slots, actions, reach)
        due = np.flatnonzero(reach > _NEGLIGIBLE)
        for _ in range(_MOST_REDRAWS):
            if not len(due):
                return
            rows = np.resize(due, min(ROWS, 256 * len(due)))
            tries = branches.part(rows)
            drawn = self._handle.call("act", *self._arguments(tries, self._slots(tries, _SPARE)))
            hits = np.flatnonzero(drawn == actions[rows])
            found, places = np.unique(rows[hits], return_index=True)
            self._handle.copy_slots(self._slots(tries, _SPARE)[hits[places]], slots[found])
            due = np.setdiff1d(due, found)
        raise InputError(
            f"agent {self._handle.name!r} remembers both its mask and its own choices, and some of "
            "those are too rare to follow; let it read its last action from the observation"
        )

    def _play(self, games: int) -> list[_RealTurn]:
        """As in a match, in every seat, against rivals who play anything."""
        handle, batch, rng = self._handle, self.game.batch(games), np.random.default_rng(0)
        step, turns, is_live = batch.reset(), [], np.ones(games, np.bool_)
        handle.start((players := self.game.players) * games, 1)
        while is_live.any():
            actions = batch.random_actions()
            tables = np.flatnonzero(is_live & (step.seat == np.arange(games) % players))
            view = step.observation[tables], step.action_mask[tables]
            turn: tuple[Any, ...] = *view, players * tables + tables % players, step.first[tables]
            probabilities = np.full(view[1].shape, np.nan)
            # Only now and then, which shows whether asking changes its memory.
            if self._gives_probabilities and (asked := rng.random(len(tables)) < 0.5).any():
                probabilities[asked] = ask_for_probabilities(
                    handle, *(each[asked] for each in turn)
                )
            if len(tables):
                answer = handle.call("act", *(each.copy() for each in turn))
                name = f"the actions of agent {handle.name!r}"
                actions[tables] = checks.index_array(name, answer, *view[1].shape)
            turns.append(_RealTurn(tables, *view, actions[tables], probabilities))
            step = batch.step(actions)
            is_live &= ~(step.terminated | step.truncated)
        return turns

    def _replays(self, real: list[_RealTurn]) -> bool:
        """Whether it answers about the real games as it played them."""
        past_slots, answers, differing = np.zeros(ROWS, np.int64), [], set()
        players = self.game.players
        for number, (tables, observation, mask, actions, in_play) in enumerate(real):
            if len(rows := np.arange(len(tables))):
                before = past_slots[tables] if number >= players else None
                question = Question(observation, mask, tables % players, before)
                # Always in unused slots, so that nothing but copying can bring its memory there.
                block = FIRST_BRANCHES + 2 * number
                answers.append(probabilities := self.probabilities(question, block))
                played = probabilities[rows, actions]
                is_off = abs(probabilities - in_play) > _TOLERANCE
                differing |= {
                    *tables[is_off.any(axis=1) if self._gives_probabilities else played == 0]
                }
                if len(differing) > 1:  # rounding may tip one near tie
                    return False
                past_slots[tables] = self.follow(question, rows, actions, played, block + 1)
        agreed = ~np.isin(np.concatenate([turn.tables for turn in real]), [*differing])
        actions = np.concatenate([turn.actions for turn in real])
        require_drawn_by(np.vstack(answers)[agreed], actions[agreed], self._handle.name)
        return True
