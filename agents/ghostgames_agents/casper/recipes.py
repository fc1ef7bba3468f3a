"""How `ghostgames train` learns Casper. docs/results.md has the results."""

from collections.abc import Iterator

from ghostgames_agents.recipes import THREADS, Recipe, register_recipes
from ghostgames_env import Game


def recipes(game: Game) -> Iterator[Recipe]:
    sizes = {"tables": 1024, "batch_size": 4096}
    values: Recipe = {"steps": 10_000_000, "evaluations": 5, "settings": sizes}
    is_foggy = game.options["sight"] is not None
    yield values | {"algorithm": "belief-td" if is_foggy else "td", "self_play": True}
    policy: Recipe = {"steps": 8_000_000, "threads": THREADS, "evaluations": 5}
    yield policy | {"algorithm": "recurrent", "against": ["heuristic", "random"], "settings": sizes}
    # Nothing is gained by being unpredictable here, so the pull to uniform play is slight.
    pulls = {"ent_coef": 0.02, "last_ent_coef": 0.005, "gae_lambda": 0.4}
    yield policy | {"algorithm": "mmd", "self_play": True, "settings": sizes | pulls}


register_recipes("casper", recipes)
