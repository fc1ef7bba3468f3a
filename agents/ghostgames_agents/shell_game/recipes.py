"""How `ghostgames train` learns the shell game. docs/results.md has the results."""

from collections.abc import Iterator

from ghostgames_agents.recipes import Recipe, register_recipes
from ghostgames_env import Game


def recipes(game: Game) -> Iterator[Recipe]:
    # Only a game's last step has a choice, so the mean entropy of the steps needs a large weight.
    losses = {"vf_coef": 0.1, "ent_coef": 1.5, "learning_rate": 0.02, "deterministic": True}
    network = {"cell": "lstm", "hidden": [64], "trunk": []}
    settings = network | losses | {"tables": 256, "n_steps": 32, "optimizer": "soap"}
    steps = 2_000_000 if game.options["ghosts"] <= 5 else 10_000_000
    plain: Recipe = {"algorithm": "recurrent", "steps": steps, "settings": settings}
    if game.options["follow"] > 1:
        yield plain | {"steps": 2 * steps, "settings": settings | {"aux_coef": 1}}
    yield plain


register_recipes("shell_game", recipes)
