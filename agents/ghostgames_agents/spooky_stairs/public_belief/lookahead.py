"""What each type of each player can expect from a decision, by the value network after it."""

from typing import NamedTuple

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs.events import KINDS, SEEN_AS, SWAP_TO_FEINT
from ghostgames_agents.spooky_stairs.public_belief.belief import (
    PLACEMENT_COUNT,
    PLACEMENTS,
    Decisions,
    types_in,
)
from ghostgames_agents.spooky_stairs.public_belief.features import describe_after
from ghostgames_agents.spooky_stairs.public_belief.networks import Networks
from ghostgames_agents.spooky_stairs.public_belief.policy import with_noise
from ghostgames_env.games.spooky_stairs.board import ACTIONS, LANES, SWAP
from ghostgames_env.utils.types import Floats

# By the lane that reaches the top, and the placement.
_MOVERS_RETURNS = np.eye(LANES, dtype=np.float32)[:, PLACEMENTS] @ np.array([-1, 1], np.float32)
_ROWS_IN_CACHE = 256


class Prospects(NamedTuple):
    """Expected returns."""

    worth: Floats  # by decision, the mover's type and action
    waiters: Floats  # by decision and the waiter's type


def look_ahead(
    networks: Networks, decisions: Decisions, policies: Floats, for_both: bool = True
) -> Prospects:
    """If the onlooker expects `policies`. Unless `for_both`, only the `worth` is of any use."""
    types = types_in(decisions.beliefs)
    beliefs, rolls, legal = decisions
    expected = with_noise(policies, legal)
    # Until the end, each type's figures are scaled by its chance.
    worth, waiters = np.zeros_like(expected), np.zeros((len(rolls), types), np.float32)

    rows, lanes = (legal[:, :LANES] & (beliefs["distances"] <= rolls[:, None])).nonzero()
    ends = np.einsum("rwmp,rp->rwm", beliefs["joint"][rows, :types], _MOVERS_RETURNS[lanes])
    worth[rows, :, lanes] = ends.sum(axis=1)
    np.subtract.at(waiters, rows, np.einsum("rwm,rm->rw", ends, expected[rows, :, lanes]))

    goes_on = legal & (np.arange(ACTIONS) == SEEN_AS) & (beliefs["turns_left"][:, None] > 1)
    for kinds, ways in ((KINDS != SWAP, (0,)), (KINDS == SWAP, (0, SWAP_TO_FEINT))):
        choices = np.argwhere(goes_on & kinds)
        for start in range(0, len(choices), _ROWS_IN_CACHE):
            rows, actions = choices[start : start + _ROWS_IN_CACHE].T.copy()
            after = describe_after(decisions, expected, rows, actions, types * len(ways))
            # After the action, the players have each other's roles.
            trunk = networks.trunk("value", after.public)
            shares = networks.values("waiters", trunk, after.waiters) * after.waiter_weights
            for way, share in zip(ways, np.hsplit(shares, len(ways)), strict=True):
                worth[rows, :, actions + way] += share / expected[rows, :, actions + way].clip(1e-9)
            if for_both:
                shares = networks.values("movers", trunk, after.movers) * after.mover_weights
                np.add.at(waiters, rows, shares)

    cells = beliefs["joint"].reshape(-1, PLACEMENT_COUNT) @ np.ones(PLACEMENT_COUNT, np.float32)
    pairs = cells.reshape(-1, 2 * types, types)[:, :types]
    return Prospects(worth / pairs.sum(axis=1)[:, :, None], waiters / pairs.sum(axis=2))
