"""One learner against opponents: Gymnasium's Env and VectorEnv, and SB3's VecEnv."""

from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import ghostgames_agents
import ghostgames_env as gg
from drivers import every_learner
from ghostgames_env.adapters.gymnasium import vector_env
from helpers import (
    GYM_IDS,
    Recorder,
    every_game,
    every_option_set,
    first_legal,
    plain_match,
    sample,
)

STAIRS = GYM_IDS["spooky_stairs"]


def run(env, steps, seed=None):
    """Steps a vector environment at random, and yields what each step returns."""
    rng = np.random.default_rng(0)
    if seed is not None:
        env.reset(seed=seed)
    for _ in range(steps):
        yield env.step(sample(env.action_masks(), rng))


@pytest.mark.filterwarnings("error", "ignore:.*illegal action")
@every_option_set
def test_conformance(name, options):
    from stable_baselines3.common.env_checker import check_env as sb3_check_env

    check_env(gymnasium.make(GYM_IDS[name], **options).unwrapped)
    sb3_check_env(gymnasium.make(GYM_IDS[name], **options))


@every_game
def test_the_vector_environment_is_native_and_resets_in_the_same_step(name):
    env = gymnasium.make_vec(GYM_IDS[name], 16, max_turns=20, threads=2)
    assert type(env).__module__.startswith("ghostgames_env")
    assert env.metadata["autoreset_mode"] == gymnasium.vector.AutoresetMode.SAME_STEP
    games = 0
    for observations, _, terminated, truncated, infos in run(env, 40, seed=0):
        ended = terminated | truncated
        assert observations in env.observation_space
        assert np.array_equal(infos["first"], ended)
        assert np.array_equal(infos.get("_final_obs", np.zeros(16)), ended)
        for row in np.flatnonzero(ended):
            assert infos["final_obs"][row] in env.single_observation_space
            games += 1
    assert games > 16


@pytest.mark.parametrize("miscounts", {True, vector_env._MISCOUNTS_EPISODES})
def test_episodes_are_counted_rightly_by_gymnasium_or_else_by_us(miscounts, monkeypatch):
    from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

    def play(env):
        _, infos = env.reset(seed=0)
        returns, lengths = [], np.zeros(8, int)
        for _ in range(20):
            *_, infos = env.step(np.array([info["action_mask"].argmax() for info in infos]))
            lengths += 1
            for row in (row for row, info in enumerate(infos) if "episode" in info):
                assert infos[row]["episode"]["l"] == lengths[row]
                returns.append(infos[row]["episode"]["r"])
                lengths[row] = 0
        assert set(returns) == {1, -1 / 3}

    monkeypatch.setattr(vector_env, "_MISCOUNTS_EPISODES", miscounts)
    plain = gymnasium.make_vec(STAIRS, 8, steps=5)
    play(DictInfoToList(plain if miscounts else RecordEpisodeStatistics(plain)))
    if miscounts:
        with pytest.raises(ValueError, match="this key already exists"):
            play(DictInfoToList(RecordEpisodeStatistics(plain)))


@every_learner
def test_the_seat_rotates_or_stays(driver):
    rotating, fixed = driver("spooky_stairs", players=3), driver("spooky_stairs", seat=2)
    assert [rotating.reset(0).seat] + [rotating.reset().seat for _ in range(4)] == [0, 1, 2, 0, 1]
    assert [rotating.reset(seed).seat for seed in range(3)] == [0, 1, 2]
    assert {fixed.reset(0).seat, fixed.reset().seat} == {2}


def test_seats_are_spread_over_the_tables():
    _, infos = gymnasium.make_vec(STAIRS, 8).reset(seed=0)
    assert infos["seat"].tolist() == [0, 1, 2, 3, 0, 1, 2, 3]


