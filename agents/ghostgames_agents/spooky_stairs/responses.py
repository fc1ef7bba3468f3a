"""Exact best responses in Spooky Stairs: by positions in the open game, or else by its tree."""

from collections.abc import Sequence
from statistics import fmean

from ghostgames_agents.spooky_stairs.solver.best_response import BestResponse, open_game_response
from ghostgames_agents.spooky_stairs.solver.turn_limit import require_remote_turn_limit
from ghostgames_agents.spooky_stairs.solver.value_function import require_open_stairs
from ghostgames_agents.spooky_stairs.tree_solver.best_response import TreeResponse
from ghostgames_agents.spooky_stairs.tree_solver.size import has_secrets
from ghostgames_agents.spooky_stairs.tree_solver.treeplex import gain_of
from ghostgames_env import Game
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.progress import Progress


def best_response(
    game: Game,
    opponents: AgentLike | Sequence[AgentLike],
    *,
    sorted_lanes: bool = False,
    check: bool = True,
    progress: Progress | None = None,
) -> BestResponse:
    """Solve Spooky Stairs for one seat, against one agent or a list of the next seats' agents.

    An opponent is asked through `probabilities` if it has that, and otherwise through `act`, as a
    deterministic agent. Without `secret_swaps` it is asked about every position, and `max_turns`
    must be out of reach. With them it is asked about every history, so it may have a memory; but
    the game must be small.

    sorted_lanes: without `secret_swaps`, ask only about lanes in order of their steps. That is up
        to 24 times less work, and exact if lane numbers make no difference to the opponents.
    check: play real games first, and refuse an opponent that plays differently in them than it
        answers when it is asked or, with `sorted_lanes`, in a mirror.
    """
    _check_flags(game, sorted_lanes, check, "a best response")
    given = opponents if isinstance(opponents, list | tuple) else [opponents] * (game.players - 1)
    rivals = checks.listed("opponents", given, game.players - 1, lambda _, rival: rival)
    if has_secrets(game):
        return TreeResponse(game, rivals, check).with_agent(progress)
    return open_game_response(game, rivals, bool(sorted_lanes), check, progress)


def exploitability(
    game: Game,
    agent: AgentLike,
    *,
    sorted_lanes: bool = False,
    check: bool = True,
    progress: Progress | None = None,
) -> float:
    """The mean of `gains_by_turn`: NashConv over the number of players, as a share of wins."""
    flags = {"sorted_lanes": sorted_lanes, "check": check}
    return fmean(gains_by_turn(game, agent, progress=progress, **flags))


def gains_by_turn(
    game: Game,
    agent: AgentLike,
    *,
    sorted_lanes: bool = False,
    check: bool = True,
    progress: Progress | None = None,
) -> tuple[float, ...]:
    """For each seat, in the order of play, how far a `best_response` wins above a fair share.

    `agent` holds all other seats. A draw is shared equally.
    """
    _check_flags(game, sorted_lanes, check, "exploitability")
    rivals = [agent] * (game.players - 1)
    if has_secrets(game):
        returns = TreeResponse(game, rivals, check).return_by_turn(progress)
    else:
        returns = open_game_response(
            game, rivals, bool(sorted_lanes), check, progress
        ).return_by_turn
    return tuple(gain_of(each, game.players) for each in returns)


def _check_flags(game: Game, sorted_lanes: object, check: object, what: str) -> None:
    checks.flag("check", check)
    if not has_secrets(game):
        require_open_stairs(game, what)
        require_remote_turn_limit(game, what)
    if checks.flag("sorted_lanes", sorted_lanes) and has_secrets(game):
        raise InputError("sorted_lanes is only for games without secret_swaps")
