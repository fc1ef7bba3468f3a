"""`pbs`: magnetic mirror descent on public belief states, for two-player Spooky Stairs.

At each belief it looks one turn ahead, over every roll, type and action, so no target has sampling
noise. The value network learns those expected returns. It judges the belief after an action, and so
sees what the action gives away. The policy network learns one step of mirror descent on them.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ghostgames_agents.networks.cell_check import weights_of
from ghostgames_agents.networks.checkpoint import Checkpoint
from ghostgames_agents.spooky_stairs.public_belief.agent import PUBLIC_BELIEF, SEARCHED_BELIEF
from ghostgames_agents.spooky_stairs.public_belief.belief import TYPES, Decisions, belief_dtype
from ghostgames_agents.spooky_stairs.public_belief.features import describe, with_rolls
from ghostgames_agents.spooky_stairs.public_belief.lookahead import look_ahead
from ghostgames_agents.spooky_stairs.public_belief.networks import Networks, shapes_for
from ghostgames_agents.spooky_stairs.public_belief.policy import draw, policies_at, softmax
from ghostgames_agents.spooky_stairs.public_belief.search import (
    against_the_stakes,
    searched_policies,
)
from ghostgames_agents.spooky_stairs.public_belief.tables import PublicTables
from ghostgames_agents.training.algorithms import register_algorithm
from ghostgames_agents.training.loop import Task, Trainer
from ghostgames_agents.training.optimizers import require_room
from ghostgames_agents.training.settings import Settings, setting, weight, widths
from ghostgames_env import Game
from ghostgames_env.games.spooky_stairs.board import GHOST
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Bools, Floats, Ints

# Added to the chances that a step starts from, so that an action which was given up can return.
_FLOOR = 0.005
# Added to each type's weight in the losses: a rare type's value decides whether it stays rare.
_LEAST_WEIGHT = 0.02
# Its errors are so small that its gradients would be lost in the optimiser's epsilon.
_VALUE_SCALE = 100
_BYTES_PER_STEP = 25_000


class _Examples(NamedTuple):
    """By belief. Weights and values are for the waiter's types and then the mover's."""

    public: Floats
    waiters: Floats
    movers: Floats
    weights: Floats
    values: Floats
    outputs: Ints
    roll_probabilities: Floats
    legal: Bools  # by roll next
    wanted: Floats  # by roll next: the policy after the step of mirror descent
    regret: Floats  # how much more the best actions promise


def _initial(name: str, shape: tuple[int, int]) -> nn.Parameter:
    scale = {"output": 0, "down": 0.3, "gain": 0.3}.get(name.split(".")[1], 1)
    return nn.Parameter(torch.randn(shape) * scale / shape[0] ** 0.5)


class _Weights(nn.ParameterList):
    def __init__(self, shapes: Mapping[str, tuple[int, int]]) -> None:
        super().__init__(_initial(*each) for each in shapes.items())
        self._places = {name: str(place) for place, name in enumerate(shapes)}

    def load_state_dict(self, state_dict: Mapping[str, Any], *flags: Any, **named: Any) -> Any:
        """A run's state has them by their places, and a checkpoint by their names."""
        weights = {self._places.get(name, name): each for name, each in state_dict.items()}
        return super().load_state_dict(weights, *flags, **named)


@dataclass(frozen=True)
class PBSSettings(Settings):
    plays_itself, takes_opponents = True, False

    tables: int = 1024
    n_steps: int = 2
    batch_size: int = 512
    n_epochs: int = 3
    optimizer: str = "soap"
    learning_rate: float = 3e-3
    hidden: tuple[int, ...] = setting((128, 64, 64, 64), partial(widths, fewest=1), "its layers")
    ent_coef: float = setting(0.03, weight, "the weight of the entropy bonus")
    last_ent_coef: float = setting(0.01, weight, "what that moves to")
    kl_coef: float = setting(0.05, partial(weight, low=0.001), "the pull towards the last policy")
    search: bool = setting(False, checks.flag, "refine each policy by search, also at play")

    def require_fit(self, game: Game) -> None:
        if game.id != "spooky_stairs-v0" or game.players != 2 or not game.options["secret_swaps"]:
            raise InputError(
                "algorithm 'pbs' is for spooky_stairs-v0 with players=2 and secret_swaps=true"
            )


