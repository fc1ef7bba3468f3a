"""Asking an agent what it would do in a position, apart from any game."""

import numpy as np

from ghostgames_agents.spooky_stairs.solver import value_iteration
from ghostgames_agents.spooky_stairs.solver.sampling import require_drawn_by
from ghostgames_agents.spooky_stairs.solver.value_function import POSITIONS_PER_RUN
from ghostgames_env import Game, load
from ghostgames_env.api.batch import states_in
from ghostgames_env.games.spooky_stairs.board import (
    ACTIONS,
    FEINT,
    FIRST_ACTION,
    LINE_UPS,
    PAIRS,
    SWAP,
    SWAP_DISKS,
    kind_of,
    operand_of,
)
from ghostgames_env.play.agent_handle import AgentHandle
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints, Structs

MOST_QUESTIONS = POSITIONS_PER_RUN * value_iteration.ROLLS
_TRIAL_TABLES = 2048
_TOLERANCE = 1e-5


def _renumbered(action: int, lanes: Ints) -> int:
    kind, operand = kind_of(action), operand_of(action)
    if kind in (SWAP, FEINT):
        return FIRST_ACTION[kind] + int(PAIRS.tolist().index(sorted(lanes[PAIRS[operand]])))
    return action if kind == SWAP_DISKS else FIRST_ACTION[kind] + int(lanes[operand])


# [row of LINE_UPS, action]: the same action, once each lane has the number that the row gives it.
RENUMBERED = np.array(
    [[_renumbered(action, lanes) for action in range(ACTIONS)] for lanes in LINE_UPS]
)
_MIRRORED = RENUMBERED[-1]


def ask_for_probabilities(
    handle: AgentHandle, observation: Floats, mask: Bools, slot: Ints, first: Bools
) -> Doubles:
    """By `probabilities` if the agent has that, and otherwise by `act`."""
    name, forbidden = f"the answer of agent {handle.name!r}", ~mask
    if hasattr(handle.agent, "probabilities"):
        answer = handle.call("probabilities", observation, mask, slot, first)
        probabilities = np.array(
            checks.array(name, answer, mask.shape, "f", "probabilities"), np.float64
        )
    else:
        answer = handle.call("act", observation, mask, slot, first)
        probabilities = np.eye(mask.shape[1])[checks.index_array(name, answer, *mask.shape)]
    totals = probabilities.sum(axis=1, keepdims=True)
    if probabilities[forbidden].any() or not (
        probabilities.min() >= 0 and abs(totals - 1).max() < _TOLERANCE
    ):
        raise InputError(f"{name} must give legal actions only, with chances that add up to 1")
    probabilities /= totals
    return probabilities


class PolicyProbe:
    def __init__(self, spec: AgentLike, game: Game) -> None:
        self._game, self._handle = game, AgentHandle(spec, game)
        self._gives_probabilities = hasattr(self._handle.agent, "probabilities")
        # As the agent declares it: the trial games do not play the actions that it chooses.
        self.recall: str = getattr(self._handle.agent, "recall", None) or game.options["recall"]
        if not isinstance(self.recall, str):
            raise InputError("an opponent takes every seat in turn, so give recall as one word")
        self._handle.start(MOST_QUESTIONS + _TRIAL_TABLES * game.players, 0)

    def about_position(self, observation: Floats, mask: Bools) -> Doubles:
        """Its chances for each action, with nothing in its memory."""
        rows = len(mask)
        return ask_for_probabilities(
            self._handle, observation, mask, np.arange(rows), np.ones(rows, np.bool_)
        )

    def _about_states(self, states: Structs) -> Doubles:
        observation = np.zeros((len(states), self._game.observation_size), np.float32)
        mask = np.empty((len(states), self._game.num_actions), np.bool_)
        value_iteration.show_positions(states.copy(), observation, mask)
        return self.about_position(observation, mask)

    def _in_a_mirror(self, states: Structs) -> Doubles:
        mirrored = states.copy()
        for field in ("steps", "covered", "figures"):
            mirrored[field] = states[field][:, ::-1]
        mirrored["legal"] = (states["legal"][:, None] >> _MIRRORED & 1) @ (1 << np.sort(_MIRRORED))
        return self._about_states(mirrored)[:, _MIRRORED]

    def require_positional(self, ignoring_lanes: bool) -> None:
        """Trial games can show that it is not; they cannot prove that it is."""
        game = load(self._game.id, **self._game.options | {"recall": self.recall})
        batch = game.batch(_TRIAL_TABLES)
        step, states, probabilities, actions = batch.reset(), states_in(batch), [], []
        for _ in range(2 * game.players * game.options["steps"]):
            slots = MOST_QUESTIONS + np.arange(_TRIAL_TABLES) * game.players + step.seat
            turn = step.observation, step.action_mask, slots, step.first
            in_play = ask_for_probabilities(self._handle, *turn)
            if abs(in_play - self._about_states(states)).max() > _TOLERANCE:
                raise InputError(
                    f"agent {self._handle.name!r} is not a function of the perfect-recall "
                    "position: it forgets, heeds the history, or is random without offering "
                    "probabilities(). check=False goes by its answers about positions alone"
                )
            if ignoring_lanes and abs(in_play - self._in_a_mirror(states)).max() > _TOLERANCE:
                raise InputError(
                    f"agent {self._handle.name!r} heeds lane numbers, if only to break ties, so "
                    "sorted_lanes=True would not be exact"
                )
            if self._gives_probabilities:
                probabilities.append(in_play)
                answer = self._handle.call("act", *turn)  # which alone updates its memory
                actions.append(checks.index_array("its actions", answer, *in_play.shape).copy())
            step = batch.step(batch.random_actions())
        if probabilities:
            require_drawn_by(np.vstack(probabilities), np.concatenate(actions), self._handle.name)
