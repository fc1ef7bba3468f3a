"""The value network as an agent."""

import os
from pathlib import Path

from ghostgames_agents.casper import evaluation
from ghostgames_agents.casper.searchers import WIDTH, Searcher
from ghostgames_agents.networks.checkpoint import Checkpoint, opening, register_network
from ghostgames_agents.networks.inference import require_shapes
from ghostgames_agents.networks.shipped import shipped_path
from ghostgames_env import Game
from ghostgames_env.utils import checks
from ghostgames_env.utils.types import Structs

VALUE = "casper-value"


def judge_of(checkpoint: Checkpoint, game: Game) -> Structs:
    checkpoint.require_game(game)
    checks.choice("its network", checkpoint.network, [VALUE])
    require_shapes(checkpoint.weights, evaluation.SHAPES)
    return evaluation.network_judge(checkpoint.weights)


def shipped_judge(game: Game) -> Structs:
    with opening(shipped_path("value", game, Value)) as saved:
        return judge_of(saved, game)


class Value(Searcher):
    """Judges whole spins by a network from TD self-play, and searches `depth` further spins."""

    def __init__(
        self,
        game: Game,
        depth: int = 0,
        width: int = WIDTH,
        checkpoint: str | os.PathLike[str] | None = None,
    ) -> None:
        shipped = shipped_path("value", game, self)
        if not isinstance(checkpoint, str | os.PathLike | None):
            raise checks.refuse("checkpoint", "a path, such as ./runs/td", checkpoint)
        with opening(shipped if checkpoint is None else Path(checkpoint)) as saved:
            judge = judge_of(saved, game)
        super().__init__(game, judge, depth, width)
        saved.mark(self)


def _searcher(checkpoint: Checkpoint, game: Game, depth: int = 0, width: int = WIDTH) -> Searcher:
    return Searcher(game, judge_of(checkpoint, game), depth, width)


register_network(VALUE, _searcher)
