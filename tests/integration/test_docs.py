"""The docs' code runs, and their tables match the code."""

import json
import math
import re
import shlex
import subprocess
import tomllib
from dataclasses import fields
from importlib.metadata import metadata

import pytest
from click.testing import CliRunner
from werkzeug.serving import BaseWSGIServer

import ghostgames_env as gg
from ghostgames_experiments.cli import main
from ghostgames_experiments.cli.catalogue import catalogue
from ghostgames_experiments.training.config import RunConfig
from helpers import GAME_NAMES, ROOT, command

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
every_game = pytest.mark.parametrize("name", [*GAME_NAMES, "shell_game"])
SPEED = json.loads((ROOT / "tests/samples/speed-format-1.json").read_bytes())
# Appended to a command, where the last value of a flag counts.
SMALL = {
    "train": ["--steps=1", "--evaluation-games=10"],
    "exploit": ["--steps=1", "--games=100"],
    "study": ["--games=40"],
    "tournament": ["--games=40"],
    "benchmark": ["--games=2"],
    "compare": ["--games=2"],
    "match": ["--games=20"],
    "dataset": ["--games=20"],
    "play": ["--no-browser"],
}


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def table_rows(page, heading):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    section = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    rows = [line for line in section.splitlines() if line.startswith("| `")]
    return [[cell.strip(" `") for cell in row.split("|")[1:-1]] for row in rows]


@pytest.mark.slow
@every_page
def test_code_and_commands_run_and_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    # test_speed.py runs the benchmark itself.
    monkeypatch.setattr("ghostgames_experiments.speed.measure.measure_speed", lambda *_: SPEED)
    monkeypatch.setattr(BaseWSGIServer, "serve_forever", BaseWSGIServer.server_close)
    for code in code_blocks(page, "python"):
        if file := re.match(r"# (\w+\.py)\n", code):
            (tmp_path / file[1]).write_text(code, encoding="utf-8")
        exec(code, {"__name__": "docs"})
    for line in "".join(code_blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "ghostgames":
            small = SMALL.get(arguments[0], []) if arguments[1:] else []
            result = CliRunner().invoke(main, arguments + small)
            assert result.exit_code == 0, result.output
        elif program == "make":  # these run the tests themselves, or a command that they run
            subprocess.run(["make", "--dry-run", *arguments], cwd=ROOT, check=True)
        else:  # test_packaging.py installs
            assert (program, arguments[0]) == ("pip", "install")
            extras = re.findall(r"\w+", arguments[1])
            assert set(extras) <= set(metadata("ghostgames").get_all("Provides-Extra"))
    for config in code_blocks(page, "toml"):
        if "[agents]" in config:
            (tmp_path / "config.toml").write_text(config, encoding="utf-8")
            command("tournament --config config.toml --games 2")
        elif config.startswith("game"):
            RunConfig.from_data(tomllib.loads(config))
    for target in re.findall(
        r'(?:\]\(|src=")(?!https:)([^)#"]+)', page.read_text(encoding="utf-8")
    ):
        assert (page.parent / target).exists()


@every_game
def test_the_table_of_options_is_the_codes(name):
    (game,) = (game for game in catalogue()["games"] if game["name"] == name)
    expected = [
        [o["name"], repr(o["default"]), o["allowed"], o["meaning"]] for o in game["options"]
    ]
    assert table_rows(f"{name}.md", "Options") == expected


def test_each_key_of_a_run_has_its_flag():
    keys = [entry for entry in fields(RunConfig) if entry.metadata]
    flags = {flag.name: flag.help for flag in main.commands["train"].params[1:]}
    for key in keys:
        if not isinstance(key.default, tuple | bool) and key.name != "algorithm":
            shown = flags[key.name].partition("[default: ")[2].rstrip("]").rpartition(" ")[2]
            assert (type(key.default)(shown) if shown else None) == key.default
        assert key.name in flags or key.name == "stages"


@every_game
def test_the_table_of_blocks_is_the_codes(name):
    documented = {}
    for block, bounds, shape, _ in table_rows(f"{name}.md", "Observation layout"):
        start, stop = map(int, bounds.split(":"))
        assert math.prod(map(int, re.findall(r"\d+", shape))) == stop - start
        documented[block] = slice(start, stop)
    assert documented == gg.load(name).observation_layout


@every_game
def test_every_position_key_is_documented(name):
    keys = {key for row in table_rows(f"{name}.md", "Positions") for key in row[0].split("`, `")}
    assert keys == set(gg.load(name).new_state().position())


@pytest.mark.slow
@pytest.mark.parametrize("row", table_rows("results.md", "Matches"), ids=lambda row: row[0])
def test_the_matches_figures_come_from_their_command(row):
    line, stated = row
    printed = command(f"match {line} --games 4000 --seed 2026 --no-luck --json").stdout
    # Another BLAS may tip a near tie.
    rate = float(stated.partition("%")[0])
    assert 100 * json.loads(printed)["agents"][0]["win_rate"] == pytest.approx(rate, abs=0.3)
