"""One look for all plots. They need no display."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any, BinaryIO

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's colours, which colour-blind eyes tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000")
_STYLE: Any = {
    "text.parse_math": False,  # agents' names are users' text
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": "medium",
    "legend.frameon": False,
}


class _Sheet(Figure):
    def _repr_png_(self) -> bytes:
        """So that it shows in a notebook that has not imported pyplot."""
        file = BytesIO()
        self.savefig(file, format="png")
        return file.getvalue()


@contextmanager
def new_sheet() -> Iterator[Figure]:
    with matplotlib.rc_context(_STYLE):
        yield _Sheet(layout="constrained")


@contextmanager
def sheet_saved_to(file: BinaryIO) -> Iterator[Figure]:
    with new_sheet() as sheet:
        yield sheet
        sheet.savefig(file, format="png", dpi=130)
