"""A whole algorithm, from outside the package: REINFORCE with a linear policy."""

from dataclasses import dataclass

import torch

from ghostgames_agents.networks.checkpoint import Checkpoint
from ghostgames_agents.training.algorithms import register_algorithm
from ghostgames_agents.training.loop import Trainer
from ghostgames_agents.training.settings import Settings, setting, weight
from ghostgames_env.engine import LearnerBatch


@dataclass(frozen=True)
class ReinforceSettings(Settings):
    discount: float = setting(0.95, weight, "how much later rewards count")


class Reinforce(Trainer):
    def __init__(self, task):
        super().__init__(task)
        game = task.game
        self.network = torch.nn.Linear(game.observation_size, game.num_actions).to(task.device)
        self.tables = LearnerBatch(game, task.settings.tables, task.against or None, None, "raise")
        self.tables.reset(task.seed)

    def policy(self, observations, masks):
        logits = self.network(observations).where(masks, -1e8)
        return torch.distributions.Categorical(logits=logits)

    def collect(self):
        seen, paid, goes_on = [], [], []
        for _ in range(self.settings.n_steps):
            observations, masks, _ = map(self.tensor, self.tables.view())
            actions = self.policy(observations, masks).sample()
            outcome = self.tables.step(actions.cpu().numpy())
            self.tables.deal(outcome.finished)
            seen.append((observations, masks, actions))
            paid.append(self.tensor(outcome.rewards))
            goes_on.append(self.tensor(~outcome.terminated & ~outcome.truncated))
        for turn in reversed(range(len(paid) - 1)):
            paid[turn] += self.settings.discount * paid[turn + 1] * goes_on[turn]
        self.rollout = [*map(torch.cat, zip(*seen, strict=True)), torch.cat(paid)]
        self.steps += len(self.rollout[0])
        return len(self.rollout[0])

    def loss(self, examples):
        observations, masks, actions, returns = (each[examples] for each in self.rollout)
        return {"loss": -(self.policy(observations, masks).log_prob(actions) * returns).mean()}

    def checkpoint(self):
        layer = self.network.state_dict()
        weights = {f"actions.{name}": x.cpu().numpy().copy() for name, x in layer.items()}
        return Checkpoint(self.game, self.game.options.get("recall"), "dense", weights)


register_algorithm("reinforce", ReinforceSettings, Reinforce)
