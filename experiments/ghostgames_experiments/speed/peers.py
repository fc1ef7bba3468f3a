"""What is timed of other libraries. They play other games, and only decisions count here too."""

import os
import random
import time
from itertools import count
from typing import Any

import pettingzoo

from ghostgames_experiments.speed.own_work import aec_games
from ghostgames_experiments.speed.timing import PLAYERS, TABLES, Work, timed

_MAEDN = "OpenSpiel maedn"
_PGX_STEPS_PER_BURST = 100


def _maedn() -> Any:
    import pyspiel

    return pyspiel.load_game("maedn", {"players": PLAYERS})


def maedn_playouts() -> Work:
    import pyspiel

    game, seeds = _maedn(), count()
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(PLAYERS)]

    def burst() -> tuple[int, float]:
        state = game.new_initial_state()
        start = time.perf_counter()
        pyspiel.evaluate_bots(state, bots, next(seeds))
        took = time.perf_counter() - start
        # Counted off the clock, since counting in Python costs more than the game.
        return sum(move.player >= 0 for move in state.full_history()), took

    return Work(_MAEDN, "playouts", 1, None, burst)


def maedn_steps() -> Work:
    game, uniform = _maedn(), random.Random(0).random

    def play() -> int:
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(int(6 * uniform()))  # its die is fair
            else:
                state.observation_tensor()
                legal = state.legal_actions()
                state.apply_action(legal[int(len(legal) * uniform())])
                decisions += 1
        return decisions

    return Work(_MAEDN, "steps from Python", 1, game.observation_tensor_size(), timed(play))


def pgx_steps() -> Work:
    """One jitted call a step, which also draws the actions and starts new games."""
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env = pgx.make("tic_tac_toe")
    step_all = jax.vmap(auto_reset(env.step, env.init))

    def step(state: Any, key: Any) -> tuple[Any, Any]:
        key, for_actions, for_resets = jax.random.split(key, 3)
        actions = act_randomly(for_actions, state.legal_action_mask)
        return step_all(state, actions, jax.random.split(for_resets, TABLES)), key

    key = jax.device_put(jax.random.PRNGKey(0), jax.devices("cpu")[0])
    jitted, carried = jax.jit(step), (jax.vmap(env.init)(jax.random.split(key, TABLES)), key)

    def play() -> int:
        nonlocal carried
        for _ in range(_PGX_STEPS_PER_BURST):
            carried = jitted(*carried)
        jax.block_until_ready(carried)
        return _PGX_STEPS_PER_BURST * TABLES

    size = carried[0].observation[0].size
    return Work("Pgx tic_tac_toe", "batch steps", os.cpu_count() or 1, size, timed(play))


def connect_four_loop() -> Work:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    env: Any = pettingzoo.make("aec", "classic/connect_four-v3")
    size = env.observation_space("player_0")["observation"].low.size
    return Work("PettingZoo connect_four_v3", "AEC loop", 1, size, aec_games(env))
