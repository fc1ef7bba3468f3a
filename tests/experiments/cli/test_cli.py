import json
import re
from pathlib import Path

import pytest

import ghostgames_env as gg
from ghostgames_experiments import match
from ghostgames_experiments.cli import main
from helpers import command, run_python


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_match_prints_what_the_function_returns():
    line = "match spooky_stairs greedy forgetful:miss=0.2 random --games 100 --seed 4 -o steps=9"
    game = gg.load("spooky_stairs", players=3, steps=9)
    expected = match(game, ["greedy", "forgetful:miss=0.2", "random"], games=100, seed=4)
    assert json.loads(command(f"{line} --json").stdout) == expected
    table = command(line).stdout
    assert "102 games in 17 duplicate blocks" in table
    for agent in expected["agents"]:
        assert re.search(
            rf"{agent['name']} +{agent['win_rate']:.1%} \({100 * agent['ci95'][0]:.1f} to", table
        )


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        ("spooky_stairs", "disk_swap=true", True),
        ("spooky_stairs", "disk_swap=False", False),
        ("spooky_stairs", "recall=none", "none"),
        ("spooky_stairs", "recall=None", "none"),
        ("spooky_stairs", "recall=None,perfect", ["none", "perfect"]),
        ("spooky_stairs", "recall=none,perfect", ["none", "perfect"]),
        ("spooky_stairs", 'recall=["perfect", "none"]', ["perfect", "none"]),
        ("casper", "sight=none", None),
        ("casper", "sight=None", None),
        ("casper", "sight=null", None),
        ("casper", "sight = 6", 6),
        ("casper", "spinner=[[1,4],[5,5]]", [[1, 4], [5, 5]]),
        ("casper", "spinner=(1,4),(5,5)", [[1, 4], [5, 5]]),
    ],
)
def test_option_values_as_people_type_them(name, option, value):
    printed = command(f"match {name} random random --games 2 --json -o '{option}'").stdout
    assert json.loads(printed)["options"][option.split("=")[0].strip()] == value


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("match kasper random random", "Did you mean 'casper'?"),
        ("match casper heurstic random", "Did you mean 'heuristic'?"),
        ("match casper greedy random", "plays spooky_stairs-v0, not casper-v0"),
        ("match casper random", "2 to 4 agents"),
        ("match casper random random -o players=3", "has 3 players but there are 2 agents"),
        ("match casper random random -o sigth=3", "Did you mean 'sight'?"),
        ("match casper random random -o sight=99", "from 0 to 34, not 99"),
        ("match casper random random -o sight=far", "from 0 to 34, not 'far'"),
        ("match casper random random -o sight=", "not ''"),
        ("match casper random random -o sight", "option must be NAME=VALUE, not 'sight'"),
        ("match casper random random -o spinner=[[1,4]", "not '[[1,4]'"),
        ("match casper random random -o sight=1 -o sight=2", "given twice"),
        ("match casper random random --games 0", "games must be"),
        ("match casper random random --seed -1", "seed must be"),
        ("match casper . random", "it is no training folder"),
        ("match casper expectimax:depth=3 random", "depth must be a whole number from 0 to 2"),
        ("match casper value:checkpoint=nowhere/x.json random", "there is no file x.json"),
        ("match casper recurrent random", "plays spooky_stairs-v0, not casper-v0"),
        ("exploit gredy", "Did you mean 'greedy'?"),
        ("exploit greedy --exact -o max_turns=5", "max_turns of at least 148"),
        ("exploit random", "give --game"),
        ("exploit greedy --game casper", "plays spooky_stairs-v0, not casper-v0"),
        ("exploit heuristic --exact", "is for spooky_stairs-v0"),
        ("exploit greedy --games 0", "games must be"),
        ("tournament", "name a game"),
        ("tournament casper random", "2 to 100 agents"),
        (f"tournament casper {'random ' * 101}", "2 to 100 agents"),
        (f"tournament casper {'random ' * 30} -o players=4", "28,275 line-ups of 4; the limit is"),
        (
            "tournament casper random runner heuristic --games 400000000",
            "the limit is 1,000,000,000",
        ),
        ("tournament casper random heurstic", "Did you mean 'heuristic'?"),
        ("tournament casper random runner --jobs 0", "jobs must be"),
        ("tournament casper random runner --jobs 2 --ray auto", "not both"),
        ("tournament casper random runner --ray local", "a running cluster's HOST:PORT"),
        ("tournament casper random runner --out /", "already in use"),
        ("tournament casper random runner --config none.toml", "there is no file none.toml"),
        ("tournament spooky_stairs random greedy -o players=3 --luck", "luck is measured in"),
        ("benchmark --games 5", "name an AGENT"),
        ("benchmark gredy", "Did you mean 'greedy'?"),
        ("benchmark greedy --suite memroy", "Did you mean 'memory-v2'?"),
        ("benchmark greedy --suite casper", "plays spooky_stairs-v0, not casper-v0"),
        ("benchmark greedy --games 0", "games must be"),
        ("train casper --out x --jobs 2", "give those too"),
        ("train casper --out x --seeds 1,1", "seeds must be all different"),
        ("train casper --out x --seeds 1-3000", "seeds must be a list of 1 to 1,000"),
        ("train casper --out x --seeds 1,2 --seed 3", "takes no --seed"),
        ("train casper --out x --seeds 1,2 --against gredy", "Did you mean 'greedy'?"),
        ("solve casper", "is for spooky_stairs-v0"),
        ("solve spooky_stairs -o players=3", "known for 2 players"),
        ("match spooky_stairs optimal random random", "known for 2 players"),
        ("match casper ./mine.py:Mine random", "write my_agent:Class"),
        ("match casper mine.py:Mine random", "write my_agent:Class"),
        ("study memory greedy -o secret_swaps=true", "Use the bluffing study"),
        ("study memory greedy --games 1000000 --out /dev/null/x", "Not a directory"),
        ("study memory greedy --out /", "already in use"),
        ("study bluffing bluffer --against heuristic", "plays casper-v0"),
        ("study sight --sight 40", "from 0 to 34"),
        ("demo --games 0", "games must be"),
        ("bench --threads 0", "threads must be"),
        ("bench --repeats 0", "repeats must be"),
    ],
)
def test_bad_input_gets_one_message(line, message):
    result = command(line, code=1)
    assert result.stdout == ""
    (error,) = result.stderr.splitlines()
    assert message in error
    assert not any(Path().iterdir())


