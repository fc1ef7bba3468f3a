"""Exact exploitability and equilibria in the small games, against known values and plain play."""

import json
import weakref

import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_agents import best_response, exploitability, gains_by_turn, load
from ghostgames_agents.spooky_stairs.tree_solver.equilibrium import solve_equilibrium
from ghostgames_agents.spooky_stairs.tree_solver.sequence_form import build, folded
from ghostgames_env.engine import AgentRunner, StateBatch
from ghostgames_experiments import study_bluffing
from helpers import command, plain_match

slow = pytest.mark.slow
pytestmark = pytest.mark.boundscheck


def small(preset="tiny", **options):
    return gg.load("spooky_stairs", preset=preset, **options)


@pytest.mark.parametrize(
    ("preset", "known"), [("tiny", 0.166377315), pytest.param("medium", 0.176224544, marks=slow)]
)
def test_randoms_exploitability_is_the_known_one(preset, known):
    assert exploitability(small(preset), "random") == pytest.approx(known, abs=1e-8)


@pytest.mark.parametrize(("preset", "count"), [("tiny", 1180), ("medium", 465_560)])
def test_the_number_of_information_states_after_the_covers(preset, count):
    assert sum(len(tree.states) for tree in folded(small(preset)).seats) - 2 == count


@pytest.mark.parametrize("ask", [exploitability, best_response])
def test_each_line_ups_tree_is_freed_before_the_next_is_built(ask, monkeypatch):
    built = []

    def watched(*arguments):
        assert all(states() is None for states in built)
        form = build(*arguments)
        built.extend(weakref.ref(tree.states) for tree in form.seats)
        return form

    monkeypatch.setattr("ghostgames_agents.spooky_stairs.tree_solver.best_response.build", watched)
    ask(small(), "random")
    assert len(built) > 2


class Contrary(gg.Agent):
    """Remembers what it drew itself, and then likes that action less."""

    def start(self, slots, seed):
        super().start(slots, seed)
        self.last = np.zeros(slots, int)

    def probabilities(self, observation, mask, slot, first):
        weights = mask * np.where(np.arange(26) == self.last[slot, None] * ~first[:, None], 0.05, 1)
        return weights / weights.sum(axis=1, keepdims=True)

    def act(self, observation, mask, slot, first):
        chances = self.probabilities(observation, mask, slot, first)
        self.last[slot] = (chances / self.rng.exponential(size=chances.shape)).argmax(axis=1)
        return self.last[slot]


@pytest.mark.parametrize(
    ("agent", "options"),
    [
        ("greedy", {"first_player": None}),
        (Contrary, {"disk_swap": True}),
        pytest.param("bluffer", {"ghosts": 3, "steps": 4, "max_turns": 5}, marks=slow),
        pytest.param("selfplay", {"cover_first": False, "first_player": 1, "steps": 7}, marks=slow),
    ],
)
def test_the_reply_earns_in_play_what_was_computed(agent, options):
    game = small(**options)
    reply = best_response(game, agent)
    played = plain_match(game, [reply.agent, agent], games=20_000)["agents"][0]
    assert played["mean_return"] == pytest.approx(reply.mean_return, abs=0.02)
    assert played["ci95"][0] - 0.003 < reply.win_rate < played["ci95"][1] + 0.003
    assert exploitability(game, agent) == pytest.approx(reply.mean_return / 2)


@pytest.mark.parametrize("ghosts", [2, 3])
def test_the_reply_tells_apart_every_line_up_and_first_roll(ghosts):
    game = small(cover_first=False, ghosts=ghosts, max_turns=3)
    keys = best_response(game, "random").agent._table.keys
    assert len(set(keys)) == len(keys)


@pytest.mark.parametrize(
    ("preset", "low", "high"),
    [
        ("tiny", 0.20019, 0.20022),
        pytest.param("medium", 0.1243, 0.1252, marks=slow),
    ],
)
def test_the_equilibrium_has_the_known_value_and_its_agent_the_reported_exploitability(
    preset, low, high
):
    result = json.loads(command(f"solve spooky_stairs -o preset={preset} --json").stdout)
    error = 2 * result["exploitability"]
    assert 0 < result["exploitability"] <= 1e-4
    assert low - error < result["first_player_return"] < high + error
    assert exploitability(small(preset), "equilibrium") == pytest.approx(result["exploitability"])


