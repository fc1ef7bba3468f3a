"""A folder that serves one plan, so that the same command can go on in it after a kill."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ghostgames_env import load
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.files import (
    DRAFTS,
    LOCK,
    digest_of,
    locked,
    read_versioned_json,
    require_unused,
    write_json,
)

PLAN_FORMAT = 1
PLAN, RESULTS, EARLIER = "plan.json", "results.json", "earlier"
_MAX_BYTES = 10_000_000

Plan = Mapping[str, Any]


def new_default_folder(plan: Plan, identities: object) -> Path:
    return Path("runs", f"{plan['kind']}-{digest_of([plan, identities])[:8]}")


def default_folders_of(plan: Plan) -> Iterator[Path]:
    """Those that exist, whoever the agents behind the names were."""
    for path in sorted(Path("runs").glob(f"{plan['kind']}-{'[0-9a-f]' * 8}/{PLAN}")):
        with suppress(InputError):
            _require_own(path.parent, plan)
            yield path.parent


def _saved_plan(folder: Path) -> Plan:
    saved = read_versioned_json(folder / PLAN, "a tournament", PLAN_FORMAT, ["kind"], _MAX_BYTES)
    if "options" in saved:  # the game may have gained some since
        options = checks.dictionary("options", saved["options"])
        saved["options"] = load(saved.get("game", ""), **options).options
    # An exact suite's entry once held its agent's hashes.
    return {key: bool(x) if "-exact-" in key else x for key, x in saved.items()}


def _require_own(folder: Path, plan: Plan) -> None:
    if not (folder / PLAN).exists():
        require_unused(folder, apart_from=(LOCK, DRAFTS))
        return
    try:
        saved = _saved_plan(folder)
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
                write_json(folder / PLAN, {"format": PLAN_FORMAT, **plan})
            yield folder


def keep_a_copy(folder: Path) -> Path:
    """Of the folder as it is now, within it."""
    draft = folder / EARLIER / "unfinished"
    shutil.rmtree(draft, ignore_errors=True)
    shutil.copytree(folder, draft, ignore=shutil.ignore_patterns(EARLIER, LOCK))
    copies = (folder / EARLIER / str(number) for number in count(1))
    return draft.rename(next(copy for copy in copies if not copy.exists()))
