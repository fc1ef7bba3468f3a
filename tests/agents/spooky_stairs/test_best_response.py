import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_agents import best_response, exploitability, load, solve
from helpers import ROOT, first_legal, plain_match
from spooky_helpers import stairs


def leftmost_or_own(observation, mask):
    """Depends on lane numbers and on the belief block."""
    own = observation[:, stairs().observation_layout["belief"]][:, ::4].argmax(axis=1)
    return np.where(mask[np.arange(len(mask)), own] & (own > 1), own, mask.argmax(axis=1))


@pytest.mark.slow
@pytest.mark.boundscheck
@pytest.mark.parametrize(
    ("options", "opponents"),
    [
        ({"players": 2, "steps": 7, "disk_swap": True, "recall": "perfect"}, leftmost_or_own),
        ({"players": 3, "steps": 6, "disk_swap": True}, "greedy"),
        ({"players": 3, "steps": 5, "play_on": True, "disk_swap": True}, "random"),
        ({"players": 4, "steps": 5}, "greedy"),
        ({"players": 4, "steps": 4, "play_on": True}, first_legal),
    ],
)
def test_the_reply_earns_in_play_what_was_computed(options, opponents):
    game = gg.load("spooky_stairs", **options)
    reply = best_response(game, opponents)
    result = plain_match(game, [reply.agent, *[opponents] * (game.players - 1)], 120_000)["agents"][
        0
    ]
    assert result["mean_return"] == pytest.approx(reply.mean_return, abs=0.007)
    assert reply.mean_return == pytest.approx(np.mean(reply.return_by_turn))
    if game.options["play_on"]:
        assert reply.win_rate is None
    else:
        assert result["win_rate"] == pytest.approx(reply.win_rate, abs=0.004)


@pytest.mark.slow
@pytest.mark.parametrize("players", [3, 4])
def test_no_other_agent_does_better(players):
    game = stairs(players, steps=7)
    reply = best_response(game, "random", sorted_lanes=True)
    for agent in ("greedy", "credulous"):
        assert (
            plain_match(game, [agent] + ["random"] * (players - 1), 60_000)["agents"][0]["ci95"][0]
            < reply.win_rate
        )


def helps_the_next_seat(observation, mask):
    lane = observation[:, stairs().observation_layout["belief"]][:, 1::4].argmax(axis=1)
    return np.where(mask[np.arange(len(mask)), lane], lane, mask.argmax(axis=1))


@pytest.mark.slow
def test_a_list_of_opponents_sits_in_order_after_the_reply():
    game, order = (
        stairs(3, steps=9, first_player=0, recall="perfect"),
        ["greedy", helps_the_next_seat],
    )
    replies = [best_response(game, opponents) for opponents in (order, order[::-1])]
    assert replies[0].return_by_turn[0] > replies[1].return_by_turn[0] + 0.1
    agents = [replies[0].agent, *(load(opponent, game) for opponent in order)]
    batch, rows, returns = game.batch(60_000), np.arange(60_000), np.zeros(60_000)
    for agent in agents:
        agent.start(len(rows), 0)
    step = batch.reset()
    while (playing := step.game_id == rows).any():
        actions = np.zeros_like(rows)
        for seat, agent in enumerate(agents):
            due = np.flatnonzero(playing & (step.seat == seat))
            actions[due] = agent.act(
                step.observation[due], step.action_mask[due], due, step.first[due]
            )
        step = batch.step(actions, where=playing)
        returns += step.rewards[:, 0]
    assert returns.mean() == pytest.approx(replies[0].return_by_turn[0], abs=0.01)


@pytest.mark.parametrize("sorted_lanes", [False, True])
def test_optimal_cannot_be_exploited(sorted_lanes):
    game = stairs(2, steps=9)
    reply = best_response(game, "optimal", sorted_lanes=sorted_lanes, check=not sorted_lanes)
    assert reply.win_rate == pytest.approx(0.5, abs=1e-12)
    assert (reply.return_by_turn[0] + 1) / 2 == pytest.approx(
        solve(game).first_player_wins, abs=1e-12
    )


@pytest.mark.slow
def test_exploitability_is_at_least_what_optimal_wins_by():
    game = stairs(2, steps=9)
    for agent in ("greedy", "random", "credulous"):
        gain = exploitability(game, agent)
        assert 0 < gain < 0.5
        assert plain_match(game, ["optimal", agent], 20_000)["agents"][0]["ci95"][0] < 0.5 + gain


def test_sorted_lanes_are_exact_for_an_opponent_that_ignores_lane_numbers():
    game = stairs(3, steps=6, disk_swap=True)
    one, other = (best_response(game, "random", sorted_lanes=flag) for flag in (False, True))
    assert one.return_by_turn == pytest.approx(other.return_by_turn, abs=1e-12)
    with pytest.raises(ValueError, match="'greedy' heeds lane numbers"):
        best_response(game, "greedy", sorted_lanes=True)


def noisy(observation, mask):
    return np.where(mask, np.random.default_rng().random(mask.shape), -1).argmax(axis=1)


@pytest.mark.parametrize(
    "agent", ["forgetful:miss=0.02", noisy, ROOT / "tests/samples/run-format-1"]
)
def test_an_agent_that_is_no_function_of_the_position_is_refused(agent):
    game = stairs(2, steps=8)
    with pytest.raises(ValueError, match="not a function of the perfect-recall position"):
        exploitability(game, agent)
    assert 0 < exploitability(game, agent, check=False) < 0.5


class Careless:
    def act(self, observation, mask, slot, first):
        return mask.argmax(axis=1)

    def probabilities(self, observation, mask, slot, first):
        return mask / 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: best_response(stairs(3, steps=4), ["greedy"]), "opponents must be a list of 2"),
        (lambda: best_response(stairs(steps=100), "greedy"), "GB of memory"),
        (lambda: best_response(stairs(secret_swaps=True), "greedy"), "is too large"),
        (lambda: best_response(stairs(2, steps=4), Careless()), "chances that add up to 1"),
        (lambda: best_response(stairs(2, steps=4), lambda o, m: m.argmin(1)), "legal actions only"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_exploitability_of_three_in_the_open_game_is_the_replys_share_above_a_third():
    game = stairs(3, steps=4)
    reply = best_response(game, "random")
    assert exploitability(game, "random") == pytest.approx(reply.win_rate - 1 / 3)
