import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test
from pettingzoo.test.state_test import state_test as check_state

import ghostgames_env as gg
from helpers import every_game, every_option_set, pettingzoo_module

# PettingZoo's own checks ignore masks in places, and remark on dict observations and empty masks.
conformance = pytest.mark.filterwarnings(
    "ignore:.*illegal action", "ignore:Observation space for each", "ignore:Action mask numpy array"
)


@conformance
@every_option_set
def test_conformance(name, options):
    module = pettingzoo_module(name)
    api_test(module.env(**options), num_cycles=300)
    api_test(module.raw_env(**options), num_cycles=20)
    seed_test(lambda: module.env(**options))
    if "sight" in options:
        with pytest.raises(ValueError, match="number of a rival's decisions is a secret"):
            module.parallel_env(**options)
        return
    parallel_api_test(module.parallel_env(**options), num_cycles=600)
    parallel_seed_test(lambda: module.parallel_env(**options))
    check_state(module.env(**options), module.parallel_env(**options))


@every_game
def test_the_registry_gives_the_same_environments(name):
    for kind, base in (("aec", pettingzoo.AECEnv), ("parallel", pettingzoo.ParallelEnv)):
        env = pettingzoo.make(kind, f"ghostgames/{name}-v0", players=3)
        assert isinstance(env, base)
        assert env.possible_agents == ["player_0", "player_1", "player_2"]
        assert env.metadata["name"] == f"{name}_v0"


@every_game
def test_raw_env_raises_on_an_illegal_action_unless_told_otherwise(name):
    raw, told = (pettingzoo_module(name).raw_env(**more) for more in ({}, {"on_illegal": "lose"}))
    assert isinstance(pettingzoo_module(name).env(), pettingzoo_module(name).raw_env)
    raw.reset(), told.reset()
    with pytest.raises(ValueError, match="illegal action 15"):
        raw.step(15)
    for message in ("illegal action 15", "another illegal action"):
        told.reset()
        offender = told.agent_selection
        with pytest.warns(UserWarning, match=message):
            told.step(15)
        assert [agent for agent, info in told.infos.items() if info["illegal_action"]] == [offender]


@every_game
def test_only_the_agent_to_move_has_a_mask_and_infos_are_numeric_and_fixed(name):
    env = pettingzoo_module(name).parallel_env(max_turns=30)
    observations, infos = env.reset(seed=0)
    while env.agents:
        mover = f"player_{infos['player_0']['to_move']}"
        assert [agent for agent, seen in observations.items() if seen["action_mask"].any()] == [
            mover
        ]
        mask = observations[mover]["action_mask"]
        assert mask.dtype == np.int8
        junk = dict.fromkeys(env.agents, None)
        observations, *_, infos = env.step(junk | {mover: mask.argmax()})
        for info in infos.values():
            assert list(info) == ["seat", "to_move", "first", "illegal_action"]
            assert all(isinstance(value, int) for value in info.values())


@every_game
def test_state_is_the_truth_of_the_same_game_in_a_batch(name):
    env, batch = pettingzoo_module(name).env(), gg.load(name).batch(1, seed=8)
    env.reset(seed=8), batch.reset()
    assert np.array_equal(env.state(), batch.truth()[0])


@every_game
def test_calls_before_reset_and_after_the_end_are_refused(name):
    env, parallel = (
        getattr(pettingzoo_module(name), f)(max_turns=3) for f in ("env", "parallel_env")
    )
    early = [
        env.last,
        env.agent_iter,
        env.state,
        lambda: env.step(0),
        lambda: env.observe("player_0"),
    ]
    for call in [*early, lambda: parallel.step({})]:
        with pytest.raises(RuntimeError, match=r"call reset\(\) first"):
            call()
    env.reset(seed=0)
    for _ in env.agent_iter():
        seen, _, terminated, truncated, _ = env.last()
        if terminated or truncated:
            with pytest.raises(ValueError, match="must be None, not 0"):
                env.step(0)
        env.step(None if terminated or truncated else seen["action_mask"].argmax())
    seen, _ = parallel.reset(seed=0)
    while parallel.agents:
        seen, *_ = parallel.step(
            {agent: view["action_mask"].argmax() for agent, view in seen.items()}
        )
    for call in (lambda: env.step(None), lambda: parallel.step({})):
        with pytest.raises(RuntimeError, match="the game is over"):
            call()


def test_bad_arguments_are_named():
    env = gg.casper_v0.parallel_env(first_player=0, spinner=[(5, 1)])
    env.reset()
    for call, message in [
        (lambda: env.step({"player_1": 0}), "actions lacks 'player_0'"),
        (lambda: env.step({"player0": 4}), "Did you mean 'player_0'"),
        (lambda: env.step(4), "actions must be a dict"),
        (lambda: env.action_space("player_4"), "unknown agent 'player_4'"),
        (lambda: env.reset(seed="1"), "seed must be"),
        (lambda: env.reset(options=5), "options must be a dict"),
        (lambda: gg.casper_v0.env(render_mode="svg"), "'human' or 'rgb_array', not 'svg'"),
        (lambda: gg.casper_v0.env(on_illegal="skip"), "must be 'raise' or 'lose', not 'skip'"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_games_without_a_decision_are_dealt_again_and_counted():
    env = gg.casper_v0.env(max_turns=1)
    env.reset(seed=0)
    for _ in range(30):
        env.reset()
        assert env.last()[0]["action_mask"].any()
    assert env.redealt > 10
    env = gg.casper_v0.env(max_turns=1, spinner=[(1, 2)] * 9999 + [(1, 4)])
    with pytest.raises(RuntimeError, match="1,000 games"):
        env.reset(seed=0)


@every_game
def test_the_picture_is_the_spectators(name):
    env = pettingzoo_module(name).env(render_mode="ansi")
    position = gg.load(name).new_state().position()
    with pytest.raises(ValueError, match="'unknown'"):
        env.reset(seed=0, options={"position": position, "unknown": 1})
    env.reset(seed=0, options={"position": position})
    assert env.render().startswith(f"Seat {env.infos['player_0']['to_move']}'s turn")
    env = pettingzoo_module(name).env()
    env.reset()
    with pytest.warns(UserWarning, match="made with a render_mode"):
        assert env.render() is None
