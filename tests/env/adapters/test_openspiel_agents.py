"""OpenSpiel's policies and bots as agents."""

import json
import random

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import ismcts, mcts

import ghostgames_env as gg
from ghostgames_env.engine import AgentHandle, load_agent
from ghostgames_env.openspiel import load
from ghostgames_experiments import study_bluffing, study_memory
from helpers import plain_match, walk
from openspiel_helpers import every_staircase, state_after

TINY = gg.load("spooky_stairs", preset="tiny")
GHOST = 4


class Witness(policy.UniformRandomPolicy):
    def action_probabilities(self, state, player_id=None):
        self.state = state
        return super().action_probabilities(state, player_id)


class LastLegal(pyspiel.Bot):
    def step(self, state):
        return state.legal_actions()[-1]


def arguments(state, slot, first):
    mask = np.isin(np.arange(state.game.num_actions), state.legal_actions())
    view = state.observation(state.current_player)
    return view[None], mask[None], np.array([slot]), np.array([first])


def follow(handle, game, history, slot):
    """Tell the agent of seat 1's turns. The game does not heed its answers."""
    state, first = game.new_state(), True
    for number in [*history, None]:
        if state.current_player == 1:
            handle.call("act", *arguments(state, slot, first))
            first = False
        if number is not None:
            state.apply(number)


@every_staircase
def test_it_rebuilds_its_information_state_from_its_observations(options):
    game, rng, asked = gg.load("spooky_stairs", **options), random.Random(0), 0
    witness = Witness(load(game))
    agent = load_agent(witness, game)
    agent.start(2 * game.players, seed=0)
    for _ in range(12):
        has_played = set()
        for state in walk(game, rng):
            if (seat := state.current_player) < 0:
                continue
            rows = arguments(state, game.players + seat, seat not in has_played)
            has_played.add(seat)
            witness.state = None
            assert agent.probabilities(*rows) == pytest.approx(rows[1] / rows[1].sum())
            assert agent.act(*rows)[0] in state.legal_actions()
            if len(state.legal_actions()) > 1:
                truth = state_after(witness.game, state.history)
                assert witness.state.information_state_string() == truth.information_state_string()
                assert witness.state.information_state_tensor() == truth.information_state_tensor()
                asked += 1
    assert asked > 20


def test_a_secret_does_not_reach_it_and_a_copied_slot_goes_on_alone():
    witness = Witness(load(TINY))
    handle = AgentHandle(witness, TINY)
    handle.start(4, seed=0)
    handed = []
    for swap_or_feint in (8, 20):
        history = [0, GHOST, 4, GHOST, 5, GHOST, swap_or_feint, GHOST]
        follow(handle, TINY, history, slot=1)
        handed.append(witness.state.history())
    assert handed[0] == handed[1]

    handle.copy_slots(np.array([1]), np.array([2]))  # with a fixed first player, any slot will do
    for slot, own_action in [(1, 8), (2, 20)]:
        later = [*history, own_action, 0, 0, 0]
        state = gg.GameRecord(TINY, later).state()
        handle.call("act", *arguments(state, slot, False))
        expected = state_after(witness.game, later).information_state_string()
        assert witness.state.information_state_string() == expected


def test_in_a_match_each_seat_is_asked_as_itself():
    game = gg.load("spooky_stairs", players=2, steps=5, secret_swaps=True)

    class BySeat(policy.Policy):
        def action_probabilities(self, state, player_id=None):
            return {state.legal_actions()[-state.current_player()]: 1.0}

    class Same(gg.Agent):
        def act(self, observation, mask, slot, first):
            return np.array([np.flatnonzero(m)[-(s % 2)] for m, s in zip(mask, slot, strict=True)])

    ours, theirs = (
        plain_match(game, [agent, "greedy"], games=200)["agents"][0]["win_rate"]
        for agent in (Same, BySeat(load(game), [0, 1]))
    )
    assert ours == theirs


def rollouts():
    return mcts.RandomRolloutEvaluator(random_state=np.random.RandomState(0))


@pytest.mark.parametrize(
    ("make", "has_chances"),
    [
        (lambda game: ismcts.ISMCTSBot(game, rollouts(), 2.0, 4), True),
        (lambda game: mcts.MCTSBot(game, 2.0, 4, rollouts(), solve=False), True),
        (
            lambda game: pyspiel.MCTSBot(
                game, pyspiel.RandomRolloutEvaluator(1, 0), 2.0, 4, 10, False, 0, False
            ),
            True,
        ),
        (lambda game: pyspiel.UniformPolicy(), True),
        (lambda game: LastLegal(), False),
    ],
    ids=["IS-MCTS", "MCTS", "compiled MCTS", "compiled policy", "plain bot"],
)
def test_every_kind_of_bot_and_policy_plays(make, has_chances):
    player = make(load(TINY))
    assert hasattr(load_agent(player, TINY), "probabilities") == has_chances
    result = plain_match(TINY, [player, "random"], games=20)
    assert result["agents"][0]["name"] == type(player).__name__
    assert 0 < result["agents"][0]["win_rate"] < 1


def test_what_it_cannot_play_is_refused():
    medium, casper = gg.load("spooky_stairs", preset="medium"), gg.load("casper")
    with pytest.raises(ValueError, match=r"made for .*steps=5.* not .*steps=7"):
        load_agent(Witness(load(TINY)), medium)
    with pytest.raises(ValueError, match="made for kuhn_poker"):
        load_agent(Witness(pyspiel.load_game("kuhn_poker")), medium)
    with pytest.raises(ValueError, match="no OpenSpiel Policy or Bot can be its agent"):
        load_agent(LastLegal(), casper)


def test_without_the_start_of_the_game_it_is_not_asked_and_says_so():
    position = gg.GameRecord(TINY, [0, GHOST, 4, GHOST, 5, 0, 0, 0]).state().position()
    rows = arguments(TINY.state_from(position), 1, True)
    with pytest.raises(ValueError, match="no information state in a game that starts from"):
        load_agent(LastLegal(), TINY).act(*rows)


@pytest.mark.slow
def test_studies_measure_it_as_they_do_the_same_function():
    def last_legal(observation, mask):
        return mask.shape[1] - 1 - mask[:, ::-1].argmax(axis=1)

    game = gg.load("spooky_stairs", players=2, steps=9, secret_swaps=True)
    theirs, ours = (json.dumps(study_bluffing(game, [a], 20)) for a in (LastLegal(), last_legal))
    assert theirs.replace("LastLegal", "last_legal") == ours
    wiped = study_memory(gg.load("spooky_stairs", players=2, steps=9), LastLegal(), 20)["win_rate"]
    assert wiped["wiped"]["value"] < 0.5


def test_under_rivals_only_a_policy_gets_the_same_information_states():
    class Noting(policy.UniformRandomPolicy):
        def action_probabilities(self, state, player_id=None):
            self.known.append(state.information_state_string())
            return super().action_probabilities(state, player_id)

    def known(recall):
        game = gg.load("spooky_stairs", players=3, steps=7, disk_swap=True, recall=recall)
        noting = Noting(load(game))
        noting.known = []
        assert plain_match(game, [noting, "random", "random"], 12)["agents"][0]["recall"] == recall
        return noting.known

    assert known("rivals_only") == known("none") != []
