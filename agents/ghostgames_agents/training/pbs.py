"""Magnetic mirror descent on public belief states, for two-player Spooky Stairs.

A value network judges the belief after each legal action, so it sees what the action gives away
at once. A policy network then takes one step of mirror descent on those values.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ghostgames_agents.networks.checkpoint import Checkpoint
from ghostgames_agents.spooky_stairs.public_belief.agent import (
    PUBLIC_BELIEF,
    masked_softmax,
    noisy_policies,
    real_rows,
    rolls_in,
)
from ghostgames_agents.spooky_stairs.public_belief.belief import (
    BELIEF,
    PLACEMENT_COUNT,
    REAL,
    advance,
    first_beliefs,
)
from ghostgames_agents.spooky_stairs.public_belief.features import (
    FEATURES,
    describe_types,
    look_ahead,
)
from ghostgames_agents.training.settings import PBSSettings
from ghostgames_agents.training.trainer import Trainer, copy_of, optimizer_of
from ghostgames_env import Game
from ghostgames_env.engine import Bools, Floats, Ints, checks
from ghostgames_env.games.spooky_stairs.board import ACTIONS


class _Turn(NamedTuple):
    """By table. In a rollout, by turn first."""

    features: Floats
    outputs: Ints
    legal: Bools
    wanted: Floats  # the policy after the step of mirror descent
    expected: Floats  # the mover's return under its policy
    regret: Floats  # how much more the best action promises
    on_policy: Floats  # the played action's chance without noise, as a share of that with it
    features_after: Floats
    value_after: Floats
    is_over: Bools
    others_return: Floats


def _dense(widths: tuple[int, ...]) -> nn.Sequential:
    layers = [nn.Linear(*shape) for shape in pairwise(widths)]
    layers[-1].weight.data.zero_()
    return nn.Sequential(*(part for layer in layers for part in (nn.ReLU(inplace=True), layer)))[1:]


class PBSTrainer(Trainer):
    """One step is one decision of either seat. A truncated game counts as a draw."""

    network: nn.ModuleDict

    def __init__(self, game: Game, settings: PBSSettings, seed: int, device: torch.device) -> None:
        super().__init__(settings)
        self._game, self._settings, self._device = game, settings, device
        per_table = BELIEF.itemsize + 32 * FEATURES * settings.n_steps
        checks.fits_in_memory(
            "a rollout of tables times n_steps steps", settings.tables * per_table
        )
        self._rng = np.random.default_rng(seed)
        torch.manual_seed(seed)
        outputs = {"policy": ACTIONS, "value": PLACEMENT_COUNT}
        self.network = nn.ModuleDict(
            {name: _dense((FEATURES, *settings.hidden, width)) for name, width in outputs.items()}
        ).to(device)
        optimizer, arguments = optimizer_of(settings)
        self.optimizer = optimizer(self.network.parameters(), **arguments)
        self._batch = game.batch(settings.tables, seed)
        self._step = self._batch.reset()
        self._beliefs = first_beliefs(game, self._step.observation, game.options["max_turns"])
        self._unjudged: list[_Turn] = []

    def _tensor(self, values: object) -> Tensor:
        return torch.as_tensor(values, device=self._device)

    def _logits(self, features: Floats, outputs: Ints) -> Tensor:
        logits: Tensor = self.network["policy"](self._tensor(features))
        return logits.gather(1, self._tensor(outputs))

    def _values(self, features: Floats) -> Tensor:
        """It has a value for each placement, and the features start with their chances."""
        inputs = self._tensor(features)
        values: Tensor = self.network["value"](inputs) * inputs[:, :PLACEMENT_COUNT]
        return values.sum(dim=1)

    @torch.no_grad()
    def _play(self) -> _Turn:
        beliefs, settings, legal = self._beliefs, self._settings, self._step.action_mask
        rolls, real, tables = (
            rolls_in(self._step.observation),
            real_rows(beliefs),
            range(len(legal)),
        )
        described = describe_types(beliefs, rolls)
        all_logits = self._logits(*described).cpu().numpy()
        noisy, logits = noisy_policies(beliefs, all_logits, legal), all_logits[real]
        ahead, worth = look_ahead(beliefs, noisy, legal, rolls), np.zeros_like(logits)
        values = self._values(ahead.features).cpu().numpy().clip(-1, 1)
        worth[legal] = ahead.ends + ahead.goes_on * values

        ent_coef = float(
            np.interp(self.annealing, (0, 1), (settings.last_ent_coef, settings.ent_coef))
        )
        stepped = (settings.kl_coef * logits + worth) / (settings.kl_coef + ent_coef)
        policy = masked_softmax(logits, legal)
        expected = (policy * worth).sum(axis=1)
        actions = (noisy[:, REAL] / self._rng.exponential(size=legal.shape)).argmax(axis=1)
        played = legal.cumsum().reshape(legal.shape)[tables, actions] - 1

        others, self._step = 1 - self._step.seat, self._batch.step(actions)
        is_over = self._step.terminated | self._step.truncated
        advance(beliefs, noisy, actions, rolls)
        new_games = self._step.observation[is_over]
        beliefs[is_over] = first_beliefs(self._game, new_games, self._game.options["max_turns"])
        return _Turn(
            *(array[real] for array in described),
            legal,
            masked_softmax(stepped, legal),
            expected,
            worth.max(axis=1, where=legal, initial=-1) - expected,
            (policy[tables, actions] / noisy[tables, REAL, actions]).clip(max=1),
            ahead.features[played],
            values[played],
            is_over,
            self._step.rewards[tables, others].astype(np.float32),
        )

    def _iterate(self) -> dict[str, float]:
        settings = self._settings
        turns = self._unjudged + [self._play() for _ in range(settings.n_steps)]
        self.steps += settings.tables * settings.n_steps
        self._unjudged = turns[-2:]  # a turn's target comes from its seat's next turn
        if len(turns) <= 2:
            return {}
        rollout = _Turn(*map(np.stack, zip(*turns, strict=True)))
        targets = _value_targets(rollout, settings.td_lambda).ravel()
        flat = _Turn(*(array[:-2].reshape(-1, *array.shape[2:]) for array in rollout))
        for group in self.optimizer.param_groups:
            group["lr"] = self.learning_rate
        losses, shuffled = [], self._rng.permutation(len(targets))
        for start in range(0, len(targets), settings.batch_size):
            batch = shuffled[start : start + settings.batch_size]
            logits = self._logits(flat.features[batch], flat.outputs[batch])
            logits = logits.masked_fill(self._tensor(~flat.legal[batch]), -1e9)
            policy_loss = nn.functional.kl_div(
                logits.log_softmax(dim=1), self._tensor(flat.wanted[batch]), reduction="batchmean"
            )
            errors = self._values(flat.features_after[batch]) - self._tensor(targets[batch])
            value_loss = (errors.square() * self._tensor(~flat.is_over[batch])).mean()
            self.optimizer.zero_grad()
            torch.autograd.backward(policy_loss + value_loss)
            self.optimizer.step()
            losses.append((policy_loss.item(), value_loss.item()))
        policy_losses, value_losses = zip(*losses, strict=True)
        return {
            "train/policy_loss": float(np.mean(policy_losses)),
            "train/value_loss": float(np.mean(value_losses)),
            "train/regret": float(flat.regret.mean()),
        }

    def checkpoint(self) -> Checkpoint:
        layers = [
            layer for layer in self.network["policy"].children() if isinstance(layer, nn.Linear)
        ]
        names = [*(f"encoder.{index}" for index in range(len(layers) - 1)), "actions"]
        weights = {
            f"{name}.{part}": copy_of(values)
            for name, layer in zip(names, layers, strict=True)
            for part, values in layer.named_parameters()
        }
        return Checkpoint(self._game, "rivals_only", PUBLIC_BELIEF, weights)


def _value_targets(rollout: _Turn, td_lambda: float) -> Floats:
    """Retrace(λ), along each seat's own turns. The last two turns get none."""
    targets = rollout.value_after.copy()
    for turn in reversed(range(len(targets) - 2)):
        next_own = turn + 2
        error = (targets[next_own] - rollout.value_after[next_own]) * ~rollout.is_over[next_own]
        ahead = rollout.expected[next_own] + td_lambda * rollout.on_policy[next_own] * error
        targets[turn] = np.where(rollout.is_over[turn + 1], rollout.others_return[turn + 1], ahead)
    return targets[:-2]
