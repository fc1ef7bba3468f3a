"""Play in which any seats learn, each with a memory of its own."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ghostgames_agents.networks.actor_critic import ActorCritic, Output
from ghostgames_agents.training.settings import PolicySettings
from ghostgames_agents.training.shard import Seen, Shard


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
    While it plays, nothing waits for the device.
    """

    def __init__(
        self, shards: Sequence[Shard], seats: int, network: ActorCritic, settings: PolicySettings
    ) -> None:
        self.shards, self.seats, self._network, self._settings = shards, seats, network, settings
        self._game = game = shards[0].learner.game
        self._memory = network.blank_memory(settings.tables * seats)
        inputs, self._turns = settings.frames * game.observation_size, settings.n_steps * seats
        self._frames = self._memory.new_zeros(len(self._memory), inputs - game.observation_size)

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
        # Who moved, whether the game then ended, and what it paid.
        self._movers, self._ended = column(dtype=torch.int64), column(dtype=torch.bool)
        self._rewards = column(game.players)
        self._tables = torch.arange(settings.tables, device=self._memory.device)

    def collect(self, side_by_side: Callable[..., Any]) -> None:
        self.first_memory, movers = self._memory.clone(), self._movers[:-1, :, None]
        side_by_side(self._play, self.shards)
        rewards = self._rewards[:-1] if self.seats > 1 else self._rewards[:-1].gather(2, movers)
        self.returns = rewards[self._ended[:-1]]
        # By turn, table and sequence of that table: whether the decision is that sequence's.
        is_own = self._movers[..., None] % self.seats == self._tables.new_tensor(range(self.seats))
        advantages, is_example = self._advantages(rewards, is_own)

        counts = is_own[:-1].cumsum(dim=0).flatten(1)
        place = (counts - 1).where(is_own[:-1].flatten(1), self._turns)
        turns = torch.arange(self._turns, device=counts.device)[:, None]
        flat = (turns * len(self._tables) + self._tables).repeat_interleave(self.seats, dim=1)
        rows = flat.new_zeros(self._turns + 1, flat.shape[1]).scatter_(0, place, flat)
        self.rows = rows[: int(counts[-1].max())]
        self.is_example = is_example.take(self.rows) & (turns[: len(self.rows)] < counts[-1])
        self.advantages = advantages.take(self.rows) * self.is_example

    @torch.no_grad()
    def _play(self, shard: Shard) -> None:
        made, seen, size = self.decisions, shard.seen(), self._game.observation_size
        for turn in range(self._turns):
            place, (own, output) = (turn, shard.tables), self._look(shard, seen, turn)
            # By the inverse of the cumulative chances, which takes one draw for each row.
            below = output.log_probs.softmax(dim=1).cumsum(dim=1)
            draws = 1 - torch.rand(len(own), 1, generator=shard.generator, device=own.device)
            chosen = ((below >= draws * below[:, -1:]) & seen.mask).byte().argmax(dim=1)
            made.actions[place], made.log_probs[place] = chosen, output.log_probs
            self._memory.index_copy_(0, own, self._network.after_acting(output.memory, chosen))
            if self._frames.numel():
                self._frames[own] = made.observations[place][:, size:]
            if made.labels.numel():
                made.labels[place] = seen.labels
            made.advice[place] = shard.advice(chosen)
            shard.step(chosen)
            seen = shard.seen()
            self._rewards[place], self._ended[place] = (
                seen.rewards,
                seen.terminated | seen.truncated,
            )
        self._look(shard, seen, self._turns)  # for the values that the last decisions look ahead to

    def _look(self, shard: Shard, seen: Seen, turn: int) -> tuple[Tensor, Output]:
        """The sequences that are to move, and what the network makes of their views."""
        made, place, inputs = self.decisions, (turn, shard.tables), seen.observation
        own = self._tables[shard.tables] * self.seats + seen.seat % self.seats
        if self._frames.numel():
            inputs = torch.cat([self._frames[own] * ~seen.first[:, None], inputs], dim=1)
        memory = self._memory.index_select(0, own)
        output = self._network(inputs, seen.mask, memory, seen.first[None])
        made.observations[place], made.masks[place], made.starts[place] = inputs, *seen[1:3]
        made.values[place], self._movers[place] = output.values, seen.seat
        return own, output

    def _advantages(self, rewards: Tensor, is_own: Tensor) -> tuple[Tensor, Tensor]:
        """Generalised advantage estimates along each sequence, and which of them are known."""
        values, settings = self.decisions.values[..., None], self._settings
        advantages, is_example = torch.zeros_like(rewards), torch.zeros_like(is_own[:-1])
        # What the latest decision of each sequence leads to, going back through the turns.
        target, is_known = settings.gamma * values[-1], is_own[-1]
        for turn in reversed(range(self._turns)):
            ended, own = self._ended[turn, :, None], is_own[turn]
            target, is_known = rewards[turn].where(ended, target), is_known | ended
            is_example[turn], is_known = own & is_known, is_known | own
            advantages[turn] = (target - values[turn]) * is_example[turn]
            ahead = values[turn] + settings.gae_lambda * advantages[turn]
            target = (settings.gamma * ahead).where(own, target)
        return advantages.sum(dim=2), is_example.any(dim=2)
