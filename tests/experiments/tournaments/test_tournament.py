import base64
import csv
import json
import os
import random
import re
import shlex
import shutil
import threading
import tracemalloc
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from filelock import FileLock
from rich.console import Console

import ghostgames_env as gg
from ghostgames_experiments import benchmark, match, plot, print_result, tournament
from ghostgames_experiments.benchmarks.report import leaderboard_table
from ghostgames_experiments.benchmarks.suites import SUITES, leaderboard
from ghostgames_experiments.matches.tally import Tally
from ghostgames_experiments.tournaments.standings import Standings
from ghostgames_experiments.tournaments.wording import payoff_table, warnings_of
from helpers import ROOT, Recorder, command, first_legal, run_python
from spooky_helpers import stairs

SHORT = "tournament spooky_stairs -o steps=4"
SAMPLES = ROOT / "tests/samples"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ROUND_LOG", str(tmp_path / "log"))


@pytest.fixture
def no_plots(monkeypatch):
    """They take longer than a tiny tournament."""
    monkeypatch.setattr("ghostgames_experiments.tournaments.plots.as_svg", lambda *_: b"")


def rounds_played():
    count = len(Path("log").read_text()) if Path("log").exists() else 0
    Path("log").unlink(missing_ok=True)
    return count


def names_of(lineup):
    return [agent["name"] for agent in lineup["agents"]]


@pytest.mark.parametrize(("players", "count"), [(2, 6), (3, 16), (4, 13)])
def test_each_line_up_is_its_match_and_the_tables_add_up(players, count):
    game = stairs(players, steps=6, max_turns=9)
    agents = ["random", "greedy", "forgetful:miss=0.5", "credulous"]
    result = tournament(game, agents, games=100, seed=3)
    assert len({tuple(sorted(names_of(lineup))) for lineup in result["lineups"]}) == count
    wins, seats = dict.fromkeys(agents, 0), dict.fromkeys(agents, 0)
    for lineup in result["lineups"]:
        alone = match(game, names_of(lineup), games=100, seed=3)
        for entry in alone["agents"]:
            del entry["recall"]
            wins[entry["name"]] += entry["wins"]
            seats[entry["name"]] += alone["games"]
        assert lineup == {key: alone[key] for key in lineup}
    assert result["truncated"] == result["games"] - sum(wins.values()) > 0
    assert any("truncated" in warning for warning in warnings_of(result))
    for row in result["standings"]:
        assert row["win_rate"] == pytest.approx(wins[row["name"]] / seats[row["name"]])
        assert np.mean([seat["win_rate"] for seat in row["seats"]]) == pytest.approx(
            row["win_rate"]
        )
    ratings = [row["rating"] for row in result["standings"]]
    assert ratings == sorted(ratings, reverse=True)
    assert sum(ratings) == pytest.approx(0, abs=0.01)
    against = match(game, ["random", *["greedy"] * (players - 1)], games=100, seed=3)["agents"]
    assert result["payoff"][0][1]["wins"] == against[0]["wins"] < result["payoff"][1][0]["wins"]
    assert [row[number] for number, row in enumerate(result["payoff"])] == [None] * 4


def test_results_by_seat_show_the_exact_worth_of_moving_first():
    result = tournament(stairs(2, steps=4, first_player=1), ["optimal", "optimal"], games=20_000)
    assert [agent["name"] for agent in result["agents"]] == ["optimal", "optimal #2"]
    for seats in (result["seats"], *(row["seats"] for row in result["standings"])):
        assert (
            seats[1]["ci95"][0] < 0.6229449312 < seats[1]["ci95"][1] < seats[1]["ci95"][0] + 0.025
        )


