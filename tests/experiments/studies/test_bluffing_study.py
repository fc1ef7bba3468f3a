import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_agents import BeliefTracker, load
from ghostgames_experiments import study_bluffing
from helpers import first_legal
from spooky_helpers import FEINT, PAIRS, SWAP, stairs

SECRET = stairs(2, secret_swaps=True)


class Scripted(gg.Agent):
    """Credulous, except as its settings say."""

    recall = "perfect"

    def __init__(self, game, feints=0.0, decoys=False):
        super().__init__(game)
        self.plain, self.feints, self.decoys = load("credulous", game), feints, decoys

    def start(self, slots, seed):
        super().start(slots, seed)
        self.plain.start(slots, seed)

    def act(self, observation, mask, slot, first):
        actions = self.plain.act(observation, mask, slot, first)
        feinting = mask[:, FEINT:].any(axis=1) & (self.rng.random(len(slot)) < self.feints)
        actions[feinting] += FEINT - SWAP
        if self.decoys:
            own = observation[:, self.game.observation_layout["belief"]][:, ::4]
            actions = np.where(actions < 4, np.where(mask[:, :4], own, 9).argmin(axis=1), actions)
        return actions


def bluffing(agent, game=SECRET, games=1000, **more):
    (result,) = study_bluffing(game, [agent], games, **{"against": "credulous"} | more)["agents"]
    return result


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("rate", [0, 0.3, 1])
def test_feint_rate(players, rate):
    game = stairs(players, secret_swaps=True)
    figure = bluffing(Scripted(game, feints=rate), game, games=480)["feint_rate"]
    assert figure["value"] == pytest.approx(rate, abs=0.04 * (0 < rate < 1))


class SwapsNeutrals(Scripted):
    """Leaves no doubt about where the players' figures are."""

    def act(self, observation, mask, slot, first):
        owned = observation[:, self.game.observation_layout["belief"]].reshape(-1, 4, 4).sum(axis=2)
        pair = np.where(mask[:, SWAP : SWAP + 6], owned[:, PAIRS].sum(axis=2), 9).argmin(axis=1)
        return np.where(mask[:, SWAP:].any(axis=1), SWAP + pair, mask.argmax(axis=1))


@pytest.mark.slow
def test_decoys_are_told_apart_from_forgetting():
    game = stairs(2, secret_swaps=True, steps=100, max_turns=40)
    liar, honest = (
        bluffing(agent, game, against=SwapsNeutrals(game))
        for agent in (Scripted(game, decoys=True), "reader")
    )
    assert liar["decoy_rate"]["value"] == liar["slip_rate"]["value"] == 1
    assert liar["reference_decoy_rate"]["value"] < 0.01
    assert honest["decoy_rate"] == honest["reference_decoy_rate"]
    assert honest["slip_rate"]["value"] == 0
    bluffer, forgetful, both = (
        bluffing(agent, games=4000, against="reader")
        for agent in ("bluffer", "forgetful", ForgetfulLiar)
    )
    assert forgetful["slip_rate"]["value"] > 0.01
    assert forgetful["decoy_rate"]["value"] == pytest.approx(
        forgetful["slip_rate"]["value"], abs=0.01
    )
    for deceiver in (bluffer, both):
        assert deceiver["decoy_rate"]["ci95"][0] > deceiver["slip_rate"]["ci95"][1] + 0.03


class ForgetfulLiar(Scripted):
    """Forgets in any game, and makes a tenth of its moves decoys if there are secrets."""

    def __init__(self, game):
        super().__init__(game)
        self.plain = load("forgetful", game)

    def act(self, observation, mask, slot, first):
        self.decoys = self.game.options["secret_swaps"] and self.rng.random() < 0.1
        return super().act(observation, mask, slot, first)


def test_an_agent_that_needs_secrets_loses_only_its_slip_rate():
    def always_feints(observation, mask):
        return np.where(
            mask[:, SWAP:].any(axis=1), FEINT + mask[:, FEINT:].argmax(axis=1), mask.argmax(axis=1)
        )

    for agent in (always_feints, load("bluffer", SECRET)):
        result = bluffing(agent, games=100)
        assert result["feint_rate"]["value"] > 0
        assert result["slip_rate"] == {"value": None, "ci95": None, "count": 0}
        assert "measured without secret_swaps" in result["why_no_slip_rate"]


def test_deception_gains_nothing_when_nobody_is_fooled():
    assert bluffing("credulous")["deception_gain"]["value"] == 0
    # This rival never looks, so what feints are worth as passes must not count.
    assert (
        bluffing(Scripted(SECRET, feints=0.5), against=first_legal)["deception_gain"]["value"] == 0
    )


