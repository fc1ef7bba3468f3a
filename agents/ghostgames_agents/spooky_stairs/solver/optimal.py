"""Agents that play from a table of exact values."""

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs.line_up import NONE, Codes, TrackingAgent, which
from ghostgames_agents.spooky_stairs.solver.indexing import HERO, set_places
from ghostgames_agents.spooky_stairs.solver.perfect_play import perfect_play
from ghostgames_agents.spooky_stairs.solver.value_function import ValueFunction
from ghostgames_env import Game
from ghostgames_env.games.spooky_stairs import observation as seen
from ghostgames_env.games.spooky_stairs.board import (
    COLOURS,
    GHOST,
    LANES,
    NO_COLOUR,
    StairsState,
    in_play,
    is_neutral,
)
from ghostgames_env.games.spooky_stairs.rules import legal_actions
from ghostgames_env.simulation.jit.bits import has_bit, lowest_bit
from ghostgames_env.simulation.jit.compiler import as_int, compiled, kernel
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_struct import MAX_PLAYERS, await_action
from ghostgames_env.utils.types import Bools, Floats, Ints, Structs

# Values closer than this differ only by rounding.
TIE = 1e-13


class ValueFunctionAgent(TrackingAgent):
    """Takes the best action by its table; of equally good moves, that of its own figure."""

    options_relied_on = ("players", "steps", "disk_swap", "play_on", "secret_swaps", "cover_first")

    def __init__(self, game: Game, value_function: ValueFunction) -> None:
        super().__init__(game)
        self._value_function = value_function

    def decide(self, codes: Codes, observation: Floats, mask: Bools) -> Ints:
        states = np.empty(len(codes), simulator_of(self.game).blank.dtype)
        _rebuild_all(codes, observation, simulator_of(self.game).blank, states)
        worth = np.nan_to_num(self._value_function.action_returns(states), nan=-2)
        worth[:, :LANES] += TIE * (states["figures"] == states["disks"][:, [HERO]])
        actions: Ints = np.where(mask, worth, -np.inf).argmax(axis=1)
        return actions


class Optimal(ValueFunctionAgent):
    """Perfect play for two players without secret swaps, tracking the ghosts itself."""

    def __init__(self, game: Game) -> None:
        super().__init__(game, perfect_play(game))


@compiled
def _place_figures(codes: Codes, state: StairsState) -> None:
    """As remembered. A figure that it has lost track of is put under some ghost in play."""
    unplaced = (1 << COLOURS) - 1
    for lane in range(LANES):
        code = codes[lane]
        if 0 <= code < state.players and has_bit(unplaced, code):
            state.figures[lane] = code
            unplaced ^= 1 << code
    for at_top in (False, True):
        for lane in range(LANES):
            if state.figures[lane] == NO_COLOUR and in_play(state, lane) != at_top:
                colour = lowest_bit(unplaced)
                state.figures[lane] = colour
                unplaced ^= 1 << colour


@compiled
def _rebuild(codes: Codes, view: Floats, state: StairsState) -> None:
    """Write the observer's decision into a new game's state, with the observer as the hero."""
    for lane in range(LANES):
        state.steps[lane] = as_int(view[seen.STEPS + lane] * state.top + 0.5)
    _place_figures(codes, state)
    for lane in range(LANES):
        neutral = is_neutral(state, state.figures[lane])
        state.covered[lane] = neutral or view[seen.COVERED + lane] != 0
    # By exchanges, so that the disks are a permutation whatever the view holds.
    for seat in range(state.players):
        disk = which(view, seen.DISKS + seat * MAX_PLAYERS, MAX_PLAYERS, as_int(NONE))
        for holder in range(state.players):
            if state.disks[holder] == disk:
                state.disks[holder], state.disks[seat] = state.disks[seat], state.disks[holder]
    set_places(state)
    state.mover = HERO
    state.roll = max(which(view, seen.ROLL, GHOST, as_int(NONE)), 0) + 1
    await_action(state, legal_actions(state))


@kernel
def _rebuild_all(codes: Codes, observation: Floats, blank: Structs, states: Structs) -> None:
    for row in range(len(states)):
        states[row] = blank[0]
        _rebuild(codes[row], observation[row], states[row])
