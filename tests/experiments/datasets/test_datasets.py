import json
import re
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest
from polars.testing import assert_frame_equal

import ghostgames_env as gg
from ghostgames_agents import solve
from ghostgames_env.engine import InputError
from ghostgames_env.utils.errors import PlayError
from ghostgames_experiments import dataset, study_bluffing, study_memory
from ghostgames_experiments.datasets import columns, decisions
from ghostgames_experiments.matches import schedule
from helpers import ROOT, STAMP, Recorder, command, every_option_set, plain_match, run_python
from scripted_models import Rambler
from spooky_helpers import FEINT, stairs

GAME = stairs(2, steps=7)
NO_FIVE_IN_TIME = gg.load("casper", players=2, max_turns=1, spinner=[[1, 2]] * 99 + [[5, 1]])
SAMPLE = ROOT / "tests/samples/dataset-format-1.parquet"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "games.parquet"


@pytest.fixture
def rows_of(out):
    def written(*arguments, **keywords):
        about = dataset(*arguments, **keywords, out=out)
        rows = pl.read_parquet(out)
        out.unlink()
        assert about["rows"] == len(rows)
        return rows

    return written


def decisions_in(record):
    state = record.state(0)
    for number in record.history:
        if state.current_player >= 0:
            yield state, number
        state.apply(number)


@every_option_set
def test_the_rows_are_the_decisions_of_the_same_match(name, options, rows_of, tmp_path):
    game = gg.load(name, **{"max_turns": 120} | options)
    agents = [Recorder(recall="perfect"), *["random"] * (game.players - 1)]
    rows = rows_of(game, agents, games=2, seed=5)
    plain_match(game, agents, games=2, seed=5, record=range(game.players), out=tmp_path / "match")
    for number in range(game.players):
        record, seats = gg.GameRecord.load(tmp_path / f"match/game-{number}.json"), set()
        played = rows.filter(game=number).iter_rows(named=True)
        for step, ((state, action), row) in enumerate(
            zip(decisions_in(record), played, strict=True)
        ):
            seat = state.current_player
            assert (row["step"], row["seat"], row["action"]) == (step, seat, action)
            assert (row["agent"], row["first"]) == (record.agents[seat], seat not in seats)
            assert row["observation"] == state.observation(seat).tolist()
            assert np.flatnonzero(row["mask"]).tolist() == state.legal_actions()
            assert row["return"] == record.returns[seat]
            assert row["truncated"] == (not any(record.returns))
            seats.add(seat)
    assert rows["game"].is_sorted()


@pytest.mark.parametrize("name", ["spooky_stairs", "casper"])
def test_the_truth_is_that_of_a_batch_with_the_blocks_dice(name, rows_of):
    game = gg.load(name, players=2, max_turns=50)
    rows, batch = rows_of(game, ["random", "random"], games=2, seed=3), game.batch(1, seed=3)
    batch.reset()
    assert rows["block"].unique().to_list() == [0]
    for truth, action in rows.filter(game=1).select("truth", "action").iter_rows():
        assert truth == batch.truth()[0].tolist()
        batch.step([action])


