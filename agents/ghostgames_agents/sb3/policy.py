"""Our recurrent network as a policy of Stable-Baselines3."""

import copy
from collections.abc import Mapping, Sequence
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
from stable_baselines3.common.torch_layers import CombinedExtractor, MlpExtractor
from stable_baselines3.common.type_aliases import PyTorchObs, Schedule
from torch import Tensor, nn

from ghostgames_agents.networks.actor_critic import RecurrentBody, Shape
from ghostgames_agents.networks.cell_names import trust_cell
from ghostgames_agents.sb3.categorical import QuickCategorical
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError

Array: TypeAlias = NDArray[Any]
_MAX_WIDTH = 100_000


class Unrolled(NamedTuple):
    """Rows go by step, then by sequence."""

    distribution: MaskableDistribution
    values: Tensor  # (rows,)
    remembered: Tensor  # (rows, memory_size): the cell's output
    memory: Tensor  # (sequences, memory_width), after the last step


def full_policy_kwargs(model: Mapping[str, Any]) -> dict[str, Any]:
    """From a model's attributes: what the user gave, and what its environment called for."""
    given = model["policy_kwargs"]
    found = {"last_action": True} if model.get("hides_own_action") else {}
    return {**found, **given, "label_shape": given.get("label_shape") or model.get("label_shape")}


class MaskableRecurrentPolicy(MaskableActorCriticPolicy, RecurrentBody):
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
        self.last_action = checks.flag("last_action", last_action)
        if self.last_action and not isinstance(action_space, spaces.Discrete):
            raise checks.refuse("with last_action, the action space", "Discrete", action_space)
        self.label_shape, self.shape = (
            label_shape,
            Shape(
                0,  # until the features extractor tells
                checks.integers("encoder", encoder, range(100), 1, _MAX_WIDTH),
                trust_cell(cell),
                checks.integer("memory_size", memory_size, 1, _MAX_WIDTH),
                checks.integers("trunk", trunk, range(100), 1, _MAX_WIDTH),
                spaces.flatdim(action_space) * self.last_action,
            ),
        )
        self._given_cell = cell
        self._last_memory: Array = np.empty(0)
        if not arguments.get("share_features_extractor", True):
            raise InputError("actor and critic share one memory, and so one features extractor")
        defaults: dict[str, Any] = {"net_arch": [], "activation_fn": nn.ReLU}
        if isinstance(observation_space, spaces.Dict):
            defaults["features_extractor_class"] = CombinedExtractor
        super().__init__(observation_space, action_space, lr_schedule, **defaults | arguments)

    def _build_mlp_extractor(self) -> None:
        shape, gain = self.shape._replace(inputs=self.features_dim), 2**0.5 * self.ortho_init
        latent = self.build_body(shape, self.label_shape, self.activation_fn, gain)
        self.mlp_extractor = MlpExtractor(latent, self.net_arch, self.activation_fn, self.device)
        self.build_label_net()

    def add_label_net(self, label_shape: tuple[int, int]) -> None:
        """For a policy that was made without one."""
        self.label_shape = label_shape
        self.build_label_net()
        self.label_net.to(self.device)
        first, *others = self.optimizer.param_groups
        elsewhere = {weights for group in others for weights in group["params"]}
        first["params"] = [weights for weights in self.parameters() if weights not in elsewhere]

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {
            "cell": self._given_cell,
            "last_action": self.last_action,
            "memory_size": self.shape.memory_size,
            "encoder": self.shape.encoder,
            "trunk": self.shape.trunk,
            "label_shape": self.label_shape,
        }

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
        latent, remembered, memory = self.remember(features, memory, starts, actions)
        actor, critic = self.mlp_extractor(latent)
        values = self.value_net(critic).flatten()
        return Unrolled(self._distribution(actor, masks), values, remembered, memory)

    def _distribution(self, latent: Tensor, masks: Any) -> MaskableDistribution:
        # A copy, since a policy that held on to its gradients' graph could not be deep-copied.
        distribution = copy.copy(self.action_dist)
        if isinstance(distribution, MaskableCategoricalDistribution):
            distribution.distribution = QuickCategorical(self.action_net(latent), masks)
        else:
            distribution.proba_distribution(self.action_net(latent)).apply_masking(masks)
        return distribution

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
