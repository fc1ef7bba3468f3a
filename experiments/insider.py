"""A responder made for `balanced` alone: it reads the very belief that the agent plays from.

That shows it how each action would mislead the agent. It learns what that is worth by Q-learning,
and is then measured on fresh games.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import click
import numpy as np
import torch
from scipy.stats import norm, sem

from ghostgames_agents import load as load_agent
from ghostgames_agents.spooky_stairs.public_belief.agent import (
    PublicBeliefAgent,
    noisy_policies,
    real_rows,
    rolls_in,
)
from ghostgames_agents.spooky_stairs.public_belief.belief import (
    PLACEMENT_COUNT,
    advance,
    first_beliefs,
)
from ghostgames_agents.spooky_stairs.public_belief.features import (
    FEATURES,
    describe_types,
    look_ahead,
)
from ghostgames_agents.training.pbs import dense_network, values_of
from ghostgames_agents.training.settings import PBSSettings
from ghostgames_agents.training.trainer import optimizer_of
from ghostgames_env import load
from ghostgames_env.engine import Bools, Doubles, Floats

GAME = load("spooky_stairs", players=2, secret_swaps=True)
TABLES, FRESH_SEED = 4096, 2026
HIDDEN, LEARNING_RATE, EXPLORATION = (128, 128, 128), 3e-3, 0.05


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
@click.argument("name", default="balanced")
@click.option("--steps", default=10_000_000, show_default=True, help="Decisions of either seat.")
@click.option("--games", default=20_000, show_default=True)
def main(name: str, steps: int, games: int) -> None:
    agent = load_agent(name, GAME)
    if not isinstance(agent, PublicBeliefAgent):
        raise click.BadParameter("it must be `balanced`, or a run of algorithm 'pbs'")
    torch.manual_seed(0)
    critic = dense_network((FEATURES, *HIDDEN, PLACEMENT_COUNT))
    kind, arguments = optimizer_of(PBSSettings())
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
