"""The exact best response to any agent, one line-up at a time."""

from collections.abc import Iterator
from operator import attrgetter
from statistics import fmean
from typing import NamedTuple

from ghostgames_agents.spooky_stairs.solver.best_response import BestResponse
from ghostgames_agents.spooky_stairs.tree_solver.agent_plan import plan_of
from ghostgames_agents.spooky_stairs.tree_solver.asking import Asker
from ghostgames_agents.spooky_stairs.tree_solver.sequence_form import SequenceForm, build
from ghostgames_agents.spooky_stairs.tree_solver.size import (
    information_states,
    require_small,
    set_ups,
)
from ghostgames_agents.spooky_stairs.tree_solver.tabular import TabularAgent, joined, tabulate
from ghostgames_agents.spooky_stairs.tree_solver.treeplex import best_plan, utilities_of
from ghostgames_env import Game
from ghostgames_env.engine import AgentLike, Doubles, Progress

# So that the check takes a small share of the time.
_STATES_PER_TRIAL_GAME, _FEWEST_TRIAL_GAMES = 20, 1024


class _Reply(NamedTuple):
    form: SequenceForm
    seat: int
    turn: int  # 0 if it rolls first
    mean_return: float
    plan: Doubles
    agents_plan: Doubles


class TreeResponse:
    def __init__(self, game: Game, agent: AgentLike, check: bool) -> None:
        require_small(game, "an exact best response")
        games = max(int(information_states(game)) // _STATES_PER_TRIAL_GAME, _FEWEST_TRIAL_GAMES)
        self._game, self._asker = game, Asker(agent, game, check, games)

    def _replies(self, progress: Progress | None) -> Iterator[_Reply]:
        openings, first_player = set_ups(self._game), self._game.options["first_player"]
        for done, set_up in enumerate(openings, 1):
            form = build(self._game, set_up)
            for seat in range(2):
                theirs = plan_of(self._asker, form.seats[1 - seat], 1 - seat)
                best = best_plan(form.seats[seat], utilities_of(form, seat, theirs))
                turn = seat ^ (set_up[0] if first_player is None else first_player)
                yield _Reply(form, seat, turn, *best, theirs)
            del form  # before the next is built
            if progress:
                progress(done, len(openings))

    def mean_return(self, progress: Progress | None) -> float:
        return fmean(map(attrgetter("mean_return"), self._replies(progress)))

    def with_agent(self, progress: Progress | None) -> BestResponse:
        returns: tuple[list[float], list[float]] = [], []
        wins, tables = [], []
        for form, seat, turn, mean_return, plan, theirs in self._replies(progress):
            returns[turn].append(mean_return)
            won = form.payoffs.minimum(0) if seat else form.payoffs.maximum(0)
            wins.append(float(plan @ utilities_of(form._replace(payoffs=won), seat, theirs)))
            tables += tabulate(self._game, form.seats[seat], plan, False, False)
            del form
        by_turn = tuple(map(fmean, returns))
        agent = TabularAgent(self._game, joined(tables))
        return BestResponse(fmean(by_turn), fmean(wins), by_turn, agent)
