"""The trained agents that come with the package. experiments/configs has the settings of each."""

import os
from pathlib import Path

from ghostgames_agents.casper.searchers import WIDTH, Searcher
from ghostgames_agents.networks.checkpoint import opening
from ghostgames_agents.networks.policy_agent import PolicyAgent
from ghostgames_env import Game
from ghostgames_env.play.agent import require_game, require_playable
from ghostgames_env.utils import checks
from ghostgames_env.utils.types import Structs

WEIGHTS = Path(__file__).parent / "weights"


def _shipped(agent: object, name: str, game: Game) -> Path:
    require_game(game)
    require_playable(agent, game)
    return WEIGHTS / f"{name}-{game.players}.json"


def shipped_judge(game: Game) -> Structs:
    with opening(WEIGHTS / f"value-{game.players}.json") as saved:
        return saved.judge(game)


class _ShippedPolicy(PolicyAgent):
    games = ("spooky_stairs-v0",)
    options_relied_on = ("players",)
    _name: str

    def __init__(self, game: Game) -> None:
        with opening(_shipped(self, self._name, game)) as saved:
            super().__init__(game, saved.policy(game), saved.recall, saved.deterministic)


class Recurrent(_ShippedPolicy):
    """A trained GRU that follows the ghosts from `recall="none"` observations."""

    _name = "recurrent"


class SelfPlay(_ShippedPolicy):
    """A GRU that learnt `secret_swaps` against a pool of its past selves."""

    _name = "selfplay"
    usual_options = (("secret_swaps", True),)


class Value(Searcher):
    """Judges whole spins by a network from TD self-play, and searches `depth` further spins."""

    def __init__(
        self,
        game: Game,
        depth: int = 0,
        width: int = WIDTH,
        checkpoint: str | os.PathLike[str] | None = None,
    ) -> None:
        shipped = _shipped(self, "value", game)
        if not isinstance(checkpoint, str | os.PathLike | None):
            raise checks.refuse("checkpoint", "a path, such as ./runs/td", checkpoint)
        with opening(shipped if checkpoint is None else Path(checkpoint)) as saved:
            judge = saved.judge(game)
        super().__init__(game, judge, depth, width)
