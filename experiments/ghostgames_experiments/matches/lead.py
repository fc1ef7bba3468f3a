"""How far one agent is ahead of another, and that as a sentence."""

from collections.abc import Mapping
from typing import Any, TypedDict

Figures = Mapping[str, Any]


class Difference(TypedDict):
    value: float
    ci95: list[float]


def best_rate(figures: Figures) -> Figures:
    """Corrected for luck, where that was measured."""
    best: Figures = figures.get("corrected") or figures
    return best


def difference_of(one: Figures, other: Figures) -> Difference:
    """Of two win rates. The interval holds however they are correlated.

    It is the paired one if they add up to 1, as in a match of two without truncated games.
    """
    (low, high), (other_low, other_high) = one["ci95"], other["ci95"]
    value = one["win_rate"] - other["win_rate"]
    return {"value": value, "ci95": [low - other_high, high - other_low]}


def is_clear(difference: Figures) -> bool:
    low, high = difference["ci95"]
    return bool(low > 0 or high < 0)


def in_points(difference: Figures) -> str:
    """Such as "4.2 points (+3.9 to +4.5), which is clear of zero"."""
    value, (low, high) = 100 * difference["value"], (100 * end for end in difference["ci95"])
    # Enough digits to show on which side of zero each end lies.
    digits = next((d for d in (1, 2, 3) if round(low, d) and round(high, d)), 3)
    return (
        f"{value:+z.{digits}f} points ({low:+.{digits}f} to {high:+.{digits}f}), "
        f"which is {'' if is_clear(difference) else 'not '}clear of zero"
    )


def lead_sentence(leader: str, follower: str, difference: Figures) -> str:
    verb = "leads" if difference["value"] else "ties with"
    return f"{leader} {verb} {follower}: the difference in win rate is {in_points(difference)}."
