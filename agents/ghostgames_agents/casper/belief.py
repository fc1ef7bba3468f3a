"""The quick filter for where the unseen discs are: Bayes' rule, on each disc's own distribution.

A rival's spin is shared among its discs in one of some 300 *ways*. The filter weighs every way by
what the seat then sees of all four discs, so a disc that is seen to take the whole spin shows that
the others stood. After each spin it keeps each disc's own distribution, and drops how they depend
on each other. A *place* is a progress less START.
"""

from collections.abc import Iterator, Mapping
from itertools import combinations, combinations_with_replacement, permutations
from typing import Annotated, NamedTuple

import numpy as np

from ghostgames_agents.casper.view import (
    OBSERVER,
    is_out_of_sight,
    is_seated,
    progress_seen,
    rebuild,
    scaled,
    sight_of,
    zone_seen,
)
from ghostgames_env import Game
from ghostgames_env.games.casper import observation as seen
from ghostgames_env.games.casper.board import (
    BONUS_AMOUNT,
    DISCS,
    ENTRY_AMOUNT,
    ENTRY_STAR,
    HIGHEST_NUMBER,
    HOME,
    MAX_SPINS_COUNTED,
    OWN_STAR,
    SIDES,
    START,
    is_star,
    on_track,
    spin_numbers,
    square_of,
)
from ghostgames_env.games.casper.rules import apply_action
from ghostgames_env.play.agent import slot_count
from ghostgames_env.simulation.jit.bits import bit
from ghostgames_env.simulation.jit.compiler import as_index, as_int, compiled, inlined, kernel
from ghostgames_env.simulation.jit.local_arrays import local_structs, local_zeros
from ghostgames_env.simulation.jit.structs import Float32s, Int8s, struct_dtype
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_struct import DICE
from ghostgames_env.utils.types import Bools, Floats, Ints, Structs

PLACES = HOME - START + 1
# The model of a rival: it picks among its legal ways in proportion to these.
_STAR_APPEAL, _ENTRY_APPEAL, _HOME_PATH_APPEAL, _ONE_DISC_APPEAL = 2.0, 4.0, 3.0, 2.5
_FORFEIT_APPEAL = 1e-3
# Chances of what the model leaves out, such as third doubles and captures among rivals.
_MISFIT, _SURPRISE, _BONUS_PER_OTHER_RIVAL, _OWN_PENALTY = 1e-4, 1e-5, 0.03, 0.1
# How much likelier a landing is on a square from which one of the observer's discs has gone.
_CAPTURE_ODDS = 200.0

_SPINS = [*combinations_with_replacement(range(1, HIGHEST_NUMBER + 1), 2)]
_BONUS, _NO_SPIN = len(_SPINS), len(_SPINS) + 1
_EVENTS = _NO_SPIN + 1
_Move = tuple[int, ...]  # the amounts that one disc takes in turn


