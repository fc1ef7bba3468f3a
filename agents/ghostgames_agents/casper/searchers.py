"""Agents that judge the positions after a spin, with or without searching further."""

from ghostgames_agents.casper.evaluation import plain_judge
from ghostgames_agents.casper.lookahead import (
    MAX_DEPTH,
    MAX_WIDTH,
    Search,
    best_opening,
    new_search,
)
from ghostgames_agents.casper.view import guess_unseen, rebuild, sight_of
from ghostgames_env import Agent, Game
from ghostgames_env.play.agent import checked_rows
from ghostgames_env.simulation.jit.bits import count_bits, set_of
from ghostgames_env.simulation.jit.compiler import as_int, kernel
from ghostgames_env.simulation.options import TURN_LIMIT
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.threads import spread
from ghostgames_env.utils import checks
from ghostgames_env.utils.types import Bools, Floats, Ints, Structs

WIDTH = 3
# Ways that the judge puts further behind than this chance of winning are not searched.
_MARGIN = 0.02
_ROWS_BETWEEN_INTERRUPTS = 64


class Searcher(Agent):
    recall = "none"
    games = ("casper-v0",)
    options_relied_on = ("players", "strict_finish", "sight", "spinner")

    def __init__(self, game: Game, judge: Structs, depth: int = 0, width: int = WIDTH) -> None:
        super().__init__(game)
        self._depth = checks.integer("depth", depth, 0, MAX_DEPTH)
        self._search = new_search(
            game, judge, checks.integer("width", width, 1, MAX_WIDTH), _MARGIN
        )
        self._sight = sight_of(game)
        self._blank = simulator_of(game).blank.copy()
        self._blank["max_turns"] = TURN_LIMIT  # the turn count is not observed

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        rows = checked_rows(self.game, observation, mask)
        actions: Ints = rows.mask.argmax(axis=1)
        inputs = self._blank, self._sight, self._search, self._depth
        spread(_choose, len(actions), 1, *rows, *inputs, actions)
        return actions


class Expectimax(Searcher):
    """Searches whole spins over the chance nodes, and judges by progress and danger."""

    def __init__(self, game: Game, depth: int = 1, width: int = WIDTH) -> None:
        super().__init__(game, plain_judge(game.players), depth, width)


@kernel
def _choose(
    start: int,
    stop: int,
    observation: Floats,
    mask: Bools,
    blank: Structs,
    sight: int,
    search: Search,
    depth: int,
    actions: Ints,
) -> int:
    stop = min(stop, start + _ROWS_BETWEEN_INTERRUPTS)
    for row in range(start, stop):
        search.paths[depth, 0] = blank[0]
        root = search.paths[depth, 0]
        rebuild(observation[row], set_of(mask[row]), root)
        guess_unseen(observation[row], root, sight)
        if count_bits(as_int(root.legal)) > 1:
            actions[row] = best_opening(search, depth)
    return stop
