"""The compiled search against a plain one on the public State, and the value network's learning."""

import random
from functools import cache

import numpy as np
import pytest
import torch

import ghostgames_env as gg
from casper_helpers import H, S, before_spin, spun
from ghostgames_agents import load
from ghostgames_agents.casper import features
from ghostgames_agents.casper.evaluation import (
    SCRATCH,
    SHAPES,
    evaluate,
    network_judge,
    plain_judge,
)
from ghostgames_agents.casper.searchers import Searcher
from ghostgames_agents.casper.self_play import play_on
from ghostgames_agents.casper.td import TDSettings, TDTrainer, ValueNetwork, td_targets
from ghostgames_agents.training.loop import Task
from ghostgames_env.simulation.jit.compiler import kernel
from ghostgames_env.simulation.simulator import simulator_of, structs_of
from helpers import plain_match, walk


@kernel
def _judged(states, judge, scratch, chances):
    evaluate(states[0], judge[0], scratch[0], chances)


def judged(state, judge):
    chances, scratch = np.zeros(state.game.players), np.zeros(1, SCRATCH)
    _judged(structs_of(state), judge, scratch, chances)
    return chances, scratch[0]


def after(state, number):
    child = state.clone()
    child.apply(number)
    return child


def ends_of_spin(state):
    if state.current_player < 0:
        return [state]
    return [end for action in state.legal_actions() for end in ends_of_spin(after(state, action))]


def worth(end, judge, depth):
    """Every seat's chance, `depth` spins on. Replies are those that the judge likes best."""
    if depth == 0 or end.current_player == gg.TERMINAL:
        return judged(end, judge)[0]
    mover, total = end.position()["mover"], 0
    for outcome, chance in end.chance_outcomes():
        reply = max(ends_of_spin(after(end, outcome)), key=lambda e: judged(e, judge)[0][mover])
        total += chance * worth(reply, judge, depth - 1)
    return total


def choice(agent, state):
    mask = np.isin(np.arange(16), state.legal_actions())
    return agent.act(state.observation(state.current_player)[None], mask[None], None, None)[0]


@cache
def some_judge():
    torch.manual_seed(0)
    return network_judge({name: 2 * w.detach().numpy() for name, w in ValueNetwork(SHAPES).items()})


@pytest.mark.slow
@pytest.mark.boundscheck
@pytest.mark.parametrize(
    ("depth", "options", "positions"),
    [
        (0, {"players": 4}, 100),
        (1, {"players": 2}, 16),
        (1, {"players": 3, "spinner": [[1, 4], [4, 1], [5, 5], [2, 6]]}, 30),
        (2, {"players": 2, "spinner": [[1, 4], [2, 2], [3, 6]], "strict_finish": True}, 15),
    ],
)
def test_the_search_chooses_what_a_plain_expectimax_does(depth, options, positions, monkeypatch):
    monkeypatch.setattr("ghostgames_agents.casper.searchers._MARGIN", 1.0)
    game, judge, rng = gg.load("casper", **options), some_judge(), random.Random(1)
    agent, shallow = Searcher(game, judge, depth, width=16), Searcher(game, judge, 0)
    states = [
        state.clone()
        for _ in range(3)
        for state in walk(game, rng)
        if len(state.legal_actions()) > 1 and len(ends_of_spin(state)) <= 16
    ]
    changed_its_mind = 0
    for state in rng.sample(states, positions):
        seat = state.current_player
        values = {
            action: max(
                worth(end, judge, depth)[seat] for end in ends_of_spin(after(state, action))
            )
            for action in state.legal_actions()
        }
        assert values[choice(agent, state)] == pytest.approx(max(values.values()), abs=1e-6)
        changed_its_mind += values[choice(shallow, state)] < max(values.values()) - 1e-6
    assert bool(changed_its_mind) == bool(depth)


