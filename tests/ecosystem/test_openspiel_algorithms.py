import random

import pyspiel
import pytest

import ghostgames_env as gg
from ecosystem_helpers import example, printed_intervals
from ghostgames_env.openspiel import load
from helpers import every_option_set, walk
from openspiel_helpers import state_after


@every_option_set
def test_conformance_over_whole_games(name, options):
    pyspiel.random_sim_test(load(name, **options), num_sims=2, serialize=True, verbose=False)


def test_mcts_beats_random_and_mccfr_improves():
    mcts, untrained, trained = printed_intervals("solve_openspiel.py")
    assert mcts[0] > 50
    assert untrained[0] < 50 < untrained[1] < trained[0]


@pytest.mark.parametrize(("algorithm", "effort"), [("mcts_player", 10), ("mccfr_player", 100)])
def test_they_play_casper_with_limited_sight(algorithm, effort):
    options = {"players": 3, "sight": 4, "spinner": [[1, 4], [5, 5], [2, 6]], "max_turns": 9}
    game = load("casper", **options)
    player = example("solve_openspiel.py")[algorithm](game, effort)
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
