"""A Stable-Baselines3 model as an agent, on the inputs that it learnt from."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.vec_env import VecFrameStack, unwrap_vec_wrapper
from torch import Tensor, nn

from ghostgames_agents.networks.cell_names import trust_cell
from ghostgames_agents.networks.policy_agent import Policy, PolicyAgent, Stacked, checked_recall
from ghostgames_agents.sb3 import model_file, model_inputs
from ghostgames_agents.sb3.model_inputs import Attributes, Normalized
from ghostgames_agents.sb3.policy import MaskableRecurrentPolicy, full_policy_kwargs
from ghostgames_env import Game
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.files import user_path
from ghostgames_env.utils.types import Floats

_PADDINGS = ("zero", "reset")


def live_agent(model: object, game: Game) -> PolicyAgent:
    """It shares the model's weights and normaliser, and so plays as the model does just then."""
    policy = getattr(model, "policy", None) if isinstance(model, BaseAlgorithm) else model
    if not isinstance(policy, BasePolicy):
        raise checks.refuse("an agent from Stable-Baselines3", "a model or its policy", model)
    attributes, normalizer, padding = vars(model), None, None
    if isinstance(model, BaseAlgorithm) and model.env is not None:
        attributes = attributes | {"action_space": model.env.action_space}
        normalizer = vars(wrapper) if (wrapper := model.get_vec_normalize_env()) else None
        if unwrap_vec_wrapper(model.env, VecFrameStack):
            padding = "zero" if policy.observation_space.shape != (game.observation_size,) else None
        elif model.env.has_attr("padding_type"):
            (padding,) = model.env.get_attr("padding_type", [0])
    try:
        return _agent(policy, attributes, game, normalizer, padding=padding)
    except InputError as error:
        raise InputError(f"{type(model).__name__} cannot play: {error}") from None


