"""One person's games against agents. Until a game ends, it tells only what their seat sees."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from ghostgames_env import TERMINAL, Game, GameRecord
from ghostgames_env.api.action_log import record_of
from ghostgames_env.play.agent_loading import AgentLike, name_of
from ghostgames_env.play.agent_runner import AgentRunner
from ghostgames_env.simulation.chance import derive_seed
from ghostgames_env.simulation.seating import OUTSIDER
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_batch import StateBatch
from ghostgames_env.simulation.state_struct import NOBODY, StateStruct
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import GhostGamesError, InputError
from ghostgames_env.utils.files import require_unused
from ghostgames_experiments.viewing.frames import (
    Album,
    Frame,
    Transition,
    ending_of,
    frame_of,
    name_tags,
    steps_of,
)

# Far more than rivals play between two turns, unless the person has finished or cannot move.
_MOST_FRAMES = 400


class Session:
    def __init__(
        self,
        game: Game,
        against: Sequence[AgentLike],
        seat: int,
        seed: int,
        out: Path | None = None,
    ) -> None:
        """`out`: a new or empty folder for the finished games."""
        if out:
            require_unused(out)
        self._out = out
        if len(against) != game.players - 1:
            raise InputError(
                f"{game!r} has {game.players} players, so give {game.players - 1} to play against"
            )
        self.game, self.seat = game, checks.integer("seat", seat, 0, game.players - 1)
        self._picture = simulator_of(game).require_picture()
        self._text = simulator_of(game).ruleset.text
        self._seed = checks.seed(seed)
        self._tables = StateBatch(game, 1)
        self._tables.restart(self._seed)
        self._tables.logged = (0,)
        self._runner = AgentRunner(self._tables)
        self._runner.keeps_thoughts = True
        rivals = self._runner.admit(against)
        self._occupants = np.array([[*rivals[:seat], OUTSIDER, *rivals[seat:]]])
        self.names = [checks.label("an agent's name", name_of(agent)) for agent in against]
        self.names.insert(seat, "you")
        self._tags = name_tags(self.names)
        self.finished: list[GameRecord] = []
        self._endings: list[str] = []
        # Counts only the person's own clicks, since the number of rivals' moves may be a secret.
        self.turn = 0
        self._deal()

    def _deal(self) -> None:
        """An agent that fails to start leaves the last game on the table."""
        game_id = len(self.finished)
        self._runner.start(derive_seed(self._seed, game_id))
        self._seen, self._fault = 0, ""
        self._letting_agents_play(self._runner.deal, np.array([game_id]), self._occupants)

    def _letting_agents_play(self, play: Any, *arguments: object) -> None:
        try:
            play(self._tables.rows, *arguments)
        except GhostGamesError as error:
            self._fault = f"The game cannot go on: {error}"
        self._record = record_of(self.game, self._tables.logs[0], self.names)
        if self._is_over:
            self.finished.append(self._record)
            self._endings.append(self._fault or ending_of(self._record, self.seat))
            try:
                self._save(self._record, len(self.finished))
            except OSError as error:
                self._endings[-1] += f" It could not be saved ({error.strerror}), so download it."

    def _save(self, record: GameRecord, number: int) -> None:
        if self._out:
            self._out.mkdir(parents=True, exist_ok=True)
            # Another server may have been given the same folder.
            paths = (self._out / f"game-{each}.json" for each in count(number))
            record.save(next(path for path in paths if not path.exists()))

    @property
    def _is_over(self) -> bool:
        return bool(self._fault or self._tables.states["player"][0] == TERMINAL)

    def _require_current(self, turn: object) -> None:
        if not checks.is_integer(turn) or turn != self.turn:
            raise InputError("That click was for an earlier position, so it was ignored.")

    def act(self, turn: object, action: object) -> None:
        """A refused action changes nothing."""
        self._require_current(turn)
        if self._is_over:
            raise InputError("The game is over.")
        actions = np.array([checks.integer("action", action, 0, self.game.num_actions - 1)])
        self._tables.check(self._tables.rows, actions)
        self.turn, self._seen = self.turn + 1, len(self._record.history) + 1
        self._tables.play(self._tables.rows, actions)
        self._letting_agents_play(self._runner.play)

    def play_again(self, turn: object) -> None:
        self._require_current(turn)
        if not self._is_over:
            raise InputError("This game is not over yet.")
        self._deal()
        self.turn += 1

    def _frames(self, step: Transition) -> list[Frame]:
        frame = frame_of(self.game, step, self.seat, self._tags, you=self.seat)
        if not step.move or (before := step.move.before).mover == NOBODY:
            return [frame]
        if self._text.is_looking(before, before, self.seat):
            return [frame]
        # Words and table in one frame would tell that an unseen turn ended without a move.
        return [Frame(frame.words), frame._replace(words="")]

    def _choices(self, state: StateStruct, album: Album) -> list[dict[str, Any]]:
        return [
            choice._asdict()
            | {
                "label": self._text.label(state, choice.action, self.seat),
                "mark": choice.mark and album.piece(choice.mark),
            }
            for choice in self._picture.choices(state)
        ]

    def view(self) -> dict[str, Any]:
        """All that has happened from the person's last action on, and what they may do now."""
        album, steps = Album(), list(steps_of(self._record, self.seat))[self._seen :]
        frames = (frame for step in steps for frame in self._frames(step))
        seen = [frame for frame in frames if frame.scene or frame.words][-_MOST_FRAMES:]
        return {
            "turn": self.turn,
            "frames": [album.frame(frame) for frame in seen],
            "prompt": None if self._is_over else self._text.prompt(steps[-1].state),
            "choices": [] if self._is_over else self._choices(steps[-1].state, album),
            "ending": self._endings[-1] if self._is_over else None,
            "finished": list(self._endings),
            **album.contents(),
        }
