"""A figure with its 95% interval, and that in a table or a sentence."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

# What a command prints with --json, or a part of that.
Result: TypeAlias = Mapping[str, Any]
# As results store it: "ci95" holds its two ends, and the figure is its "win_rate" or else its
# "value". Either is None where there is too little to go by.
Estimate: TypeAlias = Mapping[str, Any]
# By unit: the factor from a stored figure, and the usual decimals.
UNITS = {"%": (100, 1), "points": (100, 1), "bits": (1, 3), "score": (1, 2)}


def estimate(
    value: float | None, ends: Iterable[float] | None, key: str = "value"
) -> dict[str, Any]:
    return {key: value, "ci95": None if ends is None else list(ends)}


def value_of(found: Estimate) -> Any:
    """A stored win rate may have strayed past 0 or 1."""
    return min(max(found["win_rate"], 0), 1) if "win_rate" in found else found["value"]


def best_rate(entry: Estimate) -> Estimate:
    """Corrected for luck, where that was measured."""
    best: Estimate = entry.get("corrected") or entry
    return best


def difference_of(one: Estimate, other: Estimate) -> Estimate:
    """The interval holds however the two are correlated.

    It is the paired one if they add up to 1, as in a match of two without truncated games.
    """
    (low, high), (other_low, other_high) = one["ci95"], other["ci95"]
    return estimate(value_of(one) - value_of(other), (low - other_high, high - other_low))


def cell(found: Estimate, unit: str = "%", digits: int | None = None, mark: str = "") -> str:
    """Such as "52.3% (51.0 to 53.6)", with more decimals if the ends would look alike."""
    if value_of(found) is None:
        return "-"
    factor, least = UNITS[unit][0], digits or UNITS[unit][1]
    value, *ends = (factor * each for each in (value_of(found), *(found["ci95"] or ())))
    parting = (d for d in range(least, least + 4) if len({round(end, d) for end in ends}) > 1)
    style = f"z.{next(parting, least)}f"
    interval = f" ({ends[0]:{style}} to {ends[1]:{style}})" if ends else ""
    return f"{value:{style}}{'%' * (unit == '%')}{mark}{interval}"


def in_points(difference: Estimate) -> str:
    """Such as "+4.2 points (+3.9 to +4.5), which is clear of zero"."""
    value, (low, high) = 100 * difference["value"], (100 * end for end in difference["ci95"])
    # Enough digits to show on which side of zero each end lies.
    digits = next((d for d in (1, 2, 3) if round(low, d) and round(high, d)), 3)
    return (
        f"{value:+z.{digits}f} points ({low:+.{digits}f} to {high:+.{digits}f}), "
        f"which is {'' if low > 0 or high < 0 else 'not '}clear of zero"
    )