@pytest.mark.parametrize(
    "options",
    [
        {"ghosts": 4, "steps": 4, "max_turns": 5, "first_player": 1},
        {
            "ghosts": 3,
            "max_turns": 5,
            "cover_first": False,
            "disk_swap": True,
            "first_player": None,
        },
    ],
)
def test_folded_line_ups_unfold_for_every_line_up_and_seat(options):
    game = small(**options)
    solved = solve_equilibrium(game)
    assert exploitability(game, "equilibrium") == pytest.approx(solved.exploitability, abs=1e-9)


def test_a_player_who_may_not_feint_loses_and_the_study_shows_the_rates():
    solved = solve_equilibrium(small())
    costs = solved.cost_of_honesty()
    assert min(costs["feint"]) > 0.01
    assert min(costs["decoy"]) > -2e-4
    result = study_bluffing(small(), ["equilibrium"], games=4000, against="equilibrium")
    assert result["equilibrium"] == solved.rates
    # The study counts idle handlings too, half of which are feints.
    low, high = result["agents"][0]["feint_rate"]["ci95"]
    assert high > solved.rates["feint"]["all"]
    assert low < 0.5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: exploitability(small(), "forgetful"), "'forgetful' plays diff.*probabilities"),
        (lambda: exploitability(small(), "random", sorted_lanes=True), "without secret_swaps"),
        (
            lambda: exploitability(small("large", max_turns=12, steps=9), "random"),
            r"some \de\+\d+ inf",
        ),
        (
            lambda: load("equilibrium", gg.load("spooky_stairs", players=2, secret_swaps=True)),
            "too large",
        ),
        (lambda: load("equilibrium", gg.load("spooky_stairs", players=2)), "with secret_swaps"),
        (lambda: small("huge"), "preset must be 'tiny' or 'medium' or 'large'"),
    ],
)
def test_what_cannot_be_exact_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_known_gains_of_three_seats():
    game = small("trio", steps=3, max_turns=5)
    returns = best_response(game, "random").return_by_turn
    assert returns == pytest.approx((0.509259259, 0.175925926, 0), abs=1e-9)
    assert gains_by_turn(game, "random") == pytest.approx(np.multiply(returns, 2 / 3))
    assert exploitability(game, "random") == pytest.approx(0.152263374, abs=1e-9)


@slow
@pytest.mark.parametrize(
    "options", [{"max_turns": 5, "steps": 4}, {"max_turns": 5, "steps": 3, "play_on": True}]
)
def test_three_seats_agree_with_openspiels_nash_conv(options):
    from open_spiel.python import policy
    from open_spiel.python.algorithms.exploitability import nash_conv

    from ghostgames_env.openspiel import load as in_openspiel

    game = small("trio", **options)
    theirs = in_openspiel(game)
    expected = nash_conv(theirs, policy.UniformRandomPolicy(theirs)) / 3 * 2 / 3
    assert exploitability(game, "random") == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("rivals", "options"),
    [
        (["greedy", "random"], {"max_turns": 6, "disk_swap": True, "first_player": 1}),
        pytest.param(
            ["random", Contrary], {"max_turns": 7, "steps": 3, "play_on": True}, marks=slow
        ),
        pytest.param(
            ["reader"] * 3, {"players": 4, "ghosts": 4, "steps": 3, "max_turns": 6}, marks=slow
        ),
    ],
)
def test_a_reply_to_several_rivals_earns_in_play_what_was_computed(rivals, options):
    game = small("trio", **options)
    reply, returns = best_response(game, rivals), []
    for seat in range(game.players):
        tables = StateBatch(game, 8000)
        tables.restart(seat)
        runner = AgentRunner(tables)
        occupants = np.roll(runner.admit([reply.agent, *rivals]), seat)
        runner.start(seat)
        runner.deal(tables.rows, tables.rows, np.tile(occupants, (len(tables), 1)))
        returns.append(tables.returns()[:, seat].mean())
    by_turn = np.roll(returns, -game.options["first_player"])
    assert by_turn == pytest.approx(reply.return_by_turn, abs=0.03)


@slow
def test_secrets_matter_to_every_seat_of_the_trio_and_cfr_reports_what_it_reached():
    solved = solve_equilibrium(small("trio"))
    assert min(solved.cost_of_honesty()["feint"]) > 0.02
    assert exploitability(small("trio"), "equilibrium") == pytest.approx(solved.exploitability)
