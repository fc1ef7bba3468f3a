"""A value network for limited sight, which judges whole spins over a belief."""

from typing import NamedTuple

import numpy as np

from ghostgames_agents.casper import features
from ghostgames_agents.casper.belief import Belief
from ghostgames_agents.casper.evaluation import FOG_SHAPES, SCRATCH, judge_listing, network_judge
from ghostgames_agents.casper.features import LISTING, add_feature, list_features, side_of
from ghostgames_agents.casper.search import HUNCH, REACH, STACK, searching
from ghostgames_agents.casper.self_play import Trail
from ghostgames_agents.casper.tracker import Tracker, form_hunch
from ghostgames_agents.casper.view import OBSERVER, rebuild, sight_of, zone_seen
from ghostgames_agents.networks.checkpoint import Checkpoint, opening, register_network
from ghostgames_agents.networks.inference import require_shapes
from ghostgames_agents.networks.shipped import shipped_path
from ghostgames_env import TERMINAL, Game
from ghostgames_env.games.casper.board import (
    DISCS,
    HIGHEST_NUMBER,
    OWN_STAR,
    START,
    CasperState,
    is_star,
    on_track,
)
from ghostgames_env.games.casper.observation import UNSEEN
from ghostgames_env.simulation.jit.bits import bit, has_bit, lowest_bit, set_of
from ghostgames_env.simulation.jit.compiler import as_index, compiled, inlined, kernel
from ghostgames_env.simulation.jit.local_arrays import local_structs
from ghostgames_env.simulation.jit.structs import struct_dtype
from ghostgames_env.simulation.options import TURN_LIMIT
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_struct import MAX_PLAYERS
from ghostgames_env.utils.types import Bools, Floats, Ints, Struct, Structs

SCOUT, MEMORYLESS_SCOUT = "casper-scout", "casper-memoryless-scout"
_PRIZE_SCALE = 0.1  # from squares of progress to the size of the other features
_FOG = struct_dtype(
    [
        *HUNCH.descr,
        ("unseen", np.int64),  # a set of discs, numbered by seat and disc
        ("medians", np.int8, (MAX_PLAYERS, DISCS)),
        ("chances", np.float64, (MAX_PLAYERS,)),  # of the end that is being judged
    ]
)


class _Judging(NamedTuple):
    judge: Structs
    scratch: Structs
    sight: int  # its feature
    best: Trail  # by row
    row: int


class BeliefSearcher(Tracker):
    options_relied_on = (*Tracker.options_relied_on, "strict_finish")

    def __init__(
        self, game: Game, judge: Structs, remembers: bool = True, particles: int = 0
    ) -> None:
        super().__init__(game, remembers, particles)
        self.judge, self._blank = judge, simulator_of(game).blank.copy()
        self._blank["max_turns"] = TURN_LIMIT  # the turn count is not observed

    def decide(self, observation: Floats, mask: Bools, slots: Ints, beliefs: Structs) -> Ints:
        """Leaves in `plans` where each spin is meant to end, with the observer as seat 0."""
        rows, actions = len(slots), np.empty(len(slots), np.int64)
        chances = np.full((rows, MAX_PLAYERS), -1.0)
        self.plans = Trail(np.zeros(rows, self._blank.dtype), np.zeros(rows, LISTING), chances)
        sight = features.SIGHT + int(np.searchsorted(features.SIGHTS, sight_of(self.game)))
        judging = _Judging(self.judge, np.zeros(1, SCRATCH), sight, self.plans, 0)
        _choose(observation, mask, slots, beliefs, self._blank, judging, actions)
        return actions


def scouts_judge(checkpoint: Checkpoint, game: Game) -> Structs:
    checkpoint.require_game(game)
    require_shapes(checkpoint.weights, FOG_SHAPES)
    return network_judge(checkpoint.weights)


class Scout(BeliefSearcher):
    """Judges whole spins over a belief about the unseen discs, by a network that learnt so."""

    usual_options = (("sight", 2),)

    def __init__(self, game: Game, particles: int = 0) -> None:
        with opening(shipped_path("scout", game, self)) as saved:
            judge = scouts_judge(saved, game)
        super().__init__(game, judge, particles=particles)
        saved.mark(self)