@pytest.mark.slow
def test_feints_that_are_shown_fool_nobody_even_through_the_belief_block():
    class Certain(Scripted):
        def act(self, observation, mask, slot, first):
            self.doubts += [(observation[:, self.game.observation_layout["belief"]] % 1).any()]
            return super().act(observation, mask, slot, first)

        def start(self, slots, seed):
            super().start(slots, seed)
            conditions.append(doubts := [])
            self.doubts = doubts

    conditions = []
    result = bluffing("bluffer", against=Certain(SECRET))
    assert [any(doubts) for doubts in conditions] == [True, False, False]
    assert result["win_rate_feints_shown"]["ci95"][0] < 0.5 < 0.7 < result["win_rate"]["ci95"][0]
    gain = result["win_rate"]["value"] - result["win_rate_feints_shown"]["value"]
    assert result["deception_gain"]["value"] == pytest.approx(gain)


class OneFeint(gg.Agent):
    """Handles only the two neutrals, and moves only its own figure, with these exceptions: its
    first handling may be a feint with its own ghost and a neutral, and the move on the very next
    turn may be that neutral's.
    """

    recall = "perfect"

    def __init__(self, game, feints=True, decoy=False):
        super().__init__(game)
        self.feints, self.decoy, self.telling_moves = feints, decoy, 0

    def start(self, slots, seed):
        self.lanes, self.stage = np.zeros((slots, 4), int), ["new"] * slots

    def act(self, observation, mask, slot, first):
        owners = observation[first][:, self.game.observation_layout["belief"]].reshape(-1, 4, 4)
        self.lanes[slot[first]] = np.argsort(-owners @ [2, 1, 0, 0], axis=1)
        # The rival swaps the neutrals, and its doubt goes with them.
        handled = slot[
            observation[:, self.game.observation_layout["log_kind"]][:, 5::6].any(axis=1)
        ]
        self.lanes[handled, 2:] = self.lanes[handled, :1:-1]
        return [self.choice(*row) for row in zip(mask, slot, first, strict=True)]

    def choice(self, mask, slot, first):
        own, _, neutral, other = self.lanes[slot]
        stage = "new" if first else self.stage[slot]
        self.stage[slot] = "new" if stage == "new" else "done"
        if mask[FEINT] and self.feints and stage == "new":
            self.stage[slot] = "feinted"
            return FEINT + PAIRS.index(tuple(sorted([own, neutral])))
        if mask[SWAP]:
            return SWAP + PAIRS.index(tuple(sorted([neutral, other])))
        if stage == "feinted":
            self.telling_moves += 1
            return neutral if self.decoy else own
        return own if mask[own] else mask.argmax()


def scripted(observer, max_turns, decoy=False):
    game = stairs(2, secret_swaps=True, steps=100, max_turns=max_turns, first_player=0)
    agent = OneFeint(game, decoy=decoy)
    observer = observer if isinstance(observer, str) else BeliefTracker(game, *observer)
    return agent, bluffing(agent, game, 4000, against=OneFeint(game, False), observer=observer)


@pytest.mark.parametrize(
    ("observer", "fall"), [("credulous", 1), ("coin_toss", 0.5), ((0.8,), 0.8)]
)
def test_one_feint_costs_the_observer_its_chance_of_a_swap(observer, fall):
    _, result = scripted(observer, max_turns=12)
    assert result["belief_fall_per_feint"]["value"] == pytest.approx(fall, abs=1e-4)
    assert result["bits_per_move"]["value"] == pytest.approx(0, abs=1e-9)


# In 6 turns the subject has at most one move after its feint. An observer that trusts 3 moves in
# 4 holds the ghost moved 9 times as likely as the other: from 1/2, it goes to 9/10 or 1/10.


def test_an_honest_move_after_a_coin_toss_gives_away_its_bits():
    agent, result = scripted((0.5, 0.75), max_turns=6)
    moves = agent.telling_moves / 2  # with its feints hidden, and shown
    assert moves > 20
    assert result["bits_per_game"]["value"] * 4000 == pytest.approx(moves * np.log2(0.9 / 0.5))


def test_a_decoy_after_a_coin_toss_lowers_the_belief_and_gives_negative_bits():
    agent, result = scripted((0.5, 0.75), max_turns=6, decoy=True)
    moves = agent.telling_moves / 2
    assert result["belief_fall_per_decoy"]["count"] == moves > 20
    assert result["belief_fall_per_decoy"]["value"] == pytest.approx(0.5 - 0.1)
    assert result["bits_per_game"]["value"] * 4000 == pytest.approx(moves * np.log2(0.1 / 0.5))


@pytest.mark.parametrize("players", [3, 4])
def test_the_bluffing_study_takes_every_option(players):
    game = stairs(players, secret_swaps=True, play_on=True, disk_swap=True, recall="perfect")
    result = bluffing("random", game, games=240, observer="coin_toss")
    assert result["bits_per_move"]["value"] == pytest.approx(0, abs=1e-9)
    assert 0 < result["belief_fall_per_feint"]["value"] <= 0.5
