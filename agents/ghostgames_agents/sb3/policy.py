"""An actor and a critic on one shared memory."""

import copy
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from math import prod
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from sb3_contrib.common.maskable.distributions import (
    MaskableCategoricalDistribution,
    MaskableDistribution,
)
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import CombinedExtractor, MlpExtractor, create_mlp
from stable_baselines3.common.type_aliases import PyTorchObs, Schedule
from torch import Tensor, nn

from ghostgames_agents.networks.cell_names import cell_class, trust_cell
from ghostgames_agents.networks.recurrence import new_cell, run_cell, state_size
from ghostgames_agents.sb3.categorical import QuickCategorical
from ghostgames_env.engine import InputError, checks

Array: TypeAlias = NDArray[Any]
_MAX_WIDTH = 100_000


class Unrolled(NamedTuple):
    """Rows go by step, then by sequence."""

    distribution: MaskableDistribution
    values: Tensor  # (rows,)
    remembered: Tensor  # (rows, memory_size): the cell's output
    memory: Tensor  # (sequences, memory_width), after the last step


def dense_layers(inputs: int, widths: Sequence[int]) -> list[tuple[int, int]]:
    """Each layer's inputs and outputs."""
    return list(pairwise([inputs, *widths]))


def recurrent_layers(
    inputs: int, encoder: Sequence[int], cell: str, memory_size: int, trunk: Sequence[int]
) -> list[tuple[int, int]]:
    """Any other cell is taken to be as large as a GRU."""
    encoded, gates = [inputs, *encoder][-1], memory_size * (4 if cell == "lstm" else 3)
    in_cell = [(encoded, gates), (memory_size, gates)]
    return [*dense_layers(inputs, encoder), *in_cell, *dense_layers(encoded + memory_size, trunk)]


def full_policy_kwargs(model: Mapping[str, Any]) -> dict[str, Any]:
    """From a model's attributes: what the user gave, and what its environment called for."""
    given = model["policy_kwargs"]
    found = {"last_action": True} if model.get("hides_own_action") else {}
    return {**found, **given, "label_shape": given.get("label_shape") or model.get("label_shape")}


