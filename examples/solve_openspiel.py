"""OpenSpiel's CFR, Deep CFR and IS-MCTS on a small bluffing game, each measured exactly.

A Policy or a Bot is an agent as it is. Needs the [openspiel] extra, and [train] for Deep CFR.
"""

from typing import Any

import numpy as np
import pyspiel
from open_spiel.python import policy
from open_spiel.python.algorithms import ismcts, mcts

import ghostgames_env as gg
from ghostgames_agents import exploitability
from ghostgames_env.openspiel import load
from ghostgames_experiments import match

# One turn shorter than the preset, since OpenSpiel walks the tree through Python.
GAME = gg.load("spooky_stairs", preset="tiny", max_turns=5)


def cfr(game: Any, iterations: int = 10) -> Any:
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(iterations):
        solver.evaluate_and_update_policy()
    return solver.tabular_average_policy()


def deep_cfr(game: Any, iterations: int = 10) -> Any:
    from open_spiel.python.pytorch.deep_cfr import DeepCFRSolver, set_seed

    set_seed(0)
    solver = DeepCFRSolver(
        game,
        policy_network_layers=(64, 64),
        advantage_network_layers=(64, 64),
        num_iterations=iterations,
        num_traversals=200,
        learning_rate=3e-3,
        batch_size_advantage=256,
        batch_size_strategy=256,
        memory_capacity=100_000,
        advantage_network_train_steps=200,
        policy_network_train_steps=1500,
    )
    solver.solve()
    return solver


class SearchedOnce:
    """A search gives other chances each time, and only a fixed policy has an exact figure."""

    def __init__(self, game: Any, bot: Any) -> None:
        self.game, self.bot, self.found = game, bot, dict[tuple[int, str], Any]()

    def action_probabilities(self, state: Any, player_id: int | None = None) -> Any:
        known = state.current_player(), state.information_state_string()
        if known not in self.found:
            self.found[known] = dict(self.bot.step_with_policy(state)[0])
        return self.found[known]


def is_mcts(game: Any, simulations: int = 20) -> Any:
    rng = np.random.RandomState(0)
    rollouts = mcts.RandomRolloutEvaluator(random_state=rng)
    bot = ismcts.ISMCTSBot(game, rollouts, 1.0, simulations, random_state=rng)
    # Without this, the bot draws its states from a generator that has no seed.
    bot.set_resampler(lambda state, seat: state.resample_from_infostate(seat, rng.random))
    return SearchedOnce(game, bot)


def report(name: str, agent: Any, games: int = 400) -> None:
    result = match(GAME, [agent, "random"], games=games, seed=2026, luck=False)["agents"][0]
    low, high = result["ci95"]
    print(
        f"{name}: exploitability {exploitability(GAME, agent):.4f}; "
        f"wins {result['win_rate']:.1%} against random ({low:.1%} to {high:.1%})"
    )


if __name__ == "__main__":
    game = load(GAME)
    report("Uniform", policy.UniformRandomPolicy(game))
    report("CFR+", cfr(game))
    report("Deep CFR", deep_cfr(game))
    report("IS-MCTS", is_mcts(game))
