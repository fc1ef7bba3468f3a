"""Records of games, and their replays in words, as GIFs and as pages."""

import json
import random
import re
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from PIL import Image

import ghostgames_env as gg
from ghostgames_agents import solve
from ghostgames_experiments import match, replay, tournament
from helpers import (
    GYM_IDS,
    ROOT,
    Recorder,
    command,
    every_option_set,
    pettingzoo_module,
    played,
    sample,
    walk,
)
from spooky_helpers import ALL, FEINT, GHOST, SWAP, at, stairs

SAMPLE = ROOT / "tests/samples/record-format-1.json"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def reloaded(record):
    record.save("game.json")
    return gg.GameRecord.load("game.json")


def views_in(record):
    """What each mover saw."""
    state = record.state(0)
    for number in record.history:
        if state.current_player != gg.CHANCE:
            yield state.current_player, state.observation(state.current_player)
        state.apply(number)


def page_data(record, **more):
    replay(record, "page.html", **more)
    text = Path("page.html").read_text(encoding="utf-8")
    return json.loads(re.search(r'application/json">(.*?)</script>', text)[1])


@every_option_set
@pytest.mark.parametrize("from_position", [False, True])
def test_an_environments_game_replays_exactly(name, options, from_position):
    env, rng, seen = pettingzoo_module(name).env(**options), np.random.default_rng(0), []
    env.reset(seed=5)
    env.reset(options={"position": env.record().state().position()} if from_position else None)
    assert env.record().returns is None
    while not any(env.terminations.values()) and not any(env.truncations.values()):
        observation, *_ = env.last()
        seen.append(observation["observation"])
        env.step(sample(observation["action_mask"], rng))
    record = reloaded(env.record([f"Zoë {seat}" for seat in range(env.game.players)]))
    assert (record.game, record.agents[1]) == (env.game, "Zoë 1")
    assert (record.start is not None) == from_position
    assert np.array_equal([view for _, view in views_in(record)], seen)
    assert record.returns == list(env.rewards.values())


def test_a_states_record_starts_where_the_state_did():
    state = played(at(stairs(2), [3, 4, 5, 6]), 0, 0)
    assert reloaded(state.clone().record()).state().position() == state.position()
    *_, whole = walk(gg.load("casper", players=2), random.Random(0))
    assert reloaded(whole.record()) == whole.record() != state.record()


@pytest.mark.filterwarnings("ignore:.*illegal action")
def test_a_game_lost_by_an_illegal_action_says_so():
    env = gymnasium.make(GYM_IDS["casper"], players=3, seat=2, opponents="runner")
    _, info = env.reset(seed=0)
    env.step(info["action_mask"].argmin())
    record = reloaded(env.record())
    assert (record.agents, record.returns) == (("runner", "runner", "learner"), [0.5, 0.5, -1])
    assert replay(record).endswith("Seat 2 (learner) loses by an illegal action.")


def test_a_vector_environment_keeps_its_latest_finished_games():
    envs = gymnasium.make_vec(GYM_IDS["spooky_stairs"], 8, steps=6, keep_records=5)
    (_, info), rewards = envs.reset(seed=0), []
    for _ in range(20):
        _, reward, ended, _, info = envs.step(info["action_mask"].argmax(axis=1))
        rewards += reward[ended].tolist()
    records = envs.records()
    assert [record.returns[record.agents.index("learner")] for record in records] == rewards[-5:]
    with pytest.raises(ValueError, match="keep_records"):
        gg.sb3.make_vec_env("casper").records()


def test_a_matchs_records_are_the_games_that_it_counted_with_each_agents_view():
    watched = Recorder(recall="perfect")
    result = match(
        stairs(3, steps=6), [watched, "greedy", "random"], 12, record=range(12), out="out"
    )
    records = [gg.GameRecord.load(f"out/game-{number}.json") for number in range(12)]
    winners = [record.agents[record.returns.index(1)] for record in records]
    assert [winners.count(a["name"]) for a in result["agents"]] == [
        a["wins"] for a in result["agents"]
    ]
    seat = records[7].agents.index("Recorder")
    seen = [observation for observation, slot, *_ in watched.rows if slot == 7 * 3 + seat]
    assert np.array_equal([view for mover, view in views_in(records[7]) if mover == seat], seen)
    with pytest.raises(ValueError, match="already in use"):
        match("casper", ["random"] * 2, record=[0], out="out")


