"""What tournaments and benchmarks share: contests in one folder, on one set of workers."""

import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from ghostgames_env.engine import Progress
from ghostgames_experiments.tournaments.folder import Plan, folder_for
from ghostgames_experiments.tournaments.playing import Contest
from ghostgames_experiments.workers import check_workers, workers_for


class Competition(ABC):
    """Building one checks its settings and its agents, and touches no folder."""

    plan: Plan

    @abstractmethod
    def _contests(self, folder: Path) -> list[Contest]: ...

    @abstractmethod
    def _result(self, contests: list[Contest]) -> dict[str, Any]: ...

    @abstractmethod
    def _save(self, result: dict[str, Any], folder: Path) -> None: ...

    def play(
        self,
        out: str | os.PathLike[str] | None,
        jobs: int,
        ray: str | None,
        progress: Progress | None,
    ) -> dict[str, Any]:
        check_workers(jobs, ray)
        kept = None if out is None else Path(out)
        with workers_for(jobs, ray) as workers, folder_for(self.plan, kept) as folder:
            contests, done = self._contests(folder), 0
            total = sum(contest.games for contest in contests)

            def advance(games: int) -> None:
                nonlocal done
                done += games
                if progress:
                    progress(done, total)

            for contest in contests:
                contest.play(workers, advance)
            result = self._result(contests)
            if kept:
                self._save(result, folder)
        return result
