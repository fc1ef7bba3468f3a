"""Wording that every game's text picture shares."""

from ghostgames_env.simulation.state_struct import NOBODY, TERMINAL
from ghostgames_env.utils.types import Struct


def headline(state: Struct) -> str:
    if state.player != TERMINAL:
        return "Nobody has started" if state.mover == NOBODY else f"Seat {state.mover}'s turn"
    if state.truncated:
        return "Game over: out of turns"
    returns = ", ".join(f"{value:+.2f}" for value in state.returns[: state.players])
    return f"Game over: returns {returns}"
