"""Matches, exploits and the catalogue in the terminal."""

from collections.abc import Mapping
from typing import Any

from ghostgames_experiments.reporting.terminal import (
    interval_cell,
    print_table,
    print_wide_table,
    rate_cells,
    say,
)

NO_LUCK = "Correcting this many games for luck takes a while, so it is left out: add --luck."


def print_match(result: Mapping[str, Any], could_correct: bool = False) -> None:
    say(
        f"{result['game']}: {result['games']:,} games in {result['blocks']:,} duplicate blocks, "
        f"seed {result['seed']}, {result['truncated']:,} truncated"
    )
    rows, corrected = [], result["agents"][0].get("corrected")  # format 1 may lack it
    for agent in result["agents"]:
        if agent["recall"] == "perfect" and "recall" in result["options"]:
            say(f"{agent['name']} plays with perfect recall")
        rows.append([agent["name"], *rate_cells(agent), f"{agent['mean_return']:+.3f}"])
        rows[-1] += [interval_cell(agent["corrected"])] if corrected else []
    headers = ["agent", "win rate ", "95% interval ", "mean return "]
    print_wide_table(headers + ["corrected for luck "] * bool(corrected), rows)
    if could_correct and not corrected:
        say(NO_LUCK)


def print_exploit(result: Mapping[str, Any], game: str) -> None:
    budget, (low, high) = result["budget"], result["ci95"]
    say(f"A best response to {result['agent']} in {game}")
    say(f"Budget: {budget['steps']:,} steps of {budget['algorithm']}, {budget['seconds']:,.0f} s")
    games = f"{result['games']:,} fresh games, of which {result['truncated']:,} were truncated"
    say(f"It wins {result['win_rate']:.1%} of {games}")
    say(f"Gain: {100 * result['gain']:+.1f} points ({100 * low:+.1f} to {100 * high:+.1f})")
    if result["lower_bound"]:
        say(f"The agent can be exploited by at least {100 * result['lower_bound']:.1f} points")
    else:
        say("This budget found no exploit, which does not show that there is none")
    if result["exact"] is not None:
        say(f"The exact best response gains {100 * result['exact']:.2f} points")


def print_catalogue(catalogue: Mapping[str, Any]) -> None:
    for game in catalogue["games"]:
        say(f"{game['name']} ({game['id']}): {game['summary']}")
        print_table(
            ["option", "default", "allowed", "meaning"],
            ([o["name"], repr(o["default"]), o["allowed"], o["meaning"]] for o in game["options"]),
        )
        say()
    print_table(
        ["agent", "games", "what it does"],
        ([_with_settings(a), ", ".join(a["games"]), a["summary"]] for a in catalogue["agents"]),
    )
    say()
    print_table(
        ["training setting", "default", "meaning"],
        ([s["name"], _by_algorithm(s["defaults"]), s["meaning"]] for s in catalogue["settings"]),
    )


def _by_algorithm(defaults: Mapping[str, Any]) -> str:
    users: dict[str, list[str]] = {}
    for algorithm, default in defaults.items():
        users.setdefault(repr(default), []).append(algorithm)
    return "; ".join(f"{default} ({', '.join(names)})" for default, names in users.items())


def _with_settings(agent: Mapping[str, Any]) -> str:
    settings = ",".join(f"{name}={default}" for name, default in agent["settings"].items())
    return f"{agent['name']}:{settings}" if settings else str(agent["name"])
