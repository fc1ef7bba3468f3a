"""OpenSpiel's MCTS and outcome-sampling MCCFR on short staircases, each against random play."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.algorithms import mcts, outcome_sampling_mccfr
from scipy.stats import binomtest

import ghostgames_env.openspiel  # noqa: F401 - registers the games

Player = Callable[[Any], int]


def mcts_player(game: Any, simulations: int) -> Player:
    """It searches from the true state, so it sees whatever the options hide."""
    rng = np.random.RandomState(0)
    rollouts = mcts.RandomRolloutEvaluator(random_state=rng)
    bot = mcts.MCTSBot(game, 2.0, simulations, rollouts, solve=False, random_state=rng)
    return lambda state: int(bot.step(state))


def mccfr_player(game: Any, iterations: int) -> Player:
    """It knows only its information state, and plays at random in one that it never met."""
    np.random.seed(0)  # noqa: NPY002 - the solver draws from the global generator
    solver = outcome_sampling_mccfr.OutcomeSamplingSolver(game)
    for _ in range(iterations):
        solver.iteration()
    policy, rng = solver.average_policy(), np.random.default_rng(0)
    return lambda state: draw(policy.action_probabilities(state), rng)


def draw(chances: dict[int, float], rng: np.random.Generator) -> int:
    return int(rng.choice(list(chances), p=list(chances.values())))


def report(name: str, game: Any, player: Player, games: int) -> None:
    wins = 0
    for number in range(games):
        rng, seat = np.random.default_rng([2026, number]), number % 2
        state = game.new_initial_state()
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(draw(dict(state.chance_outcomes()), rng))
            elif state.current_player() == seat:
                state.apply_action(player(state))
            else:
                state.apply_action(rng.choice(state.legal_actions()))
        wins += state.player_return(seat) > 0
    low, high = binomtest(wins, games).proportion_ci()
    print(f"{name} wins {wins / games:.1%} against random ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    game = pyspiel.load_game("ghostgames_spooky_stairs_v0", {"players": 2, "steps": 9})
    report("MCTS", game, mcts_player(game, simulations=30), games=150)
    game = pyspiel.load_game(
        "ghostgames_spooky_stairs_v0(players=2,steps=4,secret_swaps=True,first_player=0)"
    )
    report("Untrained MCCFR", game, mccfr_player(game, iterations=0), games=15_000)
    report("MCCFR", game, mccfr_player(game, iterations=10_000), games=15_000)
