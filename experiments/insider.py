"""A responder with inside knowledge of a run of algorithm 'pbs'.

It reads the very belief that the agent plays from, and starts with the run's own value network. It
learns the agent's faults by Q-learning, and is then measured on fresh games.
"""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import torch
from scipy.stats import norm, sem

from ghostgames_agents import load as load_agent
from ghostgames_agents.spooky_stairs.beliefs.events import rolls_in
from ghostgames_agents.spooky_stairs.public_belief.agent import (
    PublicBeliefAgent,
    noisy_policies,
    real_rows,
)
from ghostgames_agents.spooky_stairs.public_belief.belief import advance, first_beliefs
from ghostgames_agents.spooky_stairs.public_belief.features import (
    FEATURES,
    describe_types,
    look_ahead,
)
from ghostgames_agents.training.pbs import PBSTrainer, values_of
from ghostgames_agents.training.settings import PBSSettings
from ghostgames_agents.training.trainer import optimizer_of
from ghostgames_env import load
from ghostgames_env.engine import Bools, Doubles, Floats
from ghostgames_experiments.training.folder import RunFolder

GAME = load("spooky_stairs", players=2, secret_swaps=True)
TABLES, FRESH_SEED = 4096, 2026
LEARNING_RATE, EXPLORATION = 1e-3, 0.05


class Turn(NamedTuple):
    features: Floats  # after the responder's previous actions
    targets: Floats
    is_over: Bools  # by table
    returns: Doubles


def turns(
    agent: PublicBeliefAgent, critic: torch.nn.Module, tables: int, seed: int, exploration: float
) -> Iterator[Turn]:
    batch, rng, rows = GAME.batch(tables, seed), np.random.default_rng(seed), np.arange(tables)
    step, seats = batch.reset(), rows % 2
    beliefs = first_beliefs(GAME, step.observation, GAME.options["max_turns"])
    features, has_acted = np.zeros((tables, FEATURES), np.float32), np.zeros(tables, np.bool_)
    while True:
        legal, rolls, responds = step.action_mask, rolls_in(step.observation), step.seat == seats
        logits = agent.logits(describe_types(beliefs, rolls))
        policies, own = noisy_policies(beliefs, logits, legal), legal & responds[:, None]
        ahead, worth = look_ahead(beliefs, policies, own, rolls), np.full(legal.shape, -1.0)
        with torch.no_grad():
            values = values_of(critic, torch.from_numpy(ahead.features))[0].numpy().clip(-1, 1)
        worth[own] = ahead.ends + ahead.goes_on * values
        noise, explores = rng.gumbel(size=legal.shape), rng.random((tables, 1)) < exploration
        scores = np.where(
            responds[:, None], np.where(explores, noise, worth), logits[real_rows(beliefs)] + noise
        )
        actions = np.where(legal, scores, -np.inf).argmax(axis=1)

        step = batch.step(actions)
        is_over, returns = step.terminated | step.truncated, step.rewards[rows, seats]
        judged = has_acted & (responds | is_over)
        targets = np.where(responds, worth.max(axis=1), returns).astype(np.float32)
        yield Turn(features[judged], targets[judged], is_over, returns)
        played = own.cumsum().reshape(own.shape)[rows, actions] - 1
        features[responds] = ahead.features[played[responds]]
        has_acted = (has_acted | responds) & ~is_over
        advance(beliefs, policies, actions, rolls)
        beliefs[is_over] = first_beliefs(GAME, step.observation[is_over], GAME.options["max_turns"])


@click.command(help=__doc__)
@click.argument("run", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--steps", default=6_000_000, show_default=True, help="Decisions of either seat.")
@click.option("--games", default=20_000, show_default=True)
def main(run: Path, steps: int, games: int) -> None:
    agent, folder = load_agent(run, GAME), RunFolder(run)
    settings, state = folder.read_config().settings, folder.read_state()
    if not (isinstance(agent, PublicBeliefAgent) and isinstance(settings, PBSSettings) and state):
        raise click.BadParameter("it must be a run of algorithm 'pbs'")
    trainer = PBSTrainer(GAME, settings, 0, torch.device("cpu"))
    trainer.network.load_state_dict(state["trainer"]["network"])
    critic, (kind, arguments) = trainer.network["value"], optimizer_of(settings)
    optimizer, rounds = kind(critic.parameters(), **arguments), steps // TABLES
    for done, turn in enumerate(islice(turns(agent, critic, TABLES, 0, EXPLORATION), rounds)):
        if len(turn.targets):
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(2 * (1 - done / rounds), 1)
            optimizer.zero_grad()
            values, _ = values_of(critic, torch.from_numpy(turn.features))
            torch.autograd.backward((values - torch.from_numpy(turn.targets)).square().mean())
            optimizer.step()

    # Only each table's first game counts, or short games would count for too much.
    returns, playing = np.zeros(games), np.ones(games, np.bool_)
    for turn in turns(agent, critic, games, FRESH_SEED, 0):
        returns[playing] = turn.returns[playing]
        playing &= ~turn.is_over
        if not playing.any():
            break
    low, high = norm.interval(0.95, 50 * returns.mean(), 50 * sem(returns))
    print(f"It gains {(low + high) / 2:.1f} points ({low:.1f} to {high:.1f})")


if __name__ == "__main__":
    main()
