import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

from ghostgames_experiments import match, tournament
from helpers import STAMP, command, run_python
from spooky_helpers import stairs
from tournament_agents import Mumbling
from tournament_helpers import SAMPLES, SHORT, rounds_played, without_rounding


@pytest.mark.slow
def test_after_a_kill_the_same_command_plays_only_what_is_missing():
    line = f"{SHORT} tournament_agents:Doomed tournament_agents:noisy --games 24000 --json"
    env = os.environ | {"FATAL": "4", "PYTHONPATH": os.pathsep.join(sys.path)}
    killed = run_python("-m", "ghostgames_experiments", *line.split(), env=env, check=False)
    assert (killed.returncode, rounds_played()) == (-9, 4)
    resumed = json.loads(command(line).stdout)
    assert (
        rounds_played() == 3
    )  # the two that were missing, and one to show that `noisy` is the same
    assert resumed == json.loads(command(f"{line} --out unbroken").stdout)
    assert rounds_played() == 5

    (folder,) = Path("runs").iterdir()
    (folder / "results.json").unlink()
    cut, altered, *_ = sorted(folder.glob("rounds/*"))
    cut.write_bytes(cut.read_bytes()[:100])
    altered.write_text(altered.read_text().replace('"truncated": 0', '"truncated": 1'))
    assert json.loads(command(line).stdout) == resumed
    assert rounds_played() == 3


def test_an_agent_that_has_changed_plays_again_and_the_others_do_not(caplog):
    weights = np.zeros(26)

    def learner(observation, mask):
        return np.where(mask, weights, -np.inf).argmax(axis=1)

    agents = [learner, "tournament_agents:Doomed", "random"]
    before = tournament(stairs(2, steps=6), agents, record=range(8), out="out")
    records = [path.read_text() for path in sorted(Path("out/games").glob("0v2*"))]
    assert rounds_played() == 2
    weights[3] = 1
    after = tournament(stairs(2, steps=6), agents, out="out")
    assert rounds_played() == 1
    assert before != after == tournament(stairs(2, steps=6), agents)
    assert records != [path.read_text() for path in sorted(Path("out/games").glob("0v2*"))]
    assert "Playing learner, tournament_agents:Doomed and 1 more again" in caplog.text


def test_the_earlier_results_are_kept_as_a_folder_of_their_own(monkeypatch):
    def play(agent, out):
        return tournament(stairs(2, steps=6), {"mine": agent, "rival": "greedy"}, 100, out=out)

    first = play("random", "out")
    assert play("greedy", "out") != first
    assert json.loads(Path("out/earlier/1/results.json").read_text()) == first
    monkeypatch.delattr("ghostgames_experiments.tournaments.playing._play_round")
    assert play("random", "out/earlier/1") == first
    play("greedy", "out")
    assert [path.name for path in Path("out/earlier").iterdir()] == ["1"]


def test_another_agent_under_one_name_gets_a_default_folder_of_its_own():
    def play(agent, out=""):
        Path("t.toml").write_text(f'[agents]\nmine = "{agent}"\nrival = "greedy"')
        line = f"tournament spooky_stairs --config t.toml --games 2000 --no-luck --json {out}"
        return json.loads(command(line).stdout)

    first, second = play("forgetful:miss=0"), play("forgetful:miss=0.01")
    assert first["payoff"] != second["payoff"] == play("forgetful:miss=0.01", "--out new")["payoff"]
    assert play("forgetful:miss=0") == first
    saved = [json.loads(path.read_text()) for path in Path("runs").rglob("results.json")]
    assert saved in ([first, second], [second, first])


def test_a_mended_agent_fills_the_gaps_in_the_default_folder(monkeypatch):
    line = f"{SHORT} tournament_agents:Doomed random tournament_agents:noisy"
    with monkeypatch.context() as broken:
        broken.setattr("tournament_agents.noisy", lambda observation, mask: 0)
        command(line, code=1)
    assert rounds_played() == 2
    command(line)
    assert (rounds_played(), len(list(Path("runs").iterdir()))) == (1, 1)


def test_no_agent_is_asked_for_more_moves_than_its_games_have():
    agent = Mumbling(stairs(2, steps=4))
    for _ in range(2):
        result = tournament(agent.game, [agent, "random"], 10, out="out")
        assert result["payoff"][0][1]["invalid_replies"] == agent.invalid_replies - 1000


def test_out_may_be_under_the_home_folder_and_hold_litter(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    for play in (match, tournament):
        folder = tmp_path / "home" / play.__name__
        folder.mkdir(parents=True)
        (folder / ".DS_Store").touch()
        agents, out = ["greedy", "random"], f"~/{play.__name__}"
        play(stairs(2, steps=4), agents, 4, record=np.arange(2), out=out)
        assert len(list(folder.rglob("*game-*.json"))) == 2
    assert not Path("~").exists()


def test_a_folder_serves_one_tournament_and_one_process():
    command(f"{SHORT} greedy random --games 10 --out out")
    before = {file: file.read_bytes() for file in Path("out").rglob("*.*")}
    for change, message in {
        "greedy random --games 10 --seed 1": "holds results for seed=0, not 1",
        "greedy random --games 10 -o disk_swap=true": "for disk_swap=False, not True",
        "greedy forgetful --games 10": "agents=['greedy', 'random'], not ['greedy', 'forgetful']",
    }.items():
        assert message in command(f"{SHORT} {change} --out out", code=1).stderr
    assert "for kind='tournament'" in command("benchmark greedy --out out", code=1).stderr
    with FileLock("out/.lock"):
        refused = command(f"{SHORT} greedy random --games 10 --out out", code=1)
    assert "another process is playing" in refused.stderr
    assert before == {file: file.read_bytes() for file in Path("out").rglob("*.*")}
    Path("out/plan.json").write_text('{"format": 2}')
    assert "upgrade" in command(f"{SHORT} greedy random --out out", code=1).stderr


STORED = {
    "tournament-format-1": (f"{SHORT} greedy random --games 20", "tournament-04cce883"),
    "tournament-rounds-format-2": (
        f"{SHORT} tournament_agents:Mumbling tournament_agents:Doomed --games 20",
        "tournament-00000000",
    ),
}


@pytest.mark.parametrize("is_default", [False, True])
@pytest.mark.parametrize("sample", STORED)
def test_a_stored_folder_gives_its_results_again(sample, is_default):
    line, default = STORED[sample]
    folder = Path("runs", default) if is_default else Path("out")
    shutil.copytree(SAMPLES / sample, folder)
    stored = json.loads((folder / "results.json").read_text())
    result = json.loads(command(f"{line} --json" + " --out out" * (not is_default)).stdout)
    assert not (folder / "earlier").exists()
    if "lead" not in stored:
        result.pop("lead", None)
    for old, new in zip(*(each.get("suites", [each]) for each in (stored, result)), strict=True):
        assert new.pop("options").items() >= old.pop("options").items()
        old["shipped"] = new["shipped"] = None  # the leaderboard may grow
    assert result == without_rounding(stored | STAMP | {"kind": "tournament"})


def test_rounds_of_format_1_are_played_again_if_a_name_hides_another_agent():
    shutil.copytree(SAMPLES / "tournament-format-1", "out")
    stored = json.loads(Path("out/results.json").read_text())
    terms = stairs(2, steps=4), {"greedy": "guesser", "random": "random"}, 20
    assert tournament(*terms, out="out") == tournament(*terms)
    assert json.loads(Path("out/earlier/1/results.json").read_text()) == stored
