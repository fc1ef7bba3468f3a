import pytest

from ghostgames_experiments import benchmark, match, print_result, study_memory, tournament
from spooky_helpers import stairs
from tournament_agents import Mumbling

GAME = stairs(2, steps=4)


def test_a_match_reports_how_much_the_count_grew_over_all_rounds(capsys):
    agent = Mumbling(GAME)
    result = match(GAME, ["random", agent], 5000, luck=False)
    assert "invalid_replies" not in result["agents"][0]
    assert result["agents"][1]["invalid_replies"] == agent.invalid_replies - 1000 > 5000
    print_result(result)
    assert f"no valid reply for {agent.invalid_replies - 1000:,} moves" in capsys.readouterr().out


def test_a_tournament_counts_an_agent_once_however_many_seats_it_takes(capsys):
    game = stairs(3, steps=4)
    result = tournament(game, [Mumbling, "random"], 30)
    alone = match(game, ["random", Mumbling, Mumbling], 30)["agents"][1]["invalid_replies"]
    counts = {row["name"]: row.get("invalid_replies") for row in result["standings"]}
    first, second = ([a.get("invalid_replies") for a in e["agents"]] for e in result["lineups"])
    assert second == [None, alone, alone]
    assert counts == {"Mumbling": first[0] + second[1], "random": None}
    print_result(result)
    assert f"Mumbling gave no valid reply for {counts['Mumbling']}" in capsys.readouterr().out


@pytest.mark.slow
def test_the_count_comes_through_workers_and_saved_rounds(tmp_path, capsys):
    agent = Mumbling(stairs(2))
    (here,) = benchmark(agent, "memory/two-players", games=4)["suites"]
    for jobs in (2, 1):
        result = benchmark(agent, "memory/two-players", games=4, out=tmp_path, jobs=jobs)
        assert result["suites"] == [here]
    assert here["invalid_replies"] == sum(rival["invalid_replies"] for rival in here["opponents"])
    print_result(result)
    assert f"no valid reply for {here['invalid_replies']} moves" in capsys.readouterr().out


def test_a_study_counts_by_name_and_the_wiped_agent_apart(capsys):
    agent = Mumbling(GAME)
    result = study_memory(GAME, agent, 20)
    own, wiped = result["invalid_replies"].values()
    assert own == wiped == (agent.invalid_replies - 1000) / 2
    assert "invalid_replies" not in study_memory(GAME, "random", 2)
    print_result(result)
    assert f"Mumbling gave no valid reply for {own} moves" in capsys.readouterr().out
