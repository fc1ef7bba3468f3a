"""An agent with no memory, which reads its ghost off its own last action."""

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs import events
from ghostgames_agents.spooky_stairs.beliefs.events import SELF
from ghostgames_env import Agent
from ghostgames_env.games.spooky_stairs.board import COVER, LANES, MOVE, PAIRS, SWAP
from ghostgames_env.games.spooky_stairs.observation import HANDLED
from ghostgames_env.play.agent import checked_rows
from ghostgames_env.utils.types import Bools, Floats, Ints


class Notepad(Agent):
    """Has no memory: it finds its ghost by its own last action, if the log shows that."""

    games = ("spooky_stairs-v0",)
    options_relied_on = ("players", "steps")

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        observation, mask = checked_rows(self.game, observation, mask)
        top = self.game.options["steps"] - 1
        board = events.board_seen(observation, self.game.players, top)
        own = np.eye(LANES)[self._own_lane(observation, board, top)]
        # It only ever moves its own ghost, and every swap of its leaves that in the highest lane.
        heights = np.where(board.steps < top, board.steps, -1)
        highest = np.eye(LANES)[heights.argmax(axis=1)]
        leaves_it_highest = (own[:, PAIRS] == highest[:, PAIRS[:, ::-1]]).all(axis=2)
        leaves_it_highest &= (own == highest).all(axis=1, keepdims=True) | own[:, PAIRS].any(axis=2)
        upsets = np.ptp(heights[:, PAIRS], axis=2)
        worth = np.hstack([own, heights - top * own, top * leaves_it_highest + upsets])
        worth = np.pad(worth, [(0, 0), (0, mask.shape[1] - worth.shape[1])], constant_values=-1)
        actions: Ints = np.where(mask, worth, -np.inf).argmax(axis=1)
        return actions

    def _own_lane(self, observation: Floats, board: events.Board, top: int) -> Ints:
        """The lane that it moved last, or else the highest then; and the rivals' swaps since."""
        log, disk = events.log_entries(observation, self.game.players), board.disks[:, SELF]
        steps, colours = board.steps.copy(), events.codes_in(observation, "colours")
        for entry in log:
            steps[range(len(steps)), entry.one] -= entry.number + top * (entry.kind == COVER)
        lane = np.where(colours == events.NONE, steps, -np.inf).argmax(axis=1)
        for actor, kind, one, other, _, colour in log:
            is_named = ((kind == MOVE) & (actor == SELF)) | ((kind == COVER) & (colour == disk))
            is_swap = np.isin(kind, (SWAP, HANDLED)) & (actor != SELF)
            lane = np.where(is_swap & ((lane == one) | (lane == other)), one + other - lane, lane)
            lane = np.where(is_named, one, lane)
        is_bare = colours == disk[:, None]
        lanes: Ints = np.where(is_bare.any(axis=1), is_bare.argmax(axis=1), lane)
        return lanes
