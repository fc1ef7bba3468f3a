"""The exact best reply to opponents whose play is a function of the perfect-recall position."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ghostgames_agents.spooky_stairs.solver import value_iteration
from ghostgames_agents.spooky_stairs.solver.indexing import (
    Space,
    arrangement_count,
    group_size,
    position_count,
)
from ghostgames_agents.spooky_stairs.solver.optimal import ValueFunctionAgent
from ghostgames_agents.spooky_stairs.solver.policy_probe import MOST_QUESTIONS, PolicyProbe
from ghostgames_agents.spooky_stairs.solver.value_function import (
    ValueFunction,
    require_open_stairs,
    require_room,
    runs_of_cells,
)
from ghostgames_env import Agent, Game, load
from ghostgames_env.engine import AgentLike, InputError, Progress, checks, simulator_of


@dataclass(frozen=True, eq=False)
class BestResponse:
    """The most that one seat can get against these opponents. It ignores `max_turns`."""

    mean_return: float
    """Its expected return, over all places in the turn order."""
    win_rate: float | None
    """Its chance of winning, likewise. None with `play_on`, where it plays for its return."""
    return_by_turn: tuple[float, ...]
    """Its expected return when it rolls first, second and so on."""
    agent: Agent
    """Plays this reply, from `recall="none"` observations."""


def best_response(
    game: Game,
    opponents: AgentLike | Sequence[AgentLike],
    *,
    sorted_lanes: bool = False,
    check: bool = True,
    progress: Progress | None = None,
) -> BestResponse:
    """Solve Spooky Stairs for one seat, against one agent or a list of the next seats' agents.

    Each opponent is asked about every position: through `probabilities` if it has that, and
    otherwise through `act`, as a deterministic agent.

    sorted_lanes: ask only about lanes in order of their steps. That is up to 24 times less work,
        and exact if lane numbers make no difference to the opponents.
    check: first play trial games, and refuse an opponent that plays differently in them than
        when it is asked about the position alone or, with `sorted_lanes`, in a mirror.
    """
    require_open_stairs(game, "a best response")
    players = game.players
    specs = opponents if isinstance(opponents, list | tuple) else [opponents] * (players - 1)
    sorted_lanes = checks.flag("sorted_lanes", sorted_lanes)
    space = Space(players, game.options["steps"], sorted_lanes, movers=players)
    require_room(space, "" if sorted_lanes else ", or fewer with sorted_lanes=True,")
    rivals = checks.listed("opponents", specs, players - 1, lambda _, spec: PolicyProbe(spec, game))
    if checks.flag("check", check):
        for rival in rivals:
            rival.require_positional(sorted_lanes)

    recalls = ["none", *(rival.recall for rival in rivals)]
    blank = simulator_of(load(game.id, **game.options | {"recall": recalls})).blank
    scratch, nodes = value_iteration.workspace(blank)
    values, seats = np.zeros(position_count(space)), np.empty(MOST_QUESTIONS, np.int64)
    observation = np.zeros((MOST_QUESTIONS, game.observation_size), np.float32)
    mask = np.empty((MOST_QUESTIONS, game.num_actions), np.bool_)
    for low, high in runs_of_cells(space, progress):
        asked = value_iteration.list_questions(low, high, space, scratch, observation, mask, seats)
        answers = np.empty((asked, game.num_actions))
        for seat, rival in enumerate(rivals, start=1):
            rows = np.flatnonzero(seats[:asked] == seat)
            if len(rows):
                answers[rows] = rival.about_position(observation[rows], mask[rows])
        observation[:asked] = 0
        value_iteration.solve_cells(low, high, space, scratch, nodes, answers, values)

    # The first group is the start of a game: by first player, and by line-up.
    by_mover = values[: group_size(space)].reshape(players, arrangement_count(space)).mean(axis=1)
    mean = float(by_mover.mean())
    return BestResponse(
        mean,
        None if game.options["play_on"] else (mean * (players - 1) + 1) / players,
        tuple(float(by_mover[-turn]) for turn in range(players)),
        ValueFunctionAgent(game, ValueFunction(space, values)),
    )


def exploitability(
    game: Game,
    agent: AgentLike,
    *,
    sorted_lanes: bool = False,
    check: bool = True,
    progress: Progress | None = None,
) -> float:
    """How far above one half the best response to `agent` wins, in a two-player game."""
    require_open_stairs(game, "exploitability")
    if game.players != 2:
        raise InputError(f"exploitability is for 2 players, not {game.players}; use best_response")
    reply = best_response(game, [agent], sorted_lanes=sorted_lanes, check=check, progress=progress)
    return reply.mean_return / 2
