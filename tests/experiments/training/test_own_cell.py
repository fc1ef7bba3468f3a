"""A user's cell through the command, and the rule that no stored name is imported."""

import re
import sys
from pathlib import Path

import pytest

import ghostgames_env as gg
from ghostgames_agents.networks import cell_names
from ghostgames_experiments import train
from helpers import ROOT, command, plain_match
from user_cells import Normed

CELL = "cell=my_cell:GatedRNN"
TINY = {"tables": 16, "n_steps": 8, "batch_size": 64, "memory_size": 8, "pool_every": 128}
TRAIN = (
    "train spooky_stairs --out run -o players=2 --algorithm recurrent --steps 256 --self-play "
    f"--evaluations 1 --evaluation-games 4 -s {CELL} "
) + " ".join(f"-s {name}={value}" for name, value in TINY.items())
MATCH = "match spooky_stairs run{} random --games 4 --no-luck"


@pytest.fixture(autouse=True)
def new_process(tmp_path, monkeypatch):
    """Call it to forget what the user has named so far."""

    def forget():
        monkeypatch.setattr(cell_names, "_trusted", {})
        sys.modules.pop("my_cell", None)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("ghostgames_experiments.training.logs.draw_curves", lambda *_: None)
    example = re.search("# my_cell.py.*?(?=```)", (ROOT / "docs/cells.md").read_text("utf-8"), re.S)
    Path("my_cell.py").write_text(example[0])
    monkeypatch.syspath_prepend(tmp_path)
    forget()
    return forget


@pytest.mark.slow
def test_a_run_is_opened_and_resumed_only_when_the_user_names_its_cell(new_process):
    command(TRAIN)
    for line, addition in [
        (MATCH.format("{}"), f":{CELL}"),
        ("train --resume --out run --steps 512 {}", f"-s {CELL}"),
        ("study memory run{} --games 4 -o steps=5", f":{CELL}"),
        ("train spooky_stairs --out other -o players=2 --steps 1 --against run{}", f":{CELL}"),
    ]:
        new_process()
        refusal = " ".join(command(line.format(""), code=1).stderr.split())
        assert "if you trust it, add" in refusal
        assert addition in refusal
        assert "my_cell" not in sys.modules
        command(line.format(addition))
    assert "Trained for 512 steps" in command(f"train --resume --out run -s {CELL}").stdout


@pytest.mark.slow
def test_seeds_in_other_processes_get_the_cell():
    command(f"{TRAIN} --seeds 1,2 --jobs 2")
    command(f"tournament spooky_stairs run/seed-1:{CELL} run/seed-2:{CELL} --games 4 --jobs 2")


def test_a_wrong_cell_leaves_no_run():
    error = command(TRAIN.replace("GatedRNN", "Gated"), code=1).stderr
    assert "cannot import the cell" in error
    assert not Path("run/run.json").exists()


def test_a_shipped_network_takes_no_cell():
    line = f"match spooky_stairs {ROOT}/tests/samples/run-format-1:{CELL} random"
    assert "takes no cell" in " ".join(command(line, code=1).stderr.split())


@pytest.mark.parametrize("algorithm", ["recurrent", "mmd"])
def test_a_class_serves_from_python_with_no_further_word(algorithm):
    game = gg.load("spooky_stairs", players=2, steps=5)
    settings = {"cell": Normed, "tables": 16, "n_steps": 8, "memory_size": 8}
    run = train(game, "run", algorithm=algorithm, steps=1, evaluations=0, settings=settings)
    assert run["config"]["settings"]["cell"] == "user_cells:Normed"
    assert plain_match(game, ["run", "random"], games=4)["games"] == 4
