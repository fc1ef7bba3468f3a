"""The agent that plays from public beliefs."""

from typing import NamedTuple

import numpy as np

from ghostgames_agents.networks.checkpoint import Checkpoint, register_network
from ghostgames_agents.spooky_stairs.beliefs.events import (
    KINDS,
    SEEN_AS,
    actions_that_look_like,
    log_entries,
    rolls_behind,
    rolls_in,
    select,
    with_neutrals,
)
from ghostgames_agents.spooky_stairs.beliefs.joining import warn_of_hidden_figures
from ghostgames_agents.spooky_stairs.public_belief.belief import (
    MOST_TYPES,
    PLACEMENTS,
    TYPES,
    advance,
    belief_dtype,
    decisions_at,
    first_beliefs,
    hashed,
)
from ghostgames_agents.spooky_stairs.public_belief.networks import Networks, checked_networks
from ghostgames_agents.spooky_stairs.public_belief.policy import draw, policies_at, with_noise
from ghostgames_agents.spooky_stairs.public_belief.search import searched_policies
from ghostgames_env import Agent, Game
from ghostgames_env.games.spooky_stairs.board import ACTIONS, FEINT, LANES
from ghostgames_env.games.spooky_stairs.observation import NEUTRAL
from ghostgames_env.play.agent import checked_rows, checked_slots, slot_count
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints, Structs

PUBLIC_BELIEF, SEARCHED_BELIEF = "public-belief", "searched-public-belief"
_MOST_POLICIES_KEPT = 50_000
# So that a mask which leaves only unwanted actions still gets chances.
_LEAST_PROBABILITY = 1e-30


class _Positions(NamedTuple):
    """Observations with one public history share a belief."""

    beliefs: Structs
    policies: Floats
    places: Ints  # each observation's belief
    types: Ints  # and its own type in that

    def probabilities(self, legal: Bools) -> Doubles:
        own = self.policies[self.places, self.types].astype(np.float64)
        weights = (own + _LEAST_PROBABILITY) * legal
        probabilities: Doubles = weights / weights.sum(axis=1, keepdims=True)
        return probabilities


def _advance(beliefs: Structs, policies: Floats, actions: Ints, rolls: Ints) -> Ints:
    """An agent that has joined late may see an action which its belief forbids."""
    legal = policies[:, 0] > 0
    legal[np.arange(len(actions)), actions] = True
    return advance(beliefs, with_noise(policies, legal), actions, rolls)


