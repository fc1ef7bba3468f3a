"""Magnetic mirror descent (Sokota et al., 2023): one network plays every seat, and learns from all.

It is PPO with two pulls on the policy: towards uniform play, by a large entropy bonus, and towards
the policy that played the rollout. Without them, self-play circles an equilibrium for ever.
"""

from collections import defaultdict
from typing import NamedTuple, cast

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor
from torch.distributions import Categorical

from ghostgames_agents.networks.checkpoint import Checkpoint
from ghostgames_agents.sb3 import MaskableRecurrentPolicy
from ghostgames_agents.sb3.policy import Unrolled
from ghostgames_agents.training.ppo import checkpoint_of, recurrent_shape
from ghostgames_agents.training.settings import MMDSettings
from ghostgames_agents.training.trainer import Trainer, optimizer_of
from ghostgames_env import Game
from ghostgames_env.engine import checks, simulator_of, states_in

_MAX_GRADIENT_NORM = 0.5


class _Rollout(NamedTuple):
    """By a slot's own decisions, then by slot. Slots that decided less often are padded."""

    observations: Tensor
    masks: Tensor
    starts: Tensor
    actions: Tensor
    log_chances: Tensor  # of every action
    labels: Tensor
    values: Tensor
    advantages: Tensor
    is_example: Tensor  # neither padding, nor a last decision whose outcome is still open


def _log_chances(output: Unrolled) -> Tensor:
    return cast(Categorical, output.distribution.distribution).logits


