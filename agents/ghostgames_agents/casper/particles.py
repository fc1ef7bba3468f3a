"""A particle filter for the unseen discs, on the game's own rules.

A *particle* is one guess at where all discs are. Between two decisions each is played on, with
rivals who choose at random, and kept only if the seat would then see just what it does see. Few
would fit all rivals at once, so they are sifted after each rival's last turn.
"""

from typing import NamedTuple

import numpy as np

from ghostgames_agents.casper.belief import PLACES, DiscTracker
from ghostgames_agents.casper.view import (
    OBSERVER,
    is_out_of_sight,
    rebuild,
    scaled,
    sight_of,
    zone_seen,
)
from ghostgames_env import CHANCE, TERMINAL, Game
from ghostgames_env.games.casper.board import (
    DISCS,
    MAX_SPINS_COUNTED,
    START,
    CasperState,
    on_track,
    square_of,
)
from ghostgames_env.games.casper.observation import ON_WHITE, SPINS_SINCE, UNSEEN, zone_of
from ghostgames_env.games.casper.rules import apply_action, apply_chance
from ghostgames_env.play.agent import slot_count
from ghostgames_env.simulation.chance import (
    DECISIONS,
    DICE_DTYPE,
    Dice,
    begin_game,
    draw_outcome,
    random_action,
)
from ghostgames_env.simulation.jit.bits import lowest_bit
from ghostgames_env.simulation.jit.compiler import compiled, inlined, kernel
from ghostgames_env.simulation.jit.structs import Int8s
from ghostgames_env.simulation.options import TURN_LIMIT
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_struct import DICE, DRAW_FIRST_PLAYER, await_chance
from ghostgames_env.utils.types import Bools, Floats, Ints, Structs

_TRIES_PER_PARTICLE = 40
# The quick filter's weight, in different particles. Without it they would end up all alike.
_QUICK_WEIGHT = 3


class _Evidence(NamedTuple):
    view: Floats
    seen: Structs  # the state that it shows
    sight: int


class ParticleTracker:
    """Serves in place of `DiscTracker`, the quick filter, which refills it when few guesses fit."""

    def __init__(self, game: Game, particles: int) -> None:
        self._game, self._count, self._quick = game, particles, DiscTracker(game)
        self._blank = simulator_of(game).blank.copy()
        self._blank["max_turns"] = TURN_LIMIT  # the turn count is not observed
        await_chance(self._blank[0], DRAW_FIRST_PLAYER)  # nor is the observer's own seat
        self.start(game.players, 0)

    def start(self, slots: int, seed: int) -> None:
        shape = self._game.players - 1, self._count, DISCS
        self._particles = np.zeros((slot_count(slots, int(np.prod(shape))), *shape), np.int8)
        self._decisions = self._blank.repeat(slots)  # the last, with only its action legal
        self._quick.start(slots, seed)
        self.beliefs, self._rng = self._quick.beliefs.copy(), np.random.default_rng(seed)

    def played(self, observation: Floats, slots: Ints, actions: Ints) -> None:
        self._quick.played(observation, slots, actions)
        for view, slot, action in zip(observation, slots, actions.tolist(), strict=True):
            self._decisions[slot] = self._shown(view, 1 << action)[0]

    def update(self, observation: Floats, slots: Ints, first: Bools) -> None:
        self._quick.update(observation, slots, first)
        for view, slot, is_first in zip(observation, slots, first, strict=True):
            evidence = _Evidence(view, self._shown(view, 0), sight_of(self._game))
            sides = evidence.seen["sides"][0, 1 : self._game.players] - 1
            quick = self._quick.beliefs["places"][slot, sides]
            states = self._sifted(self._before(slot, is_first, evidence.seen), evidence)
            for rival, side in enumerate(sides):
                guesses = self._refilled(states["discs"][:, rival + 1], quick[rival])
                self._particles[slot, rival] = guesses
                counts = np.eye(PLACES, dtype=np.float32)[guesses - START].sum(axis=0)
                self.beliefs["places"][slot, side] = (counts + quick[rival]) / (self._count + 1)

    def _refilled(self, kept: Int8s, quick: Floats) -> Int8s:
        """One rival's particles. The fewer different ones fit, the more the quick filter gives."""
        different = len(np.unique(np.ascontiguousarray(kept).view(np.int32)))
        fresh = self._rng.binomial(self._count, _QUICK_WEIGHT / (_QUICK_WEIGHT + different))
        draws = self._rng.random((fresh, DISCS, 1))
        drawn = START + (quick.cumsum(axis=1)[:, :-1] < draws).sum(axis=2)
        return np.vstack([np.resize(kept, (self._count - fresh, DISCS)), drawn], dtype=np.int8)

    def _shown(self, view: Floats, legal: int) -> Structs:
        _rebuild(view, legal, states := self._blank.copy())
        return states

    def _before(self, slot: int, is_first: bool, seen: Structs) -> Structs:
        """The particles as states, at the start of the game or after the seat's last action."""
        states = (self._blank if is_first else self._decisions[[slot]]).repeat(self._count)
        states["sides"] = seen["sides"]
        for rival in () if is_first else range(1, self._game.players):
            # Each rival's guesses are paired anew with the others', or few pairings would last.
            states["discs"][:, rival] = self._rng.permutation(self._particles[slot, rival - 1])
        _play_own_actions(states)
        return states

    def _sifted(self, states: Structs, evidence: _Evidence) -> Structs:
        dice, odds = np.zeros(1, DICE_DTYPE), simulator_of(self._game).odds
        for rival in range(1, self._game.players):
            kept, seed = np.empty(self._count, states.dtype), int(self._rng.integers(2**63))
            states = kept[: _sift(states, rival, evidence, seed, dice, odds, kept)]
        return states


