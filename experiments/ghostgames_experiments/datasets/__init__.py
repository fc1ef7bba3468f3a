"""Played games as Parquet files, with one row for each decision. Needs the [data] extra."""

from importlib import import_module

import_module(f"{__name__}.spooky_stairs")  # which registers that game's own columns
