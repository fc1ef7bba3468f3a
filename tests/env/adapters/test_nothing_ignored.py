"""Whatever is given to an environment after it is made takes effect, or is told of."""

import copy

import gymnasium
import numpy as np
import pytest

import ghostgames_env as gg
from helpers import GYM_IDS, Recorder, sample

STAIRS = GYM_IDS["spooky_stairs"]
OPTIONS = {"players": 2, "steps": 9}
GAME = gg.load("spooky_stairs", **OPTIONS)
LEARNERS = {
    "gymnasium": lambda **more: gymnasium.make(STAIRS, **OPTIONS | more).unwrapped,
    "vector": lambda **more: gymnasium.make_vec(STAIRS, 2, **OPTIONS | more),
    "sb3": lambda **more: gg.sb3.make_vec_env("spooky_stairs", 2, **OPTIONS | more),
}
MAKERS = LEARNERS | {
    "aec": lambda **more: gg.spooky_stairs_v0.env(**OPTIONS | more),
    "parallel": lambda **more: gg.spooky_stairs_v0.parallel_env(**OPTIONS | more),
}
every_learner = pytest.mark.parametrize("kind", LEARNERS)
every_kind = pytest.mark.parametrize("kind", MAKERS)
both_of_gymnasiums = pytest.mark.parametrize("kind", ["gymnasium", "vector"])
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def position(steps=(7, 7, 5, 4), roll=2):
    covered = {"covered": [True] * 4, "figures": [1, 0, 2, 3]}
    return {"steps": list(steps), "mover": 0, "roll": roll} | covered


def seen_from(start):
    return GAME.state_from(start).observation(0)


def reset(env, options=None):
    """The observations, by table."""
    if hasattr(env, "set_options"):
        env.set_options(options)
        return env.reset()
    result = env.reset(options=options)
    return result and np.atleast_2d(result[0])


@every_learner
def test_a_game_starts_from_a_position_and_the_next_from_the_beginning(kind):
    env = LEARNERS[kind](seat=0, keep_records=2)
    assert (reset(env, {"position": position()}) == seen_from(position())).all()
    while not env.records():
        env.step(env.action_masks().argmax(axis=-1))
    record = env.records()[0]
    assert record.start["steps"] == position()["steps"]
    assert record.state().current_player == gg.TERMINAL
    assert not (reset(env) == seen_from(position())).all(axis=1).any()


def test_each_table_may_have_its_own_position_or_none():
    one, other = position(), position((6, 3, 2, 1))
    vector, sb3 = LEARNERS["vector"](seat=0), LEARNERS["sb3"](seat=0, seed=0)
    assert np.array_equal(
        reset(vector, {"position": [one, other]}), [seen_from(one), seen_from(other)]
    )
    usual = LEARNERS["sb3"](seat=0, seed=0).reset()
    assert np.array_equal(reset(sb3, [{}, {"position": other}]), [usual[0], seen_from(other)])
    with pytest.raises(ValueError, match="position must be a list of 2 items"):
        reset(vector, {"position": [one] * 3})
    with pytest.raises(ValueError, match="'reset_mask'"):
        reset(vector, {"reset_mask": np.ones(2, bool)})


def test_games_from_a_position_that_pass_the_learner_by_are_dealt_from_it_again():
    env = gymnasium.make_vec(STAIRS, 16, seat=1, keep_records=16, **OPTIONS)
    starts = [position((7, 3, 2, 1 + row % 2)) for row in range(16)]
    env.reset(seed=0, options={"position": starts})
    assert env.redealt
    assert [env._learner.record(row).start["steps"] for row in range(16)] == [
        start["steps"] for start in starts
    ]
    with pytest.raises(RuntimeError, match="from this position the game ends before the learner"):
        LEARNERS["gymnasium"](seat=1, max_turns=1).reset(
            options={"position": position() | {"turns": 1}}
        )


@every_kind
@pytest.mark.parametrize("options", [position(), {"positions": position()}, {"players": 3}])
def test_an_unknown_option_of_reset_is_named(kind, options):
    with pytest.raises(ValueError, match=f"cannot use the options .*'{next(iter(options))}'"):
        reset(MAKERS[kind](), options)


