"""Public beliefs, the agent that plays from them, and self-play on them."""

import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_agents import exploitability, load
from ghostgames_agents.networks.shipped import WEIGHTS
from ghostgames_agents.spooky_stairs.beliefs.events import KINDS, block, rolls_in
from ghostgames_agents.spooky_stairs.public_belief.belief import (
    MOST_TYPES,
    PLACEMENT_OF,
    PLACEMENTS,
    TYPES,
    advance,
    decisions_at,
    first_beliefs,
)
from ghostgames_agents.spooky_stairs.public_belief.features import describe
from ghostgames_agents.spooky_stairs.public_belief.lookahead import look_ahead
from ghostgames_agents.spooky_stairs.public_belief.policy import policies_at, softmax, with_noise
from ghostgames_agents.spooky_stairs.public_belief.search import searched_policies
from ghostgames_agents.spooky_stairs.public_belief.tables import PublicTables
from ghostgames_agents.spooky_stairs.responder.worlds import Worlds
from ghostgames_env.games.spooky_stairs.board import FEINT, SWAP
from ghostgames_experiments import exploit, train
from helpers import plain_match
from spooky_helpers import stairs

GAME = stairs(2, secret_swaps=True)
TABLES = 200
ROWS = np.arange(TABLES)


def onlooking(game, turns, choose):
    """Each turn's step, the beliefs of an onlooker who expects `unsearched`, and the real types."""
    batch, expected = game.batch(TABLES, seed=1), load("unsearched", game)
    step, types = batch.reset(), np.zeros((TABLES, 2), np.int64)
    beliefs = first_beliefs(game, step.observation, game.options["max_turns"])
    for _ in range(turns):
        yield step, beliefs, types[ROWS, 1 - step.seat], types[ROWS, step.seat]
        actions, rolls = choose(step), rolls_in(step.observation)
        policies = with_noise(expected.policies(beliefs, rolls), step.action_mask)
        heirs = advance(beliefs, policies, actions, rolls)
        types[ROWS, step.seat] = heirs[ROWS, 1 * (KINDS[actions] == FEINT), types[ROWS, step.seat]]
        step = batch.step(actions)
        is_over = step.terminated | step.truncated
        beliefs[is_over] = first_beliefs(game, step.observation[is_over], game.options["max_turns"])


def late_decisions(types=TYPES):
    agent, tables = load("unsearched", GAME), PublicTables(GAME, 64, 1, types)
    for _ in range(26):
        decisions = tables.decisions()
        tables.step(decisions, policies_at(agent.networks, decisions))
    return agent.networks, tables.decisions()


@pytest.mark.boundscheck
@pytest.mark.parametrize("options", [{}, {"disk_swap": True}, {"preset": "medium"}], ids=str)
def test_the_two_real_types_together_know_the_placement(options):
    """Until a player has had to forget something. And the belief knows which actions are legal."""
    game = stairs(2, secret_swaps=True, **options)
    truth = gg.load(game.id, **game.options | {"secret_swaps": False, "recall": "perfect"})
    twin, handlings = truth.batch(TABLES, seed=1), np.zeros((TABLES, 2))
    seen = [twin.reset()]

    def without_feints(step):
        actions = twin.random_actions()
        handlings[ROWS, step.seat] += KINDS[actions] == SWAP
        seen.append(twin.step(actions))
        handlings[seen[-1].terminated | seen[-1].truncated] = 0
        return actions

    for step, beliefs, waiters, movers in onlooking(game, 60, without_feints):
        lanes = block(seen[-1].observation, "belief")[:, :, 1::-1].argmax(axis=1)
        known = beliefs["joint"][ROWS, waiters, movers]
        is_right = known.argmax(axis=1) == PLACEMENT_OF[tuple(lanes.T)]
        assert is_right[2 ** handlings.max(axis=1) <= TYPES].mean() > 0.97
        assert is_right[handlings.sum(axis=1) <= 1].all()
        assert (
            decisions_at(game, beliefs, rolls_in(step.observation)).legal == step.action_mask
        ).all()


