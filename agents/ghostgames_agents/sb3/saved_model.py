"""A Stable-Baselines3 .zip as an agent. Unlike a checkpoint, opening one runs pickle."""

import warnings
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from stable_baselines3.common.save_util import load_from_zip_file

from ghostgames_agents.networks.policy_agent import PolicyAgent, Stacked
from ghostgames_agents.sb3.policy import MaskableRecurrentPolicy
from ghostgames_env import Game
from ghostgames_env.engine import Floats, InputError


def load_saved_model(game: Game, location: str) -> PolicyAgent:
    try:
        policy = _read_policy(location)
        frames = _frames(policy, game)
        logits = _Logits(policy)
    except Exception as error:  # pickle may raise anything
        cause = error if isinstance(error, InputError) else repr(error)
        raise InputError(f"cannot load the SB3 model {location!r}: {cause}") from error
    stacked = Stacked(logits, frames, game.observation_size)
    return PolicyAgent(game, stacked, recall=None, deterministic=logits.are_action_values)


def _read_policy(location: str) -> Any:
    """The policy alone, which spares us knowing the algorithm."""
    unused = dict.fromkeys(("learning_rate", "lr_schedule", "clip_range", "exploration_schedule"))
    data, parameters, _ = load_from_zip_file(location, custom_objects=unused, device="cpu")
    if not data or "policy" not in parameters:
        raise InputError("it holds no model")
    # Building a policy draws first weights, which must not disturb a training run.
    with torch.random.fork_rng(devices=[]):
        policy = data["policy_class"](
            data["observation_space"], data["action_space"], lambda _: 0, **data["policy_kwargs"]
        )
    weights: Any = parameters["policy"]
    policy.load_state_dict({name: w for name, w in weights.items() if "label_net" not in name})
    if data.get("_last_original_obs") is not None:
        warnings.warn(
            f"{location} was trained under VecNormalize, whose statistics it does not hold; "
            "if they scaled its observations, it will play badly",
            stacklevel=1,
        )
    if not all(weights.isfinite().all() for weights in policy.parameters()):
        raise InputError("its weights are not finite")
    policy.set_training_mode(False)
    return policy


def _frames(policy: Any, game: Game) -> int:
    seen, size = policy.observation_space, game.observation_size
    if not isinstance(seen, spaces.Box) or len(seen.shape) != 1 or seen.shape[0] % size:
        raise InputError(f"it observes {seen}, but {game.id} gives {size} floats a frame")
    if policy.action_space != spaces.Discrete(game.num_actions):
        raise InputError(f"it acts in {policy.action_space}, not Discrete({game.num_actions})")
    return int(seen.shape[0] // size)


class _Logits:
    def __init__(self, policy: Any) -> None:
        self._policy, self.memory_width = policy, 0
        self.are_action_values = hasattr(policy, "q_net")
        if isinstance(policy, MaskableRecurrentPolicy):
            self.memory_width = policy.blank_memory(0).shape[1]
        elif isinstance(policy, RecurrentActorCriticPolicy):
            self.memory_width = 2 * policy.lstm_actor.num_layers * policy.lstm_actor.hidden_size
        elif not (self.are_action_values or hasattr(policy, "get_distribution")):
            raise InputError(f"its {type(policy).__name__} is no actor-critic or DQN policy")

    @torch.no_grad()
    def __call__(self, observation: Floats, memory: Floats) -> tuple[Floats, Floats]:
        policy, rows = self._policy, len(observation)
        if not rows:
            return np.empty((0, policy.action_space.n), np.float32), memory
        inputs, kept = torch.tensor(observation), torch.tensor(memory)
        if self.are_action_values:
            return policy.q_net(inputs).numpy(), memory
        choice: Any
        if isinstance(policy, MaskableRecurrentPolicy):
            choice, _, _, kept = policy.unroll(inputs, kept, torch.zeros(1, rows))
        elif isinstance(policy, RecurrentActorCriticPolicy):
            by_part = kept.view(rows, 2, policy.lstm_actor.num_layers, -1).permute(1, 2, 0, 3)
            output, state = by_part.contiguous()
            choice, parts = policy.get_distribution(inputs, (output, state), torch.zeros(rows))
            kept = torch.stack(parts).permute(2, 0, 1, 3).flatten(1)
        else:
            choice = policy.get_distribution(inputs)
        return choice.distribution.logits.numpy(), kept.numpy()
