"""A seat's first turn, which in a game that starts from a position may hide the line-up."""

import warnings

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs.events import block
from ghostgames_env.games.spooky_stairs.observation import NEUTRAL
from ghostgames_env.utils.errors import UnknownPastWarning
from ghostgames_env.utils.types import Bools, Floats


def recalled_colours(observation: Floats) -> Floats:
    """(rows, lanes, players' colours) chances from the belief block; all 0 where that is empty."""
    probabilities: Floats = block(observation, "belief") @ block(observation, "disks")
    return probabilities


def warn_of_hidden_figures(observation: Floats, first: Bools, players: int) -> None:
    """Each player's figure must be on show, covered in the log, or in the belief block."""
    if not first.any():
        return
    seen = observation[first]
    known = (
        block(seen, "colours")[:, :, :NEUTRAL] + block(seen, "log_colour") + block(seen, "belief")
    )
    if (np.count_nonzero(known.any(axis=1), axis=1) < players).any():
        warnings.warn(
            "a game has started with figures under ghosts, so an agent that goes by its memory "
            "cannot know the line-up, and guesses. The scripted agents read it from an "
            "observation with recall='perfect', in choose() or act()",
            UnknownPastWarning,
            stacklevel=1,
        )
