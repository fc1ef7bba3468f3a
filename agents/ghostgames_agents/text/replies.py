"""Calling a model, and keeping its replies on disk."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ghostgames_env.engine import InputError, checks, read_versioned_json, write_json

REPLY_FORMAT = 1


@dataclass(frozen=True)
class Replies:
    reply: Callable[[str], str | None]
    model: str | None
    folder: Path | None

    def to(self, prompt: str, occasion: Sequence[int]) -> str:
        """Each `occasion` has its own reply, or a model that samples would repeat its first."""
        if self.folder is None:
            return self._ask(prompt)
        asked = {"model": self.model, "occasion": list(occasion), "prompt": prompt}
        path = self.folder / f"{digest(asked)}.json"
        if not path.exists():
            write_json(path, {"format": REPLY_FORMAT, **asked, "reply": self._ask(prompt)})
        try:
            return str(read_versioned_json(path, "a kept reply", REPLY_FORMAT, ["reply"])["reply"])
        except InputError as error:
            raise InputError(f"cannot use {str(path)!r}: {error}") from None

    def _ask(self, prompt: str) -> str:
        text = self.reply(prompt)
        if text is not None and not isinstance(text, str):  # clients give None for a refusal
            raise checks.refuse("what reply() returns", "the model's text, as a str", text)
        return text or ""


def digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:32]
