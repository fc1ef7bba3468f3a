"""Perfect play for two, its cache, and the agent that plays it."""

import gc
import random

import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_agents import load, solve
from ghostgames_agents.spooky_stairs.solver import perfect_play as solver
from helpers import plain_match, played, walk
from spooky_helpers import ALL, at, stairs


@pytest.mark.slow
@pytest.mark.parametrize("disk_swap", [False, True])
@pytest.mark.parametrize(
    ("steps", "value"), [(4, 0.6229449312), (9, 0.5600765593), (22, 0.5052439404)]
)
def test_known_value(steps, value, disk_swap):
    solution = solve(stairs(2, steps=steps, disk_swap=disk_swap))
    assert solution.first_player_wins == pytest.approx(value, abs=1e-9)


def test_disk_swap_changes_no_value():
    plain, with_disks = (solver.perfect_play(stairs(2, disk_swap=flag)) for flag in (False, True))
    assert plain is not with_disks
    np.testing.assert_allclose(plain.values, with_disks.values, rtol=0, atol=1e-14)


@pytest.mark.boundscheck
@pytest.mark.parametrize(
    "options", [{"steps": 3}, {"steps": 12, "disk_swap": True, "play_on": True}]
)
def test_values_obey_bellmans_equation_on_the_engines_own_states(options):
    game, rng = stairs(2, **options), random.Random(0)
    solution = solve(game)
    assert solution.value(game.new_state(), 0) == pytest.approx(0.5)
    for _ in range(25):
        for state in walk(game, rng):
            if state.position()["figures"]:
                assert solution.value(state, 0) + solution.value(state, 1) == pytest.approx(1)
            for action, value in solution.action_values(state).items():
                after = solution.value(played(state.clone(), action), state.current_player)
                assert value == pytest.approx(after, abs=1e-12)


def test_a_turn_limit_within_reach_is_refused():
    calm, hurried = stairs(2, steps=4), stairs(2, steps=4, max_turns=1)
    for call in (
        lambda: solve(hurried),
        lambda: solve(calm).value(at(hurried, covered=ALL), 0),
        lambda: solve(calm).action_values(at(calm, covered=ALL, roll=1, turns=999)),
    ):
        with pytest.raises(ValueError, match=r"cannot allow for .*max_turns"):
            call()
    assert (
        solve(stairs(2, steps=4, max_turns=76)).first_player_wins == solve(calm).first_player_wins
    )


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Solves 5 steps afresh, as a new process would, and says whether it had to compute."""
    monkeypatch.setenv("GHOSTGAMES_CACHE", str(tmp_path / "cache"))

    def computes():
        gc.collect()
        reports = []
        solution = solve(stairs(2, steps=5), lambda *report: reports.append(report))
        values.add(solution.first_player_wins)
        assert len(values) == 1
        return bool(reports)

    values = set()
    return computes


def flip_a_byte(data):
    return data[:9000] + bytes([data[9000] ^ 1]) + data[9001:]


@pytest.mark.slow
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:5000], flip_a_byte])
def test_the_cache_is_used_and_rebuilt_if_damaged(cache, tmp_path, damage):
    assert [cache(), cache()] == [True, False]
    (path,) = (tmp_path / "cache").iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert [cache(), cache()] == [True, False]


def test_the_cache_is_rebuilt_if_outdated(cache, monkeypatch):
    cache()
    monkeypatch.setattr(solver, "code_digest", lambda *code: "another release")
    assert [cache(), cache()] == [True, False]


def test_a_cache_that_cannot_be_written_costs_only_a_warning(cache, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    with pytest.warns(UserWarning, match="could not be cached"):
        assert cache()


def test_a_size_that_would_not_fit_is_refused_with_the_estimate(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"available": 10**9}))
    with pytest.raises(
        ValueError, match=r"212,221,200 positions .* about 1\.7 GB .* 1\.0 GB is free"
    ):
        solve(stairs(2, steps=100))


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (stairs(3), "known for 2 players, not 3"),
        (stairs(2, secret_swaps=True), "cannot take secret_swaps"),
        (gg.load("casper"), "spooky_stairs-v0, not casper-v0"),
    ],
)
def test_nothing_else_is_called_optimal(game, message):
    for attempt in (solve, lambda game: load("optimal", game)):
        with pytest.raises(ValueError, match=message):
            attempt(game)


def test_a_solution_and_its_agent_refuse_another_staircase():
    with pytest.raises(ValueError, match="this is the solution of"):
        solve(stairs(2, steps=4)).action_values(at(stairs(2), roll=1))
    with pytest.raises(ValueError, match="built for steps=4, not 22"):
        plain_match(stairs(2), [load("optimal", stairs(2, steps=4)), "random"])


@pytest.mark.parametrize(
    ("rival", "rate"), [("greedy", 0.525), ("forgetful:miss=0.1", 0.69), ("forgetful:miss=1", 0.95)]
)
def test_memory_is_nearly_the_whole_game(rival, rate):
    result = plain_match(stairs(2), ["optimal", rival], games=20_000, seed=3)["agents"][0]
    assert result["win_rate"] == pytest.approx(rate, abs=0.015)
    assert result["ci95"][0] > 0.5
