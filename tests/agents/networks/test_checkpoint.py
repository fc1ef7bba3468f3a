import hashlib
import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save

import ghostgames_env as gg
from ghostgames_agents import load
from ghostgames_agents.networks.policy_agent import PolicyAgent
from ghostgames_env.utils.errors import PlayError
from ghostgames_env.utils.files import write_atomically
from helpers import ROOT, command, plain_match

SAMPLE = ROOT / "tests/samples/run-format-1"
GAME = gg.load("spooky_stairs", players=2)


@pytest.fixture
def folder(tmp_path):
    """Holds the sample run's checkpoint, copied out under a name of the user's."""
    (folder := tmp_path / "ein Lauf: größer").mkdir()
    for file in (SAMPLE / "checkpoints").iterdir():
        shutil.copy(file, folder / f"agent{file.suffix}")
    return folder


def chances(path):
    step = gg.load("spooky_stairs", players=2, recall="perfect").batch(4).reset()
    agent = load(path, GAME)
    agent.start(4, 0)
    return agent.probabilities(step.observation, step.action_mask, np.arange(4), step.first)


def test_a_run_folder_of_format_1_still_plays_as_it_was_trained():
    assert load(SAMPLE, GAME).recall == "perfect"
    assert plain_match(GAME, [SAMPLE, "random"], games=2000)["agents"][0]["ci95"][0] > 0.85


@pytest.mark.parametrize("name", ["gru", "lstm", "value", "delta-with-last-action"])
def test_a_checkpoint_of_format_1_still_makes_the_same_choices(name):
    samples = ROOT / "tests/samples/checkpoints-format-1"
    game = gg.load("casper" if name == "value" else "spooky_stairs", players=2)
    expected = json.loads((samples / "matches.json").read_text())[name]
    wins = plain_match(game, [samples / f"{name}.json", "random"], games=400)["agents"][0]["wins"]
    assert wins == pytest.approx(expected, abs=2)  # another BLAS may tip a near tie


def test_the_folder_and_either_file_name_the_same_agent(folder):
    for path in (folder / "agent.json", folder / "agent.safetensors"):
        assert np.array_equal(chances(str(path)), chances(SAMPLE))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_saved_by_an_editor_reads_the_same(folder, encoding):
    path = folder / "agent.json"
    path.write_text(path.read_text(), encoding=encoding, newline="\r\n")
    assert np.array_equal(chances(path), chances(SAMPLE))


def edit(folder, **changes):
    path = folder / "agent.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def replace_weights(folder, data):
    (folder / "agent.safetensors").write_bytes(data)
    edit(folder, weights_sha256=hashlib.sha256(data).hexdigest())


def edit_tensors(folder, changes):
    tensors = load_file(folder / "agent.safetensors") | changes
    replace_weights(folder, save({k: v for k, v in tensors.items() if v is not None}))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda f: (f / "agent.json").unlink(), "there is no file agent.json"),
        (lambda f: (f / "agent.safetensors").unlink(), "there is no file agent.safetensors"),
        (lambda f: (f / "agent.json").write_text('{"format": 1, "ga'), "agent.json is damaged"),
        (lambda f: (f / "agent.json").write_bytes(b"\x80\x81\x82"), "agent.json is damaged"),
        (lambda f: (f / "agent.json").write_text("[]"), "not that of a checkpoint"),
        (lambda f: shutil.copy(SAMPLE / "run.json", f / "agent.json"), "no valid 'game'"),
        (lambda f: (f / "agent.safetensors").write_bytes(b"half"), "weights are damaged"),
        (lambda f: edit(f, format=2), "its format is 2, but this ghostgames reads 1"),
        (lambda f: edit(f, game="spooky_stairs-v7"), "unknown game 'spooky_stairs-v7'"),
        (lambda f: edit(f, options=[]), "options must be a table"),
        (lambda f: edit(f, observation_layout={}), "its observation layout"),
        (lambda f: edit(f, network="hopfield"), "not 'hopfield'"),
        (lambda f: edit(f, network="mingru", memory_size=4), "lack 'project.weight'"),
        (lambda f: edit(f, last_action=True), "have shape"),
        (lambda f: edit(f, network="gru"), "lack 'cell.hidden.bias'"),
        (lambda f: edit(f, network="casper-value"), "no place for the weights"),
        (lambda f: edit(f, frames=2), "have shape"),
        (lambda f: edit(f, recall="some"), "not 'some'"),
        (lambda f: replace_weights(f, b"not tensors"), "[Hh]eader"),
        (lambda f: edit_tensors(f, {"encoder.0.bias": None}), "lack 'encoder.0.bias'"),
        (lambda f: edit_tensors(f, {"actions.bias": np.ones(16)}), r"not \(26,\)"),
        (lambda f: edit_tensors(f, {"encoder.0.weight": np.ones((2, 2))}), "have shape"),
        (lambda f: edit_tensors(f, {"actions.bias": np.full(26, np.nan)}), "not finite"),
    ],
)
def test_a_damaged_or_foreign_checkpoint_names_the_cause(folder, damage, message):
    damage(folder)
    path = next(folder.iterdir())
    with pytest.raises(ValueError, match=f"cannot load the checkpoint .*größer.*{message}"):
        load(path, GAME)


def test_a_checkpoint_for_another_game_says_so():
    casper = gg.load("casper", players=2)
    with pytest.raises(ValueError, match="it plays 'spooky_stairs-v0', not 'casper-v0'"):
        load(SAMPLE, casper)


def test_other_options_than_it_was_trained_with_are_marked_in_the_result_and_its_table():
    line = f"match spooky_stairs {SAMPLE} random random --games 6 --no-luck"
    own, rival, _ = json.loads(command(f"{line} --json").stdout)["agents"]
    assert (own["trained_under"]["players"], "trained_under" in rival) == (2, False)
    printed = " ".join(command(line).stdout.split())
    assert "(other options)" in printed
    assert "was trained under other options: players=2" in printed


def test_nan_from_a_network_is_an_error_and_does_not_outlive_its_game():
    class Overflowing:
        memory_width, last_action = 1, False

        def __call__(self, observation, memory):
            memory = np.where(memory < 2, memory + 1, np.nan)
            return memory * np.ones(9, np.float32), memory

    game = gg.load("shell_game")
    agent, step = PolicyAgent(game, Overflowing(), None), game.batch(1).reset()
    turn = step.observation, step.action_mask, np.zeros(1, int)
    for first in (True, False):
        agent.act(*turn, np.array([first]))
    with pytest.raises(PlayError, match="NaN"):
        agent.act(*turn, np.array([False]))
    assert agent.act(*turn, np.array([True])) == 8


def test_another_kind_of_file_is_not_opened(tmp_path):
    (tmp_path / "model.pkl").write_bytes(b"")
    with pytest.raises(ValueError, match="give a training folder"):
        load(tmp_path / "model.pkl", GAME)


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("No space left on device")

    path = tmp_path / "file"
    write_atomically(path, b"old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        write_atomically(path, b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
