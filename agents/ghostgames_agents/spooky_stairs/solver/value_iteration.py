"""Dynamic programming over a `Space`. Every transition is played by the engine's own rules."""

import numpy as np

from ghostgames_agents.spooky_stairs.solver.indexing import (
    HERO,
    NO_TURN_LIMIT,
    Space,
    group_size,
    groups_per_cell,
    locate,
    set_cell,
    set_position,
    value_of,
    viewer_of,
)
from ghostgames_env.games.spooky_stairs.board import (
    ACTIONS,
    COVER,
    DIE,
    FIRST_ACTION,
    FORCED_GHOST,
    GHOST,
    LANES,
    LINE_UP_COUNT,
    StairsState,
    is_neutral,
    owner_of,
)
from ghostgames_env.games.spooky_stairs.observation import observe
from ghostgames_env.games.spooky_stairs.rules import apply_action, apply_chance
from ghostgames_env.simulation.jit.bits import count_bits, has_bit, lowest_bit
from ghostgames_env.simulation.jit.compiler import as_int, compiled, inlined, kernel
from ghostgames_env.simulation.jit.structs import struct_dtype
from ghostgames_env.simulation.state_struct import MAX_PLAYERS, seat_after
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints, Struct, Structs

ROLLS = GHOST
ROLL_PROBABILITIES = np.bincount(DIE)[1:] / len(DIE)
# Each sweep over a group cuts its error by the chance of a ghost, so this many leave none.
_MAX_SWEEPS = 40
_SETTLED = 1e-16

# A position of the group being solved: what its numbers are worth, and where a ghost leads.
_NODE = struct_dtype(
    [
        ("after_number", np.float64),
        ("ghost_chance", np.float64),
        ("links", np.int64),
        ("is_free", np.bool_),  # the best link is taken, rather than each with its weight
        ("target", np.int64, (ACTIONS,)),
        ("weight", np.float64, (ACTIONS,)),
    ]
)


def workspace(blank: Structs) -> tuple[Structs, Structs]:
    """Three states (a position, after its roll, after its action) and a group's nodes."""
    return blank.repeat(3), np.zeros(MAX_PLAYERS * LINE_UP_COUNT, _NODE)


@inlined
def _first_roll(state: StairsState) -> int:
    return GHOST - 1 if state.event == FORCED_GHOST else 0


@inlined
def _roll(scratch: Structs, outcome: int) -> Struct:
    scratch[1] = scratch[0]
    apply_chance(scratch[1], outcome)
    return scratch[1]


@inlined
def _try(scratch: Structs, action: int) -> Struct:
    scratch[2] = scratch[1]
    apply_action(scratch[2], action)
    return scratch[2]


@inlined
def _is_question(rolled: StairsState) -> bool:
    """Whether an opponent has a choice here."""
    return bool(rolled.mover != HERO and count_bits(as_int(rolled.legal)) > 1)


@compiled
def _expand(
    scratch: Structs, node: Struct, space: Space, values: Doubles, answers: Doubles, answered: int
) -> int:
    """Fill in the node of `scratch[0]`, and return how many answers have been used by now."""
    node.ghost_chance = 1.0 if _first_roll(scratch[0]) else ROLL_PROBABILITIES[GHOST - 1]
    for outcome in range(_first_roll(scratch[0]), ROLLS):
        rolled = _roll(scratch, outcome)
        node.is_free = not _is_question(rolled)
        legal, worth = as_int(rolled.legal), -np.inf if node.is_free else 0.0
        while legal:
            action = lowest_bit(legal)
            legal ^= 1 << action
            weight = 1.0 if node.is_free else answers[answered, action]
            if weight == 0:
                continue
            after = _try(scratch, action)
            if rolled.roll == GHOST:
                viewer = viewer_of(after, as_int(HERO), space)
                node.target[node.links] = locate(after, viewer, space)
                node.weight[node.links] = weight if viewer == HERO else -weight
                node.links += 1
            else:
                value = value_of(after, as_int(HERO), space, values)
                worth = max(worth, value) if node.is_free else worth + weight * value
        if rolled.roll != GHOST:
            node.after_number += ROLL_PROBABILITIES[outcome] * worth
        answered += not node.is_free
    return answered


@compiled
def _settle(nodes: Structs, first: int, count: int, values: Doubles) -> None:
    for _ in range(_MAX_SWEEPS):
        change = 0.0
        for within in range(count):
            node = nodes[within]
            if not node.links:
                continue
            worth = -np.inf if node.is_free else 0.0
            for link in range(node.links):
                value = node.weight[link] * values[node.target[link]]
                worth = max(worth, value) if node.is_free else worth + value
            value = node.after_number + node.ghost_chance * worth
            change = max(change, abs(value - values[first + within]))
            values[first + within] = value
        if change < _SETTLED:
            return