@contextmanager
def _loading(location: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a damaged file may raise anything
        cause = error if isinstance(error, InputError) else repr(error)
        raise InputError(f"cannot load the SB3 model {location!r}: {cause}") from error


def saved_game(location: str) -> Game | None:
    with _loading(location):
        return model_inputs.stamped_game(model_file.read_attributes(user_path(location)))


def saved_agent(
    location: str,
    game: Game,
    recall: str | None = None,
    deterministic: bool | None = None,
    padding: str | None = None,
    normalizer: str | None = None,
    trust: str | Sequence[str] = (),
) -> PolicyAgent:
    """docs/recurrent_ppo.md explains the settings."""
    with _loading(location):
        for name in trust.split("+") if isinstance(trust, str) else trust:
            trust_cell(name, "class")
        attributes = model_file.read_attributes(user_path(location))
        kind, given = attributes["policy_class"], model_file.policy_arguments(attributes)
        if issubclass(kind, MaskableRecurrentPolicy):
            given = full_policy_kwargs(attributes | {"policy_kwargs": given})
        # Building a policy draws first weights, which must not disturb a training run.
        with torch.random.fork_rng(devices=[]):
            policy = kind(
                attributes["observation_space"], attributes["action_space"], lambda _: 0, **given
            )
        policy.load_state_dict(model_file.read_weights(user_path(location)))
        scaling = None if normalizer is None else model_file.read_normalizer(user_path(normalizer))
        if scaling and scaling["norm_obs"] and not model_inputs.was_normalized(attributes):
            raise InputError("it learnt from unscaled observations, so it takes no normalizer")
        return _agent(policy, attributes, game, scaling, recall, deterministic, padding)


def _agent(
    policy: Any,
    model: Attributes,
    game: Game,
    normalizer: Attributes | None,
    recall: str | None = None,
    deterministic: bool | None = None,
    padding: str | None = None,
) -> PolicyAgent:
    if (home := model_inputs.stamped_game(model)) and home.id != game.id:
        raise InputError(f"it plays {home.id!r}, not {game.id!r}")
    frames, logits = _frames(policy, game), _Logits(policy)
    if not all(weights.isfinite().all() for weights in policy.parameters()):
        raise InputError("its weights are not finite")
    if policy.observation_space.low.any() or (policy.observation_space.high != 1).any():
        raise InputError(
            "a wrapper scaled its observations beyond our reach; train under VecNormalize"
        )
    normalizer = normalizer if normalizer and normalizer["norm_obs"] else None
    if not normalizer and model_inputs.was_normalized(model):
        raise InputError(
            "it learnt from scaled observations; save its VecNormalize, and add to the model's "
            "path the setting :normalizer=FILE"
        )
    if padding is not None and frames == 1:
        raise InputError("it stacks no frames, so it takes no padding")
    if padding is None:
        padding = model_inputs.padding_in_training(model, game) if frames > 1 else "zero"

    def normalized(inner: Policy, size: int) -> Policy:
        return (
            Normalized(inner, normalizer)
            if normalizer and normalizer["obs_rms"].mean.size == size
            else inner
        )

    repeats, size = checks.choice("padding", padding, _PADDINGS) == "reset", game.observation_size
    if normalizer and normalizer["obs_rms"].mean.size not in (size, frames * size):
        raise InputError("its normalizer is for observations of another size")
    # The normaliser lay either outside the stack of frames, or within it.
    whole = normalized(logits, frames * size)
    if frames > 1:
        whole = normalized(Stacked(whole, frames, size, repeats), size)
    view = checked_recall(game, recall) if recall else model_inputs.recall_in_training(model, game)
    agent = PolicyAgent(
        game, whole, view, logits.are_action_values if deterministic is None else deterministic
    )
    agent.trained_on, agent.trained_with = (
        home,
        ("labels",) * bool(getattr(policy, "label_shape", None)),
    )
    return agent


def _frames(policy: Any, game: Game) -> int:
    seen, size = policy.observation_space, game.observation_size
    if not isinstance(seen, spaces.Box) or len(seen.shape) != 1 or seen.shape[0] % size:
        raise InputError(f"it observes {seen}, but {game.id} gives {size} floats a frame")
    if policy.action_space != spaces.Discrete(game.num_actions):
        raise InputError(f"it acts in {policy.action_space}, not Discrete({game.num_actions})")
    return int(seen.shape[0] // size)


class _Logits:
    def __init__(self, policy: Any) -> None:
        # A policy keeps its latest distribution, which its training may be using. This twin shares
        # the layers but keeps its own, and so can also be copied and pickled after an update.
        self._policy, self.memory_width = copy.copy(policy), 0
        self._policy.optimizer = None
        if hasattr(policy, "action_dist"):
            self._policy.action_dist = copy.copy(policy.action_dist)
            self._policy.action_dist.distribution = None
        self.last_action = isinstance(policy, MaskableRecurrentPolicy) and policy.last_action
        self.are_action_values = hasattr(policy, "q_net")
        if isinstance(policy, MaskableRecurrentPolicy):
            self.memory_width = policy.blank_memory(0).shape[1]
        elif isinstance(policy, RecurrentActorCriticPolicy):
            self.memory_width = 2 * policy.lstm_actor.num_layers * policy.lstm_actor.hidden_size
        elif not (self.are_action_values or hasattr(policy, "get_distribution")):
            raise InputError(f"its {type(policy).__name__} is no actor-critic or DQN policy")

    def __call__(self, observation: Floats, memory: Floats) -> tuple[Floats, Floats]:
        policy = self._policy
        if not len(observation):
            return np.empty((0, policy.action_space.n), np.float32), memory
        inputs, kept = (torch.tensor(part, device=policy.device) for part in (observation, memory))
        with _evaluating(policy), torch.no_grad():
            logits, kept = self._forward(inputs, kept)
        return logits.cpu().numpy(), kept.cpu().numpy()

    def _forward(self, inputs: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        policy, rows = self._policy, len(inputs)
        if self.are_action_values:
            return policy.q_net(inputs), memory
        choice: Any
        if isinstance(policy, MaskableRecurrentPolicy):
            choice, _, _, memory = policy.unroll(inputs, memory, inputs.new_zeros(1, rows))
        elif isinstance(policy, RecurrentActorCriticPolicy):
            by_part = memory.view(rows, 2, policy.lstm_actor.num_layers, -1).permute(1, 2, 0, 3)
            output, state = by_part.contiguous()
            choice, parts = policy.get_distribution(inputs, (output, state), inputs.new_zeros(rows))
            memory = torch.stack(parts).permute(2, 0, 1, 3).flatten(1)
        else:
            choice = policy.get_distribution(inputs)
        return choice.distribution.logits, memory


@contextmanager
def _evaluating(policy: nn.Module) -> Iterator[None]:
    """No dropout, and no update of a norm's statistics; afterwards each layer is as it was."""
    training = [layer for layer in policy.modules() if layer.training]
    for layer in training:
        layer.training = False
    try:
        yield
    finally:
        for layer in training:
            layer.training = True
