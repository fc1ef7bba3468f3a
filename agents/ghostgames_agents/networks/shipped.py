"""The trained agents that come with the package. experiments/configs has the settings of each."""

from pathlib import Path

from ghostgames_env import Game
from ghostgames_env.engine import InputError, require_game, require_playable

WEIGHTS = Path(__file__).parent / "weights"


def shipped_path(name: str, game: Game, agent: object) -> Path:
    """Refuses a game that `agent` does not play, before any file is missed."""
    require_game(game)
    require_playable(agent, game)
    path = WEIGHTS / f"{name}-{game.players}.json"
    if not path.exists():
        raise InputError(f"agent {name!r} was not trained for {game.players} players")
    return path
