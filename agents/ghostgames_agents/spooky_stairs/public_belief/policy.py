"""The policy at a public belief. Logits and policies are by belief, the mover's type and action."""

import numpy as np

from ghostgames_agents.spooky_stairs.public_belief.belief import Decisions
from ghostgames_agents.spooky_stairs.public_belief.features import describe, with_rolls
from ghostgames_agents.spooky_stairs.public_belief.networks import Networks
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints

# The onlooker expects this share of actions to be random.
_NOISE = 0.01
_LEAST_LOGIT, _ILLEGAL = -30, np.float32(1e9)


def policies_at(networks: Networks, decisions: Decisions) -> Floats:
    described, rows = describe(decisions.beliefs), np.arange(len(decisions.rolls))
    trunk = networks.trunk("policy", with_rolls(described.public, decisions.rolls))
    logits = networks.head("logits", trunk, described.movers)[rows[:, None], :, described.outputs]
    return softmax(logits.transpose(0, 2, 1), decisions.legal).astype(np.float32, copy=False)


def softmax(logits: Floats, legal: Bools) -> Floats:
    """No legal action's chance is 0."""
    # NumPy is slow to reduce a short last axis, so the actions go first.
    allowed = np.ascontiguousarray(legal.T)[:, :, None]
    masked = np.ascontiguousarray(logits.transpose(2, 0, 1)) - _ILLEGAL * ~allowed
    weights = np.exp((masked - masked.max(axis=0)).clip(_LEAST_LOGIT)) * allowed
    return np.ascontiguousarray((weights / weights.sum(axis=0)).transpose(1, 2, 0))


def draw(weights: Floats | Doubles, rng: np.random.Generator) -> Ints:
    """A column for each row: of exponential clocks at these rates, the first to ring."""
    columns: Ints = (weights / rng.exponential(size=weights.shape)).argmax(axis=1)
    return columns


def with_noise(policies: Floats, legal: Bools) -> Floats:
    noise = (legal * (_NOISE / legal.sum(axis=1, keepdims=True))).astype(np.float32)
    mixed: Floats = (1 - _NOISE) * policies + noise[:, None]
    return mixed
