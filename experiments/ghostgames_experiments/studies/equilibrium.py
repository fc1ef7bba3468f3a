"""What `ghostgames solve` tells of a game."""

from collections.abc import Mapping
from typing import Any

from ghostgames_agents import solve
from ghostgames_agents.spooky_stairs.tree_solver.equilibrium import solve_equilibrium
from ghostgames_env import Game
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.files import stamp
from ghostgames_env.utils.progress import Progress
from ghostgames_experiments.reporting.terminal import print_table, say


def solution_of(game: Game, costs: bool, progress: Progress | None) -> dict[str, Any]:
    heading = {**stamp(1, "solution"), "game": game.id, "options": game.options}
    if not game.options.get("secret_swaps"):
        if costs:
            raise InputError("--costs is for a game with secret_swaps")
        return heading | {"first_player_wins": solve(game, progress).first_player_wins}
    solved = solve_equilibrium(game, progress)
    return heading | {
        "first_player_return": solved.returns[0],
        "return_by_turn": solved.returns,
        "exploitability": solved.exploitability,
        "iterations": solved.iterations,
        "rates": solved.rates,
        "costs": solved.cost_of_honesty() if costs else None,
    }


def show(result: Mapping[str, Any]) -> None:
    if wins := result.get("first_player_wins"):
        steps = result["options"]["steps"]
        say(f"With perfect play on {steps} steps, the first player wins {wins:.10f}")
        return
    by_turn = result.get("return_by_turn") or [x * result["first_player_return"] for x in (1, -1)]
    returns = ", ".join(f"{each:z.4f}" for each in by_turn)
    say(f"The expected returns, in the order of play, are {returns}")
    points, iterations = 100 * result["exploitability"], result["iterations"]
    say(f"After {iterations:,} iterations of CFR, it can be exploited by {points:.3f} points")
    print_rates(result["rates"])
    if result["costs"]:
        say("\nPoints lost by a player who may not")
        rows = (
            [bluff, *(f"{100 * x:z.2f}" for x in by_seat)]
            for bluff, by_seat in result["costs"].items()
        )
        turns = ["first", "second", "third", "fourth"][: len(by_turn)]
        print_table(["bluff", *(f"{turn} player " for turn in turns)], rows)


def print_rates(rates: Mapping[str, Mapping[str, float | None]]) -> None:
    say("\nExact rates in equilibrium, while the game can still be won, by where the mover stands")
    rows = [
        [f"{bluff} rate", *("-" if rate is None else f"{rate:.1%}" for rate in by_place.values())]
        for bluff, by_place in rates.items()
    ]
    print_table(["measure", *(f"{place} " for place in rates["feint"])], rows)