def standings_of(rates, blocks):
    standings, entries = Standings(list("abcd"), 2, luck=False), np.array([[0, 1], [1, 0]] * blocks)
    for pair, rate in rates.items():
        first_wins = np.arange(2 * blocks) // 2 < rate * blocks
        returns = np.where((entries == 0) == first_wins[:, None], 1.0, -1.0)
        tally = Tally.of_games(np.arange(2 * blocks) // 2, entries, returns, 0 * returns, 0)
        standings.add(pair, tally, 2 * blocks)
    return standings


def test_a_cycle_is_reported_in_its_order_but_only_beyond_doubt():
    rates = {(0, 1): 0.35, (0, 2): 0.65, (1, 2): 0.35, (0, 3): 0.9, (1, 3): 0.9, (2, 3): 0.9}
    cycle = standings_of(rates, 100).cycle()
    assert len(cycle) == 3
    assert "".join(cycle) in "acbac"
    assert standings_of(rates, 20).cycle() is None
    assert standings_of(rates | {(0, 2): 0.35}, 100).cycle() is None
    result = tournament(stairs(2, steps=4), ["random", "greedy"], 10) | {"cycle": ["x", "y", "z"]}
    assert any("x beats y beats z beats x" in warning for warning in warnings_of(result))


def test_ratings_are_on_elos_scale_and_have_no_interval_if_an_agent_never_won():
    level = {(0, 1): 0.5, (2, 3): 0.5}
    rates = level | dict.fromkeys([(0, 2), (0, 3), (1, 2), (1, 3)], 10 / 11)
    ratings = [row["rating"] for row in standings_of(rates, 1100).table()]
    assert ratings == pytest.approx([200, 200, -200, -200], abs=1)
    unbeaten = standings_of(dict.fromkeys(rates, 1) | level, 100).table()
    assert [row["rating_ci95"] for row in unbeaten] == [None] * 4


def test_the_result_is_the_same_however_the_work_is_split_and_if_a_worker_dies(monkeypatch):
    agents = {
        "function": "tournament_agents:noisy",
        "own generator": "tournament_agents:Stubborn",
        "doomed": "tournament_agents:Doomed",
        "file": SAMPLES / "run-format-1",
        "lambda": lambda observation, mask: mask.argmax(axis=1),
    }
    alone = tournament(stairs(2, steps=4), agents, games=5000)
    assert rounds_played() == 8
    monkeypatch.setenv("FATAL", "3")
    assert tournament(stairs(2, steps=4), agents, games=5000, jobs=2) == alone
    assert rounds_played() > 8


def test_after_a_kill_the_same_command_plays_only_what_is_missing(no_plots):
    line = f"{SHORT} tournament_agents:Doomed tournament_agents:noisy --games 24000 --json"
    env = os.environ | {"FATAL": "4", "PYTHONPATH": str(ROOT / "tests/support")}
    killed = run_python("-m", "ghostgames_experiments", *line.split(), env=env, check=False)
    assert (killed.returncode, rounds_played()) == (-9, 4)
    resumed = json.loads(command(line).stdout)
    assert rounds_played() == 2
    assert resumed == json.loads(command(f"{line} --out unbroken").stdout)
    assert rounds_played() == 5

    (folder,) = Path("runs").iterdir()
    cut, altered, *_ = sorted(folder.glob("rounds/*"))
    cut.write_bytes(cut.read_bytes()[:100])
    altered.write_text(altered.read_text().replace('"truncated": 0', '"truncated": 1'))
    assert json.loads(command(line).stdout) == resumed
    assert rounds_played() == 2


def test_an_agent_that_has_changed_plays_again_and_the_others_do_not(no_plots, caplog):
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
    assert "Playing learner, random again" in caplog.text


def by_numpy(observation, mask):
    return np.where(mask, np.random.random(mask.shape), -1).argmax(axis=1)  # noqa: NPY002


def by_python(observation, mask):
    return [random.choice(np.flatnonzero(row)) for row in mask]


def by_torch(observation, mask):
    return torch.multinomial(torch.tensor(mask).float(), 1)[:, 0]


@pytest.mark.parametrize("agent", [by_numpy, by_python, by_torch])
def test_a_function_may_use_global_randomness_which_is_seeded_and_then_put_back(agent):
    def play(seed):
        return tournament(stairs(2, steps=6), [agent, first_legal], 60, seed)["lineups"]

    def states():
        return random.getstate(), np.random.get_state()[2], torch.get_rng_state().tolist()  # noqa: NPY002

    first = play(1)
    agent(None, np.ones((3, 3), bool))
    before = states()
    assert play(1) == first != play(2)
    assert states() == before


def test_a_match_leaves_the_global_generators_to_its_caller():
    def wins(seed):
        np.random.seed(seed)  # noqa: NPY002
        return match("spooky_stairs", [by_numpy, "random"], 400, luck=False)["agents"]

    assert wins(1) == wins(1) != wins(2)


def test_an_agent_that_cannot_be_repeated_is_warned_of_and_its_results_are_not_reused(no_plots):
    rng = np.random.default_rng()

    def loose(observation, mask):
        return np.where(mask, rng.random(mask.shape), -1).argmax(axis=1)

    def wins():
        with pytest.warns(UserWarning, match="'loose' played the same games differently"):
            return tournament(stairs(2), [loose, "random"], games=4000, out="out")["lineups"]

    assert wins() != wins()


@pytest.mark.parametrize("agent", ["saved/value.json", "value:checkpoint=saved/value.json"])
def test_an_agents_file_is_read_once_at_the_start(agent):
    def remove_the_file(done, total):
        shutil.rmtree("saved", ignore_errors=True)

    shutil.copytree(SAMPLES / "checkpoints-format-1", "saved")
    agents = [agent, "random", "runner"]
    result = tournament("casper", agents, 2, luck=False, progress=remove_the_file)
    assert (result["games"], result["failures"]) == (6, [])


def test_an_agent_that_can_no_longer_be_built_fails_alone():
    class Fragile(Recorder):
        builds = iter(range(5))

        def __init__(self, game):
            super().__init__()
            next(self.builds)

    result = tournament(stairs(2, steps=4), [Fragile, "random", "greedy"], games=4)
    assert [failure["lineup"] for failure in result["failures"]] == [["Fragile", "greedy"]]
    assert [row["name"] for row in result["standings"]] in (
        ["greedy", "random"],
        ["random", "greedy"],
    )


@pytest.mark.parametrize(
    ("fault", "message"), [("raise", "raised KeyError('oops') at"), ("cheat", "illegal action")]
)
def test_a_faulty_agent_is_named_with_its_seed_and_the_others_results_stand(
    fault, message, no_plots
):
    faulty, terms = (
        f"tournament_agents:Faulty:fault={fault}",
        "--games 14400 --seed 2 -o first_player=0",
    )
    ran = command(f"{SHORT} greedy {faulty} random {terms} --out out", code=1)
    assert f"{faulty} failed in the line-up" in ran.stdout
    result = json.loads(Path("out/results.json").read_text())
    sound = json.loads(command(f"{SHORT} greedy random {terms} --json").stdout)
    assert result["standings"] == sound["standings"]
    assert sound["lineups"][0] in result["lineups"]
    assert result["failures"]
    assert len(result["failures"]) + len(result["lineups"]) == 3
    for failure in result["failures"]:
        assert (failure["agent"], failure["seed"]) == (faulty, 2)
        assert message in failure["error"]
        again = command(failure["command"].removeprefix("ghostgames "), code=1)
        assert failure["error"] in again.stdout


def test_an_agent_with_no_result_has_no_row_or_column_in_the_payoff_table():
    agents = {"broken": lambda o, m: 0, "a": "greedy", "b": "random"}
    table = payoff_table(tournament(stairs(2, steps=4), agents, games=200))
    assert [row[0] for row in table.rows] == ["1. a", "2. b"]
    assert len(table.headers) == 3


def test_if_every_line_up_fails_there_is_still_a_report():
    result = tournament(stairs(2, steps=4), ["random", lambda o, m: 0], games=2, out="out")
    assert (result["standings"], result["games"], len(result["failures"])) == ([], 0, 1)
    assert "tournament(..., games=2, seed=0)" in Path("out/report.html").read_text(encoding="utf-8")
    with pytest.raises(ValueError, match="every line-up failed"):
        plot(result)


@pytest.mark.filterwarnings("error")
def test_odd_names_leave_the_plots_whole():
    tournament(stairs(2, steps=4), {"a\uffff": "random", "名前" * 200: "greedy"}, 4, out="out")
    for svg in re.findall(r'base64,([^"]+)', Path("out/report.html").read_text(encoding="utf-8")):
        assert "a" in "".join(ElementTree.fromstring(base64.b64decode(svg)).itertext())


def test_a_narrow_terminal_gets_wide_tables_in_parts(monkeypatch, capsys):
    result = tournament(stairs(2, steps=4), ["random"] * 4, games=4)
    monkeypatch.setattr(
        "ghostgames_experiments.reporting.terminal._console", lambda: Console(width=80)
    )
    print_result(result)
    printed = capsys.readouterr().out
    assert printed.count("(") == printed.count(")") == len(re.findall(r"\([^(\n]+\)", printed)) > 30


def test_a_folder_serves_one_tournament_and_one_process(no_plots):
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


class Unpicklable(Recorder):
    def __init__(self):
        super().__init__()
        self.lock = threading.Lock()


ONE_OBJECT = Recorder()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"agents": [ONE_OBJECT, ONE_OBJECT]}, "the very object of another"),
        ({"agents": ["random", Unpicklable()], "jobs": 2}, "'Unpicklable' cannot be pickled"),
        ({"agents": {"a\x1b[31m": "random", "b": "random"}}, "one line of at most"),
        ({"agents": {1: "random", 2: "random"}}, "an agent's name must be some text"),
        ({"agents": "random"}, "a list or dict of 2 to 100 agents"),
    ],
)
def test_bad_agents_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        tournament(stairs(2, steps=4), games=2, **arguments)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts, self.sources = set(), [], []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.sources += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.filterwarnings("error")
def test_the_files_agree_with_the_result_and_names_stay_text():
    names = ["<script>alert(1)</script>", '=1+1,"x"', " @SUM(A1)", "1-2", "Zoë $\\frac$ 幽霊 [red]"]
    result = tournament(stairs(2, steps=4), dict.fromkeys(names, "random"), games=40, out="out")
    assert json.loads(Path("out/results.json").read_text()) == result
    shown = {name: "'" * (0 < number < 4) + name for number, name in enumerate(names)}
    tables = {}
    for table in ("standings", "payoff", "lineups"):
        assert Path(f"out/{table}.csv").read_bytes().startswith(b"\xef\xbb\xbf")
        with Path(f"out/{table}.csv").open(encoding="utf-8-sig", newline="") as file:
            tables[table] = list(csv.DictReader(file))
        assert {row["agent"] for row in tables[table]} == set(shown.values())
    for row, standing in zip(tables["standings"], result["standings"], strict=True):
        assert (row["agent"], float(row["rating"])) == (shown[standing["name"]], standing["rating"])
        assert float(row["seat_1_high"]) == standing["seats"][1]["ci95"][1]
    assert (tables["payoff"][5]["agent"], tables["payoff"][5]["against"]) == (
        shown[names[1]],
        "' @SUM(A1)",
    )
    assert (
        float(tables["payoff"][5]["corrected"]) == result["payoff"][1][2]["corrected"]["win_rate"]
    )

    page = Page(Path("out/report.html").read_text(encoding="utf-8"))
    assert "script" not in page.tags
    assert set(names) < set(page.texts)
    assert all(source.startswith("data:") for source in page.sources)
    plots = [
        base64.b64decode(source.split(",")[1]) for source in page.sources if "svg" in source[:20]
    ]
    assert len(plots) == 3
    assert set(names) < set(ElementTree.fromstring(plots[0]).itertext())


