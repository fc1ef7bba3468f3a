"""A Gymnasium vector environment on the batch engine."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from ghostgames_env.adapters.common import game_for, position_in, starting_states, unit_box
from ghostgames_env.adapters.gymnasium.seeding import SeededLearner
from ghostgames_env.adapters.rendering import Renderer, render_metadata
from ghostgames_env.api.game import Game
from ghostgames_env.play.learner import LearnerBatch, Opponents, Outcome
from ghostgames_env.render.scene import View
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Bools, Doubles, Floats

# Its RecordEpisodeStatistics would drop each game's first step. It refuses infos with "episode".
_MISCOUNTS_EPISODES = gymnasium.__version__.startswith(("1.2.", "1.3."))


class LearnerVectorEnv(SeededLearner, VectorEnv[Floats, Any, Any]):
    """One learner at each table. A finished table starts its next game in the same step.

    Infos hold the single environment's keys as arrays, and "final_obs" and "final_info" for the
    games that just ended. "illegal_action" is about the step just played.
    """

    autoreset_mode = AutoresetMode.SAME_STEP  # Gymnasium's own have this too, and TorchRL reads it
    metadata = render_metadata() | {"autoreset_mode": autoreset_mode}

    def __init__(
        self,
        game: Game | str,
        num_envs: int,
        *,
        opponents: Opponents = None,
        seat: int | None = None,
        on_illegal: str = "lose",
        threads: int = 1,
        render_mode: str | None = None,
        render_view: View = None,
        keep_records: int = 0,
        **options: Any,
    ) -> None:
        game = game_for(LearnerVectorEnv, game, options)
        renderer = Renderer(game, render_mode, render_view)
        learner = LearnerBatch(game, num_envs, opponents, seat, on_illegal, threads, keep_records)
        self._use(learner, renderer)
        self.num_envs = len(learner.tables)
        self._lengths = np.zeros(self.num_envs, np.int64)
        self.single_observation_space = unit_box(game.observation_size)
        self.single_action_space = spaces.Discrete(game.num_actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._fix_arguments(game)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """`options={"position": ...}` starts these games from a position, or from one each."""
        if isinstance(options, Mapping) and "reset_mask" in options:
            raise InputError("this environment's reset does not take the option 'reset_mask'")
        self._reset_tables(seed, starting_states(self.game, position_in(options), self.num_envs))
        self._lengths[:] = 0
        return self._observe(illegal=np.zeros(self.num_envs, np.bool_))

    def step(self, actions: ArrayLike) -> tuple[Floats, Doubles, Bools, Bools, dict[str, Any]]:
        outcome = self._learner.step(actions)
        self._lengths += 1
        finals = self._finals(outcome) if len(outcome.finished) else {}
        self._lengths[outcome.finished] = 0
        self._learner.deal(outcome.finished)
        observation, infos = self._observe(outcome.illegal)
        return observation, outcome.rewards, outcome.terminated, outcome.truncated, infos | finals

    def _observe(self, illegal: Bools) -> tuple[Floats, dict[str, Any]]:
        self._show()
        view = self._learner.view()
        infos = self._infos(view.mask, view.first, illegal)
        return view.observation, _marked(infos, np.ones(self.num_envs, np.bool_))

    def _finals(self, outcome: Outcome) -> dict[str, Any]:
        ended = outcome.terminated | outcome.truncated
        observations = np.full(self.num_envs, None, object)
        last_views = self._learner.view(outcome.finished).observation
        observations[outcome.finished] = np.fromiter(last_views, object)
        no_actions = np.zeros((self.num_envs, self.game.num_actions), np.bool_)
        infos = self._infos(no_actions, np.zeros_like(ended), outcome.illegal)
        finals: dict[str, Any] = {"final_obs": observations, "final_info": _marked(infos, ended)}
        if _MISCOUNTS_EPISODES:
            finals["episode"] = _marked(
                {"r": outcome.rewards * ended, "l": self._lengths * ended}, ended
            )
        return _marked(finals, ended)

    def _infos(self, mask: Bools, first: Bools, illegal: Bools) -> dict[str, Any]:
        return {
            "action_mask": mask.view(np.int8),
            "seat": self._learner.seats.copy(),
            "first": first,
            "illegal_action": illegal.copy(),
        }

    def render(self) -> Any:
        return self._frames()

    def close_extras(self, **_: Any) -> None:
        self._renderer.close()


def _marked(infos: dict[str, Any], present: Bools) -> dict[str, Any]:
    """Gymnasium pairs each key with a `_key` that says which tables have it."""
    return infos | {f"_{key}": present.copy() for key in infos}