def listed(state, plane, side, progress):
    scratch = judged(state, plain_judge(2))[1]
    is_it = scratch["features"] == features.feature_of(plane, side, progress)
    return scratch["values"][is_it & (np.arange(len(is_it)) < scratch["count"])].sum()


def test_features_tell_danger_company_and_blockades_from_the_seat_to_spin():
    # The rival's 38 is the first seat's 4: six squares behind its 10, and eight behind its star.
    state = before_spin([10, 12, 20, 20], [38, S, S, H])
    sixes = 10 + 4 + 1  # a single six, two numbers that add up to it, or double threes
    assert listed(state, features.AT_RISK, 0, 10) == pytest.approx(sixes / 36)
    assert listed(state, features.AT_RISK, 0, 12) == listed(state, features.AT_RISK, 0, 20) == 0
    assert listed(state, features.STANDS, 0, 20) == listed(state, features.STANDS, 2, S) == 2
    assert listed(state, features.HAS_COMPANY, 0, 20) == 1
    assert 0 < listed(state, features.HINDERED, 2, 38) < listed(state, features.HINDERED, 0, 12)
    turned = before_spin([38, S, S, H], [10, 12, 20, 20], mover=1)
    assert judged(turned, some_judge())[0] == pytest.approx(judged(state, some_judge())[0][::-1])


@pytest.mark.parametrize("agent", ["expectimax", "value", "value:depth=1"])
def test_searchers_take_a_win_and_a_two_move_capture(agent):
    state = spun((2, 6), [2, 37, S, S], [5, S, S, S])
    assert choice(load(agent, state.game), state) == 1
    state = spun((1, 2), [69, 70, H, H], [5, S, S, S])
    while state.current_player == 0:
        state.apply(int(choice(load(agent, state.game), state)))
    assert list(state.returns()) == [1, -1]


@pytest.mark.slow
def test_searching_a_spin_ahead_beats_the_same_judge_without_it():
    result = plain_match("casper", ["expectimax", "expectimax:depth=0"], games=1200, seed=5)
    assert result["agents"][0]["ci95"][0] > 0.5


@pytest.mark.slow
@pytest.mark.boundscheck
@pytest.mark.parametrize("players", [2, 3, 4])
def test_self_play_keeps_the_rules_and_its_compiled_network_is_torchs(players):
    game, network = gg.load("casper", players=players), ValueNetwork(SHAPES)
    for weights in network.values():
        torch.nn.init.normal_(weights, std=0.2)
    judge = network_judge({name: w.detach().numpy() for name, w in network.items()})
    trail = play_on(game, judge, simulator_of(game).blank.repeat(8), 900, np.random.default_rng(0))
    ended = trail.positions["player"] == gg.TERMINAL
    assert (trail.positions["player"][~ended] == gg.CHANCE).all()
    assert ended.any()
    assert (trail.positions["turns"][:, 1:][ended[:, :-1]] == 0).all()
    winners = (trail.positions["discs"][ended] == H).all(axis=2)
    np.testing.assert_allclose(trail.chances[ended], winners, atol=1e-12)
    expected = network.log_chances(trail.positions[~ended], trail.listings[~ended]).exp()
    np.testing.assert_allclose(trail.chances[~ended][:, :players], expected.T.detach(), atol=1e-5)

    assert np.array_equal(
        td_targets(trail, 0)[:, :-1][~ended[:, :-1]], trail.chances[:, 1:][~ended[:, :-1]]
    )
    for table, end in np.argwhere(ended)[:3]:
        assert np.array_equal(td_targets(trail, 1)[table, end - 20], trail.chances[table, end])


@pytest.mark.slow
def test_td_learns_from_nothing_to_beat_random():
    game = gg.load("casper", players=2)
    trainer = TDTrainer(Task(game, TDSettings(tables=64, batch_size=512)))
    while trainer.steps < 150_000:
        trainer.iterate(150_000)
    result = plain_match(game, [trainer.checkpoint().agent(game), "random"], games=1000)
    assert result["agents"][0]["ci95"][0] > 0.8
