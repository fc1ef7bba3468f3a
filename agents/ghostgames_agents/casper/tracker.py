"""Agents that play from a belief about the unseen discs, and what they make of one."""

import numpy as np

from ghostgames_agents.casper.belief import PLACES, Belief, DiscTracker
from ghostgames_agents.casper.features import THREAT
from ghostgames_agents.casper.particles import ParticleTracker
from ghostgames_agents.casper.search import HUNCH, WORTH, best_spins
from ghostgames_agents.casper.view import zone_seen
from ghostgames_env import Agent, Game
from ghostgames_env.games.casper.board import (
    BONUS_AMOUNT,
    DISCS,
    OWN_STAR,
    SIDES,
    START,
    square_of,
)
from ghostgames_env.games.casper.observation import LABEL_SHAPE, UNSEEN, stretch_of
from ghostgames_env.play.agent import checked_rows, checked_slots
from ghostgames_env.simulation.jit.compiler import compiled, kernel
from ghostgames_env.simulation.jit.local_arrays import local_zeros
from ghostgames_env.simulation.jit.vectors import load_vector, store_vector
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Bools, Floats, Ints, Struct, Structs

MAX_PARTICLES = 100_000
SQUARES = OWN_STAR + 1
_STRETCHES = np.eye(LABEL_SHAPE[1], dtype=np.float32)[
    [stretch_of(START + n) for n in range(PLACES)]
]


class Tracker(Agent):
    """Plays as heuristic does, but also reckons with where unseen discs are likely to be."""

    recall = "none"
    games = ("casper-v0",)
    options_relied_on: tuple[str, ...] = ("players", "sight", "spinner")

    def __init__(self, game: Game, remembers: bool = True, particles: int = 0) -> None:
        super().__init__(game)
        self._forgets = not checks.flag("remembers", remembers)
        count = checks.integer("particles", particles, 0, MAX_PARTICLES)
        if count and self._forgets:
            raise InputError("particles follow a game from its start, so they need remembers=true")
        self._tracker = ParticleTracker(game, count) if count else DiscTracker(game)

    def start(self, slots: int, seed: int) -> None:
        super().start(slots, seed)
        self._tracker.start(slots, seed)

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        view, legal = checked_rows(self.game, observation, mask)
        slots, fresh = checked_slots(slot, first, len(legal), len(self._tracker.beliefs))
        self._tracker.update(view, slots, fresh | self._forgets)
        actions = self.decide(view, legal, slots, self._tracker.beliefs)
        self._tracker.played(view, slots, actions)
        return actions

    def decide(self, observation: Floats, mask: Bools, slots: Ints, beliefs: Structs) -> Ints:
        hunches = np.zeros(len(slots), HUNCH)
        _form_hunches(observation, slots, beliefs, self.game.players, hunches)
        return best_spins(self.game, observation, mask, hunches)

    def belief(self, slot: Ints) -> Floats:
        """(rows, the rival's side less 1, disc, progress + 1): chances, since the last `act`."""
        beliefs = self._tracker.beliefs
        places: Floats = beliefs["places"][
            checks.index_array("slot", slot, len(slot), len(beliefs))
        ]
        return places

    def believes(self, observation: Floats, slot: Ints) -> Floats:
        stretches = self.belief(slot).reshape(len(slot), -1, PLACES) @ _STRETCHES
        stretches[:, :, 0] += ~stretches.any(axis=2)  # an empty side
        return stretches

    def hidden_state(self, slot: Ints) -> Floats:
        return self.belief(slot).reshape(len(slot), (SIDES - 1) * DISCS * PLACES)


@compiled
def form_hunch(view: Floats, belief: Belief, players: int, hunch: Struct) -> None:
    """Into one that is all 0."""
    threat = local_zeros(SQUARES)
    for side in range(1, SIDES):
        unseen = local_zeros(SQUARES)
        for disc in range(DISCS):
            if zone_seen(view, side, disc, UNSEEN):
                more = load_vector(belief.places[side - 1, disc, -START:], SQUARES)
                store_vector(unseen, load_vector(unseen, SQUARES) + more)
        for progress in range(SQUARES):
            if unseen[progress]:
                reach = load_vector(THREAT[SIDES - side, progress - START, -START:], SQUARES)
                store_vector(threat, load_vector(threat, SQUARES) + unseen[progress] * reach)
                gain = BONUS_AMOUNT + WORTH[progress - START] / (players - 1)
                square = square_of(side, progress)
                if square <= OWN_STAR:
                    hunch.prize[square] += unseen[progress] * gain
    for progress in range(SQUARES):
        hunch.threat[progress] = min(threat[progress], 1)


@kernel
def _form_hunches(
    observation: Floats, slots: Ints, beliefs: Structs, players: int, hunches: Structs
) -> None:
    for row, slot in enumerate(slots):
        form_hunch(observation[row], beliefs[slot], players, hunches[row])
