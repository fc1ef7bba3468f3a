"""A belief over what known rivals have secretly done, from a seat's own observations.

A *world* is one way in which the rivals may have swapped or feinted. It has a state of the game, a
slot in a copy of the agent for each rival that has lived through it, and a chance: Bayes' rule on
the agent's own policy. In these states the observer is seat 0.
"""

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs.events import (
    NONE,
    SELF,
    LogEntry,
    actions_that_look_like,
    first_line_up,
    log_entries,
    rolls_behind,
    select,
)
from ghostgames_agents.spooky_stairs.solver.policy_probe import ask_for_probabilities
from ghostgames_agents.spooky_stairs.solver.value_iteration import show_mover
from ghostgames_env import CHANCE, TERMINAL, Game, load
from ghostgames_env.games.spooky_stairs.board import (
    ACTIONS,
    LINE_UPS,
    line_ups_drawn,
)
from ghostgames_env.games.spooky_stairs.observation import HANDLED
from ghostgames_env.games.spooky_stairs.rules import apply_action, apply_chance
from ghostgames_env.play.agent_handle import AgentHandle
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.simulation.jit.bits import has_bit
from ghostgames_env.simulation.jit.compiler import kernel
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints, Structs

MOST_WORLDS = 16
_NEGLIGIBLE = 1e-3
# Added to the rival's chances, for what its copy did not foresee: one without `probabilities`
# may well be random.
_SURPRISE = {True: 1e-6, False: 1e-2}