@pytest.mark.slow
def test_a_users_own_agent_is_found_in_the_current_folder_and_may_print(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import ghostgames_env as gg\n"
        "class Mine(gg.Agent):\n"
        "    def __init__(self, game, motto):\n"
        "        print(motto)\n"
        "    def act(self, observation, mask, slot, first):\n"
        "        return mask.argmax(axis=1)\n"
    )
    name = "mine:Mine:motto=[red]:ghost:[/blue]"
    # With -P, Python itself leaves the folder off the path, as it does for an installed command.
    arguments = "-P", "-m", "ghostgames_experiments", "match", "casper", name, "random", "--games=2"
    assert json.loads(run_python(*arguments, "--json").stdout)["agents"][0]["name"] == name
    assert name in run_python(*arguments).stdout


def test_list_shows_every_game_option_and_agent():
    text, data = command("list").stdout, json.loads(command("list --json").stdout)
    for game in data["games"]:
        defaults = {option["name"]: option["default"] for option in game["options"]}
        assert defaults == gg.load(game["id"]).options
        assert all(name in text for name in [game["name"], *defaults])
    names = [agent["name"] for agent in data["agents"]]
    assert " ".join(names) == (
        "random balanced bluffer credulous equilibrium expectimax follower forgetful greedy "
        "guesser heuristic notepad optimal reader recurrent "
        "runner scout selfplay tracker unaided unsearched value"
    )
    assert "forgetful:miss=0.1" in text


def test_demo_trains_both_games_and_prints_intervals(tmp_path):
    printed = command("demo --steps 1 --games 20 --out kept").stdout
    rows = re.findall(r"^(\w+) +(\S+) +[\d.]+% \([\d.]+ to [\d.]+\)", printed, re.MULTILINE)
    assert {("spooky_stairs", "greedy"), ("casper", "heuristic"), ("casper", "random")} < set(rows)
    assert len(list(tmp_path.glob("kept/*/checkpoints/*.json"))) == 2


def test_solve_prints_the_value():
    value = json.loads(command("solve spooky_stairs -o steps=9 --json").stdout)["first_player_wins"]
    assert value == pytest.approx(0.5600765593, abs=1e-9)
    assert "0.6229449312" in command("solve spooky_stairs -o steps=4").stdout


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("games", [1, 60])
@pytest.mark.parametrize(
    "line",
    [
        "memory forgetful",
        "memory greedy -o players=4 -o max_turns=1",
        "bluffing bluffer 'user_agents:Picky:word=$^{_$'",
        "sight --sight 2",
    ],
)
def test_a_study_prints_and_writes_json_and_plots_without_overwriting(line, games, tmp_path):
    name, line = line.split()[0], f"study {line} --games {games}"
    assert "95% intervals" in command(line).stdout
    printed = json.loads(command(f"{line} --json").stdout)
    for folder in (tmp_path / f"runs/{name}-1", tmp_path / f"runs/{name}-2"):
        assert json.loads((folder / f"{name}.json").read_text()) == printed
        assert (folder / f"{name}.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ["", *main.commands, "study memory"])
def test_help_needs_no_heavy_import(name):
    done = run_python("-X", "importtime", "-m", "ghostgames_experiments", *name.split(), "--help")
    assert done.stdout.startswith("Usage: ghostgames")
    assert "numpy" not in done.stderr