def test_groups_change_no_row(rows_of, monkeypatch):
    monkeypatch.setattr(schedule, "GAMES_PER_ROUND", 12)
    whole = rows_of(GAME, ["greedy", "random"], games=30)
    monkeypatch.setattr(decisions, "ROWS_PER_GROUP", 25)
    assert rows_of(GAME, ["greedy", "random"], games=30).equals(whole)
    assert whole["game"].unique().to_list() == list(range(30))
    assert (whole["block"] == whole["game"] // 2).all()


@pytest.mark.parametrize(
    "options", [{"secret_swaps": True, "disk_swap": True}, {"play_on": True}, {"preset": "tiny"}]
)
@pytest.mark.parametrize("view", ["none", "rivals_only"])
def test_the_belief_is_what_perfect_recall_would_show(options, view, rows_of):
    game = gg.load("spooky_stairs", **options)
    block = game.observation_layout["belief"]
    blind, shown = (
        rows_of(game, [Recorder(recall=recall)] * game.players, games=20)
        for recall in (view, "perfect")
    )
    assert not blind["observation"].to_numpy()[:, block].any()
    assert blind["belief"].to_numpy() == pytest.approx(shown["observation"].to_numpy()[:, block])


def test_regret_is_the_solvers_and_the_memory_studys(rows_of, tmp_path):
    agents = ["forgetful:miss=0.5", "optimal"]
    rows = rows_of(GAME, agents, games=100)
    assert rows.filter(agent="optimal")["regret"].max() < 1e-12
    worst = rows.sort("regret").row(-1, named=True)
    plain_match(GAME, agents, games=100, record=[worst["game"]], out=tmp_path / "match")
    record = gg.GameRecord.load(next((tmp_path / "match").iterdir()))
    values = [solve(GAME).action_values(state) for state, _ in decisions_in(record)][worst["step"]]
    assert worst["regret"] == pytest.approx(max(values.values()) - values[worst["action"]])

    greedy = rows_of(GAME, ["greedy", "optimal"], games=100).filter(agent="greedy")
    studied = study_memory(GAME, "greedy", games=100)["regret"]["all"]["per_decision"]["value"]
    assert greedy["regret"].mean() == pytest.approx(studied)


def test_feints_and_decoys_are_the_bluffing_studys(rows_of):
    game = stairs(2, steps=12, secret_swaps=True)
    rows = rows_of(game, ["bluffer", "reader"], games=60).filter(agent="bluffer")
    (studied,) = study_bluffing(game, ["bluffer"], games=60)["agents"]
    assert (rows["feint"] == (rows["action"] >= FEINT)).all()
    assert rows["feint"].sum() / (rows["action"] >= 8).sum() == pytest.approx(
        studied["feint_rate"]["value"]
    )
    could = ((rows["belief"].to_numpy()[:, ::4] < 0.1) & rows["mask"].to_numpy()[:, :4]).any(axis=1)
    assert 0 < rows["decoy"].sum() / could.sum() == pytest.approx(studied["decoy_rate"]["value"])


@pytest.mark.parametrize(
    ("game", "own"),
    [
        (GAME, ["belief", "regret"]),
        (stairs(2, steps=5, ghosts=2, cover_first=True), ["belief", "regret"]),
        (stairs(3, steps=5), ["belief"]),
        (stairs(2, steps=5, secret_swaps=True), ["belief", "feint", "decoy"]),
        (gg.load("casper", players=2, max_turns=20), []),
    ],
)
def test_a_column_is_there_only_where_it_applies(game, own, rows_of):
    rows = rows_of(game, ["random"] * game.players, games=2)
    assert rows.columns == [*columns.COMMON, "truth", *own]


def test_the_file_says_what_it_is_and_which_columns_were_hidden(out):
    about = dataset(GAME, ["greedy", "random"], games=3, seed=9, out=out)
    frame, schema = pd.read_parquet(out), pq.read_schema(out)
    assert len(frame) == about.pop("rows")
    assert about == frame.attrs == json.loads(pl.read_parquet_metadata(out)["ghostgames"])
    assert (about["format"], about["seed"], about["games"]) == (1, 9, 4)
    assert gg.load(about["game"], **about["options"]) == GAME
    hidden = [name for name, column in about["columns"].items() if column["hidden"]]
    assert hidden == ["return", "truncated", "truth", "regret"]
    assert hidden == [field.name for field in schema if field.metadata[b"hidden"] == b"true"]
    assert np.stack(frame["observation"]).shape == (len(frame), GAME.observation_size)


def test_format_1_is_still_what_is_written(out):
    about = pd.read_parquet(SAMPLE).attrs
    agents = [agent["name"] for agent in about["agents"]]
    game = gg.load(about["game"], **about["options"])
    dataset(game, agents, about["games"], about["seed"], out=out)
    assert_frame_equal(pl.read_parquet(out), pl.read_parquet(SAMPLE))
    assert pd.read_parquet(out).attrs.keys() == (about | STAMP).keys()


def test_two_objects_of_one_class_get_two_names(rows_of):
    one, other = Recorder(), Recorder()
    rows = rows_of(stairs(3, steps=5), [one, other, one], games=3)
    assert dict(rows["agent"].value_counts().rows()) == {
        "Recorder #1": len(one.rows),
        "Recorder #2": len(other.rows),
    }


def test_invalid_replies_are_counted(out):
    agent = Rambler(GAME)
    mine, rivals = dataset(GAME, [agent, "random"], games=4, out=out)["agents"]
    assert mine["invalid_replies"] == agent.invalid_replies > 0
    assert "invalid_replies" not in rivals


def test_the_command(out):
    line = "dataset casper heuristic random -o max_turns=30 --games 3 --out"
    assert "decisions of 4 games" in command(f"{line} {out}").stdout
    printed = json.loads(command(f"{line} {out.parent}/new/b.parquet --json").stdout)
    assert printed["rows"] == len(pl.read_parquet(out))
    before = out.read_bytes()
    assert "already exists" in command(f"{line} {out} --seed 1", code=1).output
    assert out.read_bytes() == before


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"out": "games.csv"}, "ends in .parquet"),
        ({"games": 0}, "games"),
        ({"agents": ["greedy", "gredy"]}, "gredy"),
        ({"agents": ["greedy"] * 3}, "2 players"),
        ({"game": NO_FIVE_IN_TIME, "games": 1}, "before anyone had"),
    ],
)
def test_bad_input_is_refused_and_leaves_no_file(changes, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        dataset(**{"game": GAME, "agents": ["random"] * 2, "out": "games.parquet"} | changes)
    assert not list(tmp_path.iterdir())


def test_a_run_shows_no_file_until_it_ends_and_never_replaces_anothers(out):
    def meanwhile(done, total):
        assert not any(out.parent.iterdir())  # so a kill leaves nothing
        dataset("spooky_stairs", ["greedy"] * 2, 2, out=out)

    with pytest.raises(
        InputError, match=f"another run wrote .* {re.escape(repr(str(out))[:-9])}-2"
    ):
        dataset("spooky_stairs", ["random"] * 2, 2, out=out, progress=meanwhile)
    files = out, out.with_stem(f"{out.stem}-2")
    assert [pl.read_parquet(file)["agent"][0] for file in files] == ["greedy", "random"]
    assert {*out.parent.iterdir()} == {*files}


def test_an_agent_that_fails_late_leaves_no_file(out, monkeypatch):
    monkeypatch.setattr(schedule, "GAMES_PER_ROUND", 2)
    agent = Recorder()
    with pytest.raises(PlayError):
        dataset(GAME, [agent, "random"], out=out, progress=lambda *_: setattr(agent, "act", None))
    assert not list(out.parent.iterdir())


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it has no resource module")
def test_three_times_the_rows_take_no_more_memory(tmp_path):
    def peak(games):
        code = (
            "import resource, ghostgames_experiments as x;"
            f"x.dataset('casper', ['random'] * 2, {games}, out='{games}.parquet');"
            "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
        )
        return int(run_python("-c", code, cwd=tmp_path).stdout)

    dataset("casper", ["random"] * 2, 2, out=tmp_path / "compiled.parquet")
    assert peak(2400) < 1.15 * peak(800)
