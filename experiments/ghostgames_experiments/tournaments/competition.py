"""What tournaments and benchmarks share: contests in one folder, on one set of workers."""

import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ghostgames_env.engine import Progress, user_path
from ghostgames_experiments.tournaments.folder import (
    Plan,
    default_folders_of,
    folder_for,
    keep_a_copy,
    new_default_folder,
)
from ghostgames_experiments.tournaments.playing import Contest
from ghostgames_experiments.tournaments.saved_rounds import SavedRounds
from ghostgames_experiments.workers import check_workers, workers_for
from ghostgames_experiments.workers.pool import Workers


class Competition(ABC):
    """Building one checks its settings and its agents, and touches no folder."""

    plan: Plan
    contests: list[Contest]

    @abstractmethod
    def _result(self) -> dict[str, Any]: ...

    @abstractmethod
    def _save(self, result: dict[str, Any], folder: Path) -> None: ...

    def _play_contests(
        self, folder: Path, is_kept: bool, workers: Workers, advance: Callable[[int], None]
    ) -> None:
        for contest in self.contests:
            contest.play(contest.saved_in(folder, is_kept), workers, advance)

    def default_folder(self) -> Path:
        """The one in which these very agents have begun this plan, or else a new one."""
        for folder in default_folders_of(self.plan):
            if not any(saved.is_of_others(number) for _, saved, number in self._rounds_in(folder)):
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

            if kept:
                self._set_aside_what_is_outdated(folder)
            self._play_contests(folder, bool(kept), workers, advance)
            result = self._result()
            if kept:
                self._save(result, folder)
        return result

    def _rounds_in(self, folder: Path) -> Iterator[tuple[str, SavedRounds, int]]:
        """Each round that is due: its line-up's names, where it is saved, and its number."""
        for contest in self.contests:
            for lineup, saved in contest.saved_in(folder).items():
                for number in range(contest.schedules[lineup].rounds):
                    yield contest.names(lineup), saved, number

    def _set_aside_what_is_outdated(self, folder: Path) -> None:
        outdated = {
            saved.path(number): names
            for names, saved, number in self._rounds_in(folder)
            if saved.is_outdated(number)
        }
        if outdated:
            first, *others = dict.fromkeys(outdated.values())
            logging.getLogger(__name__).warning(
                "Playing %s again: an agent is not known to be the one whose rounds were saved. "
                "The earlier results are kept in %s",
                first + f" and {len(others)} more" * bool(others),
                keep_a_copy(folder),
            )
        for path in outdated:
            path.unlink()
