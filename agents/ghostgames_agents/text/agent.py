"""An agent made of any function from text to text."""

import copy
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ghostgames_agents.text import prompts
from ghostgames_agents.text.narrator import Turn, narrator_for
from ghostgames_agents.text.replies import Replies, digest
from ghostgames_env import Agent, Game
from ghostgames_env.play.agent import checked_rows
from ghostgames_env.play.views import hides_own_actions
from ghostgames_env.simulation.chance import fresh_seed
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.files import user_path
from ghostgames_env.utils.types import Bools, Floats, Ints

MAX_CONCURRENCY = 1024


@dataclass
class _Seat:
    """What is remembered in one slot."""

    decisions: int = 0  # in all of the slot's games
    last: Turn | None = None
    events: list[str] = field(default_factory=list)
    notes: str = ""


@dataclass
class _Question:
    prompt: str
    legal: list[int]
    occasion: tuple[int, ...]
    action: int | None = None
    notes: str | None = None


class TextAgent(Agent):
    """Plays by asking `reply(prompt)`, such as a call of a language model, for each move.

    memory: "history" shows all that the seat has seen in this game; "notes" shows only what is new
        since it was last asked, and what it wrote down then. Under recall="rivals_only", "notes"
        leaves out the moves that it chose.
    concurrency: the most calls of `reply` at a time, each in a thread.
    model: a name for what is behind `reply`, its settings included. Results show it.
    cache: a folder that keeps every reply under that name, so that a rerun asks for none again.

    An invalid reply gets one more try. Then a random legal move is played, and counted in
    `invalid_replies`. If `reply` raises or returns None, the game stops.
    """

    recall = "none"
    accepts_rivals_only = True

    def __init__(
        self,
        game: Game,
        reply: Callable[[str], str],
        *,
        memory: str = "history",
        concurrency: int = 8,
        model: str | None = None,
        cache: str | os.PathLike[str] | None = None,
    ) -> None:
        super().__init__(game)
        if not callable(reply):
            raise checks.refuse("reply", "a function from a prompt to the model's text", reply)
        self._keeps_notes = checks.choice("memory", memory, ["history", "notes"]) == "notes"
        self._concurrency = checks.integer("concurrency", concurrency, 1, MAX_CONCURRENCY)
        if model is not None:
            self.__name__ = checks.label("model", model)
        elif cache is not None:
            raise InputError("with a cache, name the model, so that no other gets its replies")
        folder = None if cache is None else user_path(cache).absolute()
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        self._replies = Replies(reply, model, folder)
        self._take_up(game)

    def _take_up(self, game: Game) -> None:
        self.game, self._narrator = game, narrator_for(game)
        self.options_relied_on = tuple(sorted(game.options.keys() - {"first_player"}))
        # Shown them, a model that wrote no notes would have a notepad all the same.
        self._hides_its_choices = self._keeps_notes and hides_own_actions(game.options)
        self._introduction = prompts.introduction(self._narrator, self._hides_its_choices)
        self.invalid_replies = 0
        self.was_invalid = np.zeros(0, np.bool_)  # by row of the last `act`
        self._seed = fresh_seed()
        self._seats: dict[int, _Seat] = {}

    def rebuilt_for(self, game: Game) -> Self:
        """A copy that tells the model the rules of `game`."""
        agent = copy.copy(self)
        agent._take_up(game)  # noqa: SLF001
        return agent

    @property
    def identity(self) -> str | None:
        """What its saved results depend on; None if the model has no name."""
        model = self._replies.model
        return model and digest([model, self._keeps_notes, self._introduction])

    def start(self, slots: int, seed: int) -> None:
        super().start(slots, seed)
        self._seed, self._seats = checks.seed(seed), {}

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        observation, mask = checked_rows(self.game, observation, mask)
        slots = checks.int_array("slot", slot, len(mask)).tolist()
        firsts = checks.bool_array("first", first, len(mask)).tolist()
        questions = list(map(self._question, observation, mask, slots, firsts))
        self._ask_all([question for question in questions if len(question.legal) > 1])
        self.was_invalid = np.array([question.action is None for question in questions], np.bool_)
        return np.array(list(map(self._play, questions, observation, slots)), np.int64)

    def _question(self, observation: Floats, mask: Bools, slot: int, first: bool) -> _Question:
        seat = self._seats.setdefault(slot, _Seat())
        if first:
            seat = self._seats[slot] = _Seat(seat.decisions)
        seat.events += self._narrator.events(seat.last, observation)
        moves, occasion = (
            self._narrator.moves(observation, mask),
            (self._seed, slot, seat.decisions),
        )
        if len(moves) == 1:
            return _Question("", list(moves), occasion, action=min(moves))
        notes, board = seat.notes if self._keeps_notes else None, self._narrator.board(observation)
        prompt = f"{self._introduction}\n\n{prompts.question(seat.events, notes, board, moves)}"
        return _Question(prompt, list(moves), occasion)

    def _ask_all(self, questions: list[_Question]) -> None:
        if self._concurrency == 1:  # not by `map`, which a client's StopIteration would end
            for question in questions:
                self._ask(question)
            return
        with ThreadPoolExecutor(self._concurrency) as pool:
            # An error or Ctrl-C cancels the calls that have not begun.
            list(pool.map(self._ask, questions))

    def _ask(self, question: _Question) -> None:
        for prompt in (question.prompt, prompts.second_try(question.prompt, question.legal)):
            answer = prompts.answer_in(self._replies.to(prompt, question.occasion), prompt)
            question.action = prompts.move_in(answer, question.legal, prompt)
            if (notes := prompts.notes_in(answer)) is not None:
                question.notes = notes
            if question.action is not None:
                break

    def _play(self, question: _Question, observation: Floats, slot: int) -> int:
        seat, action = self._seats[slot], question.action
        if self._keeps_notes and question.prompt:
            seat.events = []
            seat.notes = seat.notes if question.notes is None else question.notes
        if action is None:
            # By the occasion, so that the other games of a match do not change this one.
            action = int(np.random.default_rng(question.occasion).choice(question.legal))
            seat.events.append("You named no legal move, so your next was drawn at random.")
            self.invalid_replies += 1
        has_chosen = bool(question.prompt) and question.action is not None
        is_hidden = has_chosen and self._hides_its_choices
        seat.last = None if is_hidden else Turn(observation.copy(), action)
        seat.decisions += 1
        return action
