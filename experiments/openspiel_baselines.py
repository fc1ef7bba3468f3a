"""Trains OpenSpiel's NFSP and Deep CFR on the smallest exact game, for `ghostgames compare`.

Each gets the information-state tensor, which holds all that its seat has seen. A step is a
decision in a game of NFSP's, or one that a traversal of Deep CFR's visits.
"""

import time
from collections.abc import Iterator, Sequence
from typing import Any

import click
import numpy as np
import torch
from open_spiel.python import rl_environment
from open_spiel.python.pytorch import deep_cfr, nfsp

from baselines import SEEDS, ship
from ghostgames_agents import exploitability
from ghostgames_env.openspiel import load
from ghostgames_experiments.benchmarks.exact import EXACT_SUITE
from ghostgames_experiments.benchmarks.suites import game_of
from ghostgames_experiments.comparison.runs import Entry

PART = f"{EXACT_SUITE}/tiny"
EVALUATIONS, LAYERS = 5, (64, 64)
NFSP_STEPS, ITERATIONS = 120_000, 30
# After each fifth of its training: the steps so far, the policy, and the networks that it plays by.
Training = Iterator[tuple[int, Any, Sequence[torch.nn.Module]]]


class _AveragePolicy:
    def __init__(self, agents: Sequence[Any]) -> None:
        self.networks = [vars(agent)["_avg_network"] for agent in agents]

    @torch.no_grad()
    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        legal, seen = state.legal_actions(), torch.tensor([state.information_state_tensor()])
        logits = self.networks[state.current_player()](seen)[0, legal]
        return dict(zip(legal, logits.double().softmax(dim=0).tolist(), strict=True))


def train_nfsp(game: Any, seed: int) -> Training:
    env = rl_environment.Environment(game, seed=seed)
    sizes = game.information_state_tensor_size(), game.num_distinct_actions(), LAYERS
    settings = {
        "optimizer_str": "adam",
        "rl_learning_rate": 0.003,
        "sl_learning_rate": 0.003,
        "learn_every": 32,
        "replay_buffer_capacity": 20_000,
        "update_target_network_every": 1000,
        "epsilon_start": 0.2,
        "epsilon_end": 0.01,
        "epsilon_decay_duration": NFSP_STEPS // 4,
    }
    agents = [nfsp.NFSP(n, *sizes, 200_000, 0.2, seed=10 * seed + n, **settings) for n in (0, 1)]
    steps, policy = 0, _AveragePolicy(agents)
    for done in range(1, EVALUATIONS + 1):
        while steps < NFSP_STEPS * done / EVALUATIONS:
            step = env.reset()
            while not step.last():
                step, steps = env.step([agents[step.current_player()].step(step).action]), steps + 1
            for agent in agents:
                agent.step(step)
        yield steps, policy, policy.networks


class _CountingDeepCFR(deep_cfr.DeepCFRSolver):  # type: ignore[misc]
    steps = 0

    def _traverse_game_tree(self, state: Any, player: int) -> Any:
        self.steps += state.current_player() >= 0
        return super()._traverse_game_tree(state, player)


def train_deep_cfr(game: Any, seed: int) -> Training:
    solver = _CountingDeepCFR(
        game,
        policy_network_layers=LAYERS,
        advantage_network_layers=LAYERS,
        num_iterations=ITERATIONS // EVALUATIONS,
        num_traversals=200,
        learning_rate=3e-3,
        batch_size_advantage=256,
        batch_size_strategy=256,
        memory_capacity=200_000,
        advantage_network_train_steps=200,
        policy_network_train_steps=1500,
        seed=seed,
    )
    for _ in range(EVALUATIONS):
        network, *_ = solver.solve()
        yield solver.steps, solver, [network]


METHODS = {"openspiel-nfsp": train_nfsp, "openspiel-deep-cfr": train_deep_cfr}


def entry_of(name: str, seed: int) -> Entry:
    deep_cfr.set_seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    game, start, curve = game_of(PART), time.monotonic(), {}
    for steps, policy, networks in METHODS[name](load(game), seed):
        curve[steps] = float(exploitability(game, policy))
        parameters = sum(each.numel() for network in networks for each in network.parameters())
        click.echo(f"{name}, seed {seed}: {100 * curve[steps]:.2f} points after {steps:,} steps")
    return {
        "score": curve[steps],
        "rates": {},
        "parameters": parameters,
        "state_size": None,
        "steps": steps,
        "seconds": time.monotonic() - start,
        "curve": {"steps": list(curve), "values": list(curve.values())},
    }


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(METHODS)))
def main(names: Sequence[str]) -> None:
    torch.set_num_threads(1)
    for name in names or METHODS:
        ship(PART, name, [entry_of(name, seed) for seed in SEEDS])


if __name__ == "__main__":
    main()
