"""Agents that cannot be found, imported or built, and paths with settings."""

import shutil
import sys
from pathlib import Path

import pytest

import ghostgames_env as gg
from ghostgames_agents import load
from ghostgames_env.play.agent_loading import is_path, is_read_from_a_file
from helpers import ROOT, command

GAME = gg.load("spooky_stairs", players=2)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])


@pytest.mark.parametrize(
    ("module", "code"),
    [
        ("quits_on_import", "sys.exit()"),
        ("quits_when_built", "class Mine:\n    def __init__(self, game): sys.exit(0)"),
        ("quits_in_play", "def Mine(observation, mask): sys.exit()"),
    ],
)
def test_a_module_that_exits_is_named(module, code):
    Path(f"{module}.py").write_text(f"import sys\n{code}")
    error = command(f"match spooky_stairs {module}:Mine random --games 4 --no-luck", code=1).stderr
    assert module in error
    assert "SystemExit" in error


@pytest.mark.parametrize("path", ["missing.zip", "runs/gone", "a.JSON", "~/none.safetensors"])
@pytest.mark.parametrize("settings", ["", ":recall=perfect"])
def test_a_missing_file_is_no_unknown_agent(path, settings):
    with pytest.raises(ValueError, match=f"no such file: .* at '{path}'$"):
        load(path + settings, GAME)


@pytest.mark.parametrize("name", ["test", "random", "code"])
def test_a_file_that_lost_to_a_library_of_its_name_is_told_which(name):
    Path(f"{name}.py").write_text("class Mine: ...")
    with pytest.raises(ValueError, match=rf"imported from .*{name}"):
        load(f"{name}:Mine", GAME)


@pytest.mark.parametrize("text", ["mine.py", "mine.py:Mine", "agents/mine.py:Mine"])
def test_a_python_file_is_shown_how_to_be_named(text):
    Path("mine.py").write_text("class Mine: ...")
    with pytest.raises(ValueError, match="write my_agent:Class"):
        load(text, GAME)


@pytest.mark.parametrize("folder", ["run", "~/run", "a:b=1"])
def test_settings_follow_any_path(folder):
    shutil.copytree(ROOT / "tests/samples/run-format-1", Path(folder).name)
    for text, recall in [(folder, "perfect"), (f"{folder}:recall=none", "none")]:
        assert is_path(text)
        assert is_read_from_a_file(text)
        assert load(text, GAME).recall == recall
    with pytest.raises(ValueError, match="unknown checkpoint setting 'depth'"):
        load(f"{folder}:depth=1", GAME)


def test_names_come_before_files():
    Path("forgetful").mkdir()
    for text in ("forgetful", "forgetful:miss=0.1", "", "gone:recall=none"):
        assert not is_path(text)
        assert not is_read_from_a_file(text)
    assert is_read_from_a_file("value:checkpoint=~/forgetful")
