"""Each figure of the studies, on agents whose value is known."""

import json

import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_agents import BeliefTracker, load
from ghostgames_experiments import study_bluffing, study_memory, study_sight
from ghostgames_experiments.studies.estimates import Average
from helpers import ROOT, first_legal
from spooky_helpers import FEINT, PAIRS, SWAP, stairs

SECRET = stairs(2, secret_swaps=True)


def covers(figure, value):
    return figure["ci95"][0] <= value <= figure["ci95"][1]


def test_intervals_of_means_and_shares_respect_blocks():
    """Each block repeats one draw several times, so decisions are far from independent."""
    rng, hits = np.random.default_rng(0), []
    for _ in range(1000):
        blocks = np.arange(200).repeat(rng.integers(0, 9, 200))
        average = Average(200)
        average.add(blocks, (rng.random(200) < 0.3)[blocks])
        hits.append([covers(average.mean(), 0.3), covers(average.share(), 0.3)])
    assert np.mean(hits, axis=0) == pytest.approx([0.95, 0.95], abs=0.02)


# Memory


@pytest.mark.boundscheck
@pytest.mark.parametrize("disk_swap", [False, True])
def test_optimal_has_no_regret_and_no_gap(disk_swap):
    result = study_memory(stairs(2, disk_swap=disk_swap), "optimal", games=2000)
    assert all(row["per_game"]["value"] < 1e-11 for row in result["regret"].values())
    assert result["gap"]["agent"]["value"] == 0
    assert result["gap"]["wiped"]["value"] > 0.4
    own = result["own_ghost"]["all"]
    assert own["agent"] == own["reference"]
    assert own["agent"]["value"] == pytest.approx(0.91, abs=0.03)


def test_regret_rises_with_miss():
    results = [study_memory(stairs(2), f"forgetful:miss={miss}") for miss in (0, 0.05, 0.2, 0.6)]
    low, high = np.transpose([result["regret"]["all"]["per_game"]["ci95"] for result in results])
    assert (low[1:] > high[:-1]).all()


@pytest.mark.parametrize("agent", ["greedy", "forgetful:miss=0.2", "random", first_legal])
def test_summed_regret_agrees_with_the_loss_in_win_rate(agent):
    result = study_memory(stairs(2, disk_swap=True), agent, games=20_000)
    regret, loss = result["regret"].pop("all")["per_game"], result["gap"]["agent"]
    assert (
        abs(regret["value"] - loss["value"])
        < np.hypot(*np.ptp([regret["ci95"], loss["ci95"]], axis=1)) * 0.75
    )
    by_kind = [row["per_game"]["value"] for row in result["regret"].values()]
    assert sum(by_kind) == pytest.approx(regret["value"])
    assert result["regret"]["forced"]["per_game"]["value"] == 0


class Counting(gg.Agent):
    """Moves its own ghost exactly when a count that it keeps for itself is even."""

    recall = "perfect"

    def __init__(self, game, what):
        super().__init__(game)
        self.what, self.layout = what, game.observation_layout

    def start(self, slots, seed):
        self.count = np.zeros(slots, int)

    def act(self, observation, mask, slot, first):
        self.count[slot[first]] = 0
        rows, own = (
            np.arange(len(slot)),
            observation[:, self.layout["belief"]][:, ::4].argmax(axis=1),
        )
        if self.what == "turns":
            self.count[slot] += observation[:, self.layout["covered"]][rows, own] == 1
        else:
            swaps = observation[:, self.layout["log_kind"]].reshape(-1, 4, 6)[:, :, 2] == 1
            targets, lane = observation[:, self.layout["log_targets"]].reshape(-1, 4, 4), own
            for entry in (3, 2, 1, 0):
                hit = swaps[:, entry] & (targets[rows, entry, lane] == 1)
                self.count[slot] += hit
                lane = np.where(hit, (targets[:, entry] - np.eye(4)[lane]).argmax(axis=1), lane)
        liking = np.ones(mask.shape)
        liking[rows, own] = np.where(self.count[slot] % 2, 0.5, 2)
        return (liking * mask).argmax(axis=1)


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize(("what", "rates"), [("swaps", [1, 0, 1, 0, 1]), ("turns", [0, 1])])
def test_moves_are_filed_under_the_right_swaps_and_turns(players, what, rates):
    game = stairs(players)
    result = study_memory(game, Counting(game, what), games=600)
    buckets = result["own_ghost"][f"by_{what}"]
    assert [bucket["agent"]["value"] for bucket in buckets[: len(rates)]] == rates
    assert sum(b["agent"]["count"] for b in buckets) == result["own_ghost"]["all"]["agent"]["count"]
    if players > 2:
        assert result["regret"] is None
        assert result["own_ghost"]["all"]["reference"]["value"] == 1


