"""What tournaments and benchmarks share: contests in one folder, on one set of workers."""

import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ghostgames_env.utils.files import user_path
from ghostgames_env.utils.progress import Progress
from ghostgames_experiments.results import write_result
from ghostgames_experiments.tournaments.folder import (
    RESULTS,
    Plan,
    default_folders_of,
    folder_for,
    keep_a_copy,
    new_default_folder,
)
from ghostgames_experiments.tournaments.playing import Contest
from ghostgames_experiments.workers import check_workers, workers_for
from ghostgames_experiments.workers.pool import Workers


class Competition(ABC):
    """Building one checks its settings and its agents, and touches no folder."""

    plan: Plan
    contests: list[Contest]

    @abstractmethod
    def _result(self) -> dict[str, Any]: ...

    def _play_contests(
        self, folder: Path, workers: Workers, advance: Callable[[int], None]
    ) -> None:
        for contest in self.contests:
            contest.play(folder, workers, advance)

    def _outdated_in(self, folder: Path, workers: Workers) -> dict[Path, str]:
        is_finished = (folder / RESULTS).exists()
        found = (contest.outdated_in(folder, is_finished, workers) for contest in self.contests)
        return {path: names for each in found for path, names in each.items()}

    def default_folder(self) -> Path:
        """The one in which these very agents have begun this plan, or else a new one."""
        for folder in default_folders_of(self.plan):
            if not any(contest.is_of_others_in(folder) for contest in self.contests):
                return folder
        return new_default_folder(self.plan, [contest.identities for contest in self.contests])

    def play(
        self,
        out: str | os.PathLike[str] | None,
        jobs: int,
        ray: str | None,
        progress: Progress | None,
    ) -> dict[str, Any]:
        check_workers(jobs, ray)
        kept = None if out is None else user_path(out)
        with workers_for(jobs, ray) as workers, folder_for(self.plan, kept) as folder:
            done, total = 0, sum(contest.games for contest in self.contests)

            def advance(games: int) -> None:
                nonlocal done
                done += games
                if progress:
                    progress(done, total)

            _set_aside(self._outdated_in(folder, workers), folder)
            self._play_contests(folder, workers, advance)
            result = self._result()
            if kept:
                write_result(result, folder)
        return result


def _set_aside(outdated: dict[Path, str], folder: Path) -> None:
    if outdated:
        first, *others = dict.fromkeys(outdated.values())
        logging.getLogger(__name__).warning(
            "Playing %s again: an agent is not known to be the one whose rounds were saved. "
            "The earlier results are kept in %s",
            first + f" and {len(others)} more" * bool(others),
            keep_a_copy(folder),
        )
        # The results go last, so that a kill leaves no outdated round in an unfinished run.
        for path in (*outdated, folder / RESULTS):
            path.unlink(missing_ok=True)
