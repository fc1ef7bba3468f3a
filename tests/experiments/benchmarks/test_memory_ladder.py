"""memory-v2: its scales, the attacks on it, and the protocols."""

import numpy as np
import pytest
from scipy.stats import chi2_contingency

import ghostgames_env as gg
from ghostgames_agents import best_response, load
from ghostgames_experiments import benchmark, print_result, train
from ghostgames_experiments.benchmarks.suites import SUITES, leaderboard, parts_of
from ghostgames_experiments.training.config import RunConfig, merged, read_config
from ghostgames_experiments.training.protocol import PROTOCOLS, beyond_protocol
from helpers import command
from training_helpers import trainer_for

RUNGS = parts_of("memory-v2")
MOST_WITHOUT_MEMORY = 0.08
pytestmark = pytest.mark.usefixtures("runs_here")


def test_the_score_is_the_rate_against_random_on_the_parts_scale(capsys):
    result = benchmark("greedy", "memory", games=40)
    (suite,) = result["suites"]
    for part in suite["parts"]:
        against_random = part["opponents"][0]["corrected"] or part["opponents"][0]
        share = (against_random["win_rate"] - part["floor"]) / (part["ceiling"] - part["floor"])
        assert part["score"]["normalised"] == pytest.approx(share)
        assert part["score"]["win_rate"] == against_random["win_rate"]
    scores = [part["score"]["normalised"] for part in suite["parts"]]
    assert suite["score"]["normalised"] == pytest.approx(np.mean(scores))
    print_result(result)
    assert "Against optimal, a policy without memory reaches" in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.parametrize("part", RUNGS[:2])
def test_the_ceiling_is_the_exact_best_response(part):
    """experiments/memory_floor.py also solves the four-player game, which takes minutes."""
    exact = best_response(SUITES[part].game, "random", sorted_lanes=True).win_rate
    assert SUITES[part].scale.ceiling == round(exact, 4)


@pytest.mark.parametrize("part", RUNGS)
def test_no_shipped_agent_without_memory_is_above_either_floor(part):
    rows = [row for row in leaderboard()[part] if row["name"] in ("notepad", "guesser", "random")]
    assert len(rows) == 3
    for row in rows:
        rate = row["opponents"][1]["corrected"] or row["opponents"][1]
        assert row["score"]["normalised"] < 0.002
        assert rate["win_rate"] < SUITES[part].scale.rivals_floor + 0.001


class Trickster(gg.Agent):
    """Plays as `notepad` does, except that it moves the lane that a number names, if it can."""

    def __init__(self, game, number):
        super().__init__(game)
        self.number, self.notepad = number, load("notepad", game)

    def start(self, slots, seed):
        self.turns = np.zeros(slots, int)

    def act(self, observation, mask, slot, first):
        self.turns[slot] = np.where(first, 0, self.turns[slot] + 1)
        heights = (observation[:, :4] * (self.game.options["steps"] - 1)).round().astype(int)
        lane = {
            "seat": slot % self.game.players,
            "slot": slot // self.game.players,
            "steps": self.turns[slot],
            "board": heights.sum(axis=1),
            "habit": 0 * slot,
        }[self.number] % 4
        usual = self.notepad.act(observation, mask, slot, first)
        return np.where(mask[np.arange(len(slot)), lane], lane, usual)


@pytest.mark.slow
@pytest.mark.parametrize("part", RUNGS)
@pytest.mark.parametrize("number", ["seat", "slot", "steps", "board", "habit"])
def test_no_number_that_is_free_tells_where_the_figure_is(part, number):
    (suite,) = benchmark(Trickster(SUITES[part].game, number), part, games=600)["suites"]
    assert suite["score"]["normalised"] < MOST_WITHOUT_MEMORY


@pytest.mark.slow
@pytest.mark.parametrize("part", RUNGS)
def test_the_line_up_owes_nothing_to_the_slot(part):
    class Watcher(gg.Agent):
        def act(self, observation, mask, slot, first):
            own = observation[:, self.game.observation_layout["colours"]][:, ::5]
            shown = first & own.any(axis=1)
            np.add.at(counts, (slot[shown] % 16, own[shown].argmax(axis=1)), 1)
            return mask.argmax(axis=1)

    counts = np.zeros((16, 4))
    benchmark(Watcher, part, games=1200)
    assert counts.sum() > 1000
    counts /= len(SUITES[part].opponents)  # each meets the same line-ups
    assert chi2_contingency(counts[counts.any(axis=1)]).pvalue > 0.001


@pytest.mark.parametrize("part", [*RUNGS, *parts_of("tracking-v0")])
def test_each_part_has_a_protocol_in_its_own_game_and_from_the_reward_alone(part):
    config = RunConfig.from_data(read_config(part.upper()) | {"reward_only": True})
    assert config.game == SUITES[part].game
    assert beyond_protocol(part, config.to_data()) == []


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"settings": {"cell": "delta", "learning_rate": 0.1}, "steps": 5, "stages": []}, []),
        ({"settings": {"aux_coef": 1, "teacher": "greedy"}}, ["labels", "teacher"]),
        ({"steps": 10**8, "start_from": "elsewhere"}, ["start_from", "more_steps"]),
        ({"stages": [{"options": {"steps": 5}}, {}]}, ["other_stages"]),
        ({"against": ["random", "greedy"]}, ["other_opponents"]),
        ({"self_play": True}, ["other_opponents"]),
        ({"algorithm": "mmd"}, ["other_opponents"]),
    ],
)
def test_what_goes_beyond_the_protocol_is_named(changes, expected):
    config = RunConfig.from_data(merged(read_config(RUNGS[1]), changes))
    assert beyond_protocol(RUNGS[1], config.to_data()) == expected


def test_the_protocols_own_ladder_is_no_help_and_the_result_gives_the_cost():
    sizes = "-s tables=8 -s cell=user_cells:Dropping --steps 1 --evaluation-games 2"
    assert (
        "no help beyond the protocol"
        in command(f"train --config {RUNGS[1]} --out run {sizes}").stdout
    )
    printed = command("benchmark run:cell=user_cells:Dropping --games 2").stdout
    assert "> run:cell=user_cells:Dropping  " in printed
    assert "parameters and a state of 48, and trained for 128 steps" in printed


def test_a_wrong_name_lists_the_protocols():
    with pytest.raises(ValueError, match=f"the protocols are .*{[*PROTOCOLS][-1]}"):
        train("spooky_stairs", "run", config="memory-v2")


def test_the_memoryless_cell_saves_a_plain_network_that_plays_as_it_was_trained():
    game = SUITES[RUNGS[0]].game
    trainer = trainer_for(game, "recurrent", cell="memoryless")
    trainer.network.action_net.weight.data *= 300
    trainer.collect()
    agent, made = trainer.checkpoint().agent(game), trainer.rollout.decisions
    seen, masks, log_probs = (each[5].numpy() for each in (*made[:2], made.log_probs))
    chances = agent.probabilities(seen, masks, np.arange(16), np.zeros(16, bool))
    np.testing.assert_allclose(chances, np.exp(log_probs), atol=1e-4)
    assert agent.state_size == 0
