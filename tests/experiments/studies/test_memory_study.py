import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_agents import load
from ghostgames_experiments import print_result, study_memory
from helpers import ROOT, first_legal
from spooky_helpers import stairs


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


@pytest.mark.slow
def test_regret_rises_with_miss():
    results = [study_memory(stairs(2), f"forgetful:miss={miss}") for miss in (0, 0.05, 0.2, 0.6)]
    low, high = np.transpose([result["regret"]["all"]["per_game"]["ci95"] for result in results])
    assert (low[1:] > high[:-1]).all()


@pytest.mark.parametrize("agent", ["greedy", "forgetful:miss=0.2", "random", first_legal])
@pytest.mark.slow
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


def test_the_notepad_outlasts_wiping_unless_the_game_takes_it_away(capsys):
    shown, hidden = (
        study_memory(stairs(2, recall=recall), "notepad", games=400)
        for recall in ("none", "rivals_only")
    )
    assert shown["memory_gain"]["value"] == hidden["memory_gain"]["value"] == 0
    assert shown["win_rate"]["wiped"]["value"] > 0.4 > 0.15 > hidden["win_rate"]["wiped"]["value"]
    for result, has_notepad in ((shown, True), (hidden, False)):
        print_result(result)
        assert ("notepad in place" in " ".join(capsys.readouterr().out.split())) == has_notepad


def test_under_rivals_only_our_agents_have_the_same_regret_and_moves():
    shown, hidden = (
        study_memory(stairs(2, recall=recall), "forgetful", games=400)
        for recall in ("none", "rivals_only")
    )
    assert hidden["recall"] == {"agent": "rivals_only", "wiped": "rivals_only"}
    assert (hidden["regret"], hidden["own_ghost"]) == (shown["regret"], shown["own_ghost"])


def test_a_checkpoint_keeps_its_own_view_until_it_is_wiped(capsys):
    game = stairs(2, recall="rivals_only")
    result = study_memory(game, f"{ROOT}/tests/samples/run-format-1:recall=none", games=20)
    assert result["recall"] == {"agent": "none", "wiped": "rivals_only"}
    print_result(result)
    assert "It plays with own last action shown" in capsys.readouterr().out


def test_a_small_study_that_sees_no_gap_still_allows_for_the_true_one():
    result = study_memory(stairs(2, steps=9), "greedy", games=100, seed=1)
    assert result["gap"]["agent"]["value"] == 0
    for low, high in (result["gap"]["agent"]["ci95"], result["regret"]["all"]["per_game"]["ci95"]):
        assert low < 0.0028 < high < 0.1
