"""A responder with inside knowledge of `balanced`, or of another agent of algorithm 'pbs'.

It reads the very belief that the agent plays from, and starts with the agent's own value network.
It learns the values of a best response by looking ahead, and is then measured on fresh games.
It forgets nothing: `known` is its chance of each of the agent's types with each placement.
"""

from dataclasses import replace

import click
import numpy as np
import torch
from scipy.stats import norm, sem

from ghostgames_agents import load as load_agent
from ghostgames_agents.spooky_stairs.beliefs.events import KINDS, SEEN_AS, SWAP_TO_FEINT, rolls_in
from ghostgames_agents.spooky_stairs.public_belief.agent import PublicBeliefAgent
from ghostgames_agents.spooky_stairs.public_belief.belief import (
    ORIGINS,
    PLACEMENTS,
    TYPES,
    Decisions,
    advance,
    first_beliefs,
)
from ghostgames_agents.spooky_stairs.public_belief.features import describe
from ghostgames_agents.spooky_stairs.public_belief.networks import Networks, hidden_of
from ghostgames_agents.spooky_stairs.public_belief.pbs import PBSSettings, PBSTrainer
from ghostgames_agents.spooky_stairs.public_belief.policy import with_noise
from ghostgames_agents.training.loop import Task
from ghostgames_env import load
from ghostgames_env.engine import Doubles, Floats, Ints, Structs
from ghostgames_env.games.spooky_stairs.board import SWAP

GAME = load("spooky_stairs", players=2, secret_swaps=True)
SETTINGS = PBSSettings(tables=512, n_steps=1, n_epochs=2, learning_rate=1e-3)
FRESH_SEED = 2026
NEGLIGIBLE = 1e-6


class BestResponseTrainer(PBSTrainer):
    def __init__(self, agent: PublicBeliefAgent) -> None:
        settings = replace(SETTINGS, hidden=hidden_of(agent.networks.weights))
        super().__init__(Task(GAME, settings))
        self._agent = agent
        for name, weights in self.learner.weights.items():
            weights.data.copy_(torch.from_numpy(agent.networks.weights[name]))

    def policies(self, networks: Networks, decisions: Decisions) -> Floats:
        return self._agent.policies(decisions.beliefs, decisions.rolls)

    def movers_values(self, expected: Floats, best: Floats) -> Floats:
        return best


def after(known: Floats, actions: Ints) -> Floats:
    return np.take_along_axis(known, ORIGINS[actions, None], axis=2)


def at_the_top(beliefs: Structs) -> Floats:
    """By table, placement and player, the waiter first."""
    return np.asarray(beliefs["distances"][:, PLACEMENTS] == 0, np.float32)


def best_actions(critic: Networks, decisions: Decisions, expected: Floats, known: Floats) -> Ints:
    rows, actions = decisions.legal.nonzero()
    beliefs, known = decisions.beliefs[rows], after(known[rows], actions)
    advance(beliefs, expected[rows], actions, decisions.rolls[rows])
    ends = np.einsum("rtp,rp->r", known, at_the_top(beliefs) @ [1, -1])
    known *= 1 - at_the_top(beliefs).max(axis=2)[:, None]
    beliefs["chances"][:, TYPES] = NEGLIGIBLE * known  # as one more type, which nobody expects
    described = describe(beliefs, waiters=TYPES + 1)
    trunk = critic.trunk("value", described.public)
    values = critic.values("waiters", trunk, described.waiters[:, TYPES:])[:, 0]
    worth = np.full(decisions.legal.shape, -np.inf)
    worth[rows, actions] = ends + known.sum(axis=(1, 2)) * values
    best: Ints = worth.argmax(axis=1)
    return best


def after_the_agents(known: Floats, policies: Floats, seen: Ints, heirs: Ints) -> Floats:
    """Bayes' rule, on an action that may have been a feint."""
    rows, is_handling, updated = np.arange(len(seen)), KINDS[seen] == SWAP, np.zeros_like(known)
    for feints, is_possible in enumerate((np.ones_like(is_handling), is_handling)):
        ways = seen + feints * SWAP_TO_FEINT * is_handling
        chances = policies[rows, :, ways, None] * is_possible[:, None, None] * after(known, ways)
        np.add.at(updated, (rows[:, None], heirs[:, feints]), chances)
    return updated


def returns_against(agent: PublicBeliefAgent, critic: Networks, games: int) -> Doubles:
    """Only each table's first game counts, or short games would count for too much."""
    batch, seats, returns = GAME.batch(games, FRESH_SEED), np.arange(games) % 2, np.zeros(games)
    step, tables = batch.reset(), np.arange(games)
    agent.start(games, FRESH_SEED)
    beliefs = first_beliefs(GAME, step.observation, GAME.options["max_turns"])
    known = TYPES * beliefs["chances"][:, 0]
    while len(tables):
        legal, rolls = step.action_mask[tables], rolls_in(step.observation)[tables]
        policies, responds = agent.policies(beliefs, rolls), (step.seat == seats)[tables]
        expected, actions = with_noise(policies, legal), batch.random_actions()
        own = Decisions(beliefs[responds], rolls[responds], legal[responds])
        actions[tables[responds]] = best_actions(critic, own, expected[responds], known[responds])
        slots = tables[~responds]
        view = step.observation[slots], step.action_mask[slots], slots, step.first[slots]
        actions[slots] = agent.act(*view)

        played, step = actions[tables], batch.step(actions)
        heirs = advance(beliefs, expected, played, rolls)
        told = after_the_agents(known, policies, SEEN_AS[played], heirs)
        known = np.where(responds[:, None, None], after(known, played), told)
        known *= 1 - at_the_top(beliefs).max(axis=2)[:, None]
        returns[tables] = step.rewards[tables, seats[tables]]
        goes_on = ~(step.terminated | step.truncated)[tables]
        tables, beliefs, known = tables[goes_on], beliefs[goes_on], known[goes_on]
        known /= known.sum(axis=(1, 2), keepdims=True)
    return returns


@click.command(help=__doc__)
@click.argument("name", metavar="AGENT", default="balanced")
@click.option("--steps", default=400_000, show_default=True, help="Public beliefs to learn from.")
@click.option("--games", default=20_000, show_default=True)
def main(name: str, steps: int, games: int) -> None:
    agent = load_agent(name, GAME)
    if not isinstance(agent, PublicBeliefAgent):
        raise click.BadParameter("it must be an agent of algorithm 'pbs'")
    trainer = BestResponseTrainer(agent)
    while trainer.steps < steps:
        trainer.iterate(steps)
    returns = returns_against(agent, trainer.in_numpy(), games)
    low, high = norm.interval(0.95, 50 * returns.mean(), 50 * sem(returns))
    print(f"It gains {(low + high) / 2:.1f} points ({low:.1f} to {high:.1f})")


if __name__ == "__main__":
    main()
