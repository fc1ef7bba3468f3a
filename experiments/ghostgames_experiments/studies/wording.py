"""Labels that a study's tables and plots share."""

from collections.abc import Mapping
from typing import Any

BUCKETS = {"by_swaps": "times swapped", "by_turns": "own turns since seen"}
# For each figure of the bluffing study: its label, and its unit.
BLUFFING = {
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
SCALES = {"%": 100, "points": 100, "bits": 1}


def bucket_label(bucket: Mapping[str, Any]) -> str:
    low, high = bucket["from"], bucket["to"]
    return f"{low}+" if high is None else str(low) if low == high else f"{low}-{high}"
