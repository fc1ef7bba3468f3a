"""What the benchmark counts and reports, and the soak. Nothing here asserts a speed."""

import json
import re
import runpy

import pytest

import ghostgames_env as gg
from ghostgames_experiments.results import print_result
from ghostgames_experiments.speed import learning, own_work, peers, scaling, timing
from ghostgames_experiments.speed import measure as bench
from helpers import ROOT, command, every_game, run_python

SOAK = runpy.run_path(str(ROOT / "tests/support/soak.py"))
STORED = json.loads((ROOT / "tests/samples/speed-format-1.json").read_text())


def keys_of(data, path=""):
    if isinstance(data, dict):
        return {path}.union(*(keys_of(value, f"{path}/{key}") for key, value in data.items()))
    items = data if isinstance(data, list) else []
    return {path}.union(*(keys_of(item, path) for item in items))


@pytest.fixture(autouse=True)
def briefly(monkeypatch):
    monkeypatch.setattr(timing, "SECONDS_PER_MEASUREMENT", 1e-9)
    monkeypatch.setattr(learning, "_TABLES", 32)
    monkeypatch.setattr(learning, "_ROLLOUT", 256)
    monkeypatch.setattr(bench, "MANY_TABLES", 64)
    monkeypatch.setattr(bench, "SHARE_TABLES", [32])
    monkeypatch.setattr(scaling, "TABLE_COUNTS", (1, 1000, 10_000))


@pytest.mark.slow
def test_bench_reports_every_kind_of_work_beside_its_peer(capsys, monkeypatch):
    monkeypatch.setattr("ghostgames_experiments.speed.start_up._FIRST_GAME", "import sys")
    report = json.loads(command("bench --repeats 1 --peers --scaling --start-up --json").stdout)
    results = report["results"]
    assert [r["work"] for r in results] == ["playouts", "batch steps", "AEC loop"] * 2 + [
        "playouts"
    ]
    casper, peer = (results[index]["decisions_per_second"]["median"] for index in (3, -1))
    assert results[3]["ratio_to_peer"]["median"] == pytest.approx(casper / peer)
    for row in report["comparisons"]:
        ours, beside = (row[side]["decisions_per_second"]["median"] for side in ("ours", "beside"))
        assert row["ratio"]["median"] == pytest.approx(ours / beside)
    assert {"OpenSpiel maedn", "PettingZoo connect_four_v3", "sb3-contrib RecurrentPPO"} < {
        row["beside"]["game"] for row in report["comparisons"]
    }
    assert [0 < row["share"]["median"] < 1 for row in report["environment_shares"]] == [True] * 2
    _, thousand, ten_thousand = (row["bytes"] for row in report["scaling"][:3])
    assert ten_thousand == pytest.approx(10 * thousand, rel=0.05)
    assert keys_of(STORED) <= keys_of(report)
    print_result(report)
    printed = capsys.readouterr().out
    assert re.search(r"casper +AEC loop +1 +[\d,]+", printed)
    assert "ghostgames --help" in printed


def test_both_sides_count_decisions_and_not_chance_steps(monkeypatch):
    env = gg.casper_v0.env()
    decisions, _ = own_work.aec_games(env)()
    record = env.record()
    assert decisions == len(record.history) - 1 - record.state().position()["turns"]

    states, maedn = [], peers._maedn()

    class Watched:
        observation_tensor_size = maedn.observation_tensor_size

        def new_initial_state(self):
            states.append(maedn.new_initial_state())
            return states[-1]

    monkeypatch.setattr(peers, "_maedn", Watched)
    for work in (peers.maedn_playouts(), peers.maedn_steps()):
        decisions, _ = work.burst()
        assert 2 * decisions == len(states[-1].history())  # in maedn, each roll has one decision


def test_both_recurrent_learners_have_the_same_network(monkeypatch):
    def note_the_network(algorithm, policy, env, **settings):
        networks.append(algorithm(policy, env, **settings | {"batch_size": 32}).policy)

    game = gg.load("spooky_stairs")
    networks = [learning.core_trainer(game).network]
    monkeypatch.setattr(learning, "_rollouts", note_the_network)
    learning.peer_recurrent(game)
    ours, theirs = (sorted(weights.shape for weights in each.parameters()) for each in networks)
    assert ours == theirs


@pytest.mark.slow
def test_the_soak_runs_in_forked_and_spawned_workers():
    printed = run_python(ROOT / "tests/support/soak.py", "--decisions", 400_000).stdout
    assert printed.count("all checks held") == 2


@every_game
def test_the_soak_notices_a_broken_rule(name, monkeypatch):
    step = gg.Batch.step

    def faulty(batch, actions):
        result, states = step(batch, actions), batch._tables.states
        if name == "casper":
            states["discs"][5, 0, :3] = 30
        else:
            states["figures"][5, :2] = 0
        return result

    monkeypatch.setattr(gg.Batch, "step", faulty)
    with pytest.raises(AssertionError, match="does not hold"):
        SOAK["soak"](gg.load(name), seed=0, steps=1, threads=1)
