"""What a Stable-Baselines3 model saw while it learnt, told from the attributes that it keeps."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ghostgames_agents.networks.policy_agent import Policy
from ghostgames_env import Game, load
from ghostgames_env.play.views import STAMP, recall_shown_by
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Bools, Floats

Attributes = Mapping[str, Any]


def stamped_game(model: Attributes) -> Game | None:
    stamp = getattr(model["action_space"], STAMP, None)
    return load(stamp["game"], **stamp["options"]) if stamp else None


def was_normalized(model: Attributes) -> bool:
    last = model.get("_last_obs")
    return last is not None and bool(((last < 0) | (last > 1)).any())


def _kept_frames(model: Attributes, game: Game) -> tuple[Floats, Bools, Bools]:
    """Unscaled, by table and frame; and which tables surely begin a game, and surely do not."""
    is_scaled, size = was_normalized(model), game.observation_size
    kept = model.get("_last_original_obs" if is_scaled else "_last_obs")
    frames = (
        np.zeros((0, 1, size), np.float32) if kept is None else kept.reshape(len(kept), -1, size)
    )
    starts = model.get("_last_episode_starts")
    if is_scaled or starts is None or "buffer_size" in model:  # then SB3 lets them go stale
        return frames, np.zeros(len(frames), np.bool_), np.zeros(len(frames), np.bool_)
    return frames, starts != 0, starts == 0


def recall_in_training(model: Attributes, game: Game) -> str | None:
    """Its last observations come first, since `set_env` leaves a model its earlier stamp."""
    if "recall" not in game.options:
        return None
    frames, _, is_past_first = _kept_frames(model, game)
    stamped = home.options["recall"] if (home := stamped_game(model)) else None
    shown = recall_shown_by(frames[:, -1], is_past_first, game)
    return shown or (stamped if isinstance(stamped, str) else None)


def padding_in_training(model: Attributes, game: Game) -> str:
    """What filled its stack of frames at the start of a game."""
    frames, is_first, _ = _kept_frames(model, game)
    had_vec_frame_stack = getattr(model["action_space"], STAMP, {}).get("is_vec_env")
    if had_vec_frame_stack or not frames.any(axis=2).all():
        return "zero"
    if is_first.any():
        return "reset"
    raise InputError(
        "it does not show what filled its stack of frames as a game began. Save it, and add to "
        "the path :padding=zero for VecFrameStack, or :padding=reset for FrameStackObservation"
    )


class Normalized:
    """Scales a policy's inputs as a `VecNormalize` with these attributes does just then."""

    def __init__(self, policy: Policy, normalizer: Attributes) -> None:
        self._policy, self._statistics = policy, normalizer["obs_rms"]
        self._epsilon, self._limit = normalizer["epsilon"], normalizer["clip_obs"]
        self.memory_width, self.last_action = policy.memory_width, policy.last_action

    def __call__(self, observation: Floats, memory: Floats) -> tuple[Floats, Floats]:
        spread = np.sqrt(self._statistics.var + self._epsilon)
        scaled = ((observation - self._statistics.mean) / spread).clip(-self._limit, self._limit)
        return self._policy(scaled.astype(np.float32), memory)
