"""What `ghostgames bench` measures, and which work is set beside which."""

import platform
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import product
from typing import Any

import psutil

from ghostgames_env import Game, load
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.threads import thread_count
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.extras import missing_from, require_extra
from ghostgames_env.utils.files import stamp
from ghostgames_env.utils.progress import Progress
from ghostgames_experiments.speed import own_work, peers, scaling, start_up
from ghostgames_experiments.speed.timing import PLAYERS, TABLES, Recipe, Row, rates_of, spread_of

RESULT_FORMAT = 1
SHARE_TABLES = 256, TABLES
# Enough for a batch to be shared between threads, which `TABLES` are not.
MANY_TABLES = 8192
_MOST_SLOW_REPEATS = 3


def _pairs(games: list[Game], with_peers: bool) -> Iterator[tuple[Recipe, Recipe]]:
    """Ours, and what it is set beside."""
    stairs, casper = games
    for game in games:
        yield (own_work.batch_steps, game, 1), (own_work.output_arrays, game)
        yield (own_work.playouts, game, 2), (own_work.playouts, game, 1)
    if not with_peers:
        return
    for game in games:
        large = own_work.batch_steps, game
        yield (*large, 2, MANY_TABLES), (*large, 1, MANY_TABLES)
        yield (own_work.playouts, game, 1), (peers.maedn_playouts,)
        yield (own_work.aec_loop, game), (peers.connect_four_loop,)
    yield (own_work.batch_steps, casper, 1), (peers.maedn_steps,)
    yield (own_work.batch_steps, casper, 1, TABLES, True), (peers.maedn_steps,)
    if find_spec("pgx"):
        for threads in (1, 2):
            yield (own_work.batch_steps, stairs, threads), (peers.pgx_steps,)
    if not missing_from("train"):
        from ghostgames_experiments.speed import learning

        core = learning.own_recurrent, stairs
        yield core, (learning.peer_recurrent, stairs)
        yield (*core, 2, True), (*core, 1, True)


def _environment_share(game: Game, tables: int, repeats: int) -> list[Row]:
    from ghostgames_experiments.speed import learning

    rival = simulator_of(game).ruleset.default_rival
    share = spread_of(learning.environment_shares(game, rival, tables, repeats))
    return [{"game": game.name, "opponents": rival, "tables": tables, "share": share}]


def measure_speed(
    threads: int,
    repeats: int,
    progress: Progress,
    with_peers: bool = False,
    with_scaling: bool = False,
    with_start_up: bool = False,
    device: str = "cpu",
) -> dict[str, Any]:
    repeats, threads = checks.integer("repeats", repeats, 1, 1000), thread_count(threads)
    if with_peers and device == "cpu":
        require_extra("openspiel")
    games = [load(name, players=PLAYERS) for name in ("spooky_stairs", "casper")]
    machine: dict[str, str] = {}
    if device == "cpu":
        pairs, listed = list(_pairs(games, with_peers)), _listed(games, threads)
    else:
        if with_peers or with_scaling or with_start_up or threads != 1:
            raise InputError("a GPU's benchmark has its own peers and sizes; drop the other flags")
        games[0].batch(1, device=device)  # refuses a GPU that cannot be used
        from ghostgames_experiments.speed import on_gpu

        pairs, listed, machine = on_gpu.plan(games, device)
    report = _measure_rates(
        pairs, listed + [(peers.maedn_playouts,)] * with_peers, repeats, progress
    )
    report["machine"] |= machine

    few = min(repeats, _MOST_SLOW_REPEATS)
    tasks: list[tuple[str, Callable[[], list[Row]]]] = []
    if with_peers and not missing_from("train"):
        for game, tables in product(games, SHARE_TABLES):
            tasks.append(("environment_shares", partial(_environment_share, game, tables, repeats)))
    if with_scaling:
        for game, tables in product(games, scaling.TABLE_COUNTS):
            tasks.append(("scaling", partial(scaling.measure_scaling, game, tables, few)))
    if with_start_up:
        for game in games:
            tasks.append(("start_up", partial(start_up.measure_first_game, game.name, few)))
        tasks.append(("start_up", partial(start_up.measure_help, repeats)))
    report |= {"environment_shares": [], "scaling": [], "start_up": []}
    for done, (key, task) in enumerate(tasks):
        progress(done, len(tasks))
        report[key] += task()
    absent = [extra for extra in ("train", "bench") if with_peers and missing_from(extra)]
    return report | {"missing_extras": absent}


def _listed(games: list[Game], threads: int) -> list[Recipe]:
    return [
        recipe
        for game in games
        for recipe in (
            (own_work.playouts, game, threads),
            (own_work.batch_steps, game, threads),
            (own_work.aec_loop, game),
        )
    ]


def _measure_rates(
    pairs: list[tuple[Recipe, Recipe]], listed: list[Recipe], repeats: int, progress: Progress
) -> dict[str, Any]:
    maedn = (peers.maedn_playouts,)
    # A pair's two sides follow each other as closely as they can.
    recipes = dict.fromkeys([*(recipe for pair in pairs for recipe in pair), *listed])
    works = {recipe: recipe[0](*recipe[1:]) for recipe in recipes}
    rates = rates_of(works, repeats, progress)

    def described(recipe: Recipe) -> dict[str, Any]:
        facts = {key: value for key, value in vars(works[recipe]).items() if key != "burst"}
        return facts | {"decisions_per_second": spread_of(rates[recipe])}

    def ratio_to_maedn(recipe: Recipe) -> object:
        has_peer = maedn in works and works[recipe].work == "playouts"
        return spread_of(rates[recipe] / rates[maedn]) if has_peer else None

    return {
        **stamp(RESULT_FORMAT, "speed"),
        "machine": {
            "system": platform.system(),
            "architecture": platform.machine(),
            "cores": psutil.cpu_count(),
            "python": platform.python_version(),
        },
        "players": PLAYERS,
        "repeats": repeats,
        "results": [described(each) | {"ratio_to_peer": ratio_to_maedn(each)} for each in listed],
        "comparisons": [
            {"ours": described(a), "beside": described(b), "ratio": spread_of(rates[a] / rates[b])}
            for a, b in pairs
        ],
    }