def _ways(event: int) -> Iterator[tuple[float, Mapping[int, _Move]]]:
    """Each with its appeal, and the move of each disc that takes a share."""
    discs = range(DISCS)
    yield _FORFEIT_APPEAL, {}
    if event == _BONUS:
        yield from ((1, {disc: (BONUS_AMOUNT,)}) for disc in discs)
    if event >= _BONUS:
        return
    low, high = _SPINS[event]
    if low != high or low == ENTRY_AMOUNT:
        has_a_five = ENTRY_AMOUNT in (low, high)
        both = (ENTRY_AMOUNT, low + high - ENTRY_AMOUNT) if has_a_five else (low + high,)
        yield from ((_ONE_DISC_APPEAL, {disc: both}) for disc in discs)
        yield from ((1, {a: (low,), b: (high,)}) for a, b in permutations(discs, 2))
    if low == high:
        for count in (1, 2, 4):
            groups = combinations(discs, count)
            yield from ((1, dict.fromkeys(group, (4 * low // count,))) for group in groups)


def _landing(move: _Move, progress: int) -> tuple[int, float]:
    """The place that it leads to, and its appeal, which is 0 if it is not legal."""
    if not move:
        return progress - START, 1
    if progress == START:
        return ENTRY_STAR - START + sum(move[1:]), _ENTRY_APPEAL * (move[0] == ENTRY_AMOUNT)
    if (target := progress + sum(move)) > OWN_STAR:
        return min(target, HOME) - START, _HOME_PATH_APPEAL * (target <= HOME)
    return target - START, _STAR_APPEAL ** (is_star(target) - is_star(progress) / 2)


_ALL = [(event, *way) for event in range(_EVENTS) for way in _ways(event)]
_MOVES = sorted({(), *(move for *_, shares in _ALL for move in shares.values())})
_MOVE_COUNT, _WAY_COUNT = len(_MOVES), len(_ALL)
_WAY_EVENTS = np.array([event for event, *_ in _ALL], np.uint8)
_WAY_APPEALS = np.array([appeal for _, appeal, _ in _ALL], np.float32)
_WAY_MOVES = np.array(
    [[_MOVES.index(shares.get(disc, ())) for disc in range(DISCS)] for *_, shares in _ALL], np.uint8
)
# By place and move.
_LANDINGS = np.array([[_landing(move, p) for move in _MOVES] for p in range(START, HOME + 1)])
_TARGETS, _APPEALS = _LANDINGS[..., 0].astype(np.uint8), _LANDINGS[..., 1].astype(np.float32)


class Belief:
    places: Annotated[Float32s, SIDES - 1, DISCS, PLACES]  # by the rival's side less 1
    own: Annotated[Int8s, DISCS]  # the progress of the observer's discs after its last move


class _Evidence:
    """About one rival. All but `fits` are by that rival's place."""

    fits: Annotated[Float32s, DISCS, PLACES]  # whether the disc would look as it does
    landing_odds: Annotated[Float32s, PLACES]
    walls: Annotated[Int8s, PLACES]  # the next place that holds a blockade of the observer's


class _Weights:
    """By disc and move."""

    before: Annotated[Float32s, DISCS, _MOVE_COUNT]  # its expected appeal
    after: Annotated[Float32s, DISCS, _MOVE_COUNT]  # the same, where it fits the evidence
    others: Annotated[Float32s, DISCS, _MOVE_COUNT]  # how well the other discs then fit


_BELIEF, _EVIDENCE, _WEIGHTS = map(struct_dtype, (Belief, _Evidence, _Weights))


class _Model(NamedTuple):
    sight: int
    spin: Floats  # chances by event
    after_a_loss: Floats  # likewise, once one of the observer's discs is back in start


class DiscTracker:
    """Keeps a `Belief` for each slot. The caller has checked all arguments."""

    def __init__(self, game: Game) -> None:
        spin, after_a_loss = np.zeros((2, _EVENTS), np.float32)
        for outcome, chance in simulator_of(game).outcomes[DICE].items():
            spin[_SPINS.index((min(numbers := spin_numbers(outcome)), max(numbers)))] += chance
        spin[_BONUS] = _BONUS_PER_OTHER_RIVAL * (game.players - 2)
        after_a_loss[_BONUS] = (1 - _OWN_PENALTY) / (game.players - 1)
        after_a_loss[_NO_SPIN] = 1 - after_a_loss[_BONUS]
        self._model = _Model(sight_of(game), spin, after_a_loss)
        self._blank = simulator_of(game).blank
        self.start(game.players, 0)

    def start(self, slots: int, seed: int) -> None:
        self.beliefs = np.zeros(slot_count(slots, _BELIEF.itemsize), _BELIEF)

    def update(self, observation: Floats, slots: Ints, first: Bools) -> None:
        _update_all(observation, slots, first, self._model, self.beliefs)

    def played(self, observation: Floats, slots: Ints, actions: Ints) -> None:
        _note_moves(observation, slots, actions, self._blank, self.beliefs)


@kernel
def _note_moves(
    observation: Floats, slots: Ints, actions: Ints, blank: Structs, beliefs: Structs
) -> None:
    states = local_structs(1, blank.dtype)
    for row, slot in enumerate(slots):
        states[0] = blank[0]
        rebuild(observation[row], bit(actions[row]), states[0])
        if states[0].legal:
            apply_action(states[0], actions[row])
        for disc in range(DISCS):
            beliefs[slot].own[disc] = states[0].discs[OBSERVER, disc]


@kernel
def _update_all(
    observation: Floats, slots: Ints, first: Bools, model: _Model, beliefs: Structs
) -> None:
    for row, slot in enumerate(slots):
        for side in range(1, SIDES):
            if first[row]:
                _begin(observation[row], side, beliefs[slot])
            if is_seated(observation[row], side):
                _update(observation[row], side, model, beliefs[slot])


@compiled
def _begin(view: Floats, side: int, belief: Belief) -> None:
    """A seat that has a disc out at its first turn has joined late, and knows nothing."""
    is_late = False
    for disc in range(DISCS):
        belief.own[disc] = progress_seen(view, as_int(OBSERVER), disc)
        is_late |= belief.own[disc] != START
    for disc in range(DISCS):
        for place in range(PLACES):
            is_possible = is_seated(view, side) and (is_late or not place)
            belief.places[side - 1, disc, place] = is_possible / (PLACES if is_late else 1)


@compiled
def _update(view: Floats, side: int, model: _Model, belief: Belief) -> None:
    places, evidence = belief.places[side - 1], local_structs(1, _EVIDENCE)[0]
    spins, losses = scaled(view, seen.SPINS_SINCE + side - 1, MAX_SPINS_COUNTED), 0
    if _find_fits(view, side, model.sight, evidence) and spins:
        _read_own_discs(view, side, belief, evidence)
        for disc in range(DISCS):
            losses += _is_lost(view, belief, disc)
        for event in range(spins + losses):
            probabilities = model.spin if event < spins else model.after_a_loss
            _advance(places, probabilities, evidence, event + 1 == spins + losses)
    for disc in range(DISCS):
        total = np.float32(1e-30)
        for place in range(PLACES):
            places[disc, place] = (places[disc, place] + _SURPRISE) * evidence.fits[disc, place]
            total += places[disc, place]
        for place in range(PLACES):
            places[disc, place] /= total


@inlined
def _is_lost(view: Floats, belief: Belief, disc: int) -> bool:
    return on_track(belief.own[disc]) and progress_seen(view, as_int(OBSERVER), disc) == START


@compiled
def _find_fits(view: Floats, side: int, sight: int, evidence: _Evidence) -> bool:
    """Returns whether any disc is unseen."""
    hiding = -1
    for disc in range(DISCS):
        if not zone_seen(view, side, disc, seen.UNSEEN):
            evidence.fits[disc, min(progress_seen(view, side, disc), HOME) - START] = 1
        elif hiding < 0:
            hiding = disc
            for progress in range(OWN_STAR):
                square = square_of(side, progress)
                evidence.fits[disc, progress - START] = is_out_of_sight(view, sight, square)
        else:
            for place in range(PLACES):
                evidence.fits[disc, place] = evidence.fits[hiding, place]
    return hiding >= 0


@compiled
def _read_own_discs(view: Floats, side: int, belief: Belief, evidence: _Evidence) -> None:
    """They stood still while the rival spun. No unseen disc was under one, or passed a pair."""
    wall = PLACES
    for place in range(PLACES - 1, -1, -1):
        evidence.walls[place], evidence.landing_odds[place], standing = wall, 1, 0
        for disc in range(DISCS if on_track(place + START) else 0):
            if on_track(belief.own[disc]) and belief.own[disc] == square_of(side, place + START):
                standing += 1
                if _is_lost(view, belief, disc):
                    evidence.landing_odds[place] = _CAPTURE_ODDS
        wall = place if standing > 1 else wall
        for disc in range(DISCS if standing and not is_star(place + START) else 0):
            belief.places[side - 1, disc, place] = _SURPRISE


@inlined
def _weigh(place: int, move: int, evidence: _Evidence) -> tuple[int, np.float32, np.float32]:
    """Where it leads, its appeal, and the odds that a loss gives it."""
    target = as_index(_TARGETS[place, move])
    odds = evidence.landing_odds[target] if move else np.float32(1)
    return target, _APPEALS[place, move] * (target < evidence.walls[place]), odds


@compiled
def _advance(places: Floats, probabilities: Floats, evidence: _Evidence, is_seen: bool) -> None:
    """By one event. `is_seen`: the observer's look comes next."""
    weights, misfit = local_structs(1, _WEIGHTS)[0], np.float32(_MISFIT if is_seen else 1)
    for disc in range(DISCS):
        for place in range(PLACES):
            chance = places[disc, place]
            for move in range(_MOVE_COUNT if chance > _SURPRISE else 0):
                target, appeal, odds = _weigh(place, move, evidence)
                fit = max(evidence.fits[disc, target], misfit)
                weights.before[disc, move] += chance * appeal
                weights.after[disc, move] += chance * appeal * odds * fit
    _share_out(weights, probabilities)
    for disc in range(DISCS):
        moved, total = local_zeros(PLACES), np.float32(1e-30)
        for place in range(PLACES):
            chance = places[disc, place]
            for move in range(_MOVE_COUNT if chance > _SURPRISE else 0):
                target, appeal, odds = _weigh(place, move, evidence)
                moved[target] += chance * appeal * odds * weights.others[disc, move]
        for place in range(PLACES):
            total += moved[place]
        for place in range(PLACES):
            places[disc, place] = moved[place] / total


@inlined
def _of_each_disc(weights: Floats, way: int) -> tuple[float, float, float, float]:
    moves = _WAY_MOVES[way]
    return weights[0, moves[0]], weights[1, moves[1]], weights[2, moves[2]], weights[3, moves[3]]


@compiled
def _share_out(weights: _Weights, probabilities: Floats) -> None:
    totals = local_zeros(_EVENTS)
    for way in range(_WAY_COUNT):
        a, b, c, d = _of_each_disc(weights.before, way)
        totals[_WAY_EVENTS[way]] += _WAY_APPEALS[way] * a * b * c * d
    for event in range(_EVENTS):
        totals[event] = probabilities[event] / (totals[event] + 1e-30)
    for way in range(_WAY_COUNT):
        a, b, c, d = _of_each_disc(weights.after, way)
        chance = _WAY_APPEALS[way] * totals[_WAY_EVENTS[way]]
        for disc, fit in enumerate((b * c * d, a * c * d, a * b * d, a * b * c)):
            weights.others[disc, _WAY_MOVES[way, disc]] += chance * fit
