"""A Gymnasium environment: one learner against agents."""

from typing import Any

import gymnasium
import numpy as np

from ghostgames_env.adapters.common import (
    game_for,
    position_in,
    stamped_actions,
    starting_states,
    unit_box,
)
from ghostgames_env.adapters.gymnasium.seeding import SeededLearner
from ghostgames_env.adapters.rendering import Renderer, render_metadata
from ghostgames_env.api.game import Game
from ghostgames_env.api.game_record import GameRecord
from ghostgames_env.play.info import InfoSource
from ghostgames_env.play.learner import LearnerBatch, Opponents
from ghostgames_env.render.scene import View
from ghostgames_env.utils import checks
from ghostgames_env.utils.types import Bools, Floats


class LearnerEnv(SeededLearner, gymnasium.Env[Floats, Any]):
    """A step runs to the learner's next decision, or to the end of the game.

    Each info has "action_mask" (int8), "seat", "first" and "illegal_action".
    """

    metadata = render_metadata()

    def __init__(
        self,
        game: Game | str,
        *,
        opponents: Opponents = None,
        seat: int | None = None,
        on_illegal: str = "lose",
        render_mode: str | None = None,
        render_view: View = None,
        keep_records: int = 1,
        **options: Any,
    ) -> None:
        game = game_for(LearnerEnv, game, options)
        renderer = Renderer(game, render_mode, render_view)
        self._use(LearnerBatch(game, 1, opponents, seat, on_illegal, 1, keep_records), renderer)
        self._learner.tables.logged = (0,)
        self._source = InfoSource()
        self.observation_space = unit_box(self.game.observation_size)
        self.action_space = stamped_actions(game)
        self._fix_arguments(game)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """`options={"position": ...}` starts the game from a position."""
        self._reset_tables(seed, starting_states(self.game, position_in(options), 1))
        return self._observe(illegal=False)

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        self._learner.require_reset()
        outcome = self._learner.step(
            [checks.integer("action", action, 0, self.game.num_actions - 1)]
        )
        observation, info = self._observe(illegal=bool(outcome.illegal[0]))
        ending = bool(outcome.terminated[0]), bool(outcome.truncated[0])
        return observation, float(outcome.rewards[0]), *ending, info

    def _observe(self, illegal: bool) -> tuple[Floats, dict[str, Any]]:
        self._show()
        view = self._learner.view()
        info = {
            "action_mask": view.mask[0].view(np.int8),
            "seat": int(self._learner.seats[0]),
            "first": bool(view.first[0]),
            "illegal_action": illegal,
        }
        return view.observation[0], self._source.info(info)

    def action_masks(self) -> Bools:
        """(num_actions,) bool."""
        mask: Bools = self._learner.action_masks()[0]
        return mask

    def labels(self) -> Floats:
        """(targets, classes) float32."""
        labels: Floats = self._learner.labels()[0]
        return labels

    def render(self) -> Any:
        frames = self._frames()
        return frames and frames[0]

    def record(self) -> GameRecord:
        """The game since the last reset, to save or replay."""
        return self._learner.record(0)

    def close(self) -> None:
        self._renderer.close()