class MaskableRecurrentPolicy(MaskableActorCriticPolicy):
    """Features pass through `encoder` into the cell, and with its output through `trunk`.

    cell: "gru", "lstm", "mingru", "complex", "delta" or "transformer"; or your own, as a class or
        as "module:Class".
    memory_size: the cell's outputs.
    last_action: carry the last action in the memory, and give it to the next step as a feature.
    encoder, trunk: widths of dense layers that actor and critic share. `net_arch` adds their own.
    label_shape: (targets, classes), to predict the environment's `labels()` from the memory.
    Other arguments are those of sb3-contrib's maskable policies.
    """

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        lr_schedule: Schedule,
        cell: str | type[nn.Module] = "gru",
        memory_size: int = 96,
        encoder: Sequence[int] = (128,),
        trunk: Sequence[int] = (128,),
        label_shape: tuple[int, int] | None = None,
        last_action: bool = False,
        **arguments: Any,
    ) -> None:
        self.cell_kind, self._given_cell = trust_cell(cell), cell
        self.last_action, self._action_width = checks.flag("last_action", last_action), 0
        if self.last_action:
            if not isinstance(action_space, spaces.Discrete):
                raise checks.refuse("with last_action, the action space", "Discrete", action_space)
            self._action_width = int(action_space.n)
        self.memory_size = checks.integer("memory_size", memory_size, 1, _MAX_WIDTH)
        self.encoder_widths = checks.integers("encoder", encoder, range(100), 1, _MAX_WIDTH)
        self.trunk_widths = checks.integers("trunk", trunk, range(100), 1, _MAX_WIDTH)
        self.label_shape = label_shape
        self._last_memory: Array = np.empty(0)
        if not arguments.get("share_features_extractor", True):
            raise InputError("actor and critic share one memory, and so one features extractor")
        defaults: dict[str, Any] = {"net_arch": [], "activation_fn": nn.ReLU}
        if isinstance(observation_space, spaces.Dict):
            defaults["features_extractor_class"] = CombinedExtractor
        super().__init__(observation_space, action_space, lr_schedule, **defaults | arguments)

    def _build_mlp_extractor(self) -> None:
        shape = self.encoder_widths, self.cell_kind, self.memory_size, self.trunk_widths
        inputs = self.features_dim + self._action_width
        weights = sum(map(prod, recurrent_layers(inputs, *shape)))
        checks.fits_in_memory("the network", 4 * weights)
        self.encoder, encoded = self._dense(inputs, self.encoder_widths)
        self.cell = new_cell(cell_class(self.cell_kind), encoded, self.memory_size)
        self.trunk, latent = self._dense(encoded + self.memory_size, self.trunk_widths)
        self.mlp_extractor = MlpExtractor(latent, self.net_arch, self.activation_fn, self.device)
        # Even without labels it has its place, since a saved optimiser goes by the weights' order.
        self.register_module("label_net", None)
        if self.label_shape:
            self.label_net = nn.Linear(self.memory_size, prod(self.label_shape))

    def add_label_net(self, label_shape: tuple[int, int]) -> None:
        """For a policy that was made without one."""
        self.label_shape = label_shape
        self.label_net = nn.Linear(self.memory_size, prod(label_shape), device=self.device)
        first, *others = self.optimizer.param_groups
        elsewhere = {weights for group in others for weights in group["params"]}
        first["params"] = [weights for weights in self.parameters() if weights not in elsewhere]

    def _dense(self, inputs: int, widths: list[int]) -> tuple[nn.Sequential, int]:
        layers = nn.Sequential(*create_mlp(inputs, 0, widths, self.activation_fn))
        if self.ortho_init:
            layers.apply(partial(self.init_weights, gain=np.sqrt(2)))
        return layers, [inputs, *widths][-1]

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {
            "cell": self._given_cell,
            "last_action": self.last_action,
            "memory_size": self.memory_size,
            "encoder": self.encoder_widths,
            "trunk": self.trunk_widths,
            "label_shape": self.label_shape,
        }

    def blank_memory(self, sequences: int) -> Tensor:
        """The cell's state, and then any last action, one-hot."""
        width = state_size(self.cell, self.memory_size) + self._action_width
        return torch.zeros(sequences, width, device=self.device)

    def unroll(
        self,
        observation: PyTorchObs,
        memory: Tensor,
        starts: Tensor,
        masks: Any = None,
        actions: Tensor | None = None,
    ) -> Unrolled:
        """Run sequences from `memory`, forgetting wherever the (steps, sequences) `starts` hold.

        With `last_action`, a run of several steps needs the `actions` that were taken in them,
        and the memory that it returns goes on through `after_acting`.
        """
        features: Any = self.extract_features(observation)
        keeps = 1 - starts.to(memory.dtype)[..., None]
        if self.last_action:
            memory, last = memory.tensor_split([-self._action_width], dim=1)
            if len(starts) > 1:
                if actions is None:
                    raise InputError("with last_action, a run of several steps needs its actions")
                last = torch.cat([last, self._one_hot(actions)[: -len(memory)]])
            features = torch.cat([features, last * keeps.flatten(0, 1)], dim=1)
        encoded = self.encoder(features)
        by_step = encoded.view(*starts.shape, -1)
        outputs, memory = run_cell(self.cell, by_step, memory, keeps, self.memory_size)
        if self.last_action:
            memory = nn.functional.pad(memory, (0, self._action_width))
        remembered = outputs.flatten(0, 1)
        actor, critic = self.mlp_extractor(self._latent(encoded, remembered))
        values = self.value_net(critic).flatten()
        return Unrolled(self._distribution(actor, masks), values, remembered, memory)

    def after_acting(self, memory: Tensor, actions: Tensor) -> Tensor:
        """The memory that `unroll` returned, with the actions then taken if it carries them."""
        if not self.last_action:
            return memory
        return torch.cat([memory[:, : -self._action_width], self._one_hot(actions)], dim=1)

    def _one_hot(self, actions: Tensor) -> Tensor:
        return nn.functional.one_hot(actions.flatten().long(), self._action_width).float()

    def _latent(self, encoded: Tensor, remembered: Tensor) -> Tensor:
        latent: Tensor = self.trunk(torch.cat([encoded, remembered], dim=1))
        return latent

    def _distribution(self, latent: Tensor, masks: Any) -> MaskableDistribution:
        # A copy, since a policy that held on to its gradients' graph could not be deep-copied.
        distribution = copy.copy(self.action_dist)
        if isinstance(distribution, MaskableCategoricalDistribution):
            distribution.distribution = QuickCategorical(self.action_net(latent), masks)
        else:
            distribution.proba_distribution(self.action_net(latent)).apply_masking(masks)
        return distribution

    def label_logits(self, remembered: Tensor) -> Tensor:
        """(rows, targets, classes)."""
        assert self.label_shape
        logits: Tensor = self.label_net(remembered)
        return logits.view(-1, *self.label_shape)

    def predict(
        self,
        observation: Array | dict[str, Array],
        state: tuple[Array, ...] | None = None,
        episode_start: Array | None = None,
        deterministic: bool = False,
        action_masks: Array | None = None,
    ) -> tuple[Array, tuple[Array, ...]]:
        """Actions, and the `state` to give to the next call.

        With neither `state` nor `episode_start`, the memory is blank. With `episode_start` alone
        it goes on from the last call, since sb3-contrib's masked evaluation drops the state.
        """
        self.set_training_mode(False)
        inputs, is_batch = self.obs_to_tensor(observation)
        rows = len(next(iter(inputs.values())) if isinstance(inputs, dict) else inputs)
        if state is None and episode_start is not None and len(self._last_memory) == rows:
            state = (self._last_memory,)
        memory = self.blank_memory(rows) if state is None else self._tensor(state[0])
        starts = self._tensor(np.zeros(rows) if episode_start is None else episode_start)
        with torch.no_grad():
            step = self.unroll(inputs, memory, starts.view(1, rows), action_masks)
            chosen = step.distribution.get_actions(deterministic)
        actions = chosen.cpu().numpy().reshape(-1, *self.action_space.shape or ())
        self._last_memory = self.after_acting(step.memory, chosen).cpu().numpy()
        return actions if is_batch else actions.squeeze(axis=0), (self._last_memory.copy(),)

    def _tensor(self, values: Array) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32, device=self.device)

    def _needs_memory(self, *arguments: Any, **keywords: Any) -> Any:
        raise NotImplementedError("a recurrent policy needs its memory: use predict() or unroll()")

    forward = evaluate_actions = get_distribution = predict_values = _needs_memory
