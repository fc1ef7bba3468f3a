"""A folder that keeps each round as it comes, so that the same command can go on after a kill."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ghostgames_env.engine import (
    DRAFTS,
    LOCK,
    InputError,
    checks,
    locked,
    read_versioned_json,
    require_unused,
    write_atomically,
    write_json,
)
from ghostgames_experiments.matches.rounds import Played
from ghostgames_experiments.matches.tally import Tally

FORMAT = 1
PLAN, ROUNDS, RECORDS = "plan.json", "rounds", "games"
_MAX_BYTES = 10_000_000

Plan = Mapping[str, Any]


def default_folder(plan: Plan) -> Path:
    digest = hashlib.sha256(json.dumps(plan).encode()).hexdigest()
    return Path("runs", f"{plan['kind']}-{digest[:8]}")


def _require_own(folder: Path, plan: Plan) -> None:
    if not (folder / PLAN).exists():
        require_unused(folder, apart_from=(LOCK, DRAFTS))
        return
    try:
        saved = read_versioned_json(folder / PLAN, "a tournament", FORMAT, ["kind"], _MAX_BYTES)
    except InputError as error:
        raise InputError(f"cannot go on in {str(folder)!r}: {error}") from error
    for key, value in plan.items():
        if (before := saved.get(key)) != value:
            if isinstance(before, dict) and before.keys() == value.keys():
                key = next(name for name in value if before[name] != value[name])
                before, value = before[key], value[key]
            raise InputError(
                f"{str(folder)!r} holds results for {key}={checks.shown(before)}, "
                f"not {checks.shown(value)}; give --out a new or empty folder"
            )


@contextmanager
def folder_for(plan: Plan, out: Path | None) -> Iterator[Path]:
    """`out`, if it is free or holds this plan; without one, a folder that does not last."""
    with nullcontext(out) if out else TemporaryDirectory() as name:
        folder = Path(name)
        _require_own(folder, plan)  # before the lock, which would leave a file in a stranger's
        with locked(folder, "playing"):
            _require_own(folder, plan)
            for draft in folder.rglob(DRAFTS):  # left by a kill
                draft.unlink()
            if not (folder / PLAN).exists():
                write_json(folder / PLAN, {"format": FORMAT, **plan})
            yield folder


class SavedRounds:
    """One line-up's rounds, as long as its agents have these fingerprints."""

    def __init__(self, folder: Path, label: str, fingerprints: Sequence[str]) -> None:
        self._folder, self._label = folder, label
        self._fingerprints = list(fingerprints)

    def path(self, round_: int) -> Path:
        return self._folder / ROUNDS / f"{self._label}-{round_}.json"

    def record_path(self, number: int) -> Path:
        return self._folder / RECORDS / f"{self._label}-game-{number}.json"

    def recorded(self) -> frozenset[int]:
        paths = (self._folder / RECORDS).glob(f"{self._label}-game-*.json")
        numbers = (path.stem.rpartition("-")[2] for path in paths)
        return frozenset(int(number) for number in numbers if number.isdecimal())

    def read(self, round_: int) -> Tally | None:
        """None if it is missing, outdated or damaged: playing it again puts all of those right."""
        try:
            keys = ["fingerprints", "tally", "sha256"]
            saved = read_versioned_json(self.path(round_), "a round", FORMAT, keys, _MAX_BYTES)
            if (saved["fingerprints"], saved["sha256"]) == (
                self._fingerprints,
                _sum(saved["tally"]),
            ):
                return Tally.from_data(saved["tally"], len(self._fingerprints))
        except InputError:
            pass
        return None

    def write(self, round_: int, played: Played) -> None:
        for number, record in played.records.items():
            self.record_path(number).parent.mkdir(exist_ok=True)
            record.save(self.record_path(number))
        sums = played.tally.to_data()
        data = {"format": FORMAT, "fingerprints": self._fingerprints, "sha256": _sum(sums)}
        self.path(round_).parent.mkdir(exist_ok=True)
        write_atomically(self.path(round_), json.dumps(data | {"tally": sums}).encode())


def _sum(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()