class MMDTrainer(Trainer):
    """One step is one decision of any seat. A truncated game counts as a draw."""

    network: MaskableRecurrentPolicy

    def __init__(self, game: Game, settings: MMDSettings, seed: int, device: torch.device) -> None:
        super().__init__(settings)
        self._game, self._settings, self._device = game, settings, device
        self._slots, self._length = settings.tables * game.players, settings.n_steps * game.players
        inputs = self._slots * self._length * game.observation_size
        checks.fits_in_memory("a rollout of tables times n_steps steps", 3 * 4 * inputs)
        torch.manual_seed(seed)
        self._batch = game.batch(settings.tables, seed)
        self._step = self._batch.reset()
        optimizer, arguments = optimizer_of(settings)
        self.network = MaskableRecurrentPolicy(
            spaces.Box(0, 1, (game.observation_size,), np.float32),
            spaces.Discrete(game.num_actions),
            lambda _: settings.learning_rate,
            **recurrent_shape(game, settings),
            label_shape=self._labels().shape[1:] if settings.aux_coef else None,  # type: ignore[arg-type]
            optimizer_class=optimizer,
            optimizer_kwargs=arguments,
        ).to(device)
        self.optimizer = self.network.optimizer
        self._memory = self.network.blank_memory(self._slots)

    def _labels(self) -> Tensor:
        labels_of = simulator_of(self._game).ruleset.labels
        if not (labels_of and self._settings.aux_coef):
            return torch.zeros(self._settings.tables, device=self._device)
        return self._tensor(labels_of(states_in(self._batch), self._step.seat))

    def _tensor(self, values: object) -> Tensor:
        return torch.as_tensor(values, device=self._device)

    def _iterate(self) -> dict[str, float]:
        settings, memory = self._settings, self._memory.clone()
        rollout, history = self._play(), defaultdict(list)
        for group in self.optimizer.param_groups:
            group["lr"] = self.learning_rate
        slots_per_batch = -(-settings.batch_size // settings.n_steps)
        for _ in range(settings.n_epochs):
            for slots in torch.split(torch.randperm(self._slots), slots_per_batch):
                part = _Rollout(*(array[:, slots] for array in rollout))
                if part.is_example.sum() < 2:  # advantages have no spread to be scaled by
                    continue
                loss, terms = self._loss(part, memory[slots])
                self.optimizer.zero_grad()
                torch.autograd.backward(loss)
                torch.nn.utils.clip_grad_norm_(self.network.parameters(), _MAX_GRADIENT_NORM)
                self.optimizer.step()
                for name, term in terms.items():
                    history[f"train/{name}"].append(term.item())
        self.steps += settings.tables * self._length
        return {name: float(np.mean(terms)) for name, terms in history.items()}

    @torch.no_grad()
    def _play(self) -> _Rollout:
        players, slots = self._game.players, torch.arange(self._slots, device=self._device)
        counts, turns = torch.zeros_like(slots), []
        rewards = torch.zeros(self._length, self._slots, device=self._device)
        is_last, is_open = torch.zeros_like(rewards, dtype=torch.bool), counts > 0
        for _ in range(self._length):
            step = self._step
            movers = slots[::players] + self._tensor(step.seat)
            observation, mask, first = map(
                self._tensor, (step.observation, step.action_mask, step.first)
            )
            output = self.network.unroll(observation, self._memory[movers], first[None], mask)
            actions, logits = output.distribution.sample(), _log_chances(output)
            played = observation, mask, first, actions, logits, self._labels(), output.values
            turns.append(((counts[movers], movers), played))
            self._memory[movers] = self.network.after_acting(output.memory, actions)
            is_open[movers] = True
            counts[movers] += 1

            self._step = step = self._batch.step(actions.cpu().numpy())
            paid = is_open & self._tensor(step.terminated | step.truncated).repeat_interleave(
                players
            )
            rewards[counts[paid] - 1, paid] = self._tensor(step.rewards).float().flatten()[paid]
            is_last[counts[paid] - 1, paid], is_open[paid] = True, False

        length = int(counts.max())
        arrays = [like.new_zeros(length, self._slots, *like.shape[1:]) for like in turns[0][1]]
        for places, played in turns:
            for array, values in zip(arrays, played, strict=True):
                array[places] = values
        is_example = torch.arange(length, device=self._device)[:, None] < counts - is_open.long()
        advantages = self._advantages(arrays[-1], rewards, is_last, is_example)
        return _Rollout(*arrays, advantages, is_example)  # type: ignore[call-arg]

    def _advantages(
        self, values: Tensor, rewards: Tensor, is_last: Tensor, is_example: Tensor
    ) -> Tensor:
        """Generalised advantage estimates, along each seat's own decisions."""
        advantages, gamma = torch.zeros_like(values), self._settings.gamma
        ahead = torch.zeros_like(values[0])
        for turn in reversed(range(len(values))):
            target = rewards[turn] + gamma * ahead * ~is_last[turn]
            advantages[turn] = (target - values[turn]) * is_example[turn]
            ahead = values[turn] + self._settings.gae_lambda * advantages[turn]
        return advantages

    def _loss(self, part: _Rollout, memory: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        settings, kept = self._settings, part.is_example.flatten()
        observations, masks = part.observations.flatten(0, 1), part.masks.flatten(0, 1)
        output = self.network.unroll(observations, memory, part.starts, masks, part.actions)
        actions, old, labels, values, advantages = (
            array.flatten(0, 1)[kept] for array in part[3:8]
        )
        new = _log_chances(output)[kept]
        ratio, clip = (new - old).gather(1, actions[:, None])[:, 0].exp(), settings.clip_range
        scaled = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        chances = new.exp()
        terms = {
            "policy_gradient_loss": -torch.min(
                scaled * ratio, scaled * ratio.clamp(1 - clip, 1 + clip)
            ).mean(),
            "value_loss": torch.nn.functional.mse_loss(output.values[kept], values + advantages),
            "entropy_loss": (chances * new).sum(dim=1).mean(),
            "kl_loss": (chances * (new - old)).sum(dim=1).mean(),
        }
        ent_coef = np.interp(self.annealing, (0, 1), (settings.last_ent_coef, settings.ent_coef))
        weights = [1, settings.vf_coef, float(ent_coef), settings.kl_coef, settings.aux_coef]
        if settings.aux_coef:
            # Classes go second: softmax over a short last axis is slow.
            logits = self.network.label_logits(output.remembered[kept]).permute(1, 2, 0)
            terms["aux_loss"] = torch.nn.functional.cross_entropy(logits, labels.permute(1, 2, 0))
        weighed = [weight * term for weight, term in zip(weights, terms.values(), strict=False)]
        return torch.stack(weighed).sum(), terms

    def checkpoint(self) -> Checkpoint:
        return checkpoint_of(self.network, self._game, 1, self._settings.deterministic)