CONFIG = """\
game = "spooky_stairs"
games = 20

[agents]
"Zoë" = "greedy"
"幽霊" = "random"

[options]
steps = 4
"""


@pytest.mark.parametrize("saved", [CONFIG, "\ufeff" + CONFIG.replace("\n", "\r\n")])
def test_a_config_as_people_save_it_gives_the_same_as_python(saved, no_plots):
    Path("größe.toml").write_bytes(saved.encode())
    printed = json.loads(command("tournament --config größe.toml --seed 4 --json").stdout)
    assert printed == tournament(stairs(2, steps=4), {"Zoë": "greedy", "幽霊": "random"}, 20, 4)
    table = command("tournament --config größe.toml --seed 4").stdout
    assert re.search(rf"Zoë .* {printed['payoff'][0][1]['win_rate']:.1%} ", table)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (CONFIG.replace("games", "gmaes"), "'gmaes'. Did you mean 'games'?"),
        (CONFIG.replace("steps", "stesp"), "'stesp'. Did you mean 'steps'?"),
        (CONFIG.replace("games", "players"), "players belongs under [options]"),
        (CONFIG + "seed = 1", "put it above [options]"),
        (CONFIG.replace('"Zoë"', "seed"), "put it above [agents]"),
        (CONFIG.replace('"Zoë"', "v1.5"), "put a name with a dot in quotes"),
        (CONFIG.replace("20", '"20"'), "games must be a whole number"),
        (CONFIG + "#" * 1_000_000, "larger than the limit of 1,000,000 bytes"),
    ],
    ids=range(8),
)
def test_a_mistake_in_a_config_is_named(config, message):
    Path("t.toml").write_text(config, encoding="utf-8")
    assert message in command("tournament --config t.toml", code=1).stderr


