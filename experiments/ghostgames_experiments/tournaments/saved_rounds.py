"""One line-up's rounds and records, in a tournament's folder."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.files import digest_of, read_versioned_json, stamp, write_atomically
from ghostgames_experiments.matches.rounds import Played
from ghostgames_experiments.matches.tally import Tally

ROUND_FORMAT = 3  # in formats 1 and 2, it is not certain who played
ROUNDS, RECORDS = "rounds", "games"
_MAX_BYTES = 10_000_000


class SavedRounds:
    def __init__(self, folder: Path, label: str, identities: Sequence[str | None]) -> None:
        self._folder, self._label, self._identities = folder, label, list(identities)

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
        return saved if saved["sha256"] == digest_of(saved["tally"]) else None

    def is_of_others(self, round_: int) -> bool:
        """Whether it is certain that other agents played it, under the same names."""
        saved = self._intact(round_)
        if not saved or saved["format"] < ROUND_FORMAT:
            return False
        pairs = zip(saved["identities"], self._identities, strict=True)
        return any(then and now and then != now for then, now in pairs)

    def in_doubt(self, round_: int) -> list[int]:
        """The seats that may have had other agents, as all may under another release."""
        if not (saved := self._intact(round_)):
            return []
        is_recent = stamp(ROUND_FORMAT).items() <= saved.items()
        return [
            seat
            for seat, now in enumerate(self._identities)
            if not (is_recent and now and saved["identities"][seat] == now)
        ]

    def read(self, round_: int) -> Tally | None:
        """None if it is missing or damaged: playing it again puts that right."""
        saved = self._intact(round_)
        return Tally.from_data(saved["tally"], len(self._identities)) if saved else None

    def write(self, round_: int, played: Played) -> None:
        for number, record in played.records.items():
            self.record_path(number).parent.mkdir(exist_ok=True)
            record.save(self.record_path(number))
        sums = played.tally.to_data()
        data = {**stamp(ROUND_FORMAT), "identities": self._identities, "sha256": digest_of(sums)}
        self.path(round_).parent.mkdir(exist_ok=True)
        write_atomically(self.path(round_), json.dumps(data | {"tally": sums}).encode())
