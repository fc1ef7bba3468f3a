"""Saved rounds are used again only for the agent that played them."""

import json
import shutil
from pathlib import Path

import pytest

import ghostgames_env as gg
from ghostgames_experiments import tournament
from ghostgames_experiments.matches.entrants import Entrant
from ghostgames_experiments.tournaments import playing
from helpers import ROOT, first_legal
from spooky_helpers import stairs
from tournament_helpers import without_rounding

pytestmark = pytest.mark.usefixtures("runs_here")
GAME = stairs(2, steps=4)
SAMPLES = ROOT / "tests/samples"


class ReadsAFile(gg.Agent):
    def act(self, observation, mask, slot, first):
        is_high = (Path("models") / "w").read_text() == "high"
        return mask.shape[1] - 1 - mask[:, ::-1].argmax(axis=1) if is_high else mask.argmax(axis=1)


def set_weights(text):
    Path("models").mkdir(exist_ok=True)
    Path("models/w").write_text(text)


@pytest.fixture
def rounds_played(monkeypatch):
    def counted(*arguments):
        played.append(arguments[2])
        return play(*arguments)

    played, play = [], playing._play_round
    monkeypatch.setattr(playing, "_play_round", counted)
    return played


def play(agent, games=100, out="out", **more):
    return tournament(GAME, {"mine": agent, "random": "random"}, games, luck=False, out=out, **more)


def identity(agent, game=GAME):
    return Entrant.of("mine", agent, game).identity


def test_only_a_shipped_agent_a_checkpoint_or_one_that_says_so_has_an_identity():
    def saying(words):
        agent = ReadsAFile(GAME)
        agent.identity = words
        return agent

    checkpoints, casper = SAMPLES / "checkpoints-format-1", gg.load("casper", players=2)
    certain = ["greedy", "forgetful:miss=0.1", "forgetful:miss=0.2", saying("a"), saying("b")]
    certain += [checkpoints / "gru.json", f"{checkpoints}/gru.json:deterministic=true"]
    identities = [
        *map(identity, certain),
        identity(f"value:checkpoint={checkpoints}/value.json", casper),
    ]
    assert all(identities)
    assert len(set(identities)) == len(identities)
    loaded = gg.engine.load_agent(checkpoints / "gru.json", GAME)  # its user can change it
    doubtful = [first_legal, "helpers:first_legal", ReadsAFile, saying(None), loaded]
    assert not any(map(identity, [*doubtful, SAMPLES / "sb3-models/gru.zip"]))


def test_a_checkpoint_is_known_by_its_hash(rounds_played):
    results = []
    for name in ("gru", "gru", "lstm"):
        for suffix in (".json", ".safetensors"):
            shutil.copy(SAMPLES / f"checkpoints-format-1/{name}{suffix}", f"mine{suffix}")
        results.append(play("mine.json"))
    assert rounds_played == [0, 0]
    assert results[2] == play("mine.json", out=None)


def test_a_finished_run_of_any_other_agent_is_played_again_and_kept():
    set_weights("low")
    before = play(ReadsAFile)
    set_weights("high")
    assert play(ReadsAFile) == play(ReadsAFile, out=None) != before
    assert json.loads(Path("out/earlier/1/results.json").read_text()) == before


@pytest.mark.parametrize(("weights", "rounds"), [("low", [0, 2]), ("high", [0, 0, 1, 2])])
def test_its_unfinished_run_goes_on_only_if_a_round_ends_as_it_did(weights, rounds, rounds_played):
    def stop(done, total):
        if done >= 9600:
            raise KeyboardInterrupt

    set_weights("low")
    with pytest.raises(KeyboardInterrupt):
        play(ReadsAFile, 10_000, progress=stop)
    set_weights(weights)
    rounds_played.clear()
    result = play(ReadsAFile, 10_000)
    assert rounds_played == rounds
    assert Path("out/earlier").exists() == (weights == "high")
    assert result == play(ReadsAFile, 10_000, out=None)


def test_rounds_of_format_3_are_taken_up():
    shutil.copytree(SAMPLES / "tournament-rounds-format-3", "out")
    stored = json.loads(Path("out/results.json").read_text())
    assert play("greedy")["standings"] == without_rounding(stored["standings"])
    assert not Path("out/earlier").exists()
