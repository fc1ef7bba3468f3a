"""The plain baselines of Spooky Stairs."""

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs.line_up import (
    NONE,
    Codes,
    TrackingAgent,
    follow,
    lane_of,
    which,
)
from ghostgames_env import Game
from ghostgames_env.games.spooky_stairs import observation as seen
from ghostgames_env.games.spooky_stairs.board import (
    COVER,
    LANES,
    MOVE,
    SWAP,
    SWAP_DISKS,
    kind_of,
    operand_of,
    pair_of,
)
from ghostgames_env.simulation.jit.bits import bit, count_bits, lowest_bit, set_of
from ghostgames_env.simulation.jit.compiler import as_int, compiled, inlined, kernel
from ghostgames_env.simulation.seating import CompiledPolicy
from ghostgames_env.simulation.state_struct import MAX_PLAYERS
from ghostgames_env.utils import checks
from ghostgames_env.utils.types import Bools, Floats, Ints, Structs

_SELF = 0


@inlined
def _lane_of_seat(codes: Codes, view: Floats, offset: int) -> int:
    disk = which(view, seen.DISKS + offset * MAX_PLAYERS, MAX_PLAYERS)
    return NONE if disk == NONE else lane_of(codes, disk)


@inlined
def _exchanged(value: int, pair: int) -> int:
    one, other = pair_of(pair)
    return other if value == one else one if value == other else value


@compiled
def _lead_after(codes: Codes, view: Floats, action: int) -> float:
    """How far ahead of the leading rival a swap leaves it; the other rivals break ties."""
    kind, pair = kind_of(action), operand_of(action)
    own = leader = others = 0.0
    for offset in range(MAX_PLAYERS):
        holder = _exchanged(offset, pair) if kind == SWAP_DISKS else offset
        lane = _lane_of_seat(codes, view, holder)
        if lane == NONE:
            continue
        height = view[seen.STEPS + (_exchanged(lane, pair) if kind == SWAP else lane)]
        if offset == _SELF:
            own = height
        elif height < 1:
            leader = max(leader, height)
            others += height
    return own - leader + 1e-3 * (own - others)


@compiled
def _appeal(codes: Codes, view: Floats, action: int) -> float:
    kind = kind_of(action)
    if kind != MOVE and kind != COVER:
        return _lead_after(codes, view, action)
    lane = operand_of(action)
    height = view[seen.STEPS + lane]
    is_own = lane == _lane_of_seat(codes, view, as_int(_SELF))
    if kind == COVER:
        # A rival whose figure is covered can go wrong; the leader has most to lose.
        return -1.0 if is_own else float(height)
    return 1.0 if is_own else -float(height)


@inlined
def _best_action(codes: Codes, view: Floats, legal: int) -> int:
    best, chosen = -np.inf, 0
    for _ in range(count_bits(legal)):
        action = lowest_bit(legal)
        legal ^= bit(action)
        appeal = _appeal(codes, view, action)
        if appeal > best:
            best, chosen = appeal, action
    return chosen


@kernel
def _choose(codes: Codes, observation: Floats, mask: Bools, actions: Ints) -> None:
    for row in range(len(actions)):
        actions[row] = _best_action(codes[row], observation[row], set_of(mask[row]))


@inlined
def _follow_and_choose(view: Floats, legal: int, codes: Codes, first: bool, _: Structs) -> int:
    for lane in range(LANES * first):
        codes[lane] = seen.NEUTRAL
    follow(codes, view, 0)
    return _best_action(codes, view, legal)


class Greedy(TrackingAgent):
    """Tracks the ghosts perfectly, climbs with its own, and swaps itself ahead."""

    compiled_policy = CompiledPolicy(_follow_and_choose, remembers=True)

    def decide(self, codes: Codes, observation: Floats, mask: Bools) -> Ints:
        actions = np.empty(len(codes), np.int64)
        _choose(codes, observation, mask, actions)
        return actions


class Forgetful(Greedy):
    """Plays as greedy does, but misses each swap of ghosts with chance `miss`."""

    def __init__(self, game: Game, miss: float = 0.1) -> None:
        super().__init__(game)
        self.miss = checks.probability("miss", miss)
