"""What `ghostgames solve` tells of a small game with `secret_swaps`."""

from collections.abc import Mapping
from typing import Any

from ghostgames_agents.spooky_stairs.tree_solver.equilibrium import solve_equilibrium
from ghostgames_env import Game
from ghostgames_env.engine import Progress
from ghostgames_experiments.reporting.terminal import print_table, say


def describe_equilibrium(game: Game, costs: bool, progress: Progress | None) -> dict[str, Any]:
    solved = solve_equilibrium(game, progress)
    return {
        "first_player_return": solved.returns[0],
        "return_by_turn": solved.returns,
        "exploitability": solved.exploitability,
        "iterations": solved.iterations,
        "rates": solved.rates,
        "costs": solved.cost_of_honesty() if costs else None,
    }


def print_equilibrium(result: Mapping[str, Any]) -> None:
    returns = ", ".join(f"{each:z.4f}" for each in result["return_by_turn"])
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
        turns = ["first", "second", "third", "fourth"][: len(result["return_by_turn"])]
        print_table(["bluff", *(f"{turn} player " for turn in turns)], rows)


def print_rates(rates: Mapping[str, Mapping[str, float | None]]) -> None:
    say("\nExact rates in equilibrium, while the game can still be won, by where the mover stands")
    rows = [
        [f"{bluff} rate", *("-" if rate is None else f"{rate:.1%}" for rate in by_place.values())]
        for bluff, by_place in rates.items()
    ]
    print_table(["figure", *(f"{place} " for place in rates["feint"])], rows)
