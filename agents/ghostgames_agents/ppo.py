"""MaskablePPO on the batch engine. Needs the [train] extra."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback

from ghostgames_agents.network import Layer, NetworkAgent
from ghostgames_env import Game
from ghostgames_env.core.agent_loading import AgentLike
from ghostgames_env.core.dice import derive_seed
from ghostgames_env.sb3 import make_vec_env

# Called with the steps so far, and the mean return of recent games once there are any.
Progress = Callable[[int, float | None], None]


@dataclass(frozen=True)
class PPOSettings:
    """Apart from `tables` and `hidden`, these are MaskablePPO's own arguments."""

    tables: int = 512
    hidden: tuple[int, ...] = (64, 64)
    n_steps: int = 16
    batch_size: int = 2048
    n_epochs: int = 2
    learning_rate: float = 3e-3
    gamma: float = 1.0
    # Low, since the dice make a game's result far noisier than the critic's next estimate.
    gae_lambda: float = 0.6
    # SB3's default of 0 lets a policy settle too early when rewards are this noisy.
    ent_coef: float = 0.003


class PPOTrainer:
    def __init__(
        self, game: Game, opponents: Sequence[AgentLike], seed: int, settings: PPOSettings
    ) -> None:
        arguments = dict(vars(settings))
        tables, hidden = arguments.pop("tables"), arguments.pop("hidden")
        self._game = game
        self.model = MaskablePPO(
            "MlpPolicy",
            make_vec_env(game, tables, opponents=opponents, on_illegal="raise"),
            policy_kwargs={"net_arch": list(hidden), "activation_fn": torch.nn.Tanh},
            # Derived, so that a match with the same seed does not meet the training dice.
            seed=derive_seed(seed),
            stats_window_size=2000,
            device="cpu",
            **arguments,
        )

    def learn(self, steps: int, progress: Progress) -> None:
        """Train for `steps` decisions of the learner, rounded up to whole rollouts."""
        self.model.learn(steps, callback=_Reporter(progress))

    def agent(self) -> NetworkAgent:
        """The policy as it is now."""
        policy = self.model.policy
        layers = [
            Layer(module.weight.detach().numpy().copy(), module.bias.detach().numpy().copy())
            for module in [*policy.mlp_extractor.policy_net, policy.action_net]
            if isinstance(module, torch.nn.Linear)
        ]
        return NetworkAgent(self._game, layers, _recall_of(self._game))


def _recall_of(game: Game) -> str | None:
    """The view that the learner had; None if that went by seat."""
    recall = game.options.get("recall", "none")
    views = {recall} if isinstance(recall, str) else set(recall)
    return views.pop() if len(views) == 1 else None


class _Reporter(BaseCallback):
    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self._progress = progress

    def _on_step(self) -> bool:
        return True

    def _on_rollout_end(self) -> None:
        returns = [episode["r"] for episode in self.model.ep_info_buffer or []]
        self._progress(self.num_timesteps, sum(returns) / len(returns) if returns else None)