def test_memory_does_not_grow_with_the_games():
    def peak(games):
        tracemalloc.start()
        tournament(stairs(2, steps=3), [first_legal, "random"], games, luck=False)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(2)
    assert peak(12 * 4800) < peak(2 * 4800) + 100_000


def without_rounding(data):
    return json.loads(json.dumps(data), parse_float=lambda text: pytest.approx(float(text)))


@pytest.mark.parametrize("kind", ["tournament", "benchmark"])
def test_a_stored_folder_of_format_1_opens_without_playing_again(kind, no_plots, monkeypatch):
    shutil.copytree(SAMPLES / f"{kind}-format-1", "out")
    stored = json.loads(Path("out/results.json").read_text())
    monkeypatch.delattr("ghostgames_experiments.tournaments.playing._play_round")
    lines = {
        "tournament": f"{SHORT} greedy random --games 20",
        "benchmark": "benchmark greedy --suite memory-v0 --games 20",
    }
    result = json.loads(command(f"{lines[kind]} --out out --json").stdout)
    for suite in (*stored.get("suites", ()), *result.get("suites", ())):
        del suite["shipped"]  # the leaderboard may grow
    assert result == without_rounding(stored)


def test_the_benchmark_gives_a_shipped_agent_its_line_of_the_leaderboard():
    (suite,) = benchmark("forgetful:miss=1", "memory")["suites"]
    (row,) = (row for row in suite["shipped"] if row["name"] == "forgetful:miss=1")
    assert suite["standard"]
    assert {key: suite[key] for key in row} == without_rounding(row)
    rates = [opponent["corrected"]["win_rate"] for opponent in suite["opponents"]]
    assert suite["score"]["win_rate"] == pytest.approx(np.mean(rates))


