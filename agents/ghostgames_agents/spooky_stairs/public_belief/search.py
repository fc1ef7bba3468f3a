"""Search at play: a few steps of mirror descent from the policy network's answer.

What a player should do depends steeply on what the onlooker expects it to do. So the network's
small errors leave large regrets, and a few short steps on the value network remove most of those.
"""

import numpy as np

from ghostgames_agents.spooky_stairs.public_belief.belief import (
    Decisions,
    nearest_to_the_top,
    types_in,
)
from ghostgames_agents.spooky_stairs.public_belief.lookahead import look_ahead
from ghostgames_agents.spooky_stairs.public_belief.networks import Networks
from ghostgames_agents.spooky_stairs.public_belief.policy import policies_at, softmax
from ghostgames_env.games.spooky_stairs.board import HIGHEST_NUMBER
from ghostgames_env.utils.types import Floats, Structs

_STEPS = 4
_FIRST_SIZE, _LEAST_SIZE, _MOST_SIZE = 2, 0.3, 10
_ENT_COEF = 0.01
_FARTHEST = 12  # from the top. Further down, the network's own regret is slight


def against_the_stakes(worth: Floats, beliefs: Structs) -> Floats:
    """Far from the top, actions differ so little in worth that the entropy bonus would drown it."""
    scale = (nearest_to_the_top(beliefs) / HIGHEST_NUMBER).clip(1) ** 1.5
    return np.asarray(worth * scale[:, None, None], np.float32)


def searched_policies(networks: Networks, decisions: Decisions) -> Floats:
    policies, is_near = (
        policies_at(networks, decisions),
        nearest_to_the_top(decisions.beliefs) <= _FARTHEST,
    )
    rows = np.flatnonzero(is_near & (decisions.legal.sum(axis=1) > 1))
    chosen = Decisions._make(column[rows] for column in decisions)
    policies[rows] = _descended(networks, chosen, policies[rows])
    return policies


def _descended(networks: Networks, decisions: Decisions, policies: Floats) -> Floats:
    """Each step's size is Barzilai and Borwein's, from how the last one changed the slope."""
    beliefs, _, legal = decisions
    weights = beliefs["joint"][:, : types_in(beliefs)].sum(axis=(1, 3))[:, :, None]
    logits, size = np.log(policies + 1e-6), np.full((len(legal), 1, 1), _FIRST_SIZE, np.float32)
    last = None
    for _ in range(_STEPS):
        worth = look_ahead(networks, decisions, policies, for_both=False).worth
        slope = against_the_stakes(worth, beliefs) - _ENT_COEF * logits
        slope = (slope - (policies * slope).sum(axis=2, keepdims=True)) * legal[:, None]
        if last is not None:
            along, squared = (
                (each * (last - slope) * policies * weights).sum(axis=(1, 2), keepdims=True)
                for each in (last, last - slope)
            )
            size *= np.where(along > 0, along / (squared + 1e-20), 2)
            size = size.clip(_LEAST_SIZE, _MOST_SIZE)
        logits, last = logits + size * slope, slope
        policies = softmax(logits, legal)
    return policies
