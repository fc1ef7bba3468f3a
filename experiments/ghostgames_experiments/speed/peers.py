"""What is timed of other libraries. They play other games, and only decisions count here too."""

import os
import random
import time
from itertools import count
from typing import Any

import pettingzoo

from ghostgames_experiments.speed.own_work import STEPS_PER_BURST, aec_games, batch_work
from ghostgames_experiments.speed.timing import PLAYERS, TABLES, Work, timed

_MAEDN = "OpenSpiel maedn"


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


def pgx_steps(name: str = "tic_tac_toe", tables: int = TABLES, platform: str = "cpu") -> Work:
    """A step also draws the actions and starts new games.

    On the CPU each is one jitted call. On a GPU a whole burst is, as ours is one CUDA graph.
    """
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env, at_once = pgx.make(name), 1 if platform == "cpu" else STEPS_PER_BURST
    step_all = jax.vmap(auto_reset(env.step, env.init))

    def step(carried: tuple[Any, Any], _: None) -> tuple[tuple[Any, Any], None]:
        state, (key, for_actions, for_resets) = carried[0], jax.random.split(carried[1], 3)
        actions = act_randomly(for_actions, state.legal_action_mask)
        return (step_all(state, actions, jax.random.split(for_resets, tables)), key), None

    key = jax.device_put(jax.random.PRNGKey(0), jax.devices(platform)[0])
    jitted = jax.jit(lambda carried: jax.lax.scan(step, carried, length=at_once)[0])
    carried = jax.vmap(env.init)(jax.random.split(key, tables)), key

    def play() -> int:
        nonlocal carried
        for _ in range(STEPS_PER_BURST // at_once):
            carried = jitted(carried)
        jax.block_until_ready(carried)
        return STEPS_PER_BURST * tables

    size, threads = carried[0].observation[0].size, (platform == "cpu" and os.cpu_count()) or 1
    return Work(f"Pgx {name}", batch_work(tables), threads, size, timed(play))


def connect_four_loop() -> Work:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    env: Any = pettingzoo.make("aec", "classic/connect_four-v3")
    size = env.observation_space("player_0")["observation"].low.size
    return Work("PettingZoo connect_four_v3", "AEC loop", 1, size, aec_games(env))