@kernel
def solve_cells(
    low: int,
    high: int,
    space: Space,
    scratch: Structs,
    nodes: Structs,
    answers: Doubles,
    values: Doubles,
) -> None:
    """Fill cells `low` to `high`, once all higher ones are done.

    `answers` has the opponents' chances for each action, in the order of `list_questions`.
    """
    answered = 0
    for cell in range(high - 1, low - 1, -1):
        set_cell(scratch[0], cell, space)
        for covers in range(groups_per_cell(space) - 1, -1, -1):
            for within in range(group_size(space)):
                node = nodes[within]
                node.after_number, node.links = 0.0, 0
                if set_position(scratch[0], covers, within, space):
                    answered = _expand(scratch, node, space, values, answers, answered)
            group = cell * groups_per_cell(space) + covers
            _settle(nodes, group * group_size(space), group_size(space), values)


@compiled
def _show_position(state: StairsState, observation: Floats, mask: Bools) -> None:
    """The mover's view of the position without its history. It spoils the state.

    Colours become the owners' seats, and the log covers each covered figure where it stands, so
    that an agent that follows the log knows the position as well as one that reads its belief.
    """
    for lane in range(LANES):
        if not is_neutral(state, state.figures[lane]):
            state.figures[lane] = owner_of(state, as_int(state.figures[lane]))
    for seat in range(state.players):
        state.disks[seat] = seat
    state.logged = 0
    for lane in range(LANES):
        if state.covered[lane] and not is_neutral(state, state.figures[lane]):
            state.log_seat[state.logged] = seat_after(state, state.mover, 1)
            state.log_action[state.logged] = FIRST_ACTION[COVER] + lane
            state.log_colour[state.logged] = state.figures[lane]
            state.logged += 1
    show_mover(state, observation, mask)


@inlined
def show_mover(state: StairsState, observation: Floats, mask: Bools) -> None:
    observe(state, as_int(state.mover), observation)
    for action in range(ACTIONS):
        mask[action] = has_bit(state.legal, action)


@kernel
def show_positions(states: Structs, observation: Floats, mask: Bools) -> None:
    for row in range(len(states)):
        _show_position(states[row], observation[row], mask[row])


@kernel
def list_questions(
    low: int,
    high: int,
    space: Space,
    scratch: Structs,
    observation: Floats,
    mask: Bools,
    seat: Ints,
) -> int:
    """Write the view of each opponent's choice in these cells to zeroed rows, and count them."""
    asked = 0
    for cell in range(high - 1, low - 1, -1):
        set_cell(scratch[0], cell, space)
        for covers in range(groups_per_cell(space) - 1, -1, -1):
            for within in range(group_size(space)):
                if not set_position(scratch[0], covers, within, space):
                    continue
                for outcome in range(_first_roll(scratch[0]), ROLLS):
                    rolled = _roll(scratch, outcome)
                    if _is_question(rolled):
                        seat[asked] = rolled.mover
                        _show_position(rolled, observation[asked], mask[asked])
                        asked += 1
    return asked


@compiled
def _action_return(scratch: Structs, action: int, space: Space, values: Doubles) -> float:
    scratch[1].max_turns = NO_TURN_LIMIT
    return value_of(_try(scratch, action), as_int(scratch[1].mover), space, values)


@kernel
def hero_return(states: Structs, space: Space, values: Doubles) -> float:
    return value_of(states[0], as_int(HERO), space, values)


@kernel
def weigh_actions(
    states: Structs, space: Space, scratch: Structs, values: Doubles, worth: Doubles
) -> None:
    """Write the mover's expected return after each legal action."""
    for row in range(len(states)):
        scratch[1] = states[row]
        for action in range(ACTIONS):
            if has_bit(scratch[1].legal, action):
                worth[row, action] = _action_return(scratch, action, space, values)


@kernel
def weigh_rolls(
    states: Structs, space: Space, scratch: Structs, values: Doubles, worth: Doubles
) -> None:
    """Write both seats' chances of winning after each roll of a two-player game, best played."""
    for index in range(len(states)):
        scratch[0] = states[index]
        mover = scratch[0].mover
        for outcome in range(ROLLS):
            best, legal = -1.0, as_int(_roll(scratch, outcome).legal)
            while legal:
                action = lowest_bit(legal)
                legal ^= 1 << action
                best = max(best, _action_return(scratch, action, space, values))
            worth[index, outcome, mover] = (1 + best) / 2
            worth[index, outcome, 1 - mover] = (1 - best) / 2
