"""Short labels for long names, such as the paths of checkpoints, that still tell them apart."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, zip_longest
from typing import Any
from zlib import crc32

from rich.cells import cell_len

from ghostgames_env import Game
from ghostgames_env.play.views import hides_own_actions
from ghostgames_env.simulation.options import Options
from ghostgames_env.simulation.simulator import simulator_of

_MARKS = {"help": "helped", "trained_under": "other options"}
_WIDEST = 36
_HELP = {
    "teacher": "a teacher",
    "start_from": "another run's network",
    "other_stages": "other stages than the protocol's",
    "other_opponents": "other opponents than the protocol's",
    "more_steps": "more steps than the protocol's",
}
_WORD = re.compile(r"[^\W_]{1,13}[\W_]?|.")  # with the separator after it


def short_labels(names: Iterable[str], widest: int = _WIDEST) -> dict[str, str]:
    """By name. A long one keeps the words at which it parts from the others, and those nearby."""
    words = {name: _WORD.findall("".join(filter(str.isprintable, name))) for name in names}
    labels = {name: _label(own, list(words.values()), widest) for name, own in words.items()}
    uses = Counter(labels.values())
    return {
        name: label + f"~{crc32(ascii(name).encode()):08x}"[:5] * (uses[label] > 1)
        for name, label in labels.items()
    }


def _label(own: list[str], everyones: Sequence[list[str]], widest: int) -> str:
    if cell_len("".join(own)) <= widest:
        return "".join(own)
    # A name that shares no word with this one is told from it by any part.
    alike = (other for other in everyones if other != own and {*other} & {*own})
    anchors = {_fork(own, other) for other in alike}
    anchors = anchors if anchors - {0} else {0, len(own) - 1}
    kept: set[int] = set()
    for place in sorted(range(len(own)), key=lambda p: min(abs(p - a) for a in anchors)):
        if cell_len(_joined(own, kept | {place})) > widest:
            break
        kept.add(place)
    return _joined(own, kept)


def _fork(own: list[str], other: list[str]) -> int:
    return next(place for place, (a, b) in enumerate(zip_longest(own, other)) if a != b)


def _joined(words: list[str], kept: set[int]) -> str:
    runs = groupby(range(len(words)), kept.__contains__)
    return "".join("".join(words[p] for p in run) if is_kept else "…" for is_kept, run in runs)


def stated_options(game: Game) -> str:
    """The players, and what differs from the printed rules."""
    options = game.options
    changed = {name: options[name] for name in simulator_of(game).changed_options()}
    stated = {"players": game.players} | changed if "players" in options else changed
    return ", ".join(f"{name}={value}" for name, value in stated.items()) or "the default options"


def extra_view(recall: str | None, options: Options) -> str | None:
    """What an agent with this `recall` is given that results must own up to, if anything."""
    if recall == "perfect" and "recall" in options:
        return "perfect recall"
    return "own last action shown" if recall == "none" and hides_own_actions(options) else None


def help_mark(kinds: Sequence[str]) -> str:
    """What an agent learnt from beyond the reward, which results must own up to; or nothing."""
    *others, last = [_HELP.get(kind, kind) for kind in kinds] or [""]
    return f"trained with {', '.join(others)}{' and ' * bool(others)}{last}" if last else ""


def table_marks(agent: Mapping[str, Any]) -> str:
    """For after its name in a table, which `training_notes` follow."""
    marks = ", ".join(words for key, words in _MARKS.items() if key in agent)
    return marks and f" ({marks})"


def training_notes(
    agents: Iterable[Mapping[str, Any]], labels: Mapping[str, str] = {}
) -> list[str]:
    notes = []
    for agent in agents:
        label = labels.get(agent["name"], agent["name"])
        notes += [f"{label} was {help_mark(agent['help'])}."] if agent.get("help") else []
        if options := [f"{name}={x}" for name, x in agent.get("trained_under", {}).items()]:
            notes.append(f"{label} was trained under other options: {', '.join(options)}.")
    return list(dict.fromkeys(notes))


def label_notes(labels: Mapping[str, str]) -> list[str]:
    """What each label stands for, where it is not the name itself."""
    return [f"{label} is {name}" for name, label in labels.items() if label != name]
