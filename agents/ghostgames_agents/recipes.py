"""How each game is best learnt, for a run that names no algorithm."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from ghostgames_agents.networks.checkpoint import help_in
from ghostgames_agents.training.algorithms import algorithms, setting_names
from ghostgames_env import Game
from ghostgames_env.simulation.ruleset import find_ruleset

# The keys of a config file.
Recipe: TypeAlias = dict[str, Any]
THREADS = min(os.cpu_count() or 1, 2)
_SIZES, _GPU_SCALE = ("tables", "batch_size"), 16
_RECIPES: dict[str, Callable[[Game], Iterable[Recipe]]] = {}


def register_recipes(game: str, recipes: Callable[[Game], Iterable[Recipe]]) -> None:
    """Say how to train on this game. `recipes(game)` gives configs for its options, best first.

    Each names its algorithm. A run takes the first that allows what the user asked for.
    """
    _RECIPES[find_ruleset(game).id] = recipes


def recipe_for(game: Game, given: Mapping[str, Any]) -> Recipe:
    """Less whatever would override, or go against, what is `given`."""
    recipe = next(filter(lambda each: _allows(each, given), _candidates(game)), {})
    dropped = set(given.get("settings", {}))
    if given.get("settings", {}).get("teacher", True) is None:
        dropped.add("teacher_coef")

    def without_the_given(part: Recipe) -> Recipe:
        settings = {name: x for name, x in part.get("settings", {}).items() if name not in dropped}
        kept = {key: x for key, x in part.items() if key != "against" or key not in given}
        return kept | {"settings": settings}

    stages = [without_the_given(stage) for stage in recipe.get("stages", ())]
    return {"algorithm": "recurrent"} | without_the_given(recipe) | {"stages": stages}


def sizes_for_a_gpu(config: Recipe, given: Mapping[str, Any], usual_steps: int) -> Recipe:
    """Larger batches, and as many updates as on a CPU. Sizes that are `given` stay as they are."""
    kind = algorithms()[config["algorithm"]][0]
    parts = given, *given.get("stages", ())
    has_sizes = any(part.get("settings", {}).keys() & _SIZES for part in parts)
    if has_sizes or not (kind.plays_on_a_gpu and is_a_gpu(config["device"])):
        return {}
    steps = config["steps"] if "steps" in given else _GPU_SCALE * usual_steps
    scale = min(max(steps // usual_steps, 1), _GPU_SCALE)
    return {"steps": steps, "settings": {name: scale * config["settings"][name] for name in _SIZES}}


def is_a_gpu(device: str) -> bool:
    import torch

    return device.startswith("cuda") or (device == "auto" and torch.cuda.is_available())


def _candidates(game: Game) -> Iterator[Recipe]:
    yield from _RECIPES.get(game.id, lambda _: ())(game)
    yield {"algorithm": "recurrent"}
    yield {"algorithm": "mmd", "self_play": True}
    yield from ({"algorithm": name, "self_play": True} for name in ("recurrent", "pbs", "td"))


def _allows(recipe: Recipe, given: Mapping[str, Any]) -> bool:
    algorithm = recipe["algorithm"]
    return (
        given.get("settings", {}).keys() <= set(setting_names()[algorithm])
        and (algorithms()[algorithm][0].takes_opponents or not given.get("against"))
        and given.get("self_play") in (None, recipe.get("self_play", False))
        and not (given.get("reward_only") and beyond_rewards(recipe))
    )


def beyond_rewards(config: Mapping[str, Any]) -> list[str]:
    """Its help, apart from stages, which change only the games that pay it."""
    return [kind for kind in help_in(config) if kind != "stages"]
