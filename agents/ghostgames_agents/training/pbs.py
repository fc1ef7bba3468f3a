"""Magnetic mirror descent on public belief states, for two-player Spooky Stairs.

A value network judges the belief after each legal action, so it sees what the action gives away
at once. A policy network then takes one step of mirror descent on those values.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ghostgames_agents.networks.checkpoint import Checkpoint
from ghostgames_agents.spooky_stairs.beliefs.events import KINDS, rolls_in
from ghostgames_agents.spooky_stairs.public_belief.agent import (
    PUBLIC_BELIEF,
    masked_softmax,
    noisy_policies,
    real_rows,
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
from ghostgames_agents.training.footprint import require_room_for
from ghostgames_agents.training.settings import PBSSettings
from ghostgames_agents.training.trainer import Trainer, copy_of, optimizer_of
from ghostgames_env import Game
from ghostgames_env.engine import Bools, Floats, Ints, checks
from ghostgames_env.games.spooky_stairs.board import ACTIONS, COVER, DIE, GHOST, HIGHEST_NUMBER

_ROLL_CHANCES = np.bincount(DIE)[1:] / len(DIE)
# Added to the chances that a step starts from, so that an action which was given up can return.
_FLOOR = 0.005


class _Turn(NamedTuple):
    """By table. In a rollout, by turn first."""

    features: Floats
    outputs: Ints
    legal: Bools
    wanted: Floats  # the policy after the step of mirror descent
    expected: Floats  # the mover's return under its policy
    regret: Floats  # how much more the best action promises
    on_policy: Floats  # the played action's chance without noise, as a share of that with it
    surprise: Floats  # the roll, one-hot, less each roll's chance
    features_after: Floats
    value_after: Floats
    luck_after: Floats
    is_over: Bools
    others_return: Floats


def _dense(widths: tuple[int, ...]) -> nn.Sequential:
    *hidden, last = (nn.Linear(*shape) for shape in pairwise(widths))
    last.weight.data.zero_()
    return nn.Sequential(*(part for each in hidden for part in (each, nn.ReLU(inplace=True))), last)


def values_of(network: nn.Module, features: Tensor) -> tuple[Tensor, Tensor]:
    """Also the luck: what each of the next two rolls would add. That takes noise off the targets.

    The network has a value for each placement, and the features start with their chances.
    """
    values, luck = network(features).tensor_split([PLACEMENT_COUNT], dim=1)
    return (values * features[:, :PLACEMENT_COUNT]).sum(dim=1), luck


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
        policy = FEATURES, *settings.hidden, ACTIONS
        value = FEATURES, *settings.hidden, PLACEMENT_COUNT + 2 * GHOST
        require_room_for([*pairwise(policy), *pairwise(value)], settings)
        networks = {"policy": _dense(policy), "value": _dense(value)}
        self.network = nn.ModuleDict(networks).to(device)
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

    def _values(self, features: Floats) -> tuple[Tensor, Tensor]:
        return values_of(self.network["value"], self._tensor(features))

    def _stepped(self, policy: Floats, worth: Floats) -> Floats:
        """Logits after a step of mirror descent."""
        settings, distances = self._settings, self._beliefs["distances"]
        ent_coef = np.interp(self.annealing, (0, 1), (settings.last_ent_coef, settings.ent_coef))
        # Less is at stake far from the top, where the same bonus would drown the values.
        nearest = distances.min(axis=1, where=distances > 0, initial=127, keepdims=True)
        ent_coefs = ent_coef * (HIGHEST_NUMBER / nearest).clip(max=1)
        pull = settings.kl_coef * np.log(policy + _FLOOR)
        return np.asarray((pull + worth) / (settings.kl_coef + ent_coefs), np.float32)

    @torch.no_grad()
    def _play(self) -> _Turn:
        beliefs, legal, options = self._beliefs, self._step.action_mask, self._game.options
        rolls, tables = rolls_in(self._step.observation), np.arange(len(legal))
        described, real = describe_types(beliefs, rolls), real_rows(beliefs)
        logits = self._logits(*described).cpu().numpy()
        noisy, policy = noisy_policies(beliefs, logits, legal), masked_softmax(logits[real], legal)

        ahead, worth = look_ahead(beliefs, noisy, legal, rolls), np.zeros_like(policy)
        values, luck = (each.cpu().numpy() for each in self._values(ahead.features))
        worth[legal] = ahead.ends + ahead.goes_on * values.clip(-1, 1)
        wanted = masked_softmax(self._stepped(policy, worth), legal)
        expected = (policy * worth).sum(axis=1)
        is_forced = options["cover_first"] & legal[:, KINDS == COVER].any(axis=1, keepdims=True)

        actions = (noisy[:, REAL] / self._rng.exponential(size=legal.shape)).argmax(axis=1)
        played = legal.cumsum().reshape(legal.shape)[tables, actions] - 1
        others, self._step = 1 - self._step.seat, self._batch.step(actions)
        is_over = self._step.terminated | self._step.truncated
        advance(beliefs, noisy, actions, rolls)
        new_games = self._step.observation[is_over]
        beliefs[is_over] = first_beliefs(self._game, new_games, options["max_turns"])
        return _Turn(
            features=described.features[real],
            outputs=described.outputs[real],
            legal=legal,
            wanted=wanted,
            expected=expected,
            regret=worth.max(axis=1, where=legal, initial=-1) - expected,
            on_policy=(policy[tables, actions] / noisy[tables, REAL, actions]).clip(max=1),
            surprise=((np.eye(GHOST)[rolls - 1] - _ROLL_CHANCES) * ~is_forced).astype(np.float32),
            features_after=ahead.features[played],
            value_after=values[played].clip(-1, 1),
            luck_after=luck[played],
            is_over=is_over,
            others_return=self._step.rewards[tables, others].astype(np.float32),
        )

    def _iterate(self) -> dict[str, float]:
        settings = self._settings
        turns = self._unjudged + [self._play() for _ in range(settings.n_steps)]
        self.steps += settings.tables * settings.n_steps
        self._unjudged = turns[-2:]  # a turn's target comes from its seat's next turn
        if len(turns) <= 2:
            return {}
        columns: list[Any] = [np.stack(column) for column in zip(*turns, strict=True)]
        targets, surprises = _value_targets(_Turn(*columns), settings.td_lambda)
        flat = _Turn(*(column[:-2].reshape(-1, *column.shape[2:]) for column in columns))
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
            values, luck = self._values(flat.features_after[batch])
            foreseen = values + (luck * self._tensor(surprises[batch])).sum(dim=1)
            errors = foreseen - self._tensor(targets[batch])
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


def _value_targets(rollout: _Turn, td_lambda: float) -> tuple[Floats, Floats]:
    """Retrace(λ) along each seat's own turns, and the next two surprises. Two turns get none."""
    goes_on = ~rollout.is_over
    surprises = np.dstack([rollout.surprise[1:-1], rollout.surprise[2:] * goes_on[1:-1, :, None]])
    foreseen = rollout.value_after.copy()
    foreseen[:-2] += (rollout.luck_after[:-2] * surprises).sum(axis=2)
    targets = foreseen.copy()
    for turn in reversed(range(len(targets) - 2)):
        next_own = turn + 2
        error = (targets[next_own] - foreseen[next_own]) * goes_on[next_own]
        ahead = rollout.expected[next_own] + td_lambda * rollout.on_policy[next_own] * error
        targets[turn] = np.where(goes_on[turn + 1], ahead, rollout.others_return[turn + 1])
    return targets[:-2].ravel(), surprises.reshape(-1, 2 * GHOST)
