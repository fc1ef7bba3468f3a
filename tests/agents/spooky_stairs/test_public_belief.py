"""Public beliefs, the agent that plays from them, and self-play on them."""

import runpy

import numpy as np
import pytest
from click.testing import CliRunner

import ghostgames_env as gg
from ghostgames_agents import exploitability, load
from ghostgames_agents.spooky_stairs.beliefs.events import block, rolls_in
from ghostgames_agents.spooky_stairs.public_belief.agent import noisy_policies
from ghostgames_agents.spooky_stairs.public_belief.belief import (
    PLACEMENT_OF,
    PLACEMENTS,
    REAL,
    advance,
    first_beliefs,
    legal_in_public,
)
from ghostgames_agents.spooky_stairs.public_belief.features import describe_types
from ghostgames_agents.spooky_stairs.responder.worlds import Worlds
from ghostgames_experiments import train
from helpers import ROOT, plain_match
from spooky_helpers import stairs

GAME = stairs(2, secret_swaps=True)
TABLES = 200


def onlooking(game, turns, choose):
    """Each turn's step, with the beliefs of an onlooker who expects `balanced`."""
    batch, expected = game.batch(TABLES, seed=1), load("balanced", game)
    step = batch.reset()
    beliefs = first_beliefs(game, step.observation, game.options["max_turns"])
    for _ in range(turns):
        yield step, beliefs
        actions, rolls = choose(step), rolls_in(step.observation)
        logits = expected.logits(describe_types(beliefs, rolls))
        advance(beliefs, noisy_policies(beliefs, logits, step.action_mask), actions, rolls)
        step = batch.step(actions)
        is_over = step.terminated | step.truncated
        beliefs[is_over] = first_beliefs(game, step.observation[is_over], game.options["max_turns"])


@pytest.mark.boundscheck
@pytest.mark.parametrize("options", [{}, {"disk_swap": True}, {"preset": "medium"}], ids=str)
def test_the_two_real_types_together_know_the_placement(options):
    """And once all is covered, the belief knows which actions are legal."""
    game = stairs(2, secret_swaps=True, **options)
    truth = gg.load(game.id, **game.options | {"secret_swaps": False, "recall": "perfect"})
    twin = truth.batch(TABLES, seed=1)
    seen = [twin.reset()]

    def without_feints(step):
        actions = twin.random_actions()
        seen.append(twin.step(actions))
        return actions

    for step, beliefs in onlooking(game, 60, without_feints):
        lanes = block(seen[-1].observation, "belief")[:, :, :2].argmax(axis=1)
        known = beliefs["chances"][:, REAL, REAL]
        assert (known.argmax(axis=1) == PLACEMENT_OF[tuple(lanes.T)]).all()
        assert known.max(axis=1) == pytest.approx(1, abs=1e-3)
        legal = legal_in_public(game, beliefs, rolls_in(step.observation))
        is_covered = beliefs["covered"].all(axis=1)
        assert (legal == step.action_mask)[is_covered].all()


def test_a_players_belief_is_bayes_rule_on_copies_of_its_rival():
    """But for the merging of types, and the noise that it expects."""
    agent, worlds, errors = load("balanced", GAME), Worlds(GAME, "balanced"), []
    agent.start(2 * TABLES, seed=0)
    worlds.start(2 * TABLES, seed=0)

    def itself(step):
        slots = 2 * np.arange(TABLES) + step.seat
        actions = agent.act(step.observation, step.action_mask, slots, step.first)
        worlds.play(slots, actions)
        return actions

    for step, beliefs in onlooking(GAME, 30, itself):
        slots = 2 * np.arange(TABLES) + step.seat
        worlds.catch_up(step.observation, slots, step.first, rolls_in(step.observation) - 1)
        states = worlds.states[slots]
        is_own = states["figures"] == states["disks"][:, :, :1]
        exact = (worlds.chances[slots, :, None] * is_own).sum(axis=1)
        in_use = (np.arange(1, 8) < beliefs["others_types"][:, None])[:, :, None]
        own = (beliefs["chances"][:, REAL, 1:] * in_use).sum(axis=1) @ np.eye(4)[PLACEMENTS[:, 0]]
        errors += abs(own - exact).max(axis=1)[exact.max(axis=1) < 0.9].tolist()
    assert len(errors) > 500
    assert np.median(errors) < 0.03


def test_it_samples_from_the_probabilities_that_it_gives():
    agent, batch, given, drawn = load("balanced", GAME), GAME.batch(2000), 0, 0
    agent.start(4000, seed=0)
    step = batch.reset()
    for _ in range(30):
        inputs = step.observation, step.action_mask, 2 * np.arange(2000) + step.seat, step.first
        chances, actions = agent.probabilities(*inputs), agent.act(*inputs)
        given += (chances**2).sum()
        drawn += chances[np.arange(2000), actions].sum()
        step = batch.step(actions)
    assert drawn == pytest.approx(given, rel=0.01)


@pytest.mark.parametrize(
    "options", [{}, {"secret_swaps": True, "disk_swap": True, "steps": 30}], ids=str
)
def test_it_beats_random_under_other_options(options):
    result = plain_match(stairs(2, **options), ["balanced", "random"], games=400)
    assert result["agents"][0]["ci95"][0] > 0.5


@pytest.mark.slow
def test_self_play_becomes_hard_to_exploit(tmp_path):
    game = gg.load("spooky_stairs", preset="tiny")
    settings = {"hidden": [64, 64], "tables": 128, "batch_size": 512}
    train(game, tmp_path, algorithm="pbs", steps=200_000, evaluations=0, settings=settings)
    assert exploitability(game, tmp_path) < exploitability(game, "random") / 4


@pytest.mark.slow
def test_the_insider_exploits_a_network_that_has_hardly_learnt(tmp_path):
    train(GAME, tmp_path, algorithm="pbs", steps=1, evaluations=0, settings={"hidden": [8]})
    script = runpy.run_path(str(ROOT / "experiments/insider.py"))["main"]
    result = CliRunner().invoke(script, [str(tmp_path), "--steps=500000", "--games=1000"])
    assert result.exit_code == 0, result.output
    assert float(result.stdout.split()[2]) > 15


@pytest.mark.parametrize(
    ("options", "config", "message"),
    [
        ({"secret_swaps": False}, {}, "players=2 and secret_swaps=true"),
        ({"players": 3}, {}, "players=2 and secret_swaps=true"),
        ({}, {"against": ["greedy"]}, "plays only itself"),
        ({}, {"settings": {"kl_coef": 0}}, "kl_coef"),
        ({}, {"settings": {"tables": 10**6, "n_steps": 10**6}}, "memory"),
    ],
)
def test_what_does_not_fit_is_refused(options, config, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        train(gg.load(GAME.id, **GAME.options | options), tmp_path, algorithm="pbs", **config)