@every_learner
def test_opponents_and_seat_can_be_set(kind):
    env, rival = LEARNERS[kind](first_player=0), Recorder()
    env.opponents, env.seat = rival, 1
    reset(env)
    assert {slot % 2 for _, slot, *_ in rival.rows} == {0}
    assert (env.opponents, env.seat) == (rival, 1)
    with pytest.raises(ValueError, match="seat must be"):
        env.seat = 2


@every_kind
def test_rendering_and_illegal_actions_can_be_set_and_the_rest_says_that_it_cannot(kind):
    env = MAKERS[kind](render_mode="rgb_array")
    env.render_mode = "RGB_array"
    assert env.render_mode == "rgb_array"
    reset(env)
    env.render_mode, env.on_illegal = "ansi", "raise"
    assert "Seat" in "".join(env.render())
    with pytest.raises(ValueError, match="the x-ray is a picture"):
        env.render_view = "x-ray"
    actions = {"vector": [25, 25], "sb3": [25, 25], "parallel": {"player_0": 25, "player_1": 25}}
    with pytest.raises(ValueError, match="illegal action 25"):
        env.step(actions.get(kind, 25))
    for name in ("players", "recall", "preset", "threads"):
        with pytest.raises(ValueError, match=f"setting {name} does not change"):
            setattr(env, name, 3)


def test_set_attr_takes_effect_or_is_refused():
    env, rival = LEARNERS["sb3"](first_player=0), Recorder()
    env.set_attr("opponents", rival)
    env.reset()
    assert rival.rows
    assert env.get_attr("opponents") == [rival, rival]
    for name in ("steps", "game", "keep_records"):
        with pytest.raises(ValueError, match=f"setting {name} does not change"):
            env.set_attr(name, 3)
    with pytest.warns(UserWarning, match="no attribute 'oponents'"):
        env.set_attr("oponents", "greedy")
    env.set_attr("render_mode", "ansi")
    with pytest.warns(UserWarning, match="ignores mode='rgb_array'"):
        assert "Seat" in env.render(mode="rgb_array")[0]


def test_gymnasiums_own_vector_environment_can_set_the_opponents():
    envs = gymnasium.make_vec(STAIRS, 2, vectorization_mode="sync", seat=1, first_player=0)
    envs.set_attr("opponents", rival := Recorder())
    envs.reset()
    assert rival.rows


def test_vec_monitor_logs_the_seat_of_the_game_that_ended_as_terminal_seat():
    from stable_baselines3.common.vec_env import VecMonitor

    with pytest.warns(UserWarning, match="already wrapped"):
        env = VecMonitor(LEARNERS["sb3"](seed=0), info_keywords=("terminal_seat",))
    env.reset()
    seats, rng, ended = [info["seat"] for info in env.venv.reset_infos], np.random.default_rng(0), 0
    for _ in range(30):
        *_, dones, infos = env.step(sample(env.action_masks(), rng))
        for row in np.flatnonzero(dones):
            assert infos[row]["episode"]["terminal_seat"] == seats[row]
            ended += 1
        seats = [info["seat"] for info in infos]
    assert ended


def trace(env, **seed):
    seen = [env.reset(**seed)[0]] + [env.reset()[0] for _ in range(20)]
    return np.array(seen).tobytes()


@both_of_gymnasiums
def test_np_random_decides_the_games(kind):
    traces = []
    for seed in (1, 1, 2):
        env = LEARNERS[kind]()
        env.reset()
        env.np_random = np.random.default_rng(seed)
        traces.append(trace(env))
        assert env.np_random_seed == -1
    assert traces[0] == traces[1] != traces[2]
    assert trace(env, seed=5) == trace(LEARNERS[kind](), seed=5)


@both_of_gymnasiums
@pytest.mark.parametrize("asks_first", [False, True])
def test_np_random_seed_plays_unseeded_games_again(kind, asks_first):
    env = LEARNERS[kind]()
    twin, early = copy.deepcopy(env), asks_first and env.np_random_seed
    played = trace(env)
    assert early in (False, env.np_random_seed)
    assert trace(LEARNERS[kind](), seed=env.np_random_seed) == played != trace(twin)
