"""A Gymnasium environment: one learner against agents."""

from typing import Any

import gymnasium
import numpy as np

from ghostgames_env.adapters.common import (
    RENDER_MODES,
    can_render,
    checked_render_mode,
    game_for,
    reset_options,
    unit_box,
)
from ghostgames_env.adapters.learner import LearnerMethods, LearnerTables, Opponents
from ghostgames_env.core import checks
from ghostgames_env.core.arrays import Bools, Floats
from ghostgames_env.core.game import Game


class LearnerEnv(LearnerMethods, gymnasium.Env[Floats, Any]):
    """A step runs to the learner's next decision, or to the end of the game.

    Each info has "action_mask" (int8), "seat", "first" and "illegal_action".
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        game: Game | str,
        *,
        opponents: Opponents = "random",
        seat: int | None = None,
        on_illegal: str = "lose",
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.render_mode = checked_render_mode(render_mode)
        self._learner = LearnerTables(
            game_for(LearnerEnv, game, options), 1, opponents, seat, on_illegal
        )
        self.observation_space = unit_box(self.game.observation_size)
        self.action_space = gymnasium.spaces.Discrete(self.game.num_actions)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        reset_options(options, unsupported=("position",))
        self._learner.reset(seed)
        super().reset(seed=None if seed is None else int(seed))
        return self._observe(illegal=False)

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        self._learner.require_reset()
        outcome = self._learner.step([checks.whole("action", action, 0, self.game.num_actions - 1)])
        observation, info = self._observe(illegal=bool(outcome.illegal[0]))
        ending = bool(outcome.terminated[0]), bool(outcome.truncated[0])
        return observation, float(outcome.rewards[0]), *ending, info

    def _observe(self, illegal: bool) -> tuple[Floats, dict[str, Any]]:
        view = self._learner.view()
        return view.observation[0], {
            "action_mask": view.mask[0].view(np.int8),
            "seat": int(self._learner.seats[0]),
            "first": bool(view.first[0]),
            "illegal_action": illegal,
        }

    def action_masks(self) -> Bools:
        """(num_actions,) bool."""
        mask: Bools = self._learner.action_masks()[0]
        return mask

    def labels(self) -> Floats:
        """(lane, owner) float32."""
        labels: Floats = self._learner.labels()[0]
        return labels

    def render(self) -> Any:
        """The table as the learner sees it."""
        return self._learner.pictures()[0] if can_render(self.render_mode) else None
