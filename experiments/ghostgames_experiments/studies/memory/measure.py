"""What forgetting costs an agent in Spooky Stairs."""

from typing import Any

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs.events import KINDS
from ghostgames_agents.spooky_stairs.solver.perfect_play import perfect_play
from ghostgames_agents.spooky_stairs.solver.turn_limit import require_remote_turn_limit
from ghostgames_env import Game
from ghostgames_env.games.spooky_stairs.board import COLOURS, FIRST_ACTION, MOVE, PAIRS, SWAP
from ghostgames_env.play.agent_loading import AgentLike, load_agent, name_of
from ghostgames_env.play.views import recall_of
from ghostgames_env.simulation.state_batch import StateBatch
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.progress import Progress
from ghostgames_env.utils.types import Ints
from ghostgames_experiments.reporting.estimate import Estimate
from ghostgames_experiments.studies.arena import Arena, Watcher, Wiped, require_game_id
from ghostgames_experiments.studies.estimates import (
    Average,
    Shares,
    mean_of,
    win_rate,
)

# In the order of the actions' kinds; a decision with one legal action counts as forced.
_DECISIONS = ("move", "cover", "swap", "disk swap", "forced")
_FORCED = len(_DECISIONS) - 1
_SOURCES = "agent", "reference"
# The least of each bucket.
_BUCKETS = {"swaps": (0, 1, 2, 3, 4, 5), "turns": (1, 2, 3, 5, 9, 17)}


def study_memory(
    game: Game,
    agent: AgentLike,
    games: int = 4000,
    seed: int = 0,
    *,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Measure what `agent` forgets, and what that costs it against a rival that forgets nothing.

    game: Spooky Stairs without `secret_swaps`.
    games: how many to play under each condition.

    Returns what `ghostgames study memory --json` prints; docs/memory.md defines each figure.
    """
    require_game_id(game, "memory", "spooky_stairs-v0")
    if game.options["secret_swaps"]:
        raise InputError(
            "the memory study cannot take secret_swaps: even perfect recall then loses track, so "
            "a wrong move is no proof of forgetting. Use the bluffing study"
        )
    if game.players == 2:
        require_remote_turn_limit(game, "the memory study's regret")
    arena = Arena(game, games, seed, 3, progress)
    reference = "optimal" if game.players == 2 else "greedy"
    wiped = Wiped(game, agent)
    watcher = _MemoryWatcher(game, reference, arena.blocks)
    wins = {
        "agent": arena.wins(agent, reference, watcher=watcher),
        "wiped": arena.wins(wiped, reference),
        "reference": arena.wins(reference, reference),
    }
    views = {"agent": recall_of(load_agent(agent, game), game), "wiped": recall_of(wiped, game)}
    return arena.heading("memory") | {
        "agent": name_of(agent),
        "reference": reference,
        **({} if set(views.values()) <= {None, "none"} else {"recall": views}),
        "win_rate": {who: win_rate(won) for who, won in wins.items()},
        "gap": {who: mean_of(wins["reference"] - wins[who]) for who in ("agent", "wiped")},
        "memory_gain": mean_of(wins["agent"] - wins["wiped"]),
        "regret": watcher.regret(),
        "own_ghost": watcher.own_ghost(),
    }


class _MemoryWatcher(Watcher):
    def __init__(self, game: Game, reference: str, blocks: int) -> None:
        self._players = game.players
        self._values = perfect_play(game) if game.players == 2 else None
        self._reference = load_agent(reference, game)
        self._regret = {kind: Average(blocks) for kind in (*_DECISIONS, "all")}
        self._all_moves = Shares(blocks, _SOURCES)
        self._moves = {by: Shares(blocks, _SOURCES, least) for by, least in _BUCKETS.items()}

    def begin(self, tables: StateBatch, subject: Ints, block: Ints) -> None:
        super().begin(tables, subject, block)
        self._reference.start(len(tables), 0)
        # By table and colour: times swapped, and the subject's turns since it was covered.
        self._history = {by: np.zeros((len(tables), COLOURS), np.int64) for by in _BUCKETS}

    def watch(self, rows: Ints, seats: Ints, actions: Ints) -> None:
        own = seats == self.subject[rows]
        if own.any():
            self._weigh(rows[own], seats[own], actions[own])
        swaps = KINDS[actions] == SWAP
        swapping, lanes = rows[swaps, None], PAIRS[actions[swaps] - FIRST_ACTION[SWAP]]
        self._history["swaps"][swapping, self.tables.states["figures"][swapping, lanes]] += 1
        self.tables.play(rows, actions)

    def _weigh(self, rows: Ints, seats: Ints, actions: Ints) -> None:
        states, (observation, mask, first) = self.tables.states[rows], self.view(rows, seats)
        index, blocks = np.arange(len(rows)), self.block[rows]
        kinds = np.where(mask.sum(axis=1) > 1, KINDS[actions], _FORCED)
        if self._values:
            returns = self._values.action_returns(states)
            regret = (np.nanmax(returns, axis=1) - returns[index, actions]) / 2
            self._regret["all"].add(blocks, regret)
            for kind, name in enumerate(_DECISIONS):
                self._regret[name].add(blocks[kinds == kind], regret[kinds == kind])

        self._history["turns"][rows[:, None], states["figures"]] += states["covered"]
        colour = states["disks"][index, seats]
        own_lane = (states["figures"] == colour[:, None]).argmax(axis=1)
        advice = self._reference.act(observation, mask, rows, first)
        hits = {"agent": actions == own_lane, "reference": advice == own_lane}
        self._all_moves.add(blocks, hits, kinds == MOVE)
        for by, moves in self._moves.items():
            moves.add(blocks, hits, kinds == MOVE, self._history[by][rows, colour])

    def regret(self) -> dict[str, Any] | None:
        if not self._values:
            return None
        return {kind: self._regret_of(regret) for kind, regret in self._regret.items()}

    def _regret_of(self, regret: Average) -> dict[str, Estimate]:
        # A game has about one win to lose, which its decisions share.
        games = int(np.count_nonzero(regret.counts)) * self._players
        return {
            "per_decision": regret.mean((0, games / max(int(regret.counts.sum()), games, 1))),
            "per_game": regret.per_game(self._players, (0, 1)),
        }

    def own_ghost(self) -> dict[str, Any]:
        by_bucket = {f"by_{by}": moves.by_bucket() for by, moves in self._moves.items()}
        return {"all": self._all_moves.shares(), **by_bucket}
