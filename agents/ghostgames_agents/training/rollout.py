"""Play in which any seats learn, each with a memory of its own."""

from collections.abc import Callable, Sequence
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ghostgames_agents.networks.actor_critic import ActorCritic, Output
from ghostgames_agents.training.settings import PolicySettings
from ghostgames_agents.training.teacher import Teacher
from ghostgames_env.engine import Ints, LearnerBatch


class Shard(NamedTuple):
    """The tables that one thread plays."""

    learner: LearnerBatch
    tables: slice  # their place among all
    teacher: Teacher | None
    generator: torch.Generator


class Decisions(NamedTuple):
    """By turn, then by table."""

    observations: Tensor
    masks: Tensor
    starts: Tensor
    actions: Tensor
    log_probs: Tensor  # of every action
    values: Tensor
    labels: Tensor
    advice: Tensor  # the teacher's action


class Rollout:
    """A sequence is the decisions that share a memory: a table's or, with `seats`, a seat's.

    After `collect`, these go by a sequence's own decisions and then by sequence, with padding:
    `rows`, the place of each among the flattened `decisions`; `advantages`; and `is_example`,
    which is false for padding, and for a last decision whose outcome is still open.
    A game that is cut short pays what the rules say, which is 0, as it does in a match.
    """

    def __init__(
        self, shards: Sequence[Shard], seats: int, network: ActorCritic, settings: PolicySettings
    ) -> None:
        self.shards, self.seats, self._network, self._settings = shards, seats, network, settings
        self._game = game = shards[0].learner.game
        self._memory = network.blank_memory(settings.tables * seats)
        inputs, self._turns = settings.frames * game.observation_size, settings.n_steps * seats
        self._frames = self._memory.new_zeros(len(self._memory), inputs - game.observation_size)
        self._agents_turn = Lock()  # opponents and teachers need not be safe for threads

        def column(*shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
            return self._memory.new_zeros(self._turns + 1, settings.tables, *shape, dtype=dtype)

        self.decisions = Decisions(
            observations=column(inputs),
            masks=column(game.num_actions, dtype=torch.bool),
            starts=column(dtype=torch.bool),
            actions=column(dtype=torch.int64),
            log_probs=column(game.num_actions),
            values=column(),
            labels=column(*network.label_shape or (0,)),
            advice=column(dtype=torch.int64),
        )

    def _tensor(self, values: object) -> Tensor:
        return torch.as_tensor(values, device=self._memory.device)

    def collect(self, side_by_side: Callable[..., Any]) -> None:
        shape, self.first_memory = (self._turns + 1, len(self._memory)), self._memory.clone()
        self._rows, self._counts = np.zeros(shape, np.int64), np.zeros(shape[1], np.int64)
        self._rewards, self._is_last = np.zeros(shape, np.float32), np.zeros(shape, np.bool_)
        side_by_side(self._play, self.shards)
        self.returns = self._rewards[self._is_last]
        is_example = self._is_last | (np.arange(shape[0])[:, None] < self._counts - 1)
        length = is_example.sum(axis=0).max()
        self.rows, self.is_example = map(self._tensor, (self._rows[:length], is_example[:length]))
        self.advantages = self._advantages(length)

    @torch.no_grad()
    def _play(self, shard: Shard) -> None:
        learner, made, size = shard.learner, self.decisions, self._game.observation_size
        for turn in range(self._turns):
            place, (own, output) = (turn, shard.tables), self._look(shard, turn)
            # By the inverse of the cumulative chances, which takes one draw for each row.
            below = output.log_probs.softmax(dim=1).cumsum(dim=1)
            draws = 1 - torch.rand(len(own), 1, generator=shard.generator, device=own.device)
            made.actions[place] = chosen = (below < draws * below[:, -1:]).sum(dim=1)
            made.log_probs[place], actions = output.log_probs, chosen.cpu().numpy()
            self._memory.index_copy_(0, own, self._network.after_acting(output.memory, chosen))
            if self._frames.numel():
                self._frames[own] = made.observations[place][:, size:]
            if made.labels.numel():
                made.labels[place] = self._tensor(learner.labels())
            with self._agents_turn:
                if shard.teacher:
                    made.advice[place] = self._tensor(shard.teacher.advise(actions))
                ended = learner.step(actions).finished
                self._pay(shard, ended)
                learner.deal(ended)
        self._look(shard, self._turns)  # for its values, which the last decisions look ahead to

    def _look(self, shard: Shard, turn: int) -> tuple[Tensor, Output]:
        """The sequences that are to move, and what the network makes of their views."""
        learner, made, place = shard.learner, self.decisions, (turn, shard.tables)
        tables = shard.tables.start + learner.tables.rows
        movers = tables * self.seats + learner.seats % self.seats
        self._rows[self._counts[movers], movers] = turn * self._settings.tables + tables
        self._counts[movers] += 1
        view = learner.view_under(self._game.options.get("recall"))
        seen, masks, starts, own = map(self._tensor, (*view, movers))
        if self._frames.numel():
            seen = torch.cat([self._frames[own] * ~starts[:, None], seen], dim=1)
        output = self._network(seen, masks, self._memory.index_select(0, own), starts[None])
        made.observations[place], made.masks[place], made.starts[place] = seen, masks, starts
        made.values[place] = output.values
        return own, output

    def _pay(self, shard: Shard, ended: Ints) -> None:
        """Each sequence's last decision gets its seat's return, if it had one in this game."""
        tables, own = ended.repeat(self.seats), np.tile(np.arange(self.seats), len(ended))
        paid = (shard.tables.start + tables) * self.seats + own
        seats = own if self.seats > 1 else shard.learner.seats[tables]
        waits = (self._counts[paid] > 0) & ~self._is_last[self._counts[paid] - 1, paid]
        last = self._counts[paid[waits]] - 1, paid[waits]
        self._rewards[last] = shard.learner.tables.states["returns"][tables, seats][waits]
        self._is_last[last] = True

    def _advantages(self, length: int) -> Tensor:
        """Generalised advantage estimates, along each sequence."""
        values = self.decisions.values.flatten()[self._tensor(self._rows[: length + 1])]
        rewards, goes_on = self._tensor(self._rewards), self._tensor(~self._is_last)
        advantages, ahead = torch.empty_like(values[:-1]), values[-1]
        for turn in reversed(range(length)):
            target = rewards[turn] + self._settings.gamma * ahead * goes_on[turn]
            advantages[turn] = (target - values[turn]) * self.is_example[turn]
            ahead = values[turn] + self._settings.gae_lambda * advantages[turn]
        return advantages