class PBSTrainer(Trainer[PBSSettings]):
    """One step is one public belief. A truncated game counts as a draw."""

    learns_a_policy, types = True, TYPES

    def __init__(self, task: Task[PBSSettings]) -> None:
        super().__init__(task)
        settings, shapes = self.settings, shapes_for(self.settings.hidden)
        task.require_room(
            _BYTES_PER_STEP + 2 * GHOST * belief_dtype(self.types).itemsize // settings.n_steps
        )
        require_room([*shapes.values()], settings)
        self.network = _Weights(shapes).to(task.device)
        self.learner = Networks(dict(zip(shapes, self.network.parameters(), strict=True)))
        self._tables = PublicTables(self.game, settings.tables, task.seed, self.types)

    def in_numpy(self) -> Networks:
        arrays = weights_of(self.network).values()
        return Networks(dict(zip(self.learner.weights, arrays, strict=True)))

    def policies(self, networks: Networks, decisions: Decisions) -> Floats:
        """In self-play, its own. A responder would face those of a frozen agent."""
        return (searched_policies if self.settings.search else policies_at)(networks, decisions)

    def movers_values(self, expected: Floats, best: Floats) -> Floats:
        """In self-play, those under its policy. A responder would learn the best."""
        return expected

    def _stepped(self, decisions: Decisions, policies: Floats, worth: Floats) -> Floats:
        settings = self.settings
        ent_coef = self.annealed(settings.ent_coef, settings.last_ent_coef)
        pull = settings.kl_coef * np.log(policies + _FLOOR)
        push = against_the_stakes(worth, decisions.beliefs)
        return softmax((pull + push) / (settings.kl_coef + ent_coef), decisions.legal)

    def _play(self, networks: Networks) -> _Examples:
        tables = self._tables
        described, decisions = describe(tables.beliefs), tables.decisions()
        probabilities, policies = tables.roll_probabilities(), self.policies(networks, decisions)
        worth, waiters = look_ahead(networks, decisions, policies)
        expected = np.einsum("rta,rta->rt", policies, worth)
        best = np.where(decisions.legal[:, None], worth, -1).max(axis=2)
        wanted = self._stepped(decisions, policies, worth)
        tables.step(decisions, policies)

        def by_roll(values: NDArray[Any]) -> NDArray[Any]:
            return np.reshape(values, (*probabilities.shape, *values.shape[1:]))

        def before_the_roll(values: Floats) -> Floats:
            return np.asarray(probabilities[:, None] @ by_roll(values))[:, 0]

        return _Examples(
            public=described.public,
            waiters=described.waiters,
            movers=described.movers,
            weights=np.hstack([described.waiter_weights, described.mover_weights]) + _LEAST_WEIGHT,
            values=before_the_roll(np.hstack([waiters, self.movers_values(expected, best)])),
            outputs=described.outputs,
            roll_probabilities=probabilities,
            legal=by_roll(decisions.legal),
            wanted=by_roll(wanted),
            regret=(before_the_roll(best - expected) * described.mover_weights).sum(axis=1),
        )

    def _mean(self, losses: Tensor, weights: Floats) -> Tensor:
        return (losses * self.tensor(weights / weights.sum())).sum()

    def _value_loss(self, batch: _Examples) -> Tensor:
        trunk = self.learner.trunk("value", self.tensor(batch.public))
        sides = {"waiters": batch.waiters, "movers": batch.movers}
        values = [self.learner.head(side, trunk, self.tensor(sides[side])) for side in sides]
        errors = torch.cat(values, dim=1)[:, :, 0] - self.tensor(batch.values)
        return self._mean(errors.square(), batch.weights)

    def _policy_loss(self, batch: _Examples) -> Tensor:
        """At one roll for each belief."""
        rows, rolls = np.arange(len(batch.public)), draw(batch.roll_probabilities, self.rng)
        trunk = self.learner.trunk("policy", self.tensor(with_rolls(batch.public, rolls + 1)))
        logits = self.learner.head("logits", trunk, self.tensor(batch.movers))
        logits = logits.gather(2, self.tensor(batch.outputs)[:, None].expand_as(logits))
        logits = logits.masked_fill(self.tensor(~batch.legal[rows, rolls, None]), -1e9)
        wanted, weights = self.tensor(batch.wanted[rows, rolls]), batch.weights[:, self.types :]
        gaps = nn.functional.kl_div(logits.log_softmax(dim=2), wanted, reduction="none").sum(dim=2)
        return self._mean(gaps, weights)

    def collect(self) -> int:
        networks = self.in_numpy()
        turns = [self._play(networks) for _ in range(self.settings.n_steps)]
        self._rollout = rollout = _Examples._make(map(np.concatenate, zip(*turns, strict=True)))
        self.metrics["train/regret"] = float(rollout.regret.mean())
        self.steps += len(rollout.public)
        return len(rollout.public)

    def loss(self, examples: Ints) -> dict[str, Tensor]:
        batch = _Examples._make(column[examples] for column in self._rollout)
        terms = {"policy_loss": self._policy_loss(batch)} if self.learns_a_policy else {}
        terms["value_loss"] = self._value_loss(batch)
        return terms | {"loss": terms.get("policy_loss", 0) + _VALUE_SCALE * terms["value_loss"]}

    def checkpoint(self) -> Checkpoint:
        """With the value network, for responders to start from. Half precision keeps it small."""
        weights = self.in_numpy().weights
        halved = {name: array.astype(np.float16) for name, array in weights.items()}
        kind = SEARCHED_BELIEF if self.settings.search else PUBLIC_BELIEF
        return Checkpoint(self.game, "rivals_only", kind, halved)


register_algorithm("pbs", PBSSettings, PBSTrainer)
