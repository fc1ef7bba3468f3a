"""Moves played at random for an agent, such as a language model, that gave no valid answer.

Such an agent keeps a running count as `invalid_replies`. A result holds how much that grew.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ghostgames_env.play.agent_handle import AgentHandle
from ghostgames_env.utils import checks


@contextmanager
def counting_invalid_replies(handles: Sequence[AgentHandle]) -> Iterator[dict[int, int]]:
    """By the end, the dict has a count for each place in `handles` whose agent keeps one."""
    before, grown = _counts(handles), dict[int, int]()
    yield grown
    grown |= {place: count - before.get(place, 0) for place, count in _counts(handles).items()}


def _counts(handles: Sequence[AgentHandle]) -> dict[int, int]:
    counts: list[Any] = [getattr(handle.agent, "invalid_replies", None) for handle in handles]
    return {place: int(count) for place, count in enumerate(counts) if checks.is_integer(count)}


def invalid_reply_notes(agents: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    counted = ((a["name"], a["invalid_replies"]) for a in agents if "invalid_replies" in a)
    for name, count in dict.fromkeys(counted):
        moves = "1 move, which was" if count == 1 else f"{count:,} moves, which were"
        yield (
            f"{name} gave no valid reply for {moves} played at random."
            if count
            else f"{name} gave a valid reply for every move."
        )
