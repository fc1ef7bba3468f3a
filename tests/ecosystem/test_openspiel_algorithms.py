import random

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import mcts, outcome_sampling_mccfr
from open_spiel.python.pytorch import nfsp

import ghostgames_env as gg
from ecosystem_helpers import example
from ghostgames_agents import exploitability
from ghostgames_env.openspiel import load
from helpers import every_option_set, walk
from openspiel_helpers import state_after


@every_option_set
def test_conformance_over_whole_games(name, options):
    pyspiel.random_sim_test(load(name, **options), num_sims=2, serialize=True, verbose=False)


def test_deep_cfr_learns():
    code = example("solve_openspiel.py")
    game = code["GAME"]
    learnt = code["deep_cfr"](load(game), iterations=3)
    assert exploitability(game, learnt) < exploitability(game, "random") / 2


def test_nfsp_plays_on_the_information_state_tensor():
    game = load("spooky_stairs", preset="tiny")
    env, size = rl_environment.Environment(game), game.information_state_tensor_size()
    agents = [nfsp.NFSP(seat, size, game.num_distinct_actions(), [8], 100, 0.1) for seat in (0, 1)]
    step = env.reset()
    while not step.last():
        step = env.step([agents[step.current_player()].step(step).action])
    assert step.rewards == env.get_state.returns()


def mcts_player(game):
    rng = np.random.RandomState(0)
    rollouts = mcts.RandomRolloutEvaluator(random_state=rng)
    return mcts.MCTSBot(game, 2.0, 10, rollouts, solve=False, random_state=rng).step


def mccfr_player(game):
    solver = outcome_sampling_mccfr.OutcomeSamplingSolver(game)
    for _ in range(100):
        solver.iteration()
    return solver.average_policy().sample_action


@pytest.mark.parametrize("make_player", [mcts_player, mccfr_player])
def test_they_play_casper_with_limited_sight(make_player):
    options = {"players": 3, "sight": 4, "spinner": [[1, 4], [5, 5], [2, 6]], "max_turns": 9}
    game = load("casper", **options)
    player = make_player(game)
    decisions = 0
    for state in walk(gg.load("casper", **options), random.Random(0)):
        if state.legal_actions():
            assert player(state_after(game, state.history)) in state.legal_actions()
            decisions += 1
    assert decisions > 5


def test_the_compiled_mcts_works_by_the_method_that_keeps_the_gil():
    game = load("spooky_stairs", players=2, steps=4, first_player=0)
    # Both figures are covered, and seat 0 has rolled a 3: lane 0 wins, and lane 1 loses.
    state = state_after(game, [0, 4, 4, 4, 5, 2])
    bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 0), 2.0, 200, 10, False, 0, False)
    assert bot.step_with_policy(state)[1] == 0
