"""How agents deceive under `secret_swaps`, and what it gains them."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np

from ghostgames_agents import BeliefTracker
from ghostgames_agents.spooky_stairs.beliefs.events import KINDS, SELF, block
from ghostgames_agents.spooky_stairs.beliefs.inference import (
    OBSERVERS,
    UNLIKELY,
    looks_like,
)
from ghostgames_agents.spooky_stairs.tree_solver.equilibrium import solve_equilibrium
from ghostgames_agents.spooky_stairs.tree_solver.size import is_small
from ghostgames_env import Game, load
from ghostgames_env.games.spooky_stairs.board import FEINT, LANES, MOVE, SWAP
from ghostgames_env.games.spooky_stairs.observation import HANDLED, LOG_KINDS
from ghostgames_env.play.agent_loading import AgentLike, load_agent, name_of
from ghostgames_env.simulation.state_batch import StateBatch
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import GhostGamesError, InputError
from ghostgames_env.utils.progress import Progress
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints, Structs
from ghostgames_experiments.studies.arena import Arena, Watcher, require_game_id
from ghostgames_experiments.studies.estimates import Average, mean_of, win_rate

MAX_AGENTS = 20
_REFERENCE = "reader"
# Keeps the log-loss of an observer that was sure, and wrong, finite.
_LEAST_BELIEF = 1e-12


def study_bluffing(
    game: Game,
    agents: Sequence[AgentLike],
    games: int = 4000,
    seed: int = 0,
    *,
    against: AgentLike = "reader",
    observer: str | BeliefTracker = "reader",
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Measure how often each of `agents` feints and decoys, and what that gains it.

    game: Spooky Stairs with `secret_swaps`.
    games: how many to play under each condition.
    against: the agent in all other seats.
    observer: whose beliefs are measured: "coin_toss", "credulous", "reader" or your own tracker.

    Returns what `ghostgames study bluffing --json` prints; docs/bluffing.md defines each figure.
    """
    require_game_id(game, "bluffing", "spooky_stairs-v0")
    if not game.options["secret_swaps"]:
        raise InputError("the bluffing study needs secret_swaps: without it nobody can feint")
    checks.listed("agents", agents, range(1, MAX_AGENTS + 1), lambda _, a: load_agent(a, game))
    tracker = _tracker(game, observer)
    arena = Arena(game, games, seed, 3 * len(agents), progress)

    results = []
    for agent in agents:
        secret = _DeceptionWatcher(game, arena.blocks, tracker)
        hidden = arena.wins(agent, against, watcher=secret)
        shown = arena.wins(agent, against, prepare=_show_feints)
        slips, why_no_slips = _slips(arena, agent, against)
        results.append(
            {
                "name": name_of(agent),
                "win_rate": win_rate(hidden),
                "win_rate_feints_shown": win_rate(shown),
                "deception_gain": mean_of(hidden - shown),
                "feint_rate": secret.feints.share(),
                "decoy_rate": secret.decoys.share(),
                "reference_decoy_rate": secret.reference_decoys.share(),
                "slip_rate": slips.share(),
                "why_no_slip_rate": why_no_slips,
                "belief_fall_per_feint": secret.fall_per_feint.mean(),
                "belief_fall_per_decoy": secret.fall_per_decoy.mean(),
                "bits_per_move": secret.bits.mean((-4, 4)),
                "bits_per_game": secret.bits.per_game(game.players, (-20, 20)),
            }
        )
    return (
        arena.heading("bluffing")
        | {
            "against": name_of(against),
            "observer": observer.lower() if isinstance(observer, str) else name_of(observer),
            "reference": _REFERENCE,
            "agents": results,
        }
        | ({"equilibrium": solve_equilibrium(game).rates} if is_small(game) else {})
    )


def _slips(arena: Arena, agent: AgentLike, against: AgentLike) -> tuple[Average, str | None]:
    """Its decoys where there are no secrets to keep, or why it cannot play there."""
    game = load(arena.game.id, **arena.game.options | {"secret_swaps": False})
    watcher = _DecoyWatcher(game, arena.blocks)
    try:
        arena.wins(agent, against, game, watcher)
    except GhostGamesError as error:
        return Average(arena.blocks), f"it is measured without secret_swaps, and there {error}"
    return watcher.decoys, None


def _as_if_secret(observation: Floats) -> Floats:
    """Rivals' swaps as mere handlings, so that slips are judged as leniently as decoys."""
    observation = observation.copy()
    kinds, seats = block(observation, "log_kind"), block(observation, "log_seat")
    rivals_swaps = (kinds[:, :, SWAP] == 1) & (seats[:, :, SELF] == 0)
    kinds[rivals_swaps] = np.eye(LOG_KINDS)[HANDLED]
    return observation


