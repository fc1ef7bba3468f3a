"""A Stable-Baselines3 VecEnv on the batch engine."""

import time
import warnings
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import (
    VecEnv,
    VecEnvIndices,
    VecEnvStepReturn,
    tile_images,
)

from ghostgames_env.adapters.attributes import cannot_change
from ghostgames_env.adapters.common import position_in, stamped_actions, starting_states, unit_box
from ghostgames_env.adapters.learner_methods import LearnerMethods
from ghostgames_env.adapters.rendering import Renderer, render_metadata
from ghostgames_env.play.info import InfoSources
from ghostgames_env.play.learner import LearnerBatch, Outcome
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError, PlayError
from ghostgames_env.utils.types import Floats


class LearnerVecEnv(LearnerMethods, VecEnv):
    """Make one with `ghostgames_env.sb3.make_vec_env`.

    Infos hold the Gymnasium environment's keys, for the observation that comes with them. A game
    that just ended adds "terminal_observation", "terminal_seat" and, as `Monitor` would, "episode".
    So give `VecMonitor` the keyword "terminal_seat": at a game's end, "seat" is the next game's.
    """

    def __init__(self, learner: LearnerBatch, renderer: Renderer) -> None:
        self._use(learner, renderer)
        observation_space = unit_box(learner.game.observation_size)
        self.num_envs = len(learner.tables)
        VecEnv.__init__(
            self,
            self.num_envs,
            observation_space,
            stamped_actions(learner.game, is_vec_env=True),
        )
        self.metadata = render_metadata()
        self._sources = InfoSources(self.num_envs)
        self._actions: Any = None
        self._lengths = np.zeros(self.num_envs, np.int64)
        self._start_time = time.time()
        # SB3 pays a game that it is told was cut short with its critic's guess at the result.
        presets = simulator_of(learner.game).ruleset.presets.values()
        self.time_limit_is_draw = any(p.items() <= learner.game.options.items() for p in presets)
        self._fix_arguments(learner.game)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Seed the next reset. One seed serves all tables, and no two of them share dice."""
        return super().seed(None if seed is None else checks.seed(seed))

    def reset(self) -> Floats:
        by_table = self._options
        self._reset_options()
        positions = [position_in(options) for options in by_table]
        self._learner.reset(self._seeds[0], starting_states(self.game, positions, self.num_envs))
        self._reset_seeds()
        self._lengths[:] = 0
        observation, self.reset_infos = self._observe()
        self._sources.infos(self.reset_infos)
        return observation

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        actions, self._actions = self._actions, None
        if actions is None:
            raise PlayError("step_wait() needs the actions of a step_async() first")
        outcome = self._learner.step(actions)
        self._lengths += 1
        endings = self._endings(outcome)
        self._lengths[outcome.finished] = 0
        self._learner.deal(outcome.finished)
        observation, infos = self._observe()
        for row, ending in endings.items():
            self.reset_infos[row] = infos[row]
            infos[row] = infos[row] | ending
        dones = outcome.terminated | outcome.truncated
        return observation, outcome.rewards.astype(np.float32), dones, self._sources.infos(infos)

    def _observe(self) -> tuple[Floats, list[dict[str, Any]]]:
        self._show()
        view = self._learner.view()
        columns = view.mask.view(np.int8), self._learner.seats.tolist(), view.first.tolist()
        return view.observation, [
            {
                "action_mask": mask,
                "seat": seat,
                "first": first,
                "illegal_action": False,
                "TimeLimit.truncated": False,
            }
            for mask, seat, first in zip(*columns, strict=True)
        ]

    def _endings(self, outcome: Outcome) -> dict[int, dict[str, Any]]:
        elapsed = round(time.time() - self._start_time, 6)
        last_views = self._learner.view(outcome.finished).observation
        return {
            row: {
                "terminal_observation": observation,
                "terminal_seat": int(self._learner.seats[row]),
                "TimeLimit.truncated": bool(outcome.truncated[row]) and not self.time_limit_is_draw,
                "illegal_action": bool(outcome.illegal[row]),
                "episode": {
                    "r": float(outcome.rewards[row]),
                    "l": int(self._lengths[row]),
                    "t": elapsed,
                },
            }
            for row, observation in zip(outcome.finished.tolist(), last_views, strict=True)
        }

    def render(self, mode: str | None = None) -> Any:
        """Pictures come tiled into one, as from SB3's own; text comes by table."""
        if mode not in (None, self.render_mode):
            warnings.warn(
                f"render() ignores mode={mode!r} and goes by render_mode={self.render_mode!r}, "
                "which you can set",
                stacklevel=2,
            )
        frames = self._frames()
        return tile_images(frames) if frames and self.render_mode == "rgb_array" else frames

    def get_images(self) -> Sequence[Any]:
        if self.render_mode != "rgb_array":
            raise InputError("get_images() needs an environment made with render_mode='rgb_array'")
        return list(self._frames() or ())

    def close(self) -> None:
        self._renderer.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        value = getattr(self, attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._require_all(attr_name, indices)
        if attr_name in self._fixed:
            raise InputError(cannot_change(attr_name))
        if not hasattr(self, attr_name):
            warnings.warn(
                f"the environment has no attribute {attr_name!r}, so this changes no game",
                stacklevel=2,
            )
        setattr(self, attr_name, value)

    def env_method(
        self,
        method_name: str,
        *method_args: Any,
        indices: VecEnvIndices = None,
        **method_kwargs: Any,
    ) -> list[Any]:
        by_table = method_name in ("action_masks", "labels", "render")
        if not by_table:
            self._require_all(method_name, indices)
        method = self._frames if method_name == "render" else getattr(self, method_name)
        result = method(*method_args, **method_kwargs)
        if by_table and result is not None:
            return [*result] if indices is None else [result[n] for n in self._get_indices(indices)]
        return [result for _ in self._get_indices(indices)]

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        # SB3 asks about Monitor to learn whether infos report episodes, and ours do.
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def _require_all(self, name: str, indices: VecEnvIndices) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise InputError(f"{name} holds for all tables, so indices must be None, not {indices}")
