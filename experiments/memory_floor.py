"""The scales of memory-v2, and an attack on them. Run it again to go on after a stop."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ghostgames_agents import best_response
from ghostgames_agents.networks.checkpoint import RUN_FILE
from ghostgames_agents.spooky_stairs.baselines.notepad import Notepad
from ghostgames_env import Game, load
from ghostgames_env.games.spooky_stairs import RULESET
from ghostgames_env.games.spooky_stairs.board import StairsState
from ghostgames_env.games.spooky_stairs.observation import BELIEF, observe
from ghostgames_env.registry import register_game
from ghostgames_env.simulation.jit.compiler import compiled
from ghostgames_env.simulation.state_struct import MAX_PLAYERS
from ghostgames_env.utils.types import Floats
from ghostgames_experiments import benchmark, match, train
from ghostgames_experiments.benchmarks.suites import SUITES, parts_of
from ghostgames_experiments.cli.options import PATH
from ghostgames_experiments.reporting.estimate import best_rate, cell
from ghostgames_experiments.reporting.terminal import print_table, say

FRESH_SEED = 2026
SETTINGS = {
    "cell": "memoryless",
    "memory_size": 1,
    "tables": 1024,
    "n_steps": 32,
    "batch_size": 8192,
    "learning_rate": 0.0015,
    # Without a memory the critic knows little, so advantages look far ahead.
    "gae_lambda": 0.95,
    "vf_coef": 0.5,
    "ent_coef": 0.005,
    "last_ent_coef": 0.001,
    "deterministic": True,
}


class BlindNotepad(Notepad):
    """A teacher would otherwise be shown the learner's last action."""

    recall = "rivals_only"


@compiled
def _observe_with_hints(state: StairsState, seat: int, out: Floats) -> None:
    """The belief block, which is empty in this view, tells the seat and the turns so far."""
    observe(state, seat, out)
    out[BELIEF + seat] = 1
    out[BELIEF + MAX_PLAYERS] = min(state.turns / 100, 1)
    for digit in range(8):
        out[BELIEF + MAX_PLAYERS + 1 + digit] = state.turns >> digit & 1


register_game(replace(RULESET, name="hinting_stairs", observe=_observe_with_hints))


def _trained(game: Game, out: Path, rival: str, steps: int, **keys: Any) -> Path:
    keys |= {"algorithm": "recurrent", "settings": SETTINGS, "evaluations": 0, "against": [rival]}
    train(game, out, resume=(out / RUN_FILE).exists(), steps=steps, **keys)
    return out


def _after_imitating(teacher: str) -> list[dict[str, Any]]:
    """From the reward alone, a network finds no habit as good as these agents'."""
    imitating = {"teacher": teacher, "teacher_coef": 1, "batch_size": 2048, "learning_rate": 0.005}
    return [{"settings": imitating}, {"share": 7}]


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(parts_of("memory-v2")))
@click.option("--runs", type=PATH, default="runs/floor", show_default=True)
@click.option("--steps", default=8_000_000, show_default=True, help="Half as many for the others.")
def main(parts: Sequence[str], runs: Path, steps: int) -> None:
    for part in parts or parts_of("memory-v2"):
        suite, folder = SUITES[part], runs / part
        game, (random, good) = suite.game, suite.opponents
        stages = _after_imitating(f"{__name__}:BlindNotepad")
        writer = _trained(game, folder / "writer", random, steps, stages=stages)
        reader = _trained(
            game, folder / "reader", good, steps // 2, stages=_after_imitating("guesser")
        )
        rows = []
        for agent in ("notepad", "guesser", writer, reader):
            (result,) = benchmark(agent, part)["suites"]
            rates = (cell(best_rate(each)) for each in result["opponents"])
            rows.append([Path(agent).name, *rates])
        hinting = load("hinting_stairs", **game.options)
        attacker = _trained(hinting, folder / "attacker", random, steps // 2, start_from=writer)
        seated: list[Any] = [attacker, *[random] * (game.players - 1)]
        result = match(hinting, seated, suite.games, FRESH_SEED, luck=False)["agents"][0]
        rows.append(["attacker", cell(result), ""])
        exact = best_response(game, random, sorted_lanes=True).win_rate
        say(f"\n{part}: the exact best response to {random} wins {exact:.4f}")
        print_table(["without memory", f"against {random} ", f"against {good} "], rows)


if __name__ == "__main__":
    main()
