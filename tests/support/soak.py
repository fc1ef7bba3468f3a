"""Plays many random decisions of each board game, and checks its invariants after every one.

The checks are written in NumPy, apart from the rules. Half of the work is done in forked workers
and half in spawned ones, on two threads each, and all must agree with this process on a sample.
"""

import hashlib
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from typing import Any

import click
import numpy as np

import ghostgames_env as gg
from ghostgames_env.api.batch import states_in
from ghostgames_env.simulation.options import PERFECT
from ghostgames_env.utils.types import Bools, Structs

TABLES = 2048
SAMPLE_STEPS = 20
_EVERYTHING = {"disk_swap": True, "play_on": True, "secret_swaps": True, "recall": "perfect"}
OPTION_SETS: dict[str, list[dict[str, Any]]] = {
    "spooky_stairs": [
        {},
        {"players": 2, "recall": "perfect", "first_player": 1},
        {"players": 3, "disk_swap": True, "play_on": True},
        {"players": 2, "secret_swaps": True, "recall": ["rivals_only", "perfect"]},
        _EVERYTHING,
        {"players": 3, "steps": 3, **_EVERYTHING},
        {"players": 2, "steps": 100},
        {"max_turns": 25},
    ],
    "casper": [
        {},
        {"players": 2, "first_player": 0},
        {"players": 3, "sight": 6},
        {"strict_finish": True, "sight": 0},
        {"players": 2, "strict_finish": True, "max_turns": 150},
        {"spinner": [[5, 5], [1, 4], [1, 4], [6, 2], [1, 1]]},
        {"players": 3, "spinner": [[5, 5], [2, 2], [3, 2], [6, 6], [1, 2]], "sight": 34},
        {"max_turns": 12},
    ],
}


def require(holds: Any, what: str) -> None:
    if not np.all(holds):
        raise AssertionError(f"it does not hold that {what}")


def check_step(game: gg.Game, step: gg.Step) -> None:
    for seen in (step.observation, step.final_observation):
        require(seen.min(initial=0) >= 0 and seen.max(initial=0) <= 1, "views lie in [0, 1]")
    require(step.action_mask.any(axis=1), "someone can always move")
    require((step.seat >= 0) & (step.seat < game.players), "a seat is to move")
    require(~(step.terminated & step.truncated), "a game ends in one way")
    require(np.abs(step.rewards.sum(axis=1)) < 1e-12, "returns add up to 0")
    require((step.rewards == 1).sum(axis=1) == step.terminated, "a finished game has one winner")
    require(~step.rewards[~step.terminated].any(), "only a finished game pays")
    ended = step.terminated | step.truncated
    require(len(step.final_observation) == ended.sum(), "each finished game is seen")


def check_stairs(game: gg.Game, before: Structs, after: Structs, goes_on: Bools) -> None:
    top, players = game.options["steps"] - 1, game.players
    require((after["steps"] >= 0) & (after["steps"] <= top), "pieces stay on the stairs")
    for pieces in ("figures", "disks"):
        require(np.sort(after[pieces]) == np.arange(4), f"all four {pieces} are there")
    require(after["covered"][after["figures"] >= players], "neutrals stay covered")
    require(~after["places"][np.arange(len(after)), after["player"]].any(), "the placed sit out")
    climbed = (after["steps"] - before["steps"])[goes_on]
    require(
        (climbed >= 0) & (climbed <= before["roll"][goes_on, None]), "none climbs past the roll"
    )
    require((climbed > 0).sum(axis=1) <= 1, "one piece moves at a time")
    require((after["covered"] >= before["covered"])[goes_on], "no ghost is lifted")
    if game.options["secret_swaps"]:
        totals = after["beliefs"].sum(axis=2)[after["recall"] == PERFECT]
        require(np.abs(totals - 1) < 1e-9, "beliefs add up to 1")


def check_casper(game: gg.Game, before: Structs, after: Structs, goes_on: Bools) -> None:
    discs, old = after["discs"].astype(np.int16), before["discs"]
    require((discs >= -1) & (discs <= 71), "discs stay on the board")
    require(discs[:, game.players :] == -1, "empty seats have no discs out")
    require((discs < 71).any(axis=2), "a game stops once it is won")
    require((discs[goes_on] >= old[goes_on]) | (discs[goes_on] == -1), "discs go on, or to start")
    require(discs[goes_on][old[goes_on] == 71] == 71, "no disc leaves Home")
    is_rival = np.arange(4) != before["player"][:, None]
    require((discs <= old)[is_rival & goes_on[:, None]], "only the mover's discs advance")
    # Every place gets a number of its own, times 4, plus the seat of the disc that stands there.
    seats, track = np.arange(4)[:, None], (discs >= 0) & (discs <= 63)
    squares = np.where(
        track, (discs + 17 * after["sides"][:, :, None]) % 68, discs + 100 * seats + 100
    )
    squares = np.where((discs == -1) | (discs == 71), 1000 + np.arange(16).reshape(4, 4), squares)
    places, owners = np.divmod(np.sort((4 * squares + seats).reshape(-1, 16)), 4)
    require(places[:, 2:] != places[:, :-2], "a square holds at most two discs")
    mixed = (places[:, 1:] == places[:, :-1]) & (owners[:, 1:] != owners[:, :-1])
    require(np.isin(places[:, 1:][mixed] % 17, (0, 7, 12)), "two colours share only stars")


def soak(game: gg.Game, seed: int, steps: int, threads: int) -> tuple[int, str]:
    """Returns the games finished, and a digest of the first steps."""
    check_pieces = {"spooky_stairs": check_stairs, "casper": check_casper}[game.name]
    batch, digest, finished = game.batch(TABLES, seed, threads), hashlib.sha256(), 0
    step, states = batch.reset(), states_in(batch)
    for count in range(steps):
        before, game_ids = states.copy(), step.game_id
        step = batch.step(batch.random_actions())
        goes_on = ~(step.terminated | step.truncated)
        require((step.game_id == game_ids) == goes_on, "a finished table starts a new game")
        require(states["turns"] <= game.options["max_turns"], "max_turns holds")
        check_step(game, step)
        check_pieces(game, before, states, goes_on)
        finished += int((~goes_on).sum())
        if count < SAMPLE_STEPS:
            digest.update(step.observation.tobytes())
    return finished, digest.hexdigest()


@click.command(help=__doc__)
@click.option("--decisions", default=100_000_000, show_default=True, help="For each game.")
def main(decisions: int) -> None:
    methods = [m for m in ("fork", "spawn") if m in multiprocessing.get_all_start_methods()]
    pools = [ProcessPoolExecutor(1, multiprocessing.get_context(method)) for method in methods]
    for name, option_sets in OPTION_SETS.items():
        games = [gg.load(name, **options) for options in option_sets]
        steps = -(-decisions // (TABLES * len(games)))
        # On threads here too, so that a forked worker inherits a pool whose threads it lacks.
        samples = [soak(game, s, min(steps, SAMPLE_STEPS), 3)[1] for s, game in enumerate(games)]
        runs = [p.submit(soak, g, s, steps, 2) for (s, g), p in zip(enumerate(games), cycle(pools))]
        finished, digests = zip(*(run.result() for run in runs), strict=True)
        require(list(digests) == samples, "workers play what this process plays")
        click.echo(
            f"{name}: {steps * TABLES * len(games):,} decisions and {sum(finished):,} games under "
            f"{len(games)} option sets, in workers by {' and '.join(methods)}: all checks held"
        )
    for pool in pools:
        pool.shutdown()


if __name__ == "__main__":
    main()
