"""How `ghostgames train` learns Spooky Stairs. docs/results.md has the results."""

from collections.abc import Iterator

from ghostgames_agents.recipes import THREADS, Recipe, register_recipes
from ghostgames_env import Game, load

# Figures are covered from the start and the top is near, so every move tests the memory.
_SHORT = {"steps": 8, "cover_first": True}
_RUNGS = 7, 11, 15  # without labels, a learner that climbs faster drops its memory


def recipes(game: Game) -> Iterator[Recipe]:
    is_secret, is_duel = game.options["secret_swaps"], game.players == 2
    if is_secret and is_duel:
        yield {"algorithm": "pbs", "self_play": True, "steps": 250_000, "evaluations": 5}

    # Up to four swaps lie between two turns of a seat, which takes a larger network.
    network = {"cell": "lstm"} | ({} if is_duel else {"hidden": [128, 128], "memory_size": 128})
    settings = network | {"tables": 1024, "batch_size": 4096}
    plain: Recipe = {"steps": 3_000_000 if is_duel else 5_000_000, "threads": THREADS}
    plain |= {"options": {"recall": "none" if is_secret else "rivals_only"}}
    is_long = game.options["steps"] > _SHORT["steps"]
    helped = plain | {"stages": [{"options": _SHORT}, {"share": 4}] if is_long else []}
    labels = {"aux_coef": 10}
    rungs = [{"options": _SHORT | {"steps": n}} for n in _RUNGS if n < game.options["steps"]]
    ladder = plain | {"stages": [*rungs, {}] if rungs else []}

    pulls = settings | {"ent_coef": 0.05, "last_ent_coef": 0.02, "gae_lambda": 0.6}
    itself: Recipe = {"algorithm": "mmd", "self_play": True, "steps": 8_000_000}
    self_play = (
        helped | itself | {"settings": pulls | labels},
        ladder | itself | {"settings": pulls},
    )
    if is_secret:
        yield from self_play

    is_solved = game == load(game.id, players=2, recall=game.options["recall"])
    best = "optimal" if is_solved else "greedy"
    # A good rival gives away where the figures are, so without `random` the memory is dropped.
    rivals: Recipe = {"algorithm": "recurrent", "against": ["random", "random", best]}
    taught = {"teacher": best, "teacher_coef": 1, "gae_lambda": 0.3, "deterministic": True}
    yield helped | rivals | {"settings": settings | labels | taught}
    slowly = {"gae_lambda": 0.6, "ent_coef": 0.02, "learning_rate": 0.005}
    unaided = {"steps": 10_000_000, "against": [*["random"] * 3, "greedy"]}
    yield ladder | rivals | unaided | {"settings": network | slowly}
    yield from self_play


register_recipes("spooky_stairs", recipes)