def test_a_players_belief_is_bayes_rule_on_copies_of_its_rival():
    """But for the merging of types, and the noise that it expects."""
    agent, worlds, errors = load("unsearched", GAME), Worlds(GAME, "unsearched"), []
    agent.start(2 * TABLES, seed=0)
    worlds.start(2 * TABLES, seed=0)

    def itself(step):
        slots = 2 * ROWS + step.seat
        actions = agent.act(step.observation, step.action_mask, slots, step.first)
        worlds.play(slots, actions)
        return actions

    for step, beliefs, _, movers in onlooking(GAME, 30, itself):
        slots = 2 * ROWS + step.seat
        worlds.catch_up(step.observation, slots, step.first, rolls_in(step.observation) - 1)
        states = worlds.states[slots]
        is_own = states["figures"] == states["disks"][:, :, :1]
        exact = (worlds.probabilities[slots, :, None] * is_own).sum(axis=1)
        own = beliefs["joint"][ROWS, :TYPES, movers].sum(axis=1) @ np.eye(4)[PLACEMENTS[:, 1]]
        own /= own.sum(axis=1, keepdims=True)
        errors += abs(own - exact).max(axis=1)[exact.max(axis=1) < 0.9].tolist()
    assert len(errors) > 500
    assert np.median(errors) < 0.03


@pytest.mark.boundscheck
@pytest.mark.parametrize("types", [TYPES, MOST_TYPES])
def test_looking_ahead_to_the_last_turn_gives_each_player_the_others_loss(types):
    networks, decisions = late_decisions(types)
    decisions.beliefs["turns_left"] = 1
    policies, described = policies_at(networks, decisions), describe(decisions.beliefs)
    worth, waiters = look_ahead(networks, decisions, policies)
    movers = (with_noise(policies, decisions.legal) * worth).sum(axis=2)
    gains = (movers * described.mover_weights).sum(axis=1)
    assert gains.max() > 0.5
    assert gains == pytest.approx(-(waiters * described.waiter_weights).sum(axis=1), abs=1e-4)


def test_the_value_network_agrees_with_its_own_look_ahead():
    """For both players, and far better than a guess of 0 does."""
    networks, decisions = late_decisions()
    policies, described = policies_at(networks, decisions), describe(decisions.beliefs[::5])
    worth, waiters = look_ahead(networks, decisions, policies)
    trunk, die = networks.trunk("value", described.public), np.array([1, 1, 1, 1, 2]) / 6
    for side, by_roll in {"movers": (policies * worth).sum(axis=2), "waiters": waiters}.items():
        ahead = die @ by_roll.reshape(-1, 5, TYPES)
        errors = networks.values(side, trunk, getattr(described, side)) - ahead
        assert abs(errors).mean() < abs(ahead).mean() / 5


def test_search_removes_most_of_the_policy_networks_regret():
    networks, decisions = late_decisions()
    weights = describe(decisions.beliefs).mover_weights

    def regret(policies):
        assert (policies.any(axis=1) == decisions.legal).all()
        worth = look_ahead(networks, decisions, policies).worth
        best = np.where(decisions.legal[:, None], worth, -1).max(axis=2)
        return (weights * (best - (policies * worth).sum(axis=2))).sum()

    searched, plain = (regret(f(networks, decisions)) for f in (searched_policies, policies_at))
    assert searched < 0.55 * plain


@pytest.mark.slow
def test_a_run_goes_on_from_a_checkpoint_and_its_agent_searches(tmp_path):
    settings = {"search": True, "tables": 16, "learning_rate": 0}
    start = WEIGHTS / "unsearched-2.json"
    train(
        GAME, tmp_path, algorithm="pbs", steps=1, evaluations=0, settings=settings, start_from=start
    )
    (networks, decisions), agent = late_decisions(MOST_TYPES), load(tmp_path, GAME)
    found = agent.policies(decisions.beliefs, decisions.rolls)
    assert abs(found - searched_policies(networks, decisions)).mean() < 1e-5
    assert abs(found - policies_at(networks, decisions)).mean() > 1e-3


def test_the_onlookers_games_are_as_long_as_real_ones(monkeypatch):
    monkeypatch.setattr("ghostgames_agents.spooky_stairs.public_belief.tables._EXPLORATION", 0)
    monkeypatch.setattr("ghostgames_agents.spooky_stairs.public_belief.tables._LATE_SHARE", 0)
    game = stairs(2, secret_swaps=True, steps=8)
    tables, batch, seen, real = PublicTables(game, 300, seed=1), game.batch(300, seed=1), 0, 0
    batch.reset()
    for _ in range(150):
        decisions = tables.decisions()
        tables.step(decisions, softmax(np.zeros((1500, TYPES, 26), np.float32), decisions.legal))
        seen += (tables.beliefs["turns_left"] == game.options["max_turns"]).sum()
        real += batch.step(batch.random_actions()).terminated.sum()
    assert seen == pytest.approx(real, rel=0.04)


