"""Calling a model, and keeping its replies on disk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ghostgames_agents.text.prompts import as_first_worded
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.files import digest_of, read_versioned_json, write_json

REPLY_FORMAT = 2  # in format 1, an empty reply may stand for a failure of the client


@dataclass(frozen=True)
class Replies:
    reply: Callable[[str], str]
    model: str | None
    folder: Path | None

    def to(self, prompt: str, occasion: Sequence[int]) -> str:
        """Each `occasion` has its own reply, or a model that samples would repeat its first."""
        if self.folder is None:
            return self._ask(prompt)
        asked = {"model": self.model, "occasion": list(occasion), "prompt": prompt}
        path = self.folder / f"{digest(asked | {'prompt': as_first_worded(prompt)})}.json"
        try:
            kept = path.exists() and read_versioned_json(path, "a reply", REPLY_FORMAT, ["reply"])
        except InputError as error:
            raise InputError(f"cannot use {str(path)!r}: {error}") from None
        if kept and (kept["reply"] or kept["format"] > 1):
            return str(kept["reply"])
        reply = self._ask(prompt)
        write_json(path, {"format": REPLY_FORMAT, **asked, "reply": reply})
        return reply

    def _ask(self, prompt: str) -> str:
        if not isinstance(text := self.reply(prompt), str):
            raise checks.refuse(
                "what reply() returns", 'the model\'s text as a str, or "" if it had none', text
            )
        return text


def digest(data: object) -> str:
    return digest_of(data)[:32]
