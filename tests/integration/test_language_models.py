"""A TextAgent in every experiment."""

import json

import pytest

import ghostgames_env as gg
import ghostgames_experiments as experiments
from ghostgames_agents import TextAgent, solve
from ghostgames_experiments.viewing.analysis import analyse
from helpers import command, every_game, plain_match
from scripted_models import Listener, Rambler, first_move, follower, rambler
from spooky_helpers import stairs

GAME = stairs(2, steps=7)


@every_game
def test_a_model_that_never_names_a_move_finishes_its_match(name):
    game, model = gg.load(name, players=2, max_turns=60), Listener(rambler)
    mine, rivals = plain_match(game, [TextAgent(game, model), "random"], games=4)["agents"]
    assert mine["invalid_replies"] == len(model.prompts) / 2 > 0
    assert "invalid_replies" not in rivals


def test_the_command_line_takes_a_class_or_an_object(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_text_agent.py").write_text(
        "import ghostgames_env as gg, ghostgames_agents\n"
        "agent = ghostgames_agents.TextAgent(gg.load('spooky_stairs'), lambda prompt: 'Hm.')"
    )
    agents = "my_text_agent:agent scripted_models:Rambler:memory=notes"
    flags = "-o steps=7 --games 4 --no-luck --json"
    printed = command(f"match spooky_stairs {agents} {flags}").stdout
    assert all(agent["invalid_replies"] > 0 for agent in json.loads(printed)["agents"])


def test_a_replay_prices_its_moves_exactly_and_holds_none_of_its_text(tmp_path):
    def reply(prompt):
        return f"<script>said()</script> {first_move(prompt)}"

    agent = TextAgent(GAME, reply, model="<b>model</b>")
    result = plain_match(GAME, [agent, "optimal"], games=10, record=range(10), out=tmp_path)
    costs = []
    for record in map(gg.GameRecord.load, sorted(tmp_path.iterdir())):
        for move, moment in enumerate(analyse(record)):
            if moment.mistake:
                values = solve(GAME).action_values(record.state(move - 1))
                assert record.agents[moment.actor] == "<b>model</b>"
                lost = max(values.values()) - values[record.history[move - 1]]
                costs.append((moment.mistake.cost, lost))
    assert costs
    assert all(cost == pytest.approx(exact) for cost, exact in costs)
    experiments.replay(record, tmp_path / "game.html")
    page = (tmp_path / "game.html").read_text(encoding="utf-8")
    assert "said()" not in page + json.dumps(result)
    assert "<b>model" not in page


def test_the_memory_study_prices_its_moves():
    result = experiments.study_memory(GAME, Rambler, games=10)
    assert result["regret"]["move"]["per_decision"]["value"] > 0
    assert result["regret"]["forced"]["per_decision"]["value"] == 0
    assert all(result["invalid_replies"].values())


def test_studies_that_change_the_options_tell_it_the_changed_rules():
    game, model = stairs(2, steps=7, secret_swaps=True), Listener(follower)
    (result,) = experiments.study_bluffing(game, [TextAgent(game, model)], games=4)["agents"]
    assert result["why_no_slip_rate"] is None
    assert {"feint" in prompt for prompt in model.prompts} == {True, False}

    game, model = gg.load("casper", players=2, max_turns=30), Listener()
    experiments.study_sight(game, TextAgent(game, model), games=2, sights=[3])
    assert {"Your sight is 3" in prompt for prompt in model.prompts} == {True, False}


@pytest.mark.slow
def test_a_benchmark_counts_its_invalid_replies_and_asks_only_for_games_that_count(tmp_path):
    def run():
        agent = TextAgent(stairs(2), model, model="rambler")
        return experiments.benchmark(agent, ["memory", "bluffing"], games=2, out=tmp_path)

    model = Listener(rambler)
    result = run()
    assert all(suite["score"] is not None for suite in result["suites"])
    assert run() == result
    assert 2 * sum(suite["invalid_replies"] for suite in result["suites"]) == len(model.prompts)
