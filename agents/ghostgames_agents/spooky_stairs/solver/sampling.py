"""Whether an agent's `act` draws by the chances that its `probabilities` gives."""

import numpy as np

from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Doubles, Ints

_NEVER = 1e-9
_LOG_ODDS = 18  # against a false alarm in each count, by Freedman's inequality
_BANDS = 10


def require_drawn_by(probabilities: Doubles, actions: Ints, name: str) -> None:
    """Counts the draws of each action, and of all the actions that have much the same chance."""
    rows, offered = probabilities.nonzero()
    chance = probabilities[rows, offered]
    surplus, is_off = (actions[rows] == offered) - chance, False
    for group in (offered, (chance * _BANDS).astype(np.int64)):
        # A decision's chances within a group add up, so this errs on the large side.
        variance = np.bincount(group, chance * (1 - chance))
        allowed = np.sqrt(2 * _LOG_ODDS * variance) + 2 * _LOG_ODDS / 3
        is_off |= bool((abs(np.bincount(group, surplus)) > allowed).any())
    if is_off or (probabilities[np.arange(len(actions)), actions] < _NEVER).any():
        raise InputError(
            f"agent {name!r} does not act by the chances that its probabilities() gives, so no "
            "figure would be exact; if it overrides act(), override probabilities() to match"
        )
