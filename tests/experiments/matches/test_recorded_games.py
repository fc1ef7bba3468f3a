"""The games that matches and tournaments save."""

from pathlib import Path

import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_experiments import match, tournament
from ghostgames_experiments.matches.rounds import Rounds
from helpers import (
    Recorder,
    command,
)
from spooky_helpers import stairs
from viewing_helpers import (
    elsewhere,  # noqa: F401
    views_in,
)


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


def test_a_tournament_records_any_game_even_after_it_has_ended():
    terms = stairs(2, steps=4), ["greedy", "random"], 5000
    assert tournament(*terms, out="out") == tournament(*terms, record=[1, 4801], out="out")
    command("match spooky_stairs greedy random -o steps=4 --games 5000 --record 1,4801")
    for number in (1, 4801):
        own = gg.GameRecord.load(f"out/games/0v1-game-{number}.json")
        assert own == gg.GameRecord.load(f"runs/match-1/game-{number}.json")


@pytest.mark.parametrize("out", ["", "--out same"])
def test_two_matches_at_once_keep_their_own_records(out, monkeypatch):
    """The second starts while the first is playing, and has written nothing yet."""
    line, play = (
        f"match spooky_stairs greedy random --games 2 --no-luck --record 0 {out}",
        Rounds.play,
    )

    def meanwhile(*arguments):
        monkeypatch.setattr(Rounds, "play", play)
        second = command(f"{line} --seed 2", code=1 if out else 0)
        assert ("another process" in second.stderr) == bool(out)
        return play(*arguments)

    monkeypatch.setattr(Rounds, "play", meanwhile)
    command(f"{line} --seed 1")
    files = [path for path in Path().rglob("*") if path.is_file()]
    assert {path.name for path in files} == {"game-0.json"}
    assert len({path.read_text() for path in files}) == (1 if out else 2)


def test_a_match_that_fails_leaves_no_folder():
    command("match spooky_stairs greedy nobody --record 0", code=1)
    assert not list(Path().iterdir())
