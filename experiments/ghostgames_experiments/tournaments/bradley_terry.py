"""Bradley and Terry's strengths, by Maystre and Grossglauser's iterative Luce spectral ranking.

Their library, choix, gives the same, but takes longer to import than a tournament does to play.
"""

import numpy as np

from ghostgames_env.engine import Doubles

_SETTLED = 1e-8
_MOST_STEPS = 10_000


def log_strengths(wins: Doubles) -> Doubles:
    """The likeliest, with a mean of 0, from [winner, loser] counts that are positive both ways."""
    logs = np.zeros(len(wins))
    for _ in range(_MOST_STEPS):
        # Better strengths are the stationary distribution of a chain from losers to winners.
        strengths = np.exp(logs)
        flows = wins / (strengths + strengths[:, None])
        flows -= np.diag(flows.sum(axis=0))
        better = np.log(np.append(np.linalg.solve(flows[:-1, :-1], -flows[:-1, -1]), 1))
        previous, logs = logs, better - better.mean()
        if np.abs(logs - previous).mean() <= _SETTLED:
            return np.asarray(logs)
    raise ArithmeticError(f"the ratings did not settle in {_MOST_STEPS:,} steps")