def test_wiping_takes_memory_and_recall_and_nothing_else():
    assert study_memory(stairs(2), first_legal, games=200)["memory_gain"]["value"] == 0

    class IgnoresFirst(type(load("greedy", stairs(2)))):
        def act(self, observation, mask, slot, first):
            return super().act(observation, mask, slot, first & False)

    for remembering in ("greedy", IgnoresFirst, ROOT / "tests/samples/run-format-1"):
        assert study_memory(stairs(2), remembering, games=1000)["memory_gain"]["ci95"][0] > 0.1


# Bluffing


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


# Sight


def test_sight_costs_and_memory_wins_some_of_it_back():
    result = study_sight(gg.load("casper", players=2), games=8000, seed=4, sights=[34, 2])
    narrow, wide = result["by_sight"]
    assert result["full_sight"]["value"] == 0.5
    assert narrow["cost"]["agent"]["ci95"][0] > 0.05
    assert narrow["memory_gain"]["ci95"][0] > 0
    assert abs(wide["cost"]["agent"]["value"]) < 0.01


@pytest.mark.boundscheck
def test_an_agent_that_never_looks_loses_nothing_since_rivals_keep_their_sight():
    (row,) = study_sight(gg.load("casper", players=3), first_legal, 300, sights=[0])["by_sight"]
    assert row["cost"]["agent"]["ci95"] == row["cost"]["wiped"]["ci95"] == [0, 0]


# All studies


def by_belief(observation, mask):
    knows = observation[:, SECRET.observation_layout["belief"]].any(axis=1)
    return np.where(knows, mask.argmax(axis=1), mask.argmin(axis=1))


def rerun(stored):
    game, size = gg.load(stored["game"], **stored["options"]), (stored["games"], stored["seed"])
    if stored["study"] == "memory":
        return study_memory(game, stored["agent"], *size)
    if stored["study"] == "sight":
        return study_sight(
            game, stored["agent"], *size, sights=[r["sight"] for r in stored["by_sight"]]
        )
    names = [agent["name"] for agent in stored["agents"]]
    return study_bluffing(
        game, names, *size, against=stored["against"], observer=stored["observer"]
    )


@pytest.mark.parametrize("study", ["memory", "bluffing", "sight"])
def test_a_stored_study_of_format_1_is_reproduced_from_its_seed(study):
    def rounded(text):
        return json.loads(text, parse_float=lambda number: round(float(number), 6))

    text = (ROOT / f"tests/samples/{study}-format-1.json").read_text()
    assert rounded(json.dumps(rerun(json.loads(text)))) == rounded(text)
    assert rounded(json.dumps(rerun(json.loads(text) | {"seed": 99}) | {"seed": 1})) != rounded(
        text
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: study_memory(SECRET, "greedy"), "cannot take secret_swaps"),
        (lambda: study_memory(gg.load("casper"), "random"), "is for spooky_stairs-v0"),
        (lambda: study_memory(stairs(), "optimal"), "known for 2 players"),
        (lambda: study_memory("spooky_stairs", "greedy"), "game must be a Game"),
        (lambda: study_memory(stairs(2), "greedy", games=10**7), "games must be"),
        (
            lambda: study_memory(stairs(2, recall="perfect"), by_belief, 20),
            "by_belief, with its mem",
        ),
        (
            lambda: study_sight(gg.load("casper"), load("tracker", gg.load("casper"))),
            "name or class",
        ),
        (lambda: study_bluffing(stairs(2), ["bluffer"]), "needs secret_swaps"),
        (lambda: study_bluffing(SECRET, "bluffer"), "agents must be a list"),
        (lambda: study_bluffing(SECRET, ["bluffer", "optimal"]), "cannot take secret_swaps"),
        (lambda: study_bluffing(SECRET, ["bluffer"], observer="raeder"), "Did you mean 'reader'"),
        (lambda: study_sight(gg.load("casper", sight=3)), "sets `sight` itself"),
        (lambda: study_sight(gg.load("casper"), sights=[35]), "from 0 to 34"),
        (lambda: study_sight(gg.load("casper"), "greedy"), "plays spooky_stairs-v0"),
    ],
)
def test_what_a_study_cannot_handle_gets_a_reason(call, message):
    with pytest.raises(ValueError, match=message):
        call()
