"""A match's decisions as one Parquet file."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any, BinaryIO

from ghostgames_env import Game
from ghostgames_env.play.agent_handle import AgentHandle
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.simulation.layout import bounds_of
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.extras import require_extra
from ghostgames_env.utils.files import atomic_file, stamp, user_path
from ghostgames_env.utils.progress import Progress
from ghostgames_experiments.datasets.columns import Arrays, Column
from ghostgames_experiments.datasets.decisions import MatchDecisions
from ghostgames_experiments.matches.invalid_replies import counting_invalid_replies
from ghostgames_experiments.matches.match import MAX_GAMES, game_for

if TYPE_CHECKING:
    import pyarrow as pa

DATASET_FORMAT = 1


def dataset(
    game: Game | str,
    agents: Sequence[AgentLike],
    games: int = 1000,
    seed: int = 0,
    *,
    out: str | os.PathLike[str],
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Write a row for each decision of a match to the new file `out`, which ends in .parquet.

    The other arguments are those of `match`. Returns what `ghostgames dataset --json` prints: the
    file's metadata, and its number of rows. docs/datasets.md explains the columns.
    """
    require_extra("data")
    game, path = game_for(game, agents), user_path(out)
    games, seed = checks.integer("games", games, 1, MAX_GAMES), checks.seed(seed)
    if path.suffix.lower() != ".parquet":
        raise checks.refuse("out", "the name of a file that ends in .parquet", str(path))
    if path.exists():
        raise InputError(f"{str(path)!r} already exists; give --out a new file")
    decisions = MatchDecisions(game, agents, games, seed)
    handles, games = decisions.rounds.handles, decisions.rounds.schedule.games
    names = _distinct_names(handles)
    about: dict[str, Any] = {
        **stamp(DATASET_FORMAT),
        "game": game.id,
        "options": game.options,
        "seed": seed,
        "games": games,
        "agents": [
            {"name": n, "recall": h.recall, **h.marks} for n, h in zip(names, handles, strict=True)
        ],
        "columns": {name: column._asdict() for name, column in decisions.columns.items()},
        "observation_layout": bounds_of(game.observation_layout),
        "truth_layout": bounds_of(game.truth_layout),
    }

    def tables() -> Iterator["pa.Table"]:
        for arrays in decisions.groups():
            yield _table(arrays, decisions.columns, names, about)
            if progress:
                progress(int(arrays["game"][-1]) + 1, games)

    path.parent.mkdir(parents=True, exist_ok=True)
    # A file without a name, so that a kill leaves nothing behind.
    with (
        TemporaryFile(dir=path.parent) as file,
        counting_invalid_replies(handles) as invalid_replies,
    ):
        rows = _write(tables(), file)
        if not rows:
            raise InputError(f"all {games:,} games of {game!r} ended before anyone had a decision")
        _publish(file, path)
    for entry, moves in invalid_replies.items():
        about["agents"][entry]["invalid_replies"] = moves
    return about | {"rows": rows}


def _publish(finished: BinaryIO, path: Path) -> None:
    """If another run has taken the name meanwhile, both files are kept."""
    for number in count(1):
        free = path if number == 1 else path.with_stem(f"{path.stem}-{number}")
        with suppress(FileExistsError), atomic_file(free) as file:
            finished.seek(0)
            copyfileobj(finished, file)
            free.touch(exist_ok=False)
            break
    if free != path:
        raise InputError(f"another run wrote {str(path)!r} first, so this one is in {str(free)!r}")


def _write(tables: Iterator["pa.Table"], file: BinaryIO) -> int:
    """Returns the number of rows."""
    import pyarrow.parquet as pq

    rows, table = 0, next(tables, None)
    if table is not None:
        with pq.ParquetWriter(file, table.schema, compression="zstd") as writer:
            while table is not None:
                writer.write_table(table)
                rows, table = rows + len(table), next(tables, None)
    return rows


def _distinct_names(handles: Sequence[AgentHandle]) -> list[str]:
    """Two objects of one class have one name, so each gets its place in the list as well."""
    return [
        f"{handle.name} #{handles.index(handle) + 1}"
        if any(other.name == handle.name and other is not handle for other in handles)
        else handle.name
        for handle in handles
    ]


def _table(
    arrays: Arrays, columns: dict[str, Column], names: list[str], about: dict[str, Any]
) -> "pa.Table":
    import pyarrow as pa

    fields, values = [], []
    for name, column in columns.items():
        array, value = arrays[name], pa.array(arrays[name].ravel())
        if name == "agent":
            value = pa.array(names).take(value)
        elif array.ndim == 2:
            value = pa.FixedSizeListArray.from_arrays(value, array.shape[1])
        marks = {"meaning": column.meaning, "hidden": json.dumps(column.hidden)}
        fields.append(pa.field(name, value.type, nullable=False, metadata=marks))
        values.append(value)
    # pandas hands the second to its users as `DataFrame.attrs`.
    metadata = dict.fromkeys(["ghostgames", "PANDAS_ATTRS"], json.dumps(about))
    return pa.Table.from_arrays(values, schema=pa.schema(fields, metadata))
