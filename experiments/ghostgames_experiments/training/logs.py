"""A run's history as CSV, for TensorBoard, and as learning curves."""

import csv
import io
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from ghostgames_env.utils.files import atomic_file, write_atomically
from ghostgames_experiments.training.curves import draw_curves
from ghostgames_experiments.training.history import PROGRESS_CSV, Row, names_in

EVENTS, CURVES = "tensorboard", "curves.png"


class Logs:
    def __init__(self, folder: Path, rows: list[Row], config: Mapping[str, Any]) -> None:
        self.rows = rows
        self._folder, self._config = folder, config
        self._events: Path | None = None

    def add(self, row: Row) -> None:
        self._tell_tensorboard(row)
        self.rows.append(row)
        self.write_table()

    def _tell_tensorboard(self, row: Row) -> None:
        """Not through SummaryWriter, whose own thread would meet a full disk out of our reach."""
        events, now = [], time.time()
        if self._events is None:
            self._events = self._folder / EVENTS / f"events.out.tfevents.{now:.6f}"
            self._events.parent.mkdir(exist_ok=True)
            # Tells TensorBoard to drop what a killed run logged after its last checkpoint.
            start = SessionLog(status=SessionLog.START)
            events += [
                Event(wall_time=now, file_version="brain.Event:2"),
                Event(step=int(self.rows[-1]["steps"]) + 1 if self.rows else 0, session_log=start),
            ]
        values = [Summary.Value(tag=tag, simple_value=row[tag]) for tag in row if "/" in tag]
        events.append(Event(wall_time=now, step=int(row["steps"]), summary=Summary(value=values)))
        with self._events.open("ab") as file:
            for event in events:
                RecordWriter(file).write(event.SerializeToString())

    def write_table(self) -> None:
        # Every name begins with a word of ours, so a spreadsheet takes none for a formula.
        text = io.StringIO()
        writer = csv.DictWriter(text, names_in(self.rows))
        writer.writeheader()
        writer.writerows(self.rows)
        with _skipped_if_open():
            write_atomically(self._folder / PROGRESS_CSV, text.getvalue().encode(errors="replace"))

    def draw(self) -> None:
        with _skipped_if_open(), atomic_file(self._folder / CURVES) as file:
            draw_curves({"config": self._config, "history": self.rows}, file)


def _skipped_if_open() -> suppress:
    """Windows cannot replace a file that a viewer holds. The next writing makes up for it."""
    return suppress(PermissionError)