def test_a_tournament_records_any_game_even_after_it_has_ended(monkeypatch):
    monkeypatch.setattr("ghostgames_experiments.tournaments.plots.as_svg", lambda *_: b"")
    terms = stairs(2, steps=4), ["greedy", "random"], 5000
    assert tournament(*terms, out="out") == tournament(*terms, record=[1, 4801], out="out")
    command("match spooky_stairs greedy random -o steps=4 --games 5000 --record 1,4801")
    for number in (1, 4801):
        own = gg.GameRecord.load(f"out/games/0v1-game-{number}.json")
        assert own == gg.GameRecord.load(f"runs/match-1/game-{number}.json")


def test_a_stored_record_of_format_1_opens_also_as_windows_saves_it():
    record = gg.GameRecord.load(SAMPLE)
    assert (record.agents, record.returns) == (("forgetful:miss=0.3", "optimal"), [1, -1])
    assert json.loads(record.to_json()) == json.loads(SAMPLE.read_text())
    Path("größe.json").write_text(SAMPLE.read_text(), "utf-8-sig", newline="\r\n")
    assert gg.GameRecord.load("größe.json") == record


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "its format is 2, but this ghostgames reads 1: upgrade"),
        ({"game": "chess"}, "unknown game 'chess'"),
        ({"options": {"stesp": 3}}, "Did you mean 'steps'?"),
        ({"options": None}, "options must be a table"),
        ({"history": [1, 7, 4, 25]}, "move 4 of its history: illegal action 25; the legal actions"),
        ({"history": [1, 7, 9]}, "move 3 of its history: illegal outcome 9"),
        ({"history": [1, "7"]}, "move 2 of its history: illegal outcome '7'"),
        ({"history": [1, 7, 4]}, "cut short: play goes on after move 3"),
        ({"history": [*json.loads(SAMPLE.read_text())["history"], 0]}, "move 51 of its history"),
        ({"history": "174"}, "history must be a list"),
        ({"history": [0] * 1_000_001}, "a list of at most 1,000,000 numbers"),
        ({"agents": ["x" * 10_000_000, "y"]}, "larger than the limit of 10,000,000 bytes"),
        ({"agents": ["\x1b[2J", "y"]}, "agents[0] must be one line"),
        ({"agents": ["one"]}, "agents must be a list of 2"),
        ({"returns": [-1, 1]}, "but its moves give [1.0, -1.0]"),
        ({"forfeited": True}, "no seat is to move"),
        ({"start": {"steps": [0]}}, "position lacks"),
        ({"histroy": []}, "Did you mean 'history'?"),
        (SAMPLE.read_text()[:200], "is damaged"),
        ("[" * 100_000, "is damaged"),
        ((ROOT / "tests/samples/match-format-1.json").read_text(), "not that of a game record"),
    ],
    ids=range(21),
)
def test_a_bad_record_gets_a_message_that_names_the_move_or_the_cause(change, message):
    text = (
        change if isinstance(change, str) else json.dumps(json.loads(SAMPLE.read_text()) | change)
    )
    Path("bad.json").write_text(text)
    (error,) = command("replay bad.json", code=1).stderr.splitlines()
    assert "cannot load the record 'bad.json'" in error
    assert message in error


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--out x.png", "'.gif' or '.html'"),
        ("--out nowhere/x.gif", "there is no folder 'nowhere'"),
        ("--out x.gif --width 5", "width must be"),
        ("--out x.html --moves 1-4", "takes no moves"),
        ("--out x.html --observer seer", "observer must be"),
        ("--observer reader", "observer is for an .html page"),
        ("--out x.html --width 400", "width for a .gif"),
        ("--view 2", "a seat from 0 to 1"),
        ("--moves 60-70", "only 50 moves"),
        ("--moves 1,5", "one stretch"),
    ],
)
def test_a_bad_request_for_a_replay_writes_nothing(flags, message):
    assert message in command(f"replay {SAMPLE} {flags}", code=1).stderr
    assert not any(Path().iterdir())


def test_words_tell_each_view_only_what_it_sees():
    state = played(at(stairs(2, secret_swaps=True), [2, 5, 9, 9], ALL), GHOST, FEINT)
    assert "2. seat 0 feints with the ghosts in lanes 0 and 1  [feint]" in replay(state.record())
    assert "feints" in replay(state.record(), view=0)
    for view in (1, "spectators"):
        assert "seat 0 handles the ghosts in lanes 0 and 1\n" in replay(state.record(), view=view)

    game = gg.load("casper", players=2, sight=3)
    state = played(
        game.state_from({"discs": [[33, -1, -1, -1], [2, -1, -1, -1]], "mover": 0}), 1, 8
    )
    assert "moves disc 0 by 3, from 33 to 36, and captures B0" in replay(state.record())
    assert replay(state.record(), view=1).splitlines()[1:-1] == ["seat 0 spins"]