def _tracker(game: Game, observer: object) -> BeliefTracker:
    if isinstance(observer, BeliefTracker):
        if observer.game != game:
            raise InputError(f"the observer was built for {observer.game!r}, not {game!r}")
        return copy.deepcopy(observer)
    if not isinstance(observer, str) or observer.lower() not in OBSERVERS:
        raise checks.unknown("observer", observer, OBSERVERS)
    return BeliefTracker(game, *OBSERVERS[observer.lower()])


def _show_feints(starts: Structs, subject: Ints) -> None:
    starts["open_handed"][np.arange(len(starts)), subject] = True


class _DecoyWatcher(Watcher):
    """Judges the subject's moves by what perfect recall would tell it."""

    def __init__(self, game: Game, blocks: int) -> None:
        self._recall = BeliefTracker(game)
        self._reference = load_agent(_REFERENCE, game)
        self.decoys, self.reference_decoys = Average(blocks), Average(blocks)

    def begin(self, tables: StateBatch, subject: Ints, block: Ints) -> None:
        super().begin(tables, subject, block)
        self._recall.start(len(tables))
        self._reference.start(len(tables), 0)

    def watch(self, rows: Ints, seats: Ints, actions: Ints) -> None:
        own = seats == self.subject[rows]
        if own.any():
            self.watch_subject(rows[own], seats[own], actions[own])
        if not own.all():
            self.watch_rivals(rows[~own], seats[~own], actions[~own])

    def watch_rivals(self, rows: Ints, seats: Ints, actions: Ints) -> None:
        self.tables.play(rows, actions)

    def watch_subject(self, rows: Ints, seats: Ints, actions: Ints) -> None:
        self.find_decoys(rows, seats, actions)
        self.tables.play(rows, actions)

    def find_decoys(self, rows: Ints, seats: Ints, actions: Ints) -> Bools:
        observation, mask, first = self.view(rows, seats)
        belief = self._recall.update(_as_if_secret(observation), rows, first)
        unlikely = np.zeros_like(mask)
        unlikely[:, :LANES] = self._recall.owners(belief, observation)[:, :, SELF] < UNLIKELY
        # Only a choice among ghosts, of which one is unlikely, could be a decoy.
        could = (unlikely & mask).any(axis=1)
        advice = self._reference.act(observation, mask, rows, first)
        decoys: Bools = unlikely[np.arange(len(rows)), actions]
        self.decoys.add(self.block[rows[could]], decoys[could])
        self.reference_decoys.add(self.block[rows[could]], unlikely[could, advice[could]])
        return decoys


class _DeceptionWatcher(_DecoyWatcher):
    """Also follows the belief of an observer in the seat after the subject's."""

    def __init__(self, game: Game, blocks: int, observer: BeliefTracker) -> None:
        super().__init__(game, blocks)
        self._observer = observer
        self.feints, self.bits = Average(blocks), Average(blocks)
        self.fall_per_feint, self.fall_per_decoy = Average(blocks), Average(blocks)

    def begin(self, tables: StateBatch, subject: Ints, block: Ints) -> None:
        super().begin(tables, subject, block)
        self._observer.start(len(tables))
        self._observers_seat = (subject + 1) % tables.game.players

    def watch_rivals(self, rows: Ints, seats: Ints, actions: Ints) -> None:
        observers = seats == self._observers_seat[rows]
        observation, _, first = self.view(rows[observers], seats[observers])
        self._observer.update(observation, rows[observers], first)
        self.tables.play(rows, actions)

    def watch_subject(self, rows: Ints, seats: Ints, actions: Ints) -> None:
        states, blocks, kinds = self.tables.states, self.block[rows], KINDS[actions]
        decoys = self.find_decoys(rows, seats, actions)
        handlings = (kinds == SWAP) | (kinds == FEINT)
        self.feints.add(blocks[handlings], kinds[handlings] == FEINT)
        chose_a_ghost = (kinds == MOVE) & (np.bitwise_count(states["legal"][rows]) > 1)

        before = self._belief_in_the_truth(rows)
        self.tables.play(rows, actions)
        after = self._belief_in_the_truth(rows)

        # What the top reveals is not the agent's doing, and a finished seat observes no more.
        arrived = (kinds == MOVE) & (states["steps"][rows, actions % LANES] == states["top"][rows])
        counts = ~arrived & (states["places"][rows, self._observers_seat[rows]] == 0)
        for average, which, values in (
            (self.fall_per_feint, kinds == FEINT, before - after),
            (self.fall_per_decoy, decoys, before - after),
            (self.bits, chose_a_ghost, np.log2(after / before)),
        ):
            average.add(blocks[which & counts], values[which & counts])

    def _belief_in_the_truth(self, rows: Ints) -> Doubles:
        seats, players = self._observers_seat[rows], self.tables.game.players
        observation, _, first = self.view(rows, seats)
        belief = self._observer.peek(observation, rows, first)
        figures = self.tables.states["figures"][rows]
        codes = np.where(figures < players, (figures - seats[:, None]) % players, players)
        probabilities: Doubles = (belief * looks_like(codes, players)).sum(axis=1)
        return probabilities.clip(_LEAST_BELIEF)