def _searcher(saved: Checkpoint, game: Game, particles: int = 0) -> BeliefSearcher:
    return BeliefSearcher(game, scouts_judge(saved, game), saved.network == SCOUT, particles)


register_network(SCOUT, _searcher)
register_network(MEMORYLESS_SCOUT, _searcher)


@compiled
def _place_unseen(view: Floats, belief: Belief, root: CasperState, fog: Struct) -> None:
    """Each on a white square of its own, so that none looks like a blockade."""
    for seat in range(1, root.players):
        side, taken = as_index(root.sides[seat]), 0
        for disc in range(DISCS):
            if zone_seen(view, side, disc, UNSEEN):
                progress, below = 0, 0.0
                while below < 0.5 and progress < OWN_STAR - 1:
                    progress += 1
                    below += belief.places[side - 1, disc, progress - START]
                while has_bit(taken, progress) or is_star(progress):
                    progress = (progress - 1) % OWN_STAR
                taken |= bit(progress)
                fog.medians[seat, disc] = progress
                fog.unseen |= bit(seat * DISCS + disc)


@inlined
def _list_the_fog(end: CasperState, prize: float, fog: Struct, listing: Struct) -> None:
    count = add_feature(listing, listing.count, features.PRIZE, _PRIZE_SCALE * prize)
    for disc in range(DISCS):
        progress, company, prey = end.discs[OBSERVER, disc], 0, 0.0
        for other in range(DISCS):
            company += end.discs[OBSERVER, other] == progress
        if on_track(progress):
            for gap in range(1, min(2 * HIGHEST_NUMBER, OWN_STAR - progress) + 1):
                prey += REACH[gap] * fog.prize[progress + gap]
            threat = fog.threat[progress] * (company == 1)
            count = add_feature(listing, count, features.UNSEEN_THREAT + progress, threat)
            count = add_feature(
                listing, count, features.UNSEEN_PREY + progress, _PRIZE_SCALE * prey
            )
    for seat in range(1, end.players):
        unseen = 0
        for disc in range(DISCS):
            unseen += has_bit(fog.unseen, seat * DISCS + disc)
        count = add_feature(listing, count, features.UNSEEN + side_of(end, seat), unseen / 2)
    listing.count = count


@compiled
def _judge(_: CasperState, end: CasperState, prize: float, fog: Struct, judging: _Judging) -> float:
    scratch, best, row = judging.scratch[0], judging.best, judging.row
    if end.player == TERMINAL:
        for seat in range(MAX_PLAYERS):
            fog.chances[seat] = seat == OBSERVER
    else:
        for number in range(DISCS, end.players * DISCS):
            if has_bit(fog.unseen, number):
                seat, disc = divmod(number, DISCS)
                end.discs[seat, disc] = fog.medians[seat, disc]
        list_features(end, fog.unseen, scratch)
        if fog.unseen:
            _list_the_fog(end, prize, fog, scratch)
        scratch.count = add_feature(scratch, scratch.count, judging.sight, 1.0)
        judge_listing(end, judging.judge[0], scratch, fog.chances)
    if fog.chances[OBSERVER] > best.chances[row, OBSERVER]:
        listing, best.positions[row] = best.listings[row], end
        listing.count = scratch.count
        for listed in range(scratch.count):
            add_feature(listing, listed, scratch.features[listed], scratch.values[listed])
        for seat in range(MAX_PLAYERS):
            best.chances[row, seat] = fog.chances[seat]
    return float(fog.chances[OBSERVER])


_best_opening = searching(_judge)


@kernel
def _choose(
    observation: Floats,
    mask: Bools,
    slots: Ints,
    beliefs: Structs,
    blank: Structs,
    judging: _Judging,
    actions: Ints,
) -> None:
    stack, (judge, scratch, sight, best, _) = local_structs(STACK, blank.dtype), judging
    for row, slot in enumerate(slots):
        view, legal, fog = observation[row], set_of(mask[row]), local_structs(1, _FOG)[0]
        stack[0] = blank[0]
        rebuild(view, legal, stack[0])
        form_hunch(view, beliefs[slot], stack[0].players, fog)
        _place_unseen(view, beliefs[slot], stack[0], fog)
        own = _Judging(judge, scratch, sight, best, row)
        actions[row] = _best_opening(stack, fog, own, lowest_bit(legal))
