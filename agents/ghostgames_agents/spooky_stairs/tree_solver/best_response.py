"""The exact best response to any agent, one line-up at a time."""

from collections.abc import Iterator, Sequence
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
from ghostgames_agents.spooky_stairs.tree_solver.tabular import (
    Folds,
    TabularAgent,
    joined,
    tabulate,
)
from ghostgames_agents.spooky_stairs.tree_solver.treeplex import best_plan, utilities_of
from ghostgames_env import Game
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.utils.progress import Progress
from ghostgames_env.utils.types import Doubles

# So that the check takes a small share of the time.
_STATES_PER_TRIAL_GAME, _FEWEST_TRIAL_GAMES = 20, 1024


class _Reply(NamedTuple):
    form: SequenceForm
    seat: int
    turn: int  # 0 if it rolls first
    mean_return: float
    plan: Doubles
    rivals_plans: list[Doubles]  # by seat


class TreeResponse:
    """`rivals` hold the seats after the responder's."""

    def __init__(self, game: Game, rivals: Sequence[AgentLike], check: bool) -> None:
        require_small(game, "an exact best response")
        games = max(int(information_states(game)) // _STATES_PER_TRIAL_GAME, _FEWEST_TRIAL_GAMES)
        distinct = {id(rival): rival for rival in rivals}
        askers = {key: Asker(rival, game, check, games) for key, rival in distinct.items()}
        self._game, self._askers = game, [askers[id(rival)] for rival in rivals]

    def _replies(self, progress: Progress | None) -> Iterator[_Reply]:
        openings, first_player = set_ups(self._game), self._game.options["first_player"]
        seats = range(players := self._game.players)
        askers = self._askers[:1] + self._askers  # by offset; its own plan is not read
        for done, set_up in enumerate(openings, 1):
            form = build(self._game, set_up)
            plans = {
                (asker, seat): plan_of(asker, form.seats[seat], seat)
                for asker in dict.fromkeys(self._askers)
                for seat in seats
            }
            for seat in seats:
                theirs = [plans[askers[other - seat], other] for other in seats]
                best = best_plan(form.seats[seat], utilities_of(form, seat, theirs))
                turn = (seat - (set_up[0] if first_player is None else first_player)) % players
                yield _Reply(form, seat, turn, *best, theirs)
            del form  # before the next is built
            if progress:
                progress(done, len(openings))

    def return_by_turn(self, progress: Progress | None) -> tuple[float, ...]:
        return self._by_turn(list(map(attrgetter("turn", "mean_return"), self._replies(progress))))

    def _by_turn(self, returns: Sequence[tuple[int, float]]) -> tuple[float, ...]:
        turns = range(self._game.players)
        return tuple(fmean(each for own, each in returns if own == turn) for turn in turns)

    def with_agent(self, progress: Progress | None) -> BestResponse:
        game, returns, wins, tables = self._game, [], [], []
        for form, seat, turn, mean_return, plan, theirs in self._replies(progress):
            returns.append((turn, mean_return))
            won = utilities_of(form._replace(payoffs=form.payoffs.clip(0)), seat, theirs)
            wins.append(float(plan @ won))
            tables += tabulate(game, form.seats[seat], plan, Folds())
            del form
        by_turn = self._by_turn(returns)
        win_rate = None if game.options["play_on"] and game.players > 2 else fmean(wins)
        return BestResponse(fmean(by_turn), win_rate, by_turn, TabularAgent(game, joined(tables)))