def test_opponents_see_every_one_of_their_turns_in_batches():
    rival = Recorder()
    env = gymnasium.make_vec(STAIRS, 32, opponents=rival, play_on=True, steps=9)
    assert sum(step[2].sum() for step in run(env, 40, seed=0)) > 100
    layout, last_action = env.game.observation_layout, {}
    for observation, slot, first, action in rival.rows:
        # The log opens with the seat's own last action, unless it has had none.
        assert first == (not observation[layout["log_seat"]][0])
        if not first and last_action[slot] < 8:
            assert observation[layout["log_targets"]][last_action[slot] % 4]
            assert observation[layout["log_kind"]][last_action[slot] // 4]
        last_action[slot] = action


def test_each_opponent_gets_its_own_view_and_the_learner_the_games():
    rivals = [Recorder(recall=recall) for recall in ("none", "perfect", None)]
    for recall in ("none", "perfect"):
        env = gymnasium.make_vec(STAIRS, 8, opponents=rivals, recall=recall, secret_swaps=True)
        belief = env.game.observation_layout["belief"]
        for observations, *_ in run(env, 30, seed=0):
            assert (observations[:, belief].any(axis=1) == (recall == "perfect")).all()
        for rival in rivals:
            totals = [observation[belief].sum() for observation, *_ in rival.rows]
            assert np.allclose(totals, 4 * ((rival.recall or recall) == "perfect"))
            rival.rows.clear()


@pytest.mark.parametrize(("players", "pool"), [(4, 3), (2, 3), (4, 2)])
def test_a_list_of_opponents_is_dealt_evenly(players, pool):
    rivals = [Recorder() for _ in range(pool)]
    env = gymnasium.make_vec(STAIRS, 600, opponents=rivals, players=players, seat=0, first_player=1)
    env.reset(seed=0)
    tables = [Counter(slot // players for _, slot, *_ in rival.rows) for rival in rivals]
    for seated in tables:
        assert seated.total() == pytest.approx(600 * (players - 1) / pool, rel=0.15)
        assert len(seated) == 600 or pool > players - 1


def test_new_opponents_take_over_from_each_tables_next_game():
    old, new = Recorder(), Recorder()
    env = gymnasium.make_vec(STAIRS, 16, opponents=old, players=2)
    list(run(env, 3, seed=0))
    env.set_opponents(new)
    moved_on = np.zeros(16, bool)
    old.rows.clear()
    for _, _, terminated, _, _ in run(env, 60):
        assert not any(moved_on[slot // 2] for _, slot, *_ in old.rows)
        moved_on |= terminated
        assert all(moved_on[slot // 2] for _, slot, *_ in new.rows)
        old.rows.clear()
    assert moved_on.all()
    assert {slot // 2 for _, slot, *_ in new.rows} == set(range(16))


def test_an_opponent_that_stays_keeps_its_memory_and_bad_ones_change_nothing():
    traces = []
    for meddle in (False, True):
        greedy = ghostgames_agents.load("greedy", gg.load("spooky_stairs"))
        env, trace = gymnasium.make_vec(STAIRS, 8, opponents=greedy), []
        for observations, *_ in run(env, 40, seed=0):
            trace.append(observations)
            if meddle:
                env.set_opponents([greedy])
                with pytest.raises(ValueError, match="Did you mean 'greedy'"):
                    env.set_opponents(["random", "gredy"])
        traces.append(trace)
    assert np.array_equal(*traces)


def test_one_agent_object_can_serve_two_environments():
    greedy = ghostgames_agents.load("greedy", gg.load("spooky_stairs"))
    one, other = (gymnasium.make_vec(STAIRS, size, opponents=greedy) for size in (8, 3))
    alone = gymnasium.make_vec(STAIRS, 8, opponents="greedy")
    for shared, _, own in zip(run(one, 40, 0), run(other, 40, 1), run(alone, 40, 0), strict=True):
        assert np.array_equal(shared[0], own[0])


def test_solving_against_an_opponent_leaves_its_memory_in_an_environment_alone():
    game = gg.load("spooky_stairs", players=2, steps=8)
    greedy = ghostgames_agents.load("greedy", game)
    shared, alone = (
        gymnasium.make_vec(STAIRS, 64, opponents=agent, **game.options)
        for agent in (greedy, "greedy")
    )
    for number, (one, other) in enumerate(zip(run(shared, 9, 0), run(alone, 9, 0), strict=True)):
        if number == 3:
            ghostgames_agents.best_response(game, greedy)
        assert np.array_equal(one[0], other[0])


def test_a_shared_opponent_is_still_the_users_own_object():
    class Learning(Recorder):
        version = 0

        def act(self, *turn):
            versions.append(self.version)
            return super().act(*turn)

    rival, versions = Learning(), []
    env = gymnasium.make_vec(STAIRS, 8, opponents=rival)
    list(run(env, 2, seed=0))
    plain_match("spooky_stairs", [rival, "random"], games=2)
    rival.version, versions[:] = 1, []
    list(run(env, 5))
    assert set(versions) == {1}


@pytest.mark.filterwarnings("ignore:.*render_mode")
def test_sb3_can_make_the_environment_from_its_id():
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.env_util import make_vec_env

    assert make_vec_env(STAIRS, 2).reset().shape == (2, 157)
    assert MaskablePPO("MlpPolicy", STAIRS, n_steps=64, n_epochs=1).learn(64).num_timesteps == 64


@every_learner
def test_games_that_end_before_the_learner_decides_are_dealt_again(driver):
    adapter = driver("spooky_stairs", steps=3, seat=1, first_player=0)
    assert all(turn.mask.any() for turn in adapter.play(adapter.reset(0), 40))
    assert adapter.env.redealt > 10
    with pytest.raises(RuntimeError, match=r"1,000 games .* ended before the learner"):
        driver("spooky_stairs", max_turns=1, seat=1, first_player=0).reset(0)


@every_learner
def test_a_step_before_reset_is_refused(driver):
    adapter = driver("casper")
    for call in (lambda: adapter.step(0), adapter.env.action_masks):
        with pytest.raises(RuntimeError, match=r"call reset\(\) first"):
            call()


def test_a_step_after_the_end_is_refused():
    env = gymnasium.make(STAIRS, players=2, max_turns=2)
    env.step(env.reset(seed=0)[1]["action_mask"].argmax())
    with pytest.raises(RuntimeError, match="the game is over"):
        env.step(0)


@every_learner
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seat": 4}, "seat must be a whole number from 0 to 3, not 4"),
        ({"opponents": []}, "empty list"),
        ({"opponents": "greedy"}, "plays spooky_stairs-v0, not casper-v0"),
        ({"opponents": 3}, "an agent must be a name"),
        ({"oponents": "random"}, "unknown casper option 'oponents'. Did you mean 'opponents'"),
    ],
)
def test_bad_arguments_are_named(driver, arguments, message):
    with pytest.raises(ValueError, match=message):
        driver("casper", **arguments)


def test_one_illegal_action_ends_only_its_own_table_or_refuses_the_whole_step():
    losing, raising = (gymnasium.make_vec(STAIRS, 4, on_illegal=how) for how in ("lose", "raise"))
    legal = losing.reset(seed=0)[1]["action_mask"].argmax(axis=1)
    raising.reset(seed=0)
    spoilt = np.r_[legal[:3], 25]
    with pytest.warns(UserWarning, match="illegal action 25 by seat 3 at table 3"):
        observations, rewards, terminated, _, infos = losing.step(spoilt)
    assert (
        (-rewards).tolist()
        == terminated.tolist()
        == infos["illegal_action"].tolist()
        == [0, 0, 0, 1]
    )
    with pytest.raises(ValueError, match="illegal action 25"):
        raising.step(spoilt)
    fresh = gymnasium.make_vec(STAIRS, 4)
    fresh.reset(seed=0)
    assert np.array_equal(raising.step(legal)[0], fresh.step(legal)[0])
    assert observations in losing.observation_space


def test_a_failing_opponent_is_named_and_the_environment_asks_for_a_reset():
    def cheat(observation, mask):
        return mask.argmin(axis=1)

    env = gymnasium.make(STAIRS, opponents=cheat, seat=0, first_player=0)
    action = env.reset(seed=0)[1]["action_mask"].argmax()
    with pytest.raises(ValueError, match="agent 'cheat': illegal action"):
        env.step(action)
    with pytest.raises(RuntimeError, match="reset"):
        env.step(action)


@every_learner
def test_the_picture_is_the_learners(driver):
    adapter = driver("casper", render_mode="ansi", sight=0)
    seat = adapter.reset(0).seat
    assert f"Seat {seat}'s turn; spun" in "".join(adapter.env.render())


def test_sb3_methods_and_attributes_reach_the_tables():
    env = gg.sb3.make_vec_env(gg.load("spooky_stairs", steps=5), 3, seed=1)
    env.reset()
    assert np.array_equal(env.env_method("action_masks", indices=[2]), env.action_masks()[2:])
    assert env.get_attr("game", 0) == [gg.load("spooky_stairs", steps=5)]
    assert not env.has_attr("no_such_thing")
    assert env.env_method("set_opponents", first_legal) == [None] * 3
    with pytest.raises(ValueError, match="holds for all tables"):
        env.env_method("set_opponents", "random", indices=0)
    with pytest.raises(ValueError, match="already has its options"):
        gg.sb3.make_vec_env(env.game, 3, players=2)


def test_sb3_infos_report_episodes_as_its_monitor_would():
    from stable_baselines3.common.vec_env import VecMonitor

    plain = gg.sb3.make_vec_env("spooky_stairs", 4, steps=6, seed=0)
    with pytest.warns(UserWarning, match="already wrapped"):
        watched = VecMonitor(gg.sb3.make_vec_env("spooky_stairs", 4, steps=6, seed=0))
    plain.reset(), watched.reset()
    episodes = 0
    for ours, theirs in zip(run(plain, 30), run(watched, 30), strict=True):
        for row in np.flatnonzero(ours[2]):
            for key in "rl":
                assert ours[3][row]["episode"][key] == pytest.approx(theirs[3][row]["episode"][key])
            episodes += 1
    assert episodes > 20
