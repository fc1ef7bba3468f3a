"""For the tests of tournaments and benchmarks."""

import json
from pathlib import Path

import pytest

from helpers import ROOT

SHORT = "tournament spooky_stairs -o steps=4"


SAMPLES = ROOT / "tests/samples"


def rounds_played():
    count = len(Path("log").read_text()) if Path("log").exists() else 0
    Path("log").unlink(missing_ok=True)
    return count


def without_rounding(data):
    return json.loads(json.dumps(data), parse_float=lambda text: pytest.approx(float(text)))
