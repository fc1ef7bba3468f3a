"""How long work reports its progress."""

from collections.abc import Callable

# Called with how much is done, and how much there is.
Progress = Callable[[int, int], None]
