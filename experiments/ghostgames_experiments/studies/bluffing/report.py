"""The bluffing study's tables and plots."""

from matplotlib.figure import Figure

from ghostgames_experiments.reporting.estimate import Result, cell
from ghostgames_experiments.reporting.terminal import print_table, say
from ghostgames_experiments.studies.display import bars
from ghostgames_experiments.studies.equilibrium import print_rates

# For each estimate of the bluffing study: its label, and its unit.
_ESTIMATES = {
    "win_rate": ("win rate", "%"),
    "win_rate_feints_shown": ("with feints shown", "%"),
    "deception_gain": ("gain from deception", "points"),
    "feint_rate": ("feint rate", "%"),
    "decoy_rate": ("decoy rate", "%"),
    "reference_decoy_rate": ("reference's decoy rate", "%"),
    "slip_rate": ("slip rate, without secrets", "%"),
    "belief_fall_per_feint": ("fall in belief per feint", "points"),
    "belief_fall_per_decoy": ("fall in belief per decoy", "points"),
    "bits_per_move": ("given away per move", "bits"),
    "bits_per_game": ("given away per game", "bits"),
}
_PANELS = {
    "Win rate": ("win_rate", "win_rate_feints_shown"),
    "Gain from deception": ("deception_gain",),
    "Feints, of handlings": ("feint_rate",),
    "Moves of an unlikely ghost": ("decoy_rate", "reference_decoy_rate", "slip_rate"),
    "Fall in the observer's belief in the truth": (
        "belief_fall_per_feint",
        "belief_fall_per_decoy",
    ),
    "Given away per move": ("bits_per_move",),
}


def print_tables(result: Result) -> None:
    for agent in result["agents"]:
        say(f"\n{agent['name']} against {result['against']}, observed by {result['observer']}")
        print_table(
            ["measure", "value ", "count "],
            (
                [
                    label if unit == "%" else f"{label}, {unit}",
                    cell(agent[key], unit),
                    f"{agent[key]['count']:,}",
                ]
                for key, (label, unit) in _ESTIMATES.items()
            ),
        )
        if agent["why_no_slip_rate"]:
            say(f"There is no slip rate: {agent['why_no_slip_rate']}")
    if "equilibrium" in result:
        print_rates(result["equilibrium"])
    if result["observer"] in ("credulous", "coin_toss"):
        say(f"\n{result['observer']} does not read moves, so for it no move gives anything away.")


def draw(result: Result, sheet: Figure) -> str:
    """Returns the title."""
    agents = result["agents"]
    sheet.set_size_inches(12, 5 + 0.9 * len(agents))
    for axes, (title, keys) in zip(sheet.subplots(2, 3).flat, _PANELS.items(), strict=True):
        series = {_ESTIMATES[key][0]: [agent[key] for agent in agents] for key in keys}
        bars(axes, [agent["name"] for agent in agents], series, _ESTIMATES[keys[0]][1])
        axes.set_title(title)
        rates = result.get("equilibrium", {}).get(keys[0].removesuffix("_rate"))
        if rates and rates["all"] is not None:
            axes.axvline(100 * rates["all"], color="black", linestyle="--", linewidth=1)
            axes.set_xlabel("%; the dashed line is the equilibrium's")
    return f"Bluffing against {result['against']}, observed by {result['observer']}"
