"""What agents themselves thought, in records and in replays."""

import json
from pathlib import Path

import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_agents.analysis import labels_of
from ghostgames_experiments import match, replay
from helpers import ROOT, played
from spooky_helpers import stairs
from viewing_helpers import SAMPLE, elsewhere, page_data  # noqa: F401

SECRET = stairs(2, secret_swaps=True)


def recorded(game, agents, games):
    match(game, agents, games, luck=False, record=range(games), out="games")
    return [gg.GameRecord.load(f"games/game-{number}.json") for number in range(games)]


def test_recording_changes_no_game_and_keeps_a_thought_for_each_action():
    agents = ["balanced", "selfplay"]
    kept = match(SECRET, agents, 20, luck=False, record=[3], out="games")
    assert kept == match(SECRET, agents, 20, luck=False)
    record = gg.GameRecord.load("games/game-3.json")
    for move, action in enumerate(record.history, 1):
        state, thought = record.state(move - 1), record.thoughts.get(move)
        assert bool(thought) == (state.current_player >= 0)
        if thought:
            assert sum(thought["probabilities"]) == pytest.approx(1, abs=1e-3)
            assert thought["probabilities"][state.legal_actions().index(action)] > 0
            assert ("belief" in thought) == (record.agents[state.current_player] == "balanced")


@pytest.mark.parametrize(
    ("game", "agents"),
    [
        (stairs(3, disk_swap=True), ["greedy", "bluffer", "credulous"]),
        (stairs(2, disk_swap=True), ["balanced", "optimal"]),
        (gg.load("casper", players=3, max_turns=90), ["tracker"] * 3),
    ],
)
def test_without_secrets_every_belief_is_the_truth(game, agents):
    for record in recorded(game, agents, 2):
        assert record.thoughts
        for move, thought in record.thoughts.items():
            state = record.state(move - 1)
            truth = labels_of(state, state.current_player)
            assert np.array(thought["belief"]) == pytest.approx(truth, abs=0.01)


@pytest.mark.parametrize(
    ("agent", "marks", "never"),
    [("bluffer", "decoy", "slip"), ("forgetful:miss=0.5", "slip", "decoy")],
)
def test_only_an_agent_that_knew_better_is_said_to_decoy(agent, marks, never):
    found = []
    for record in recorded(SECRET, [agent, "reader"], 16):
        for move, moment in enumerate(page_data(record)["moments"]):
            if moment["mark"] in (marks, never) and record.agents[moment["actor"]] == agent:
                found.append(moment["mark"])
                own = record.thoughts[move]["belief"][record.history[move - 1]][0]
                assert own < 0.1 if marks == "decoy" else own == 1
    assert set(found) == {marks}


def test_records_of_both_formats_open():
    assert gg.GameRecord.load(SAMPLE).thoughts == {}
    record = gg.GameRecord.load(ROOT / "tests/samples/record-format-2.json")
    thought = page_data(record)["moments"][3]["thought"]
    assert (
        thought["belief"]["truth"] == np.argmax(thought["belief"]["probabilities"], axis=1).tolist()
    )
    assert sum(is_played for *_, is_played in thought["choices"]) == 1


@pytest.mark.parametrize(
    ("thoughts", "message"),
    [
        ({"1": {}}, "move 1, which is no action"),
        ({"soon": {}}, "no action"),
        ({"3": {"probabilities": [1.0] * 9}}, "probabilities"),
        ({"3": {"belief": [[2] * 5] * 4}}, "from 0 to 1"),
        ({"3": {"mood": 1}}, "mood"),
    ],
)
def test_a_damaged_thought_is_refused(thoughts, message):
    data = json.loads((ROOT / "tests/samples/record-format-2.json").read_bytes())
    Path("bad.json").write_text(json.dumps(data | {"thoughts": thoughts}), encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        gg.GameRecord.load("bad.json")


def test_a_capture_out_of_sight_is_told_once_the_seat_looks_again():
    game = gg.load("casper", players=2, sight=0)
    start = game.state_from({"discs": [[37, -1, -1, -1], [0, -1, -1, -1]], "mover": 1})
    played(start, 1)  # a one and a two
    while start.current_player == 1:
        played(start, max(start.legal_actions()))
    assert start.position()["discs"][0][0] == -1
    *unseen, told, _ = replay(start.record(), view=0).splitlines()
    assert told.endswith("Blue's A0 was captured. It is Blue's turn.")
    assert "capt" not in "".join(unseen)
