"""A belief over all line-ups, kept from a seat's own observations."""

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs import inference
from ghostgames_agents.spooky_stairs.beliefs.events import board_seen, by_owner, history
from ghostgames_agents.spooky_stairs.beliefs.inference import Model
from ghostgames_agents.spooky_stairs.beliefs.own_actions import UNTOLD, OwnActions
from ghostgames_env import Game
from ghostgames_env.games.spooky_stairs.board import ACTIONS, LANES, LINE_UP_COUNT
from ghostgames_env.play.agent import checked_observations, checked_slots, require_game, slot_count
from ghostgames_env.simulation.state_struct import MAX_PLAYERS
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints

MAX_PURPOSE = 50


class BeliefTracker:
    """Exact Bayes over the 24 line-ups of Spooky Stairs, for a model of how rivals behave.

    swap_chance: the chance that a rival's handling is a swap, other things being equal.
    trust: the chance that a rival moves its own figure; None if moves are to tell nothing.
    purpose: how strongly rivals prefer handlings that improve their standing; 0 for not at all.

    A belief is (rows, 24) float64. Column k is the k-th of `itertools.permutations(range(4))`,
    as lane -> colour code; the codes from `players` up are the neutrals.
    """

    def __init__(
        self, game: Game, swap_chance: float = 0.5, trust: float | None = None, purpose: float = 0
    ) -> None:
        require_game(game)
        if game.id != "spooky_stairs-v0":
            raise InputError(f"a BeliefTracker is for spooky_stairs-v0, not {game.id}")
        self.game = game
        self._top = game.options["steps"] - 1
        self._model = Model(
            checks.probability("swap_chance", swap_chance),
            None if trust is None else checks.probability("trust", trust),
            checks.number("purpose", purpose, 0, MAX_PURPOSE),
        )
        self._own_actions = OwnActions(game)
        self.start(game.players)

    def start(self, slots: int) -> None:
        """Get ready for slots 0 to `slots` - 1, and forget all earlier games."""
        self._beliefs = inference.uniform(slot_count(slots, 8 * (LINE_UP_COUNT + LANES)))
        self._steps = np.zeros((len(self._beliefs), LANES), np.int64)
        self._own_actions.start(slots)

    def update(self, observation: Floats, slot: Ints, first: Bools) -> Doubles:
        """Take in a seat's turn. Call it once on each, with the arguments of `Agent.act`."""
        observation = checked_observations(self.game, observation)
        slots, steps, belief = self._look(observation, slot, first)
        self._beliefs[slots], self._steps[slots] = belief, steps
        self._own_actions.note(observation, slots, np.full(len(slots), UNTOLD))
        return belief

    def played(self, action: Ints, slot: Ints) -> None:
        """Tell it these slots' actions, after `update`. Only recall="rivals_only" needs this."""
        actions = checks.index_array("action", action, np.size(action), ACTIONS)
        slots = checks.index_array("slot", slot, len(actions), len(self._beliefs))
        self._own_actions.played(slots, actions)

    def peek(self, observation: Floats, slot: Ints, first: Bools) -> Doubles:
        """The belief at any time between a seat's action and its next, with no change to memory."""
        return self._look(checked_observations(self.game, observation), slot, first)[-1]

    def _look(self, observation: Floats, slot: Ints, first: Bools) -> tuple[Ints, Ints, Doubles]:
        slots, fresh = checked_slots(slot, first, len(observation), len(self._beliefs))
        observation = self._own_actions.restored(observation, slots, fresh)
        belief, last_steps, players = self._beliefs[slots], self._steps[slots], self.game.players
        belief[fresh], last_steps[fresh] = 1 / LINE_UP_COUNT, 0
        now = board_seen(observation, players, self._top)
        for board, entry in history(observation, now, last_steps, self._top):
            belief = inference.updated(belief, board, entry, self._top, self._model)
        shown = inference.shown_line_ups(observation, players, fresh)
        return slots, now.steps, inference.given(belief, shown)

    def owners(self, belief: Doubles, observation: Floats) -> Doubles:
        """(rows, lane, seat) chances, laid out as the observation's own `belief` block."""
        observation = checked_observations(self.game, observation)
        belief = checks.array(
            "belief", belief, (len(observation), LINE_UP_COUNT), "f", "probabilities"
        )
        return by_owner(observation, inference.colour_probabilities(belief))[:, :, :MAX_PLAYERS]

    def believes(self, observation: Floats, slot: Ints) -> Doubles:
        """As of the last `update`, for an agent's own `believes`."""
        return by_owner(observation, inference.colour_probabilities(self._beliefs[slot]))
