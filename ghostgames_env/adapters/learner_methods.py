"""What the three one-learner environments offer beyond their library's API."""

from typing import Any

from ghostgames_env.adapters.attributes import Attributes
from ghostgames_env.adapters.rendering import Renderer
from ghostgames_env.api.game import Game
from ghostgames_env.api.game_record import GameRecord
from ghostgames_env.play.learner import LearnerBatch, Opponents
from ghostgames_env.utils.types import Bools, Floats


class LearnerMethods(Attributes):
    metadata: dict[str, Any]

    def _use(self, learner: LearnerBatch, renderer: Renderer) -> None:
        self._learner, self._renderer = learner, renderer
        self._illegal_actions = learner.illegal_actions

    def _show(self) -> None:
        learner = self._learner
        self._renderer.show(learner.tables, int(learner.seats[0]), self.metadata["render_fps"])

    def _frames(self) -> tuple[Any, ...] | None:
        """Each table as its learner sees it, unless `render_view` says otherwise."""
        learner = self._learner
        learner.require_reset()
        self._show()
        if not self._renderer.gives_frames():
            return None
        seats = enumerate(learner.seats.tolist())
        return tuple(self._renderer.frame(learner.tables, row, seat) for row, seat in seats)

    def records(self) -> list[GameRecord]:
        """The latest finished games, oldest first: up to `keep_records` of them."""
        return self._learner.records()

    @property
    def game(self) -> Game:
        return self._learner.game

    @property
    def redealt(self) -> int:
        """How many games ended before the learner had a decision, and were passed over."""
        return self._learner.tables.redealt

    @property
    def seat(self) -> int | None:
        """The learner's from each table's next game on; None rotates it."""
        return self._learner.fixed_seat

    @seat.setter
    def seat(self, seat: int | None) -> None:
        self._learner.set_seat(seat)

    @property
    def opponents(self) -> Opponents:
        return self._learner.opponents

    @opponents.setter
    def opponents(self, opponents: Opponents) -> None:
        self.set_opponents(opponents)

    def set_opponents(self, opponents: Opponents) -> None:
        """Change the opponents from each table's next game on.

        Give one agent, or a list that is shuffled for each game and dealt to the other seats.
        """
        self._learner.set_opponents(opponents)

    def action_masks(self) -> Bools:
        """(tables, num_actions) bool."""
        return self._learner.action_masks()

    def labels(self) -> Floats:
        """(tables, targets, classes) float32, one-hot. For a loss, never for a policy.

        In Spooky Stairs: for each lane, its figure's owner, counted from the learner, with neutrals
        last. In the shell game: for each figure, its lane, or all 0 if it is not in play.
        """
        return self._learner.labels()
