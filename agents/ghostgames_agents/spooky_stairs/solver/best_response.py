"""The exact best reply to opponents whose play is a function of the perfect-recall position."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from ghostgames_agents.spooky_stairs.solver import value_iteration
from ghostgames_agents.spooky_stairs.solver.indexing import (
    Space,
    position_count,
)
from ghostgames_agents.spooky_stairs.solver.optimal import ValueFunctionAgent
from ghostgames_agents.spooky_stairs.solver.policy_probe import MOST_QUESTIONS, PolicyProbe
from ghostgames_agents.spooky_stairs.solver.value_function import (
    ValueFunction,
    require_room,
    runs_of_cells,
)
from ghostgames_env import Agent, Game, load
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.simulation.simulator import simulator_of, structs_of
from ghostgames_env.utils.progress import Progress
from ghostgames_env.utils.types import Doubles


@dataclass(frozen=True, eq=False)
class BestResponse:
    """The most that one seat can get against these opponents."""

    mean_return: float
    """Its expected return, over all places in the turn order."""
    win_rate: float | None
    """Its chance of winning, likewise. None with `play_on`, where it plays for its return."""
    return_by_turn: tuple[float, ...]
    """Its expected return when it rolls first, second and so on."""
    agent: Agent
    """Plays this reply, from `recall="none"` observations."""


def open_game_response(
    game: Game,
    opponents: Sequence[AgentLike],
    sorted_lanes: bool,
    check: bool,
    progress: Progress | None,
) -> BestResponse:
    """Each opponent is asked about every position."""
    players = game.players
    space = Space(players, game.options["steps"], sorted_lanes, movers=players)
    require_room(space, "" if sorted_lanes else ", or fewer with sorted_lanes=True,")
    rivals = [PolicyProbe(opponent, game) for opponent in opponents]
    if check:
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

    by_mover = [_at_the_start(game, mover, space, values) for mover in range(players)]
    mean = fmean(by_mover)
    return BestResponse(
        mean,
        None if game.options["play_on"] else (mean * (players - 1) + 1) / players,
        tuple(by_mover[-turn] for turn in range(players)),
        ValueFunctionAgent(game, ValueFunction(space, values)),
    )


def _at_the_start(game: Game, mover: int, space: Space, values: Doubles) -> float:
    """The mean over the line-ups."""
    start, returns = load(game.id, **game.options | {"first_player": mover}).new_state(), []
    for line_up, _ in start.chance_outcomes():
        state = start.clone()
        state.apply(line_up)
        returns.append(value_iteration.hero_return(structs_of(state), space, values))
    return fmean(returns)
