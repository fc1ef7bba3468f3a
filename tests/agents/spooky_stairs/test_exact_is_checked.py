"""An exact figure is what the best response gains in real play, or there is none."""

import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_agents import best_response, exploitability, load
from ghostgames_experiments import benchmark, dataset, study_memory
from helpers import plain_match

TINY = gg.load("spooky_stairs", preset="tiny")
SHORT = gg.load("spooky_stairs", players=2, steps=5)


def nth_legal(mask, numbers):
    return (mask.cumsum(axis=1) > (numbers % mask.sum(axis=1))[:, None]).argmax(axis=1)


class KeepsADictFromInit(gg.Agent):
    def __init__(self, game):
        super().__init__(game)
        self.turns = {}

    def act(self, observation, mask, slot, first):
        for own, is_first in zip(slot, first, strict=True):
            self.turns[own] = 0 if is_first else self.turns.get(own, 0) + 1
        return nth_legal(mask, np.array([self.turns[own] for own in slot]))


class Counting(gg.Agent):
    """It mostly plays the action that a count in its memory points at."""

    def start(self, slots, seed):
        super().start(slots, seed)
        self.count = np.zeros(slots, int)

    def probabilities(self, observation, mask, slot, first):
        liked = np.eye(mask.shape[1])[nth_legal(mask, self.count[slot] * ~first)]
        return 0.8 * liked + 0.2 * mask / mask.sum(axis=1, keepdims=True)

    def act(self, observation, mask, slot, first):
        chances = self.probabilities(observation, mask, slot, first)
        actions = (chances / self.rng.exponential(size=mask.shape)).argmax(axis=1)
        self.count[slot] = self.count[slot] * ~first + self.step(mask, actions)
        return actions


class ReadsItsChoice(Counting):
    def step(self, mask, actions):
        return actions


class ReadsTheMask(Counting):
    def step(self, mask, actions):
        return mask.sum(axis=1)


class ReadsBoth(Counting):
    def step(self, mask, actions):
        return mask.sum(axis=1) + actions


class TossesACoin(Counting):
    def step(self, mask, actions):
        return self.rng.integers(2, size=len(mask))


class ChangesWhenAsked(ReadsItsChoice):
    def probabilities(self, observation, mask, slot, first):
        self.count[slot] += 1
        return super().probabilities(observation, mask, slot, first)


def overriding(name, share):
    class Overriding(type(load(name, TINY))):
        def act(self, observation, mask, slot, first):
            actions = super().act(observation, mask, slot, first)
            return np.where(self.rng.random(len(mask)) < share, mask.argmax(axis=1), actions)

    return Overriding


@pytest.mark.parametrize(
    "agent", [ReadsItsChoice, ReadsTheMask, ReadsBoth, overriding("random", 0)]
)
def test_an_agent_that_keeps_the_contract_gets_the_figure_of_real_play(agent):
    reply = best_response(TINY, agent)
    played = plain_match(TINY, [reply.agent, agent], games=60_000)["agents"][0]
    assert played["mean_return"] == pytest.approx(reply.mean_return, abs=0.012)  # 3 sigma


@pytest.mark.parametrize(
    ("game", "agent", "advice"),
    [
        (TINY, KeepsADictFromInit, r"memory in start\(\)"),
        (TINY, TossesACoin, "no coin toss"),
        (TINY, ChangesWhenAsked, "must change nothing"),
        (TINY, overriding("bluffer", 0.2), r"overrides act\(\)"),
        (TINY, overriding("random", 0.3), r"override probabilities\(\) to match"),
        (SHORT, overriding("random", 0.05), r"override probabilities\(\) to match"),
    ],
)
def test_any_other_is_told_what_to_change(game, agent, advice):
    with pytest.raises(ValueError, match=advice):
        exploitability(game, agent)


def test_whatever_prices_a_move_refuses_or_leaves_out_a_game_that_is_cut_short(tmp_path):
    game = gg.load("spooky_stairs", players=2, steps=5, max_turns=4)
    for call in (exploitability, best_response, study_memory):
        with pytest.raises(ValueError, match="max_turns of at least"):
            call(game, "greedy")
    assert "regret" not in dataset(game, ["random"] * 2, 4, out=tmp_path / "a.parquet")["columns"]


class ReadsTheBelief(gg.Agent):
    def act(self, observation, mask, slot, first):
        own = observation[:, self.game.observation_layout["belief"]].reshape(len(mask), 4, -1)
        return np.where(
            mask[:, :4].any(axis=1),
            (mask[:, :4] * (1 + own[..., 0])).argmax(axis=1),
            mask.argmax(axis=1),
        )


def test_the_figure_is_for_the_view_that_the_agent_has_in_play():
    for game in (SHORT, TINY):
        knowing = gg.load("spooky_stairs", **game.options | {"recall": "perfect"})
        blind, seeing = (exploitability(each, ReadsTheBelief) for each in (game, knowing))
        assert blind > seeing + 0.05
    (suite,) = benchmark(ReadsTheBelief(knowing), "bluffing-exact", games=1)["suites"]
    assert (suite["recall"], suite["presets"]["tiny"]) == ("perfect", seeing)
