"""The trained agents that come with the package. experiments/configs has the settings of each."""

from pathlib import Path

from ghostgames_agents.networks.checkpoint import opening
from ghostgames_agents.networks.policy_agent import PolicyAgent
from ghostgames_env import Game
from ghostgames_env.play.agent import require_game, require_playable
from ghostgames_env.utils.errors import InputError

WEIGHTS = Path(__file__).parent / "weights"


def shipped_path(name: str, game: Game, agent: object = None) -> Path:
    """Refuses a game that `agent` does not play, before any file is missed."""
    require_game(game)
    require_playable(agent, game)
    path = WEIGHTS / f"{name}-{game.players}.json"
    if not path.exists():
        raise InputError(f"agent {name!r} was not trained for {game.players} players")
    return path


class Unaided(PolicyAgent):
    """An LSTM that learnt from the reward alone, on a ladder of shorter games."""

    games = ("spooky_stairs-v0", "shell_game-v0")

    def __init__(self, game: Game) -> None:
        with opening(shipped_path("unaided", game, self)) as saved:
            super().__init__(game, saved.policy(game), saved.recall, saved.deterministic)
        saved.mark(self)
