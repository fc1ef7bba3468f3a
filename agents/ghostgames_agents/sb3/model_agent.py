"""A Stable-Baselines3 model as an agent. Unlike a checkpoint, opening a .zip runs pickle."""

import copy
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.save_util import load_from_zip_file
from torch import Tensor, nn

from ghostgames_agents.networks.policy_agent import PolicyAgent, Stacked, checked_recall
from ghostgames_agents.sb3.policy import MaskableRecurrentPolicy, full_policy_kwargs
from ghostgames_env import Game
from ghostgames_env.engine import RECALL_BLOCK, Floats, InputError, checks, user_path

_PADDINGS = ("zero", "reset")


def live_agent(model: object, game: Game) -> PolicyAgent:
    """It shares the model's weights, so it plays as the model does at that moment."""
    policy = getattr(model, "policy", None) if isinstance(model, BaseAlgorithm) else model
    if not isinstance(policy, BasePolicy):
        raise checks.refuse("an agent from Stable-Baselines3", "a model or its policy", model)
    name = type(model).__name__
    try:
        recall = "perfect" if _saw_beliefs(vars(model), game) else None
        agent = _agent(policy, game, recall)
    except InputError as error:
        raise InputError(f"{name} cannot play: {error}") from None
    normalizer = model.get_vec_normalize_env() if isinstance(model, BaseAlgorithm) else None
    _warn_if_scaled(name, policy, game, normalizer is not None and normalizer.norm_obs)
    return agent


def saved_agent(
    location: str,
    game: Game,
    recall: str | None = None,
    deterministic: bool | None = None,
    padding: str | None = None,
) -> PolicyAgent:
    """padding: that of stacked frames, "zero" or "reset", as in FrameStackObservation."""
    try:
        policy, data = _read_policy(location)
        view = None if recall is None else checked_recall(game, recall)
        agent = _agent(policy, game, view, deterministic, padding)
    except Exception as error:  # pickle may raise anything
        cause = error if isinstance(error, InputError) else repr(error)
        raise InputError(f"cannot load the SB3 model {location!r}: {cause}") from error
    last = data.get("_last_obs")
    is_scaled = last is not None and not ((last >= 0) & (last <= 1)).all()
    _warn_if_scaled(location, policy, game, is_scaled)
    if not recall and _saw_beliefs(data, game) and "perfect" not in str(game.options["recall"]):
        warnings.warn(
            f"{location} was trained with recall='perfect', and is playing without it; "
            f"write {location}:recall=perfect, or :recall=none if that is meant",
            stacklevel=1,
        )
    return agent


def _agent(
    policy: Any,
    game: Game,
    recall: str | None,
    deterministic: bool | None = None,
    padding: str | None = None,
) -> PolicyAgent:
    frames, logits = _frames(policy, game), _Logits(policy)
    if not all(weights.isfinite().all() for weights in policy.parameters()):
        raise InputError("its weights are not finite")
    greedy = logits.are_action_values if deterministic is None else deterministic
    if padding is not None and frames == 1:
        raise InputError("it stacks no frames, so it takes no padding")
    repeats = padding is not None and checks.choice("padding", padding, _PADDINGS) == "reset"
    return PolicyAgent(
        game, Stacked(logits, frames, game.observation_size, repeats), recall, greedy
    )


def _read_policy(location: str) -> tuple[Any, Mapping[str, Any]]:
    """The policy alone, which spares us knowing the algorithm, and the model's attributes."""
    unused = dict.fromkeys(("learning_rate", "lr_schedule", "clip_range", "exploration_schedule"))
    data, parameters, _ = load_from_zip_file(
        user_path(location), custom_objects=unused, device="cpu"
    )
    if not data or "policy" not in parameters:
        raise InputError("it holds no model")
    given = data["policy_kwargs"]
    if issubclass(data["policy_class"], MaskableRecurrentPolicy):
        given = full_policy_kwargs(data)
    # Building a policy draws first weights, which must not disturb a training run.
    with torch.random.fork_rng(devices=[]):
        policy = data["policy_class"](
            data["observation_space"], data["action_space"], lambda _: 0, **given
        )
    policy.load_state_dict(parameters["policy"])
    return policy, data


def _saw_beliefs(attributes: Mapping[str, Any], game: Game) -> bool:
    """Told from the last observations of its training, which every SB3 model keeps."""
    last, block = attributes.get("_last_obs"), game.observation_layout.get(RECALL_BLOCK)
    is_batch = isinstance(last, np.ndarray) and last.ndim == 2
    return block is not None and is_batch and bool(np.any(np.asarray(last)[:, block] > 0))


def _warn_if_scaled(name: str, policy: Any, game: Game, is_scaled: bool) -> None:
    seen = policy.observation_space
    if is_scaled or seen.low.any() or (seen.high != 1).any():
        warnings.warn(
            f"{name} was trained on scaled observations, as under VecNormalize or "
            f"NormalizeObservation, but gets those of {game.id} as they are, so it will play badly",
            stacklevel=1,
        )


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