def test_the_docs_hold_the_suites_and_the_leaderboard():
    page = (ROOT / "docs/benchmark.md").read_text(encoding="utf-8")
    for name, suite in SUITES.items():
        opponents = ", ".join(f"`{opponent}`" for opponent in suite.opponents)
        assert re.search(rf"`{name}` .* \| {opponents} \| {suite.games:,} \| {suite.seed} \|", page)
        section = page.partition(f"\n### {name}\n")[2].partition("\n### ")[0]
        rows = [line.strip("| ").split(" | ") for line in section.splitlines()[3:]]
        table = leaderboard_table(name, leaderboard()[name])
        assert rows == [[f"`{agent}`", *cells] for agent, *cells in table.rows]
        assert {row["games"] for row in leaderboard()[name]} == {suite.games}


def test_a_trial_is_marked_and_set_beside_the_shipped_agents_in_every_suite_it_can_play():
    printed = command("benchmark optimal --games 10").stdout
    assert re.search(r"^> optimal +\d", printed, re.MULTILINE)
    assert re.search(r"^recurrent +\d", printed, re.MULTILINE)
    assert "A trial of 10 games" in printed
    assert re.findall(r"Skipped (\S+):", printed) == ["bluffing-v0", "casper-v0"]
    perfect = shlex.quote("helpers:Recorder:recall=perfect")
    assert "(perfect recall)" in command(f"benchmark {perfect} --suite memory --games 2").stdout


def test_an_agent_that_fails_a_suite_gets_no_score():
    (suite,) = benchmark(lambda observation, mask: mask.argmin(axis=1), "memory", games=2)["suites"]
    assert (suite["score"], len(suite["failures"])) == (None, 4)


def test_the_games_are_as_the_suites_say():
    assert [suite.game for suite in SUITES.values()] == [
        gg.load("spooky_stairs-v0", players=2),
        gg.load("spooky_stairs-v0", players=2, secret_swaps=True),
        gg.load("casper-v0", players=2),
    ]