def test_with_limited_sight_spectators_see_the_board_only_between_turns():
    game = gg.load("casper", players=2, sight=0)
    start = game.state_from({"discs": [[6, -1, -1, -1], [2, -1, -1, -1]], "mover": 0})
    frames = page_data(played(start, 1, 0, 4).record())["views"]["spectators' view"]
    assert ["pieces" in frame for frame in frames] == [True, False, False, True]


def test_mistakes_cost_what_the_solver_says():
    match(stairs(2), ["random", "optimal"], 2, record=[0], out="out")
    record = gg.GameRecord.load("out/game-0.json")
    solution, moments, costs = solve(record.game), page_data(record)["moments"], []
    assert moments[0]["chances"] == pytest.approx([0.5, 0.5])
    assert moments[-1]["chances"] == [(1 + value) / 2 for value in record.returns]
    for count, number in enumerate(record.history):
        state, moment = record.state(count), moments[count + 1]
        if state.current_player != gg.CHANCE:
            values = solution.action_values(state)
            lost = max(values.values()) - values[number]
            assert moment["cost"] == (pytest.approx(lost) if lost >= 0.0005 else None)
            costs += [(state.current_player, lost)] * (lost > 1e-9)
    assert {seat for seat, _ in costs} == {0}
    assert f"costs {100 * max(costs)[1]:.1f} points]" in replay(record).replace(
        "not its own ghost, ", ""
    )


@pytest.mark.boundscheck
def test_in_casper_missing_a_win_is_priced_and_the_value_agent_makes_no_mistake():
    game = gg.load("casper", players=2)
    match(game, ["value", "random"], 2, record=[0], out="out", luck=False)
    moments = page_data("out/game-0.json")["moments"]
    assert {moment["actor"] for moment in moments if moment["cost"]} == {1}
    assert all(sum(moment["chances"]) == pytest.approx(1) for moment in moments)


def test_the_page_has_every_seats_belief_and_marks_feints_and_decoys():
    state = played(stairs(3, secret_swaps=True, disk_swap=True, first_player=0).new_state(), 0)
    for lane in range(3):
        played(state, GHOST, 4 + lane)
    played(state, GHOST, FEINT, GHOST, 14, 0, 3, GHOST, SWAP + 5)
    moments = page_data(state.record())["moments"]
    assert [moment["mark"] for moment in moments if moment["mark"]] == ["feint", "decoy"]
    feinter, *rivals = moments[9]["beliefs"]
    assert feinter == np.eye(4).tolist()
    assert rivals == [[[0.5, 0.5, 0, 0], [0.5, 0.5, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]] * 2
    assert moments[11]["beliefs"] == moments[9]["beliefs"]  # a disk swap moves no figure
    credulous = page_data(state.record(), observer="credulous")["moments"][9]["beliefs"]
    assert credulous[1][0] == [0, 1, 0, 0]


@every_option_set
def test_any_game_makes_a_page_whose_beliefs_never_rule_out_the_truth(name, options):
    short = {"max_turns": min(options.get("max_turns", 60), 60 if name != "casper" else 20)}
    *_, state = walk(gg.load(name, **options | short), random.Random(1))
    record = state.record()
    data = page_data(record)
    assert {len(frames) for frames in data["views"].values()} == {len(record.history) + 1}
    assert len(data["views"]) == record.game.players + 2
    for count, moment in enumerate(data["moments"]):
        for belief in filter(None, moment["beliefs"] or ()):
            figures = np.minimum(record.state(count).position()["figures"], record.game.players)
            assert np.array(belief)[range(4), figures].min() > 0


def test_a_gif_shows_swaps_in_motion_and_only_the_view_asked_for():
    def gif(action, **more):
        state = played(at(stairs(2, secret_swaps=True), [2, 5, 9, 9], ALL), GHOST, action)
        replay(state.record(), "game.gif", width=208, **more)
        with Image.open("game.gif") as image:
            assert (image.size, image.n_frames > 5) == ((208, 152), True)
        return Path("game.gif").read_bytes()

    assert gif(SWAP) == gif(FEINT)
    assert gif(SWAP, view=0) != gif(FEINT, view=0)
