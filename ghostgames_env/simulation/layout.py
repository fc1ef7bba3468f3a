"""Named blocks of one flat vector."""

from math import prod


class Layout:
    def __init__(self) -> None:
        self.slices: dict[str, slice] = {}
        self.shapes: dict[str, tuple[int, ...]] = {}
        self.size = 0

    def add(self, name: str, *shape: int) -> int:
        """Append a block, stored row by row, and return where it starts."""
        start = self.size
        self.size += prod(shape)
        self.slices[name] = slice(start, self.size)
        self.shapes[name] = shape
        return start


def bounds_of(slices: dict[str, slice]) -> dict[str, list[int]]:
    """As stored files have a layout."""
    return {name: [block.start, block.stop] for name, block in slices.items()}
