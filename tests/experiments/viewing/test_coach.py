"""Chances of winning, mistakes and the better moves."""

import re

import pytest

import ghostgames_env as gg
from ghostgames_agents import solve
from ghostgames_experiments import match, replay
from ghostgames_experiments.viewing.analysis import analyse
from helpers import (
    played,
)
from spooky_helpers import ALL, DISKS, GHOST, at, stairs
from viewing_helpers import (
    elsewhere,  # noqa: F401
    page_data,
)


@pytest.mark.parametrize("options", [{"disk_swap": True}, {"ghosts": 2, "cover_first": True}])
def test_mistakes_cost_what_the_solver_says_and_name_its_best_move(options):
    match(stairs(2, steps=9, **options), ["random", "optimal"], 2, record=[0], out="out", seed=1)
    record = gg.GameRecord.load("out/game-0.json")
    solution, moments, lines = solve(record.game), analyse(record), replay(record).splitlines()
    assert moments[0].win_chances == pytest.approx([0.5, 0.5])
    assert moments[-1].win_chances == [(1 + value) / 2 for value in record.returns]
    costs = {}
    for count, number in enumerate(record.history, 1):
        state, mistake = record.state(count - 1), moments[count].mistake
        values = solution.action_values(state) if state.current_player >= 0 else {number: 0}
        best, chance = max(values.values()), values[number]
        assert bool(mistake) == (best - chance >= 0.0005) == ("[" in lines[count])
        if mistake:
            assert state.current_player == 0
            assert values[mistake.best_move.number] == pytest.approx(best)
            assert f"costs {100 * (best - chance):.1f} points, leaving {chance:.1%}" in lines[count]
            assert lines[count].endswith(f", for {best:.1%}]")
            costs[count] = best - chance
    assert re.search(r"move (\d+)", lines[-3])[1] == str(max(costs, key=costs.get))
    assert re.search(r"\(optimal\).* made no mistake", lines[-2])


def test_the_better_move_is_named_and_drawn_from_its_ghost():
    record = played(at(stairs(2, steps=9), [7, 2, 0, 0], ALL), 0, 1).record()
    assert "Better: Move the ghost in lane 0 (A) up 1, for 100.0%]" in replay(record)
    data = page_data(record)
    arrow = data["art"][data["pieces"][data["moments"][-1]["better"]][0]]
    pieces = (data["pieces"][number] for number in data["views"]["x-ray"][1]["pieces"])
    ((x, y),) = next(way for _, way, key, _ in pieces if key == "lane 0")
    assert f'points="{x},{y} ' in arrow


def test_a_verdict_follows_its_seat_through_a_swap_of_disks():
    state = played(at(stairs(2, steps=9, disk_swap=True), [7, 0, 0, 0], ALL), GHOST, DISKS)
    assert "Yellow (x), who began as Blue, made one mistake" in replay(state.record(["x", "y"]))


def test_moving_another_ghost_is_marked_only_where_it_has_no_price():
    def mark(players):
        state = played(stairs(players, steps=9, cover_first=True, first_player=0).new_state(), 0)
        for lane in range(players):
            played(state, GHOST, 4 + lane)
        return analyse(played(state, 0, 3).record())[-1].mark

    assert (mark(2), mark(3)) == (None, "other ghost")


def test_a_forfeit_is_marked_and_settles_the_chances():
    state = played(stairs(2, steps=9).new_state(), 1, 0, 0)
    data = page_data(gg.GameRecord(state.game, state.history, forfeited=True))
    end, frame = data["moments"][-1], data["views"]["x-ray"][-1]
    assert (end["actor"], end["mark"], end["chances"]) == (1, "forfeit", [1, 0])
    assert frame["words"] == "Yellow chooses an illegal action."
    assert any("Blue wins" in data["art"][data["pieces"][n][0]] for n in frame["pieces"])


@pytest.mark.slow
@pytest.mark.boundscheck
def test_in_casper_only_the_value_agents_rival_makes_mistakes():
    match(gg.load("casper", players=2), ["value", "random"], 2, record=[0], out="out", luck=False)
    moments = page_data("out/game-0.json")["moments"]
    mistakes = [moment for moment in moments if moment["cost"]]
    assert {moment["actor"] for moment in mistakes} == {1}
    assert all(re.search("costs about .* Better: (Move|Enter) B", m["remark"]) for m in mistakes)
    assert all(sum(moment["chances"]) == pytest.approx(1) for moment in moments)
