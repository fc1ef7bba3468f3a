"""What a game may tell of its hidden information."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Protocol, TypeVar

from ghostgames_env.simulation.layout import Layout
from ghostgames_env.utils.types import Floats

Knowledge = TypeVar("Knowledge", bound=Hashable)


class InformationSets(Protocol[Knowledge]):
    """`Knowledge` is an immutable value of the game's own: all that one seat has seen and done.

    Two are equal exactly when the lines of `Text.perceive` are.
    """

    layout: Layout
    """The blocks that follow the seat's observation in its information-state tensor."""

    def known(self, history: Sequence[tuple[int, int]], state: Any, seat: int) -> Knowledge:
        """From each (player, outcome or action) so far, and the state that they led to."""

    def observed(
        self, before: Knowledge | None, action: int, observation: Floats, seat: int
    ) -> Knowledge:
        """The same from the seat's view on its turn, and what it knew and did on any last one."""

    def write(self, knowledge: Knowledge, out: Floats) -> None:
        """Fill a zeroed vector of `layout`."""

    def draw_history(self, knowledge: Knowledge, uniform: Callable[[], float]) -> list[int]:
        """One that leads to this knowledge, as likely as it is if rivals play at random."""