class PublicBeliefAgent(Agent):
    """It takes its rival to follow the same policy as itself, and samples its actions."""

    recall = "rivals_only"
    games = ("spooky_stairs-v0",)
    options_relied_on = ("players", "steps", "secret_swaps", "disk_swap")

    def __init__(self, saved: Checkpoint, game: Game) -> None:
        super().__init__(game)
        if game.players != 2:
            raise InputError(f"a public belief is for 2 players, not {game.players}")
        self.networks = checked_networks(saved.weights)
        searches = saved.network == SEARCHED_BELIEF
        self.find_policies = searched_policies if searches else policies_at
        # After search, much of what a rival can still gain lies in what the merging forgets.
        self.types = MOST_TYPES if searches else TYPES
        # In float32, the size of a batch would change a policy's last bit, and with it which types
        # are merged. The agent would then be no function of what it has seen.
        self._precise = Networks(
            {n: x.astype(np.float64) for n, x in self.networks.weights.items()}
        )
        self.max_turns = saved.game.options["max_turns"]  # it has learnt no other
        self._forget(game.players)
        # Solvers and responders ask about one public history many times over.
        self._known: dict[int, Floats] = {}

    def start(self, slots: int, seed: int) -> None:
        super().start(slots, seed)
        self._forget(slots)
        self._known.clear()

    def _forget(self, slots: int) -> None:
        dtype = belief_dtype(self.types)
        self._beliefs = np.zeros(slot_count(slots, dtype.itemsize), dtype)
        self._own_types = np.zeros(slots, np.int8)
        self._placements = np.zeros((slots, len(PLACEMENTS)), np.float32)

    def policies(self, beliefs: Structs, rolls: Ints) -> Floats:
        """By belief, the mover's type and action."""
        if len(self._known) > _MOST_POLICIES_KEPT:
            self._known.clear()
        keys = hashed(beliefs["digest"], rolls).tolist()
        if new := {key: row for row, key in enumerate(keys) if key not in self._known}:
            rows = [*new.values()]
            decisions = decisions_at(self.game, beliefs[rows], rolls[rows])
            self._known.update(zip(new, self.find_policies(self._precise, decisions), strict=True))
        return np.array([self._known[key] for key in keys], np.float32).reshape(
            -1, self.types, ACTIONS
        )

    def _catch_up(self, observation: Floats, slot: Ints, first: Bools) -> _Positions:
        """Copies of these slots' beliefs, after the rival's last action."""
        slots, fresh = checked_slots(slot, first, len(observation), len(self._beliefs))
        digests, log = self._beliefs["digest"][slots], log_entries(observation, players=2)
        fresh, rolls = fresh | (digests == 0) | (not log), rolls_in(observation)
        beliefs = first_beliefs(self.game, observation[fresh], self.max_turns, self.types)
        places = fresh.cumsum() - 1
        if len(later := np.flatnonzero(~fresh)):
            entry = select(log[-1], later)
            rivals_rolls, actions = rolls_behind(entry), actions_that_look_like(entry)[:, 0]
            keys = hashed(digests[later], rivals_rolls, actions)
            _, unique, shared = np.unique(keys, return_index=True, return_inverse=True)
            known, rivals_rolls = self._beliefs[slots[later[unique]]], rivals_rolls[unique]
            _advance(known, self.policies(known, rivals_rolls), actions[unique], rivals_rolls)
            beliefs, places[later] = np.concatenate([beliefs, known]), len(beliefs) + shared
        _, rows, shared = np.unique(hashed(places, rolls), return_index=True, return_inverse=True)
        beliefs = beliefs[places[rows]]
        policies = self.policies(beliefs, rolls[rows])
        return _Positions(beliefs, policies, shared, self._own_types[slots] * ~fresh)

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        view, legal = checked_rows(self.game, observation, mask)
        now = self._catch_up(view, slot, first)
        warn_of_hidden_figures(view, np.asarray(first), self.game.players)
        self._placements[slot] = now.beliefs["joint"][now.places, : self.types, now.types].sum(
            axis=1
        )
        actions = draw(now.probabilities(legal), self.rng)
        keys = now.places * ACTIONS + SEEN_AS[actions]
        _, rows, shared = np.unique(keys, return_index=True, return_inverse=True)
        beliefs, policies = now.beliefs[now.places[rows]], now.policies[now.places[rows]]
        heirs = _advance(beliefs, policies, actions[rows], rolls_in(view)[rows])
        self._beliefs[slot] = beliefs[shared]
        self._own_types[slot] = heirs[shared, 1 * (KINDS[actions] == FEINT), now.types]
        return actions

    def believes(self, observation: Floats, slot: Ints) -> Doubles:
        placed = self._placements[slot] / self._placements[slot].sum(axis=1, keepdims=True)
        owned = np.einsum("rp,pol->rlo", placed, np.eye(LANES)[PLACEMENTS[:, ::-1]])
        return with_neutrals(np.pad(owned, [(0, 0), (0, 0), (0, NEUTRAL - 2)]))

    def probabilities(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Doubles:
        view, legal = checked_rows(self.game, observation, mask)
        return self._catch_up(view, slot, first).probabilities(legal)


register_network(PUBLIC_BELIEF, PublicBeliefAgent)
register_network(SEARCHED_BELIEF, PublicBeliefAgent)
