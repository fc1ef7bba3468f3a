"""One line-up's rounds and records, in a tournament's folder."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ghostgames_env.engine import InputError, read_versioned_json, write_atomically
from ghostgames_experiments.matches.rounds import Played
from ghostgames_experiments.matches.tally import Tally

ROUND_FORMAT = 2  # format 1 does not tell who played
ROUNDS, RECORDS = "rounds", "games"
_MAX_BYTES = 10_000_000


class SavedRounds:
    def __init__(
        self, folder: Path, label: str, identities: Sequence[str], is_known_by_names: bool
    ) -> None:
        """`is_known_by_names`: whether the names in the plan are enough to tell who played."""
        self._folder, self._label = folder, label
        self._identities, self._is_known_by_names = list(identities), is_known_by_names

    def path(self, round_: int) -> Path:
        return self._folder / ROUNDS / f"{self._label}-{round_}.json"

    def record_path(self, number: int) -> Path:
        return self._folder / RECORDS / f"{self._label}-game-{number}.json"

    def recorded(self) -> frozenset[int]:
        paths = (self._folder / RECORDS).glob(f"{self._label}-game-*.json")
        numbers = (path.stem.rpartition("-")[2] for path in paths)
        return frozenset(int(number) for number in numbers if number.isdecimal())

    def _intact(self, round_: int) -> dict[str, Any] | None:
        try:
            keys = ["tally", "sha256"]
            saved = read_versioned_json(
                self.path(round_), "a round", ROUND_FORMAT, keys, _MAX_BYTES
            )
        except InputError:
            return None
        return saved if saved["sha256"] == _sum(saved["tally"]) else None

    def _is_own(self, saved: dict[str, Any]) -> bool:
        if saved["format"] == 1:
            return self._is_known_by_names
        return saved.get("identities") == self._identities

    def is_of_others(self, round_: int) -> bool:
        """Whether it is known to have been played by other agents under the same names."""
        saved = self._intact(round_)
        return saved is not None and saved["format"] > 1 and not self._is_own(saved)

    def is_outdated(self, round_: int) -> bool:
        """Whether it may have been."""
        saved = self._intact(round_)
        return saved is not None and not self._is_own(saved)

    def read(self, round_: int) -> Tally | None:
        """None if it is missing, outdated or damaged: playing it again puts all of those right."""
        saved = self._intact(round_)
        if saved is None or not self._is_own(saved):
            return None
        return Tally.from_data(saved["tally"], len(self._identities))

    def write(self, round_: int, played: Played) -> None:
        for number, record in played.records.items():
            self.record_path(number).parent.mkdir(exist_ok=True)
            record.save(self.record_path(number))
        sums = played.tally.to_data()
        data = {"format": ROUND_FORMAT, "identities": self._identities, "sha256": _sum(sums)}
        self.path(round_).parent.mkdir(exist_ok=True)
        write_atomically(self.path(round_), json.dumps(data | {"tally": sums}).encode())


def _sum(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()
