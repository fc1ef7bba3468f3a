"""The game for one player, through every interface."""

import json
import re

import gymnasium
import numpy as np
import pandas as pd
import pyspiel
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, seed_test

import ghostgames_agents
import ghostgames_env as gg
from ghostgames_env import openspiel, shell_game_v0
from ghostgames_env.transitions import SeatBatch
from ghostgames_experiments import dataset, match, replay, train
from helpers import Recorder, command, played, sample
from viewing_helpers import elsewhere, page_data, views_in  # noqa: F401

GYM_ID, WAIT = "ghostgames/ShellGame-v0", 8
unmasked = pytest.mark.filterwarnings("ignore")  # the libraries' checks play illegal actions


@unmasked
def test_pettingzoo_and_gymnasium_accept_it():
    api_test(shell_game_v0.env(), num_cycles=100)
    parallel_api_test(shell_game_v0.parallel_env(), num_cycles=100)
    seed_test(shell_game_v0.env)
    check_env(gymnasium.make(GYM_ID).unwrapped, skip_render_check=True)


def test_an_agent_plays_it_in_gymnasium_and_the_record_replays():
    env = gymnasium.make(GYM_ID, ghosts=6, follow=6, render_mode="rgb_array")
    agent = ghostgames_agents.load("follower", env.game)
    for seed in range(5):
        (observation, info), terminated = env.reset(seed=seed), False
        while not terminated:
            observation, reward, terminated, _, info = env.step(agent.choose(observation, info))
        assert [reward] == env.record().returns == [1]
    assert env.render().shape == (608, 832, 3)


@unmasked
def test_pointing_too_early_loses():
    env = gymnasium.make(GYM_ID)
    env.reset(seed=0)
    assert env.step(0)[1:3] == (-1, True)
    assert replay(env.record()).endswith("loses by an illegal action.")
    assert page_data(env.record())["moments"][-1]["mark"] == "forfeit"


@pytest.mark.slow
def test_labels_are_where_each_figure_is_in_both_vector_environments():
    options = {"ghosts": 5, "recall": "perfect"}
    ours, sb3 = (
        gymnasium.make_vec(GYM_ID, 6, **options),
        gg.sb3.make_vec_env("shell_game", 6, seed=0, **options),
    )
    rng, recalled = np.random.default_rng(0), ours.game.observation_layout["belief"]
    ours.reset(seed=0), sb3.reset()
    for _ in range(30):
        actions = sample(ours.action_masks(), rng)
        observation = ours.step(actions)[0]
        assert np.array_equal(sb3.step(actions)[0], observation)
        assert np.array_equal(sb3.labels(), observation[:, recalled].reshape(6, 8, 8))
        assert (ours.labels().sum(axis=2) == [1] * 5 + [0] * 3).all()


def test_transitions_pay_only_the_last_decision():
    batch, rng = SeatBatch(gg.load("shell_game", swaps=1).batch(1)), np.random.default_rng(0)
    step = batch.reset()
    for _ in range(3):
        step = batch.step(sample(step.action_mask, rng))
    assert (batch.collect().reward != 0).tolist() == [False, False, True]


@pytest.mark.parametrize("options", [{}, {"swaps": 3}, {"swaps": (2, 5), "recall": "perfect"}])
def test_openspiel_plays_it_and_spells_its_options(options):
    game = openspiel.load("shell_game", **options)
    pyspiel.random_sim_test(game, num_sims=3, serialize=True, verbose=False)
    assert pyspiel.load_game(str(game))._game == gg.load("shell_game", **options)


def test_an_information_state_hides_only_the_number_of_swaps():
    def known(*history):
        state = pyspiel.load_game("ghostgames_shell_game_v0").new_initial_state()
        for number in history:
            state.apply_action(number)
        return state.information_state_string(0)

    assert known(2, 0, WAIT, 1) == known(9, 0, WAIT, 1) != known(2, 1, WAIT, 1)


@pytest.mark.parametrize("recall", [None, "perfect", "rivals_only"])
def test_a_record_holds_the_view_that_its_agent_had(recall):
    agent = Recorder(recall=recall)
    match("shell_game", [agent], games=1, record=[0], out="out")
    views = [view for _, view in views_in(gg.GameRecord.load("out/game-0.json"))]
    assert np.array_equal(views, [row[0] for row in agent.rows])


def test_only_the_x_ray_is_told_how_many_swaps_there_will_be():
    record = played(gg.load("shell_game").new_state(), 1, 0, WAIT, 0, WAIT, 0, 0).record(["me"])
    assert "There will be 1 swap." in replay(record)
    assert "will be" not in replay(record, view=0)
    assert replay(record).endswith("Wrong: A is in lane 1.\nBlue (me) loses.")


def test_a_data_set_has_a_row_for_each_decision():
    dataset(gg.load("shell_game", swaps=2), ["follower"], games=5, out="rows.parquet")
    rows = pd.read_parquet("rows.parquet")
    assert (rows["step"].tolist(), set(rows["return"])) == ([0, 1, 2, 3] * 5, {1})


def test_a_language_model_is_asked_once_and_told_enough():
    prompts = []

    def reply(prompt):
        prompts.append(prompt)
        figure = re.search(r"In which lane is figure (\w)", prompt)[1]
        lane = re.search(rf"Figure {figure} started in lane (\d)", prompt)[1]
        for one, other in re.findall(r"lanes (\d) and (\d) were swapped", prompt):
            lane = {one: other, other: one}.get(lane, lane)
        return lane

    game = gg.load("shell_game", follow=4)
    (result,) = match(game, [ghostgames_agents.TextAgent(game, reply)], 20)["agents"]
    assert (result["wins"], len(prompts)) == (20, 20)


def test_a_match_on_the_command_line():
    result = json.loads(command("match shell_game random -o swaps=2,4 --games 4000 --json").stdout)
    assert (result["options"]["swaps"], result["games"]) == ([2, 4], 4000)
    assert result["agents"][0]["win_rate"] == pytest.approx(1 / 4, abs=0.025)


@pytest.mark.parametrize(
    "line",
    [
        "match shell_game random follower",
        "tournament shell_game random follower",
        "exploit follower",
        "play shell_game --against random",
        "train shell_game --out run --against random",
        "train shell_game --out run --evaluate-against random",
        "train shell_game --out run --self-play",
        "train shell_game --out run --algorithm mmd",
    ],
)
def test_what_needs_a_rival_is_refused(line):
    assert "shell_game-v0 is for one player" in command(line, code=1).stderr


def test_an_environment_takes_no_opponents():
    with pytest.raises(ValueError, match="for one player, so it has no opponents"):
        gymnasium.make(GYM_ID, opponents="random")


@pytest.mark.slow
def test_a_recurrent_network_learns_a_short_game():
    game = gg.load("shell_game", ghosts=2, swaps=(0, 1))
    settings = {"tables": 64, "batch_size": 256, "aux_coef": 1}
    run = train(game, out="run", algorithm="recurrent", steps=40_000, settings=settings)
    assert run["history"][-1]["win_rate/alone"] > 0.9
    assert match(game, ["run"], seed=1)["agents"][0]["win_rate"] > 0.9
