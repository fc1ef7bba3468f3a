"""An agent with no memory, which guesses its ghost from what its rivals have just done."""

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs import events
from ghostgames_agents.spooky_stairs.beliefs.events import SELF
from ghostgames_agents.spooky_stairs.beliefs.inference import PAIR_NUMBER
from ghostgames_env import Agent
from ghostgames_env.games.spooky_stairs.board import COVER, LANES, MOVE, PAIR_COUNT, PAIRS, SWAP
from ghostgames_env.games.spooky_stairs.observation import HANDLED
from ghostgames_env.play.agent import checked_rows
from ghostgames_env.utils.types import Bools, Floats, Ints

# Ghosts go by rank here, from 0 for the highest. Each row is a rival's action, and gives votes for
# moving each of the four ghosts and for swapping each of the six pairs. The columns are for two
# players with no, one and more pieces on step 0, and for more players. They were found by policy
# gradient against the opponents of memory-v1, on other dice.
_TABLE = (
    ("0231 235410", "0321 235401", "0321 534120", "1499 579564"),  # moved 0
    ("3021 210453", "3021 014352", "3021 210543", "9088 389664"),  # moved 1
    ("3201 320415", "3201 013425", "1302 051234", "9908 918356"),  # moved 2
    ("3210 102435", "1230 012345", "3021 435210", "6890 890535"),  # moved 3
    ("0231 534210", "1032 435012", "1320 502143", "2498 479566"),  # swapped 01
    ("0213 254013", "1320 154302", "0123 240531", "2849 759556"),  # swapped 02
    ("0231 245310", "0213 145320", "0213 243051", "0895 997767"),  # swapped 03
    ("0132 235140", "0213 425130", "0123 451320", "5669 569655"),  # swapped 12
    ("0132 235140", "0132 235140", "1032 354201", "4697 495545"),  # swapped 13
    ("0132 235140", "0132 235410", "1023 435021", "4976 998788"),  # swapped 23
    ("3210 013245", "3102 102543", "3201 301524", "9224 886999"),  # covered its 0
    ("0312 512340", "2301 503142", "0321 523014", "3955 935454"),  # covered its 1
    ("1032 051432", "2031 450123", "1230 031425", "6496 494455"),  # covered its 2
    ("0123 015234", "0123 015234", "2013 345120", "3349 669777"),  # covered its 3
)
_VOTES = np.array([[list(cell.replace(" ", "")) for cell in row] for row in _TABLE], np.int64)
_SWAPPED, _COVERED_ITS_OWN = LANES, LANES + PAIR_COUNT  # the first of their rows
_MORE_PLAYERS = 3


class Guesser(Agent):
    """Has no memory, and guesses its ghost from the heights and its rivals' last actions."""

    recall = "rivals_only"
    games = ("spooky_stairs-v0",)

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        observation, mask = checked_rows(self.game, observation, mask)
        heights, disk = events.block(observation, "steps"), events.codes_in(observation, "disks")
        ranks = (-heights).argsort(axis=1, kind="stable").argsort(axis=1)
        unmoved = (heights == 0).sum(axis=1).clip(max=2)
        column = unmoved if self.game.players == 2 else _MORE_PLAYERS

        # Back through the log: `ghosts` has the present rank of the ghost then in each lane.
        rows, ghosts, votes = (
            np.arange(len(mask)),
            ranks.copy(),
            np.zeros((len(mask), LANES + PAIR_COUNT)),
        )
        for entry in reversed(events.log_entries(observation, self.game.players)):
            one, other = ghosts[rows, entry.one], ghosts[rows, entry.other]
            is_swap, is_own = np.isin(entry.kind, (SWAP, HANDLED)), entry.colour == disk[:, SELF]
            row = np.where(
                is_swap, _SWAPPED + PAIR_NUMBER[one, other], one + _COVERED_ITS_OWN * is_own
            )
            votes += _VOTES[row, column] * (is_swap | np.isin(entry.kind, (MOVE, COVER)))[:, None]
            ghosts[rows, entry.one] = np.where(is_swap, other, one)
            ghosts[rows, entry.other] = np.where(is_swap, one, other)

        pairs = LANES + PAIR_NUMBER[ranks[:, PAIRS[:, 0]], ranks[:, PAIRS[:, 1]]]
        moves, swaps = (np.take_along_axis(votes, each, axis=1) for each in (ranks, pairs))
        covers = heights - (events.codes_in(observation, "colours") == disk[:, [SELF]])
        worth = np.hstack([moves, covers, swaps])
        actions: Ints = np.where(mask[:, : worth.shape[1]], worth, -np.inf).argmax(axis=1)
        return actions
