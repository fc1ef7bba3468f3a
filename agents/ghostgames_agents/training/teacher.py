"""Recurrent PPO that is also pulled towards what another agent would have done."""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv
from torch import Tensor

from ghostgames_agents.sb3 import MaskableRecurrentPPO
from ghostgames_agents.sb3.chunks import Chunks
from ghostgames_agents.sb3.policy import Unrolled
from ghostgames_env import Game
from ghostgames_env.engine import AgentHandle, InputError, checks, hides_own_actions

_ADVICE = "advice"


def load_teacher(name: str, game: Game) -> AgentHandle:
    teacher, recall = AgentHandle(name, game), game.options.get("recall", "none")
    if hides_own_actions(game.options):
        raise InputError("under recall='rivals_only' a teacher cannot see what its learner did")
    if teacher.recall not in (None, recall):
        raise InputError(f"teacher {name!r} needs recall={teacher.recall!r}, not {recall!r}")
    return teacher


class TaughtPPO(MaskableRecurrentPPO):
    """The teacher is shown the learner's own observations, and its actions are never played."""

    teacher: AgentHandle
    teacher_coef: float

    def _targets(self, env: VecEnv, masks: Any) -> dict[str, Any]:
        seen: Any = self._last_obs
        newest = seen[:, -env.get_attr("game", [0])[0].observation_size :].copy()
        first = np.array(self._last_episode_starts, np.bool_)
        slots, name = np.arange(len(masks)), f"the actions of teacher {self.teacher.name!r}"
        answer = self.teacher.call("act", newest, masks.copy(), slots, first)
        advice = checks.index_array(name, answer, *masks.shape).copy()
        if not masks[slots, advice].all():
            raise InputError(f"{name} must be legal")
        return super()._targets(env, masks) | {_ADVICE: advice}

    def _loss_terms(self, chunks: Chunks, replay: Unrolled) -> dict[str, Tensor]:
        terms = super()._loss_terms(chunks, replay)
        error = -replay.distribution.log_prob(chunks.targets[_ADVICE]).mean()
        return terms | {"teacher_loss": error, "loss": terms["loss"] + self.teacher_coef * error}
