"""A policy network on public beliefs, as an agent."""

import numpy as np

from ghostgames_agents.networks.checkpoint import Checkpoint, register_network
from ghostgames_agents.networks.inference import DENSE, Network
from ghostgames_agents.spooky_stairs.beliefs.events import (
    actions_that_look_like,
    log_entries,
    rolls_behind,
    rolls_in,
    select,
)
from ghostgames_agents.spooky_stairs.beliefs.joining import warn_of_hidden_figures
from ghostgames_agents.spooky_stairs.public_belief.belief import (
    BELIEF,
    REAL,
    TYPES,
    advance,
    first_beliefs,
    legal_in_public,
)
from ghostgames_agents.spooky_stairs.public_belief.features import (
    FEATURES,
    Described,
    describe_types,
)
from ghostgames_env import Agent, Game
from ghostgames_env.engine import (
    Bools,
    Doubles,
    Floats,
    InputError,
    Ints,
    Structs,
    checked_rows,
    checked_slots,
    slot_count,
)
from ghostgames_env.games.spooky_stairs.board import ACTIONS

PUBLIC_BELIEF = "public-belief"
# The onlooker expects this share of actions to be random. In training they are.
NOISE = 0.02


def masked_softmax(logits: Floats, legal: Bools) -> Floats:
    logits = np.where(legal, logits, -np.inf)
    weights = np.exp((logits - logits.max(axis=1, keepdims=True)).clip(-60)) * legal
    chances: Floats = weights / weights.sum(axis=1, keepdims=True)
    return chances


def noisy_policies(beliefs: Structs, logits: Floats, legal: Bools) -> Floats:
    """(beliefs, types, actions), from a row of `logits` for each type that is in use."""
    counts = beliefs["movers_types"]
    allowed = legal.repeat(counts, axis=0)
    noise = (legal * (NOISE / legal.sum(axis=1, keepdims=True))).astype(np.float32)
    policies = np.zeros((len(beliefs), TYPES, ACTIONS), np.float32)
    mixed = (1 - NOISE) * masked_softmax(logits, allowed) + noise.repeat(counts, axis=0)
    policies[np.arange(TYPES) < counts[:, None]] = mixed
    return policies


def real_rows(beliefs: Structs) -> Ints:
    """Among the rows for all types."""
    counts = beliefs["movers_types"].astype(np.int64)
    rows: Ints = counts.cumsum() - counts + REAL
    return rows


class PublicBeliefAgent(Agent):
    """It takes its rival to follow the same policy as itself, and samples its actions."""

    recall = "rivals_only"
    games = ("spooky_stairs-v0",)
    options_relied_on = ("players", "steps", "secret_swaps", "disk_swap")

    def __init__(self, saved: Checkpoint, game: Game) -> None:
        super().__init__(game)
        if game.players != 2:
            raise InputError(f"a public belief is for 2 players, not {game.players}")
        self._network = Network(DENSE, saved.weights, FEATURES, ACTIONS)
        self._max_turns = saved.game.options["max_turns"]  # it has learnt no other
        self._beliefs = np.zeros(game.players, BELIEF)

    def start(self, slots: int, seed: int) -> None:
        super().start(slots, seed)
        self._beliefs = np.zeros(slot_count(slots, BELIEF.itemsize), BELIEF)

    def logits(self, described: Described) -> Floats:
        logits, _ = self._network(described.features, described.features[:, :0])
        return np.take_along_axis(logits, described.outputs, axis=1)

    def _advance(self, beliefs: Structs, logits: Floats, actions: Ints, rolls: Ints) -> None:
        legal = legal_in_public(self.game, beliefs, rolls)
        legal[np.arange(len(actions)), actions] = True
        advance(beliefs, noisy_policies(beliefs, logits, legal), actions, rolls)

    def _caught_up(self, observation: Floats, slot: Ints, first: Bools) -> Structs:
        """A copy of these slots' beliefs, after the rival's last action."""
        slots, fresh = checked_slots(slot, first, len(observation), len(self._beliefs))
        beliefs, log = self._beliefs[slots], log_entries(observation, players=2)
        fresh = fresh | (beliefs["movers_types"] == 0) | (not log)
        beliefs[fresh] = first_beliefs(self.game, observation[fresh], self._max_turns)
        if not fresh.all():
            entry, known = select(log[0], ~fresh), beliefs[~fresh]
            rolls = rolls_behind(entry)
            logits = self.logits(describe_types(known, rolls))
            self._advance(known, logits, actions_that_look_like(entry)[:, 0], rolls)
            beliefs[~fresh] = known
        return beliefs

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        view, legal = checked_rows(self.game, observation, mask)
        beliefs, rolls = self._caught_up(view, slot, first), rolls_in(view)
        warn_of_hidden_figures(view, np.asarray(first), self.game.players)
        logits = self.logits(describe_types(beliefs, rolls))
        # The largest logit under Gumbel noise is a draw from their softmax.
        drawn = logits[real_rows(beliefs)] + self.rng.gumbel(size=legal.shape)
        actions: Ints = np.where(legal, drawn, -np.inf).argmax(axis=1)
        self._advance(beliefs, logits, actions, rolls)
        self._beliefs[slot] = beliefs
        return actions

    def probabilities(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Doubles:
        view, legal = checked_rows(self.game, observation, mask)
        beliefs = self._caught_up(view, slot, first)
        described, real = describe_types(beliefs, rolls_in(view)), real_rows(beliefs)
        logits = self.logits(Described(described.features[real], described.outputs[real]))
        chances = masked_softmax(logits, legal).astype(np.float64)
        normalised: Doubles = chances / chances.sum(axis=1, keepdims=True)
        return normalised


register_network(PUBLIC_BELIEF, PublicBeliefAgent)
