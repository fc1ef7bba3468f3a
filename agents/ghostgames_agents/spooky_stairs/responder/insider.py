"""A responder with inside knowledge of an agent of algorithm 'pbs', such as `balanced`.

It works out the very belief that the agent plays from, and starts with the agent's own value
network. It forgets nothing: `known` is its chance of each of the agent's types with each placement.
"""

from dataclasses import replace

import numpy as np
import torch

from ghostgames_agents.spooky_stairs.beliefs.events import (
    KINDS,
    SWAP_TO_FEINT,
    actions_that_look_like,
    log_entries,
    rolls_behind,
    rolls_in,
)
from ghostgames_agents.spooky_stairs.public_belief.agent import PublicBeliefAgent
from ghostgames_agents.spooky_stairs.public_belief.belief import (
    ORIGINS,
    PLACEMENTS,
    Decisions,
    advance,
    belief_dtype,
    decisions_at,
    first_beliefs,
    types_in,
)
from ghostgames_agents.spooky_stairs.public_belief.features import describe
from ghostgames_agents.spooky_stairs.public_belief.networks import Networks, hidden_of
from ghostgames_agents.spooky_stairs.public_belief.pbs import PBSSettings, PBSTrainer
from ghostgames_agents.spooky_stairs.public_belief.policy import with_noise
from ghostgames_agents.training.loop import Task
from ghostgames_env import Agent, Game
from ghostgames_env.games.spooky_stairs.board import SWAP
from ghostgames_env.simulation.chance import derive_seed
from ghostgames_env.utils.types import Bools, Floats, Ints, Structs

_SETTINGS = PBSSettings(tables=512, n_steps=1, n_epochs=2, learning_rate=2e-3)
_NEGLIGIBLE = 1e-6


class InsiderTrainer(PBSTrainer):
    """Learns the values of a best response, by looking ahead."""

    learns_a_policy = False

    def __init__(self, game: Game, rival: PublicBeliefAgent, seed: int) -> None:
        settings = replace(_SETTINGS, hidden=hidden_of(rival.networks.weights))
        self._rival, self.types = rival, rival.types
        super().__init__(Task(game, settings, derive_seed(seed)))
        for name, weights in self.learner.weights.items():
            weights.data.copy_(torch.from_numpy(rival.networks.weights[name]))
            weights.requires_grad_(not name.startswith(("policy.", "logits.")))

    def policies(self, networks: Networks, decisions: Decisions) -> Floats:
        return self._rival.find_policies(self._rival.networks, decisions)

    def movers_values(self, expected: Floats, best: Floats) -> Floats:
        return best

    @property
    def responder(self) -> Agent:
        return Insider(self.game, self._rival, self.in_numpy())


class Insider(Agent):
    recall = "rivals_only"

    def __init__(self, game: Game, rival: PublicBeliefAgent, critic: Networks) -> None:
        super().__init__(game)
        self._policies, self._critic = rival.policies, critic
        self._max_turns, self._types = rival.max_turns, rival.types

    def start(self, slots: int, seed: int) -> None:
        self._beliefs = np.zeros(slots, belief_dtype(self._types))
        self._known = np.zeros((slots, self._types, len(PLACEMENTS)), np.float32)

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        fresh = first_beliefs(self.game, observation[first], self._max_turns, self._types)
        self._keep(slot[first], fresh, fresh["joint"][:, 0])
        if not first.all():
            self._follow_the_rival(observation[~first], slot[~first])
        beliefs, known, rolls = self._beliefs[slot], self._known[slot], rolls_in(observation)
        expected = with_noise(self._policies(beliefs, rolls), mask)
        actions = _best_actions(self._critic, Decisions(beliefs, rolls, mask), expected, known)
        advance(beliefs, expected, actions, rolls)
        self._keep(slot, beliefs, _after(known, actions))
        return actions

    def _follow_the_rival(self, observation: Floats, slots: Ints) -> None:
        entry = log_entries(observation, players=2)[-1]
        beliefs, rolls = self._beliefs[slots], rolls_behind(entry)
        seen, policies = actions_that_look_like(entry)[:, 0], self._policies(beliefs, rolls)
        expected = with_noise(policies, decisions_at(self.game, beliefs, rolls).legal)
        heirs = advance(beliefs, expected, seen, rolls)
        self._keep(slots, beliefs, _after_the_rivals(self._known[slots], policies, seen, heirs))

    def _keep(self, slots: Ints, beliefs: Structs, known: Floats) -> None:
        """Given that the game goes on."""
        known = known * (1 - _at_the_top(beliefs).max(axis=2)[:, None])
        self._beliefs[slots] = beliefs
        self._known[slots] = known / known.sum(axis=(1, 2), keepdims=True).clip(1e-30)


def _after(known: Floats, actions: Ints) -> Floats:
    return np.take_along_axis(known, ORIGINS[actions, None], axis=2)


def _at_the_top(beliefs: Structs) -> Floats:
    """By table, placement and player, the waiter first."""
    return np.asarray(beliefs["distances"][:, PLACEMENTS] == 0, np.float32)


def _best_actions(critic: Networks, decisions: Decisions, expected: Floats, known: Floats) -> Ints:
    rows, actions = decisions.legal.nonzero()
    beliefs, known = decisions.beliefs[rows], _after(known[rows], actions)
    advance(beliefs, expected[rows], actions, decisions.rolls[rows])
    ends = np.einsum("rtp,rp->r", known, _at_the_top(beliefs) @ [1, -1])
    known *= 1 - _at_the_top(beliefs).max(axis=2)[:, None]
    beliefs["joint"][:, types_in(beliefs)] = (
        _NEGLIGIBLE * known
    )  # as one more type, which nobody expects
    described = describe(beliefs, more_waiters=1)
    trunk = critic.trunk("value", described.public)
    values = critic.values("waiters", trunk, described.waiters[:, -1:])[:, 0]
    worth = np.full(decisions.legal.shape, -np.inf)
    worth[rows, actions] = ends + known.sum(axis=(1, 2)) * values
    best: Ints = worth.argmax(axis=1)
    return best


def _after_the_rivals(known: Floats, policies: Floats, seen: Ints, heirs: Ints) -> Floats:
    """Bayes' rule, on an action that may have been a feint."""
    rows, is_handling, updated = np.arange(len(seen)), KINDS[seen] == SWAP, np.zeros_like(known)
    for feints, is_possible in enumerate((np.ones_like(is_handling), is_handling)):
        ways = seen + feints * SWAP_TO_FEINT * is_handling
        probabilities = (
            policies[rows, :, ways, None] * is_possible[:, None, None] * _after(known, ways)
        )
        np.add.at(updated, (rows[:, None], heirs[:, feints]), probabilities)
    return updated
