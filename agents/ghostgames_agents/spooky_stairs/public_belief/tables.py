"""Games as the onlooker sees them, for training. No player has a type, and no figure a lane."""

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs.events import KINDS, TARGETS
from ghostgames_agents.spooky_stairs.public_belief.belief import (
    PLACEMENTS,
    TYPES,
    Decisions,
    advance,
    decisions_at,
    first_beliefs,
    nearest_to_the_top,
    types_in,
)
from ghostgames_agents.spooky_stairs.public_belief.policy import draw, softmax, with_noise
from ghostgames_agents.spooky_stairs.solver.value_iteration import ROLL_PROBABILITIES
from ghostgames_env import Game
from ghostgames_env.games.spooky_stairs.board import GHOST, MOVE
from ghostgames_env.utils.types import Floats

_ROLLS = np.arange(1, GHOST + 1)
# The share of turns with a blurred policy, and of random actions. Values are needed off the path.
_EXPLORATION = 0.1
_BLUR_FLOOR = 0.02
# Values are hardest to learn near the top, so this share of games goes on from such a distance.
_LATE_SHARE, _LATE = 2 / 3, 6


class PublicTables:
    def __init__(self, game: Game, tables: int, seed: int, types: int = TYPES) -> None:
        self._game, self._rng = game, np.random.default_rng(seed)
        observation = game.batch(tables, seed).reset().observation
        self._first = first_beliefs(game, observation, game.options["max_turns"], types)
        self.beliefs, self._late = self._first.copy(), self._first.copy()

    def roll_probabilities(self) -> Floats:
        """By table and roll."""
        is_bare = ~self.beliefs["covered"].all(axis=1, keepdims=True)
        is_forced = is_bare & self._game.options["cover_first"]
        return np.where(is_forced, _ROLLS == GHOST, ROLL_PROBABILITIES).astype(np.float32)

    def decisions(self) -> Decisions:
        """One for each roll, table after table."""
        beliefs, rolls = self.beliefs.repeat(GHOST), np.tile(_ROLLS, len(self.beliefs))
        return decisions_at(self._game, beliefs, rolls)

    def step(self, decisions: Decisions, policies: Floats) -> None:
        """Draw a roll and an action at each table, and deal again where the game ends."""
        beliefs, rng, tables = self.beliefs, self._rng, np.arange(len(self.beliefs))
        rows = GHOST * tables + draw(self.roll_probabilities(), rng)
        rolls, legal, policies = decisions.rolls[rows], decisions.legal[rows], policies[rows]
        blur = np.log(policies + _BLUR_FLOOR) + rng.standard_normal(policies.shape, np.float32)
        is_blurred = rng.random((len(rows), 1, 1)) < _EXPLORATION
        policies = with_noise(np.where(is_blurred, softmax(blur, legal), policies), legal)

        joint = policies.transpose(0, 2, 1) @ beliefs["joint"][:, : types_in(beliefs)].sum(axis=1)
        at_random = _EXPLORATION * legal / legal.sum(axis=1, keepdims=True)
        actions = draw(joint.sum(axis=2) + at_random, rng)
        lanes, placements = TARGETS[actions, 0], draw(joint[tables, actions], rng)
        arrives = (KINDS[actions] == MOVE) & (beliefs["distances"][tables, lanes] <= rolls)
        was_early = nearest_to_the_top(beliefs) > _LATE
        advance(beliefs, policies, actions, rolls)
        is_a_players = (PLACEMENTS[placements] == lanes[:, None]).any(axis=1)
        is_over = (arrives & is_a_players) | (beliefs["turns_left"] == 0)
        is_late = was_early & (nearest_to_the_top(beliefs) <= _LATE) & ~is_over
        self._late[is_late] = beliefs[is_late]
        beliefs[is_over] = self._first[is_over]
        goes_on = is_over & (rng.random(len(beliefs)) < _LATE_SHARE)
        beliefs[goes_on] = self._late[goes_on]
