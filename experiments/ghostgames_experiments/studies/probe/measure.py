"""How well an agent's hidden state tells where the hidden pieces are."""

from typing import Any

import numpy as np

from ghostgames_env import Game
from ghostgames_env.play.agent import require_game
from ghostgames_env.play.agent_loading import AgentLike, load_agent, name_of
from ghostgames_env.simulation.chance import derive_seed
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_batch import StateBatch
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.progress import Progress
from ghostgames_env.utils.types import Bools, Floats, Ints
from ghostgames_experiments.studies.arena import Arena, Watcher
from ghostgames_experiments.studies.estimates import Shares
from ghostgames_experiments.studies.probe.linear import LinearProbe
from ghostgames_experiments.studies.probe.pieces import PIECES, Pieces

_SOURCES = ("state", "observation")
# The least of each bucket.
_BUCKETS = {"swaps": (0, 1, 2, 3, 5, 9, 17, 33), "turns": (1, 2, 3, 5, 9, 17, 33, 65)}
_FITTING = 2**32  # derives a seed that no round of the scored games has


def study_probe(
    game: Game,
    agent: AgentLike,
    games: int = 4000,
    seed: int = 0,
    *,
    against: AgentLike | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Fit a linear probe from `agent.hidden_state` to the pieces' places, and score it.

    It is fitted on `games` games and scored on as many others, beside a probe of the observation.
    `against` takes the other seats; by default `random`, whose moves give nothing away.
    Returns what `ghostgames study probe --json` prints.
    """
    require_game(game)
    if game.id not in PIECES:
        raise InputError(f"the probe study is for {', '.join(PIECES)}, not {game.id}")
    if against is not None:
        simulator_of(game).ruleset.require_rivals("opponents")
    if not hasattr(load_agent(agent, game), "hidden_state"):
        raise InputError(f"agent {name_of(agent)!r} has no hidden_state(slot) method to probe")
    rival = "random" if against is None else against
    arena = Arena(game, games, seed, 2, progress)
    watcher = _ProbeWatcher(PIECES[game.id](game), arena.blocks)
    arena.returns(agent, rival, watcher=watcher, seed=derive_seed(arena.seed, _FITTING))
    watcher.finish_fitting()
    arena.returns(agent, rival, watcher=watcher)
    return arena.heading("probe") | {
        "agent": name_of(agent),
        "against": name_of(rival) if game.players > 1 else None,
        "width": watcher.probes["state"].width,
        "accuracy": watcher.accuracy(),
    }


class _ProbeWatcher(Watcher):
    def __init__(self, pieces: Pieces, blocks: int) -> None:
        self._pieces, self._is_fitted = pieces, False
        self.probes: dict[str, LinearProbe] = {}
        self._all = Shares(blocks, _SOURCES)
        self._by_piece = Shares(blocks, _SOURCES, range(len(pieces.names)))
        self._by = {by: Shares(blocks, _SOURCES, _BUCKETS[by]) for by in pieces.ages}

    def begin(self, tables: StateBatch, subject: Ints, block: Ints) -> None:
        super().begin(tables, subject, block)
        # By table and piece: its last place, and the swaps and own turns since it was seen.
        self._places: Ints = np.full_like(
            self._pieces.locate(tables.states[: len(subject)], subject)[0], -1
        )
        self._since = {by: np.zeros_like(self._places) for by in _BUCKETS}

    def watch(self, rows: Ints, seats: Ints, actions: Ints) -> None:
        states, own = self.tables.states[rows], seats == self.subject[rows]
        places, hidden = self._pieces.locate(states, self.subject[rows])
        # At most one swap lies between two decisions.
        changes = {"swaps": places != self._places[rows], "turns": own[:, None]}
        for by, change in changes.items():
            self._since[by][rows] = (self._since[by][rows] + change) * hidden
        self._places[rows] = places

        probed = self._pieces.probed(states, seats)
        places, hidden = (
            np.take_along_axis(places, probed, 1),
            np.take_along_axis(hidden, probed, 1),
        )
        if (due := own & hidden.any(axis=1)).any():
            inputs = self._inputs(rows[due], seats[due])
            if self._is_fitted:
                right = {s: self.probes[s].predict(x) == places[due] for s, x in inputs.items()}
                self._score(rows[due], probed[due], hidden[due], right)
            else:
                for source, values in inputs.items():
                    self.probes[source].add(values, places[due])
        self.tables.play(rows, actions)

    def _inputs(self, rows: Ints, seats: Ints) -> dict[str, Floats]:
        agent = self.handle
        state = np.asarray(agent.call("hidden_state", rows * self.tables.game.players + seats))
        width = self.probes["state"].width if self.probes else state.size // len(rows)
        name = f"the hidden_state of agent {agent.name!r}"
        state = checks.array(name, state, (len(rows), width), "biuf", "numbers")
        if not (width and np.isfinite(state).all()):
            raise InputError(f"{name} is not finite" if width else f"{name} is empty: no memory")
        inputs = {"state": state, "observation": self.tables.view(rows, seats).observation}
        shape = len(self._pieces.names), self._pieces.places
        self.probes = self.probes or {s: LinearProbe(x.shape[1], *shape) for s, x in inputs.items()}
        return inputs

    def finish_fitting(self) -> None:
        if not self.probes:
            raise InputError("no piece was hidden from the agent in these games; play more")
        for probe in self.probes.values():
            probe.fit()
        self._is_fitted = True

    def _score(self, rows: Ints, probed: Ints, hidden: Bools, right: dict[str, Bools]) -> None:
        blocks = np.broadcast_to(self.block[rows, None], hidden.shape)
        self._all.add(blocks, right, hidden)
        self._by_piece.add(blocks, right, hidden, np.arange(hidden.shape[1]))
        for by, shares in self._by.items():
            shares.add(blocks, right, hidden, self._since[by][rows[:, None], probed])

    def accuracy(self) -> dict[str, Any]:
        names = enumerate(self._pieces.names)
        return {
            "all": self._all.shares(),
            "by_figure": [{"figure": name} | self._by_piece.shares(n) for n, name in names],
            **{f"by_{by}": shares.by_bucket() for by, shares in self._by.items()},
        }
