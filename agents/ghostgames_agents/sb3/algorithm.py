"""MaskablePPO with a memory."""

import inspect
from typing import Any, ClassVar, Self

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import EXPECTED_METHOD_NAME, is_masking_supported
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.type_aliases import GymEnv, PyTorchObs
from stable_baselines3.common.utils import explained_variance, obs_as_tensor
from stable_baselines3.common.vec_env import VecEnv
from torch import Tensor

from ghostgames_agents.sb3.chunks import ChunkedRollout, Chunks
from ghostgames_agents.sb3.policy import MaskableRecurrentPolicy, Unrolled, full_policy_kwargs
from ghostgames_agents.training.ppo_loss import label_loss, normalised, ppo_terms, weighted_sum
from ghostgames_env import Game
from ghostgames_env.play.views import hides_own_actions
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError

LABELS = "labels"
_USUAL_CHUNK = 32
# As in SB3: an update stops once it is this far past `target_kl`.
_KL_MARGIN = 1.5


class MaskableRecurrentPPO(MaskablePPO):
    """PPO with action masks and a recurrent cell, on any environment that MaskablePPO takes.

    chunk_length: the steps that gradients flow back through. It must divide `n_steps`; by
        default it is the divisor nearest to 32. Memory itself lasts the whole episode.
    batch_size: steps, rounded down to whole chunks.
    aux_coef: the weight of a loss for predicting the environment's `labels()` from the memory.
        They are (targets, classes) chances for the current step, and reach only that loss.
    Other arguments are MaskablePPO's; `policy_kwargs` are those of `MaskableRecurrentPolicy`.
    In a game with recall="rivals_only", the policy's `last_action` is on by default.
    """

    policy_aliases: ClassVar[dict[str, type[BasePolicy]]] = {
        "MlpPolicy": MaskableRecurrentPolicy,
        "MultiInputPolicy": MaskableRecurrentPolicy,
    }
    policy: MaskableRecurrentPolicy

    def __init__(
        self,
        policy: str | type[MaskableRecurrentPolicy],
        env: GymEnv | str,
        learning_rate: Any = 1e-3,
        n_steps: int = 32,
        batch_size: int | None = 2048,
        n_epochs: int = 2,
        *,
        chunk_length: int | None = None,
        aux_coef: float = 0.0,
        _init_setup_model: bool = True,
        **arguments: Any,
    ) -> None:
        self.chunk_length, self.aux_coef = chunk_length, aux_coef
        self.label_shape: tuple[int, int] | None = None
        usual = policy, env, learning_rate, n_steps, batch_size, n_epochs
        super().__init__(*usual, _init_setup_model=False, **arguments)
        self.hides_own_action = False
        if _init_setup_model:
            if self.env is not None and self.env.has_attr("game"):
                (game,) = self.env.get_attr("game", [0])
                self.hides_own_action = isinstance(game, Game) and hides_own_actions(game.options)
            if self._wants_labels():
                if self.env is not None:
                    self.env.reset()
                self.label_shape = self._label_shape()
            self._setup_model()

    @classmethod
    def load(cls, *arguments: Any, **keywords: Any) -> Self:
        """As SB3's, whose spare keywords become attributes: `aux_coef=2` trains on with labels."""
        blank = cls("MlpPolicy", None, _init_setup_model=False)  # type: ignore[arg-type]
        known = {*inspect.signature(super().load).parameters, *vars(blank)}
        if unknown := sorted(keywords.keys() - known):
            raise InputError(
                f"load() sets {', '.join(unknown)}, which the model does not read; "
                "the shape of a saved policy cannot change"
            )
        return super().load(*arguments, **keywords)

    def _setup_model(self) -> None:
        self._chunk_length(), self._wants_labels()  # they refuse bad values
        if not issubclass(self.policy_class, MaskableRecurrentPolicy):
            raise checks.refuse("policy", "a MaskableRecurrentPolicy", self.policy_class)
        # Put back afterwards, since `load` compares them with what the user gave.
        given = self.policy_kwargs
        self.policy_kwargs = full_policy_kwargs(vars(self))
        super()._setup_model()
        self.policy_kwargs = given
        self._memory = self.policy.blank_memory(self.n_envs)

    def _chunk_length(self) -> int:
        steps = checks.integer("n_steps", self.n_steps, 1, 2**31)
        longest = min(steps, self.batch_size or steps)
        divisors = (n for n in range(1, longest + 1) if steps % n == 0)
        usual = min(divisors, key=lambda n: abs(np.log(n / _USUAL_CHUNK)))
        length = checks.optional_integer("chunk_length", self.chunk_length, 1, longest) or usual
        if steps % length:
            raise InputError(f"chunk_length={length} must divide n_steps={steps}")
        return length

    def _wants_labels(self) -> bool:
        return checks.number("aux_coef", self.aux_coef, 0, np.inf) > 0

    def _label_shape(self) -> tuple[int, int]:
        if self.env is None or not self.env.has_attr(LABELS):
            raise InputError("aux_coef needs an environment with a labels() method")
        shape = np.shape(self.env.env_method(LABELS, indices=[0])[0])
        if len(shape) != 2:
            raise InputError(f"labels() must have shape (targets, classes), not {shape}")
        return shape[0], shape[1]

    def _prepare_for_labels(self) -> None:
        """`aux_coef` may have been set after the policy was made, or by `load`."""
        shape = self._label_shape()
        if not self.policy.label_shape:
            self.label_shape = shape
            self.policy.add_label_net(shape)

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_memory", "_rollout"]

    def collect_rollouts(
        self,
        env: VecEnv,
        callback: BaseCallback,
        rollout_buffer: RolloutBuffer,
        n_rollout_steps: int,
        use_masking: bool = True,
    ) -> bool:
        if use_masking and not is_masking_supported(env):
            raise InputError("the environment has no action_masks() method")
        if self._wants_labels():
            self._prepare_for_labels()
        self.policy.set_training_mode(False)
        rollout_buffer.reset()
        self._rollout = rollout = ChunkedRollout(self.rollout_buffer, self._chunk_length())
        callback.on_rollout_start()

        for n_steps in range(n_rollout_steps):
            if n_steps % rollout.chunk_length == 0:
                rollout.memories.append(self._memory)
            # As `get_action_masks`, whose np.stack is slow for many rows.
            action_masks = np.array(env.env_method(EXPECTED_METHOD_NAME)) if use_masking else None
            if self.aux_coef:
                rollout.labels.append(np.array(env.env_method(LABELS), np.float32))
            observation, starts = self._last_obs, self._last_episode_starts
            obs_tensor = obs_as_tensor(observation, self.device)  # type: ignore[arg-type]
            step = self._step(obs_tensor, starts, action_masks)
            chosen = step.distribution.get_actions()
            values, log_probs = step.values, step.distribution.log_prob(chosen)
            actions = chosen.cpu().numpy().reshape(-1, *self.action_space.shape or ())

            new_obs, rewards, dones, infos = env.step(actions)
            self.num_timesteps += env.num_envs
            callback.update_locals(locals())
            try:
                if not callback.on_step():
                    return False
            finally:  # so that training can go on after a callback has stopped it
                self._last_obs, self._last_episode_starts = new_obs, dones  # type: ignore[assignment]
                self._memory = self.policy.after_acting(step.memory, chosen)
            self._update_info_buffer(infos, dones)
            rewards = rewards + self.gamma * self._values_cut_off(dones, infos)
            self.rollout_buffer.add(
                observation, actions, rewards, starts, values, log_probs, action_masks=action_masks
            )

        last_values = self._step(obs_as_tensor(new_obs, self.device), dones).values  # type: ignore[arg-type]
        rollout_buffer.compute_returns_and_advantage(last_values, dones)
        callback.on_rollout_end()
        return True

    @torch.no_grad()
    def _step(self, inputs: PyTorchObs, starts: Any, masks: Any = None) -> Unrolled:
        cleared = torch.tensor(starts[None]).to(self.device)
        return self.policy.unroll(inputs, self._memory, cleared, masks)

    def _values_cut_off(self, dones: Any, infos: list[dict[str, Any]]) -> Any:
        """By table: the worth of an episode that a time limit just ended, and otherwise 0."""
        values = np.zeros(len(dones), np.float32)
        for row in np.flatnonzero(dones):
            last = infos[row].get("terminal_observation")
            if last is not None and infos[row].get("TimeLimit.truncated"):
                inputs, memory = self.policy.obs_to_tensor(last)[0], self._memory[row, None]
                with torch.no_grad():
                    values[row] = self.policy.unroll(inputs, memory, memory.new_zeros(1, 1)).values
        return values

    def train(self) -> None:
        self.policy.set_training_mode(True)
        optimizer, buffer = self.policy.optimizer, self.rollout_buffer
        self._update_learning_rate(optimizer)
        history = []
        batches = (b for _ in range(self.n_epochs) for b in self._rollout.batches(self.batch_size))
        for chunks in batches:
            replay = self.policy.unroll(
                chunks.observations, chunks.memory, chunks.starts, chunks.masks, chunks.actions
            )
            terms = self._loss_terms(chunks, replay)
            history.append({name: term.item() for name, term in terms.items()})
            if self.target_kl is not None and terms["approx_kl"] > _KL_MARGIN * self.target_kl:
                break
            optimizer.zero_grad()
            torch.autograd.backward(terms["loss"])
            torch.nn.utils.clip_grad_norm_(self.policy.parameters(), self.max_grad_norm)
            optimizer.step()

        self._n_updates += self.n_epochs
        for name in history[0]:
            self.logger.record(f"train/{name}", np.mean([terms[name] for terms in history]))
        explained = explained_variance(buffer.values.flatten(), buffer.returns.flatten())
        self.logger.record("train/explained_variance", explained)
        self.logger.record("train/n_updates", self._n_updates, exclude="tensorboard")
        self.logger.record("train/clip_range", self._now(self.clip_range))

    def _now(self, schedule: Any) -> float:
        return float(schedule(self._current_progress_remaining))

    def _loss_terms(self, chunks: Chunks, replay: Unrolled) -> dict[str, Tensor]:
        is_discrete = isinstance(self.action_space, spaces.Discrete)
        actions = chunks.actions.flatten() if is_discrete else chunks.actions
        values, entropy = replay.values, replay.distribution.entropy()
        assert entropy is not None
        if self.clip_range_vf is not None:
            reach = self._now(self.clip_range_vf)
            values = values.clamp(chunks.old_values - reach, chunks.old_values + reach)
        log_ratio = replay.distribution.log_prob(actions.long()) - chunks.old_log_prob
        advantages = chunks.advantages
        advantages = normalised(advantages) if self.normalize_advantage else advantages
        errors, clip = values - chunks.returns, self._now(self.clip_range)
        terms = ppo_terms(log_ratio, advantages, errors, entropy, clip)
        if chunks.labels is not None:
            terms["aux_loss"] = label_loss(
                self.policy.label_logits(replay.remembered), chunks.labels
            )
        return terms | {"loss": weighted_sum(terms, vars(self))}
