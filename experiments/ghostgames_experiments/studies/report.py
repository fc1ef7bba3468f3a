"""Any study's result as tables in the terminal, and as a plot."""

from textwrap import fill

from matplotlib.figure import Figure

from ghostgames_experiments.matches.invalid_replies import invalid_reply_notes
from ghostgames_experiments.reporting.estimate import Result
from ghostgames_experiments.reporting.labels import training_notes
from ghostgames_experiments.reporting.terminal import say
from ghostgames_experiments.studies.bluffing import report as bluffing
from ghostgames_experiments.studies.memory import report as memory
from ghostgames_experiments.studies.probe import report as probe
from ghostgames_experiments.studies.sight import report as sight

# By a result's "study": a module with `print_tables` and `draw`.
_REPORTS = {"memory": memory, "probe": probe, "bluffing": bluffing, "sight": sight}


def _players(result: Result) -> str:
    players = result["options"].get("players")
    return f"{players} players" if players else "one player"


def _notes_on_training(result: Result) -> list[str]:
    marks = ((key, result.get(key, {})) for key in ("help", "trained_under"))
    return training_notes({"name": n, key: x} for key, by_name in marks for n, x in by_name.items())


def show(result: Result) -> None:
    say(
        f"{result['game']}, {_players(result)}: {result['games']:,} games for "
        f"each condition, seed {result['seed']}, {result['truncated']:,} truncated in all. "
        "95% intervals are in brackets."
    )
    if result["truncated"]:
        say("A truncated game is won by nobody, so win rates and their gaps are understated.")
    counts = result.get("invalid_replies", {}).items()
    say(*invalid_reply_notes({"name": name, "invalid_replies": n} for name, n in counts))
    say(*_notes_on_training(result))
    _REPORTS[result["study"]].print_tables(result)
    say("")


def draw(result: Result, sheet: Figure) -> None:
    details = f"{_players(result)}, {result['games']:,} games, 95% intervals"
    lines = _REPORTS[result["study"]].draw(result, sheet), details, *_notes_on_training(result)
    sheet.suptitle("\n".join(fill(line, 80) for line in lines))
