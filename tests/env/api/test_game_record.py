"""Records of games: where they come from, and their files."""

import json
import random
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_experiments import replay
from helpers import (
    GYM_IDS,
    ROOT,
    command,
    every_option_set,
    pettingzoo_module,
    played,
    sample,
    walk,
)
from spooky_helpers import at, stairs
from viewing_helpers import (
    SAMPLE,
    elsewhere,  # noqa: F401
    views_in,
)


def reloaded(record):
    record.save("game.json")
    return gg.GameRecord.load("game.json")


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
    assert replay(record).endswith("Red (learner) loses by an illegal action.")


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


def test_a_stored_record_of_format_1_opens_also_as_windows_saves_it():
    record = gg.GameRecord.load(SAMPLE)
    assert (record.agents, record.returns) == (("forgetful:miss=0.3", "optimal"), [1, -1])
    stored = json.loads(SAMPLE.read_text())
    stored["options"] |= {"ghosts": 4, "cover_first": False}  # which are newer than the file
    assert json.loads(record.to_json()) == stored
    Path("größe.json").write_text(SAMPLE.read_text(), "utf-8-sig", newline="\r\n")
    assert gg.GameRecord.load("größe.json") == record


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, "its format is 3, but this ghostgames reads 2: upgrade"),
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
        ({"agents": ["x" * 100_000_000, "y"]}, "larger than the limit of 100,000,000 bytes"),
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