def test_an_answer_does_not_depend_on_what_else_is_asked():
    """Tables with one public history share their work, and answers are kept for later."""
    game = stairs(2, secret_swaps=True, preset="medium")
    together, batch = load("unsearched", game), game.batch(2000, seed=1)
    alone, step, slots = load("unsearched", game), batch.reset(), 2 * np.arange(2000)
    for agent in (together, alone):
        agent.start(4000, seed=0)
    for _ in range(9):
        view, first, slot = step.observation, step.first, slots + step.seat
        chances = together.probabilities(view, step.action_mask, slot, first)
        actions = together.act(view, step.action_mask, slot, first)
        for row in np.arange(1990, 2000)[:, None]:
            own = alone.probabilities(view[row], step.action_mask[row], slot[row], first[row])
            assert own == pytest.approx(chances[row], abs=1e-3)
            alone.act(view[row], np.eye(26, dtype=bool)[actions[row]], slot[row], first[row])
        step = batch.step(actions)


def test_beliefs_whose_types_may_be_numbered_differently_have_different_digests():
    networks, decisions = late_decisions()
    beliefs, policies = decisions.beliefs[[4, 4, 4]], policies_at(networks, decisions)[[4, 4, 4]]
    action = decisions.legal[4].argmax()
    policies[2, 0, action] = np.nextafter(policies[2, 0, action], np.float32(1))
    advance(beliefs, policies, np.full(3, action), decisions.rolls[[4, 4, 4]])
    assert beliefs["digest"][0] == beliefs["digest"][1] != beliefs["digest"][2]


def test_it_samples_from_the_probabilities_that_it_gives():
    agent, batch, given, drawn = load("unsearched", GAME), GAME.batch(2000), 0, 0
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


@pytest.mark.parametrize(
    ("options", "searches"), [({}, True), ({"steps": 7}, False), ({"ghosts": 2}, False)], ids=str
)
def test_balanced_searches_only_on_the_printed_board(options, searches):
    game = stairs(2, secret_swaps=True, **options)
    digests = {load(name, game).checkpoint_digest for name in ("balanced", "unsearched")}
    assert len(digests) == 1 + searches


@pytest.mark.slow
def test_self_play_becomes_hard_to_exploit(tmp_path):
    game = gg.load("spooky_stairs", preset="tiny")
    settings = {"hidden": [64, 32], "tables": 128, "batch_size": 128}
    train(game, tmp_path, algorithm="pbs", steps=40_000, evaluations=0, settings=settings)
    assert exploitability(game, tmp_path) < exploitability(game, "random") / 4


@pytest.mark.slow
def test_the_insider_exploits_a_network_that_has_hardly_learnt(tmp_path):
    train(GAME, tmp_path, algorithm="pbs", steps=1, evaluations=0, settings={"hidden": [8]})
    found = exploit(GAME, tmp_path, responders="insider", steps=60_000, games=1000)
    assert 100 * found["gain"] > 15


@pytest.mark.parametrize(
    ("options", "config", "message"),
    [
        ({"secret_swaps": False}, {}, "players=2 and secret_swaps=true"),
        ({"players": 3}, {}, "players=2 and secret_swaps=true"),
        ({}, {"against": ["greedy"]}, "plays only itself"),
        ({}, {"settings": {"hidden": []}}, "hidden"),
        ({}, {"settings": {"kl_coef": 0}}, "kl_coef"),
        ({}, {"settings": {"tables": 10**6, "n_steps": 10**6}}, "memory"),
    ],
)
def test_what_does_not_fit_is_refused(options, config, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        train(gg.load(GAME.id, **GAME.options | options), tmp_path, algorithm="pbs", **config)


@pytest.mark.parametrize("name", ["unsearched", "balanced"])
def test_its_policy_is_the_same_to_the_last_bit_in_a_batch_of_any_size(name):
    game = gg.load("spooky_stairs", players=2, secret_swaps=True, recall="rivals_only")
    together, alone, batch = load(name, game), load(name, game), game.batch(40)
    step = batch.reset()
    for agent in (together, alone):
        agent.start(80, 0)
    for _ in range(30):
        turn = step.observation, step.action_mask, 2 * np.arange(40) + step.seat, step.first
        singly = [alone.probabilities(*(each[[row]] for each in turn)) for row in range(40)]
        assert (np.vstack(singly) == together.probabilities(*turn)).all()
        actions = together.act(*turn)
        alone.act(turn[0], np.eye(26, dtype=bool)[actions], *turn[2:])
        step = batch.step(actions)
