"""What a run reports after each rollout."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

# "steps", "seconds", and figures named GROUP/NAME.
Row: TypeAlias = dict[str, float]
# Called with a row, and the steps of the whole run.
Watch: TypeAlias = Callable[[Row, int], None]

MEAN_RETURN = "rollout/mean_return"
MEASURE = "measure/"  # followed by its name
# Each is followed by a rival's name.
WIN_RATE, LOW, HIGH = "win_rate/", "win_rate_low/", "win_rate_high/"
ALONE = "alone"  # stands for that name in a game for one player


def names_in(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def rivals_in(rows: Sequence[Row]) -> list[str]:
    return [name.removeprefix(WIN_RATE) for name in names_in(rows) if name.startswith(WIN_RATE)]


def against(rival: str) -> str:
    return ALONE if rival == ALONE else f"against {rival}"


def column(rows: Sequence[Row], name: str) -> tuple[list[float], list[float]]:
    """The steps at which it was logged, and its values."""
    logged = [row for row in rows if name in row]
    return [row["steps"] for row in logged], [row[name] for row in logged]