class Worlds:
    """`states` and `probabilities` are by slot and world. A world with no chance is out of use."""

    def __init__(self, game: Game, rival: AgentLike) -> None:
        self._rival = AgentHandle(rival, game)
        self._gives_probabilities = hasattr(self._rival.agent, "probabilities")
        recall = self._rival.recall or game.options["recall"]
        self.players = game.players
        recalls = ["none", *[recall if isinstance(recall, str) else recall[1]] * (game.players - 1)]
        modelled = load(game.id, **game.options | {"first_player": None, "recall": recalls})
        self._blank, self._size = simulator_of(modelled).blank, game.observation_size
        self._drawn = LINE_UPS[line_ups_drawn(game.options["ghosts"])]

    def start(self, slots: int, seed: int) -> None:
        self.states = np.zeros((slots, MOST_WORLDS), self._blank.dtype)
        self.probabilities = np.zeros((slots, MOST_WORLDS))
        self._rival.start(2 * slots * MOST_WORLDS, seed)  # the second half is for what-ifs

    def _rivals_slots(self, slots: Ints, worlds: Ints, offsets: Ints | int) -> Ints:
        """Of the rivals so many seats after the observer. A slot tells the real rival's seat."""
        tables, seats = np.divmod(slots, self.players)
        rivals: Ints = (tables * MOST_WORLDS + worlds) * self.players + (
            seats + offsets
        ) % self.players
        return rivals

    def live(self, slots: Ints) -> tuple[Ints, Ints]:
        """Places in `slots`, and their worlds."""
        rows, worlds = self.probabilities[slots].nonzero()
        return rows, worlds

    def catch_up(self, observation: Floats, slots: Ints, first: Bools, roll: Ints) -> None:
        """Take in the rivals' last turns, and the observer's own roll."""
        log = log_entries(observation, self.players)
        self._deal(slots[first], first_line_up(observation, log)[first], log, first)
        for entry in log:
            is_rivals = (entry.kind != NONE) & (entry.actor != SELF)
            self._follow_rival(slots[is_rivals], select(entry, is_rivals))
        self.play(slots, roll)

    def _deal(self, slots: Ints, line_ups: Ints, log: list[LogEntry], first: Bools) -> None:
        self.states[slots, 0], self.probabilities[slots] = self._blank[0], np.eye(MOST_WORLDS)[0]
        self.play(slots, log[0].actor[first] if log else np.zeros_like(slots))
        self.play(slots, (line_ups[:, None] == self._drawn).all(axis=2).argmax(axis=1))

    def play(self, slots: Ints, numbers: Ints) -> None:
        """An outcome, or the observer's action. The worlds in which it ends the game are left."""
        rows, worlds = self.live(slots)
        places = slots[rows] * MOST_WORLDS + worlds
        apply_at(self.states.reshape(-1), places, numbers[rows].astype(np.int64))
        self._drop_the_ended(slots)

    def _drop_the_ended(self, slots: Ints) -> None:
        probabilities = self.probabilities[slots] * (self.states["player"][slots] != TERMINAL)
        self.probabilities[slots] = probabilities / probabilities.sum(axis=1, keepdims=True).clip(
            1e-300
        )

    def _follow_rival(self, slots: Ints, entry: LogEntry) -> None:
        self.play(slots, rolls_behind(entry) - 1)
        (rows, worlds), actions = self.live(slots), actions_that_look_like(entry, self.players)
        if not len(rows):
            return
        copies = self._rivals_slots(slots[rows], worlds, entry.actor[rows])
        observation, mask, first = self._view(self.states[slots[rows], worlds])
        policy = ask_for_probabilities(self._rival, observation.copy(), mask.copy(), copies, first)
        likelihood = np.take_along_axis(policy, actions[rows], axis=1)
        likelihood += _SURPRISE[self._gives_probabilities]
        likelihood[:, 1] *= entry.kind[rows] == HANDLED

        # Each world splits in two, of which the likeliest are kept.
        split, asked = (
            np.zeros((len(slots), MOST_WORLDS, 2)),
            np.zeros((len(slots), MOST_WORLDS), np.int64),
        )
        split[rows, worlds] = self.probabilities[slots[rows], worlds, None] * likelihood
        asked[rows, worlds] = np.arange(len(rows))
        flat = split.reshape(len(slots), -1)
        kept = np.argsort(-flat, axis=1)[:, :MOST_WORLDS]
        probabilities = np.take_along_axis(flat, kept, axis=1)
        self.probabilities[slots] = probabilities * (
            probabilities > _NEGLIGIBLE * probabilities[:, :1]
        )
        rows, worlds = self.live(slots)
        origins, ways = np.divmod(kept[rows, worlds], 2)
        origin, action, branches = (
            asked[rows, origins],
            actions[rows, ways],
            self._rivals_slots(slots[rows], worlds, entry.actor[rows]),
        )
        self.states[slots[rows], worlds] = self.states[slots[rows], origins]
        for offset in range(1, self.players):
            copied = (self._rivals_slots(slots[rows], each, offset) for each in (origins, worlds))
            self._rival.copy_slots(*copied)
        if self._gives_probabilities:  # it has yet to act, and must take each branch
            only = np.eye(ACTIONS, dtype=np.bool_)[action]
            self._rival.call("act", observation[origin], only, branches, first[origin])
        apply_at(self.states.reshape(-1), slots[rows] * MOST_WORLDS + worlds, action)
        self._drop_the_ended(slots)

    def what_if(self, slots: Ints, worlds: Ints, states: Structs) -> Doubles:
        """The next rival's chances for each action, if these worlds' next turn were in `states`."""
        copies = self._rivals_slots(slots, worlds, 1)
        if not self._gives_probabilities:
            spare = copies + self.probabilities.size
            self._rival.copy_slots(copies, spare)
            copies = spare
        observation, mask, first = self._view(states)
        return ask_for_probabilities(self._rival, observation, mask, copies, first)

    def _view(self, states: Structs) -> tuple[Floats, Bools, Bools]:
        observation = np.zeros((len(states), self._size), np.float32)
        mask = np.empty((len(states), ACTIONS), np.bool_)
        _show_movers(states, observation, mask)
        return observation, mask, states["turns"] <= self.players


@kernel
def apply_at(states: Structs, places: Ints, numbers: Ints) -> None:
    """An action that is not legal ends its world."""
    for index, place in enumerate(places):
        state = states[place]
        if state.player == CHANCE:
            apply_chance(state, numbers[index])
        elif has_bit(state.legal, numbers[index]):
            apply_action(state, numbers[index])
        else:
            state.player = TERMINAL


@kernel
def _show_movers(states: Structs, observation: Floats, mask: Bools) -> None:
    for row in range(len(states)):
        show_mover(states[row], observation[row], mask[row])