@kernel
def _rebuild(view: Floats, legal: int, states: Structs) -> None:
    rebuild(view, legal, states[0])


@kernel
def _play_own_actions(states: Structs) -> None:
    for state in states:
        if state.legal:
            apply_action(state, lowest_bit(state.legal))


@kernel
def _sift(
    states: Structs,
    rival: int,
    evidence: _Evidence,
    seed: int,
    dice: Structs,
    odds: Structs,
    kept: Structs,
) -> int:
    """Play `states` on, round and round, until `kept` is full. Returns how many it holds."""
    count = 0
    for attempt in range(_TRIES_PER_PARTICLE * len(kept) if len(states) else 0):
        begin_game(dice[0], np.uint64(seed), attempt)
        kept[count] = states[attempt % len(states)]
        if _play_on(kept[count], rival, evidence.view, dice[0], odds):
            count += _fits(kept[count], rival, evidence)
        if count == len(kept):
            break
    return count


@inlined
def _spins_due(state: CasperState, rival: int, view: Floats) -> int:
    spins = scaled(view, SPINS_SINCE + state.sides[rival] - 1, MAX_SPINS_COUNTED)
    return int(spins - state.spins_since[OBSERVER, rival])


@compiled
def _play_on(state: CasperState, rival: int, view: Floats, dice: Dice, odds: Structs) -> bool:
    """To the end of this rival's last turn. False if the counts of spins cannot come out right."""
    while state.player != TERMINAL:
        has_spun = True
        for seat in range(1, state.players):
            if _spins_due(state, seat, view) < 0:
                return False
            has_spun &= seat > rival or _spins_due(state, seat, view) == 0
        if state.player == OBSERVER:
            return has_spun
        if state.player == CHANCE:
            is_over = state.mover != rival if rival + 1 < state.players else state.mover == OBSERVER
            if has_spun and is_over and state.event == DICE:
                return True
            apply_chance(state, draw_outcome(state, dice, odds))
        else:
            apply_action(state, random_action(state, dice))
            dice.draws[DECISIONS] += 1
    return False


@compiled
def _fits(state: CasperState, rival: int, evidence: _Evidence) -> bool:
    """For the seats up to `rival`. Those after it may still capture their discs."""
    view, seen, sight = evidence
    for seat in range(rival + 1):
        for disc in range(DISCS):
            progress, side = state.discs[seat, disc], state.sides[seat]
            if zone_seen(view, side, disc, UNSEEN):
                company = 0
                for other in range(DISCS):
                    company += state.discs[seat, other] == progress
                is_lone = zone_of(progress) == ON_WHITE and company == 1
                if not (is_lone and is_out_of_sight(view, sight, square_of(side, progress))):
                    return False
            elif progress != seen[0].discs[seat, disc]:
                is_doomed = seen[0].discs[seat, disc] == START and on_track(progress)
                if not (is_doomed and rival + 1 < state.players):
                    return False
    return True
