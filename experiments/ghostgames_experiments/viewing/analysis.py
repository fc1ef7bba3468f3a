"""What a replay tells beyond the moves: beliefs, bluffs, chances of winning and mistakes."""

from dataclasses import dataclass, field

import numpy as np

from ghostgames_agents import BeliefTracker, solve
from ghostgames_agents.casper.spins import weigh_positions
from ghostgames_agents.networks.shipped import shipped_judge
from ghostgames_env import Game, GameRecord, State
from ghostgames_env.games.spooky_stairs.board import FEINT, MOVE, NO_COLOUR, kind_of
from ghostgames_env.simulation.state_struct import NOBODY
from ghostgames_env.utils import checks
from ghostgames_experiments.matches.luck import MOST_STEPS_UNASKED
from ghostgames_experiments.studies.bluffing.measure import OBSERVERS, UNLIKELY

# Below these, in chance of winning, a loss is rounding, or within the network's error.
_LEAST_MISTAKE = {"exact": 0.0005, "estimated": 0.02}
# With nothing secret, such a move may be a slip, a ruse or good tactics.
_STRAY = "not its own ghost"


@dataclass
class Moment:
    """The game after one move."""

    actor: int | None = None  # None for chance
    mark: str | None = None  # "feint", "decoy", or in an open game _STRAY
    cost: float | None = None  # of a mistake, in its actor's chance of winning
    chances: list[float] | None = None  # of winning, by seat
    # [seat][lane][colour], with neutrals together in a last column; None for a seat that has left.
    beliefs: list[list[list[float]] | None] | None = None


@dataclass
class Analysis:
    moments: list[Moment] = field(default_factory=list)  # the first is the start
    pricing: str | None = None  # "exact" or "estimated"


def analyse(record: GameRecord, observer: str = "coin_toss") -> Analysis:
    checks.choice("observer", observer, list(OBSERVERS))
    game, states = record.game, [State(record.game, s._states.copy()) for s in record._states()]
    actors = [None, *(state.current_player for state in states[:-1])]
    analysis = Analysis(
        [Moment(seat if seat is not None and seat >= 0 else None) for seat in actors]
    )
    if game.name == "spooky_stairs":
        _add_beliefs(record, states, observer, analysis.moments)
    analysis.pricing, chances = _chances(game, states)
    for before, moment, now in zip([None, *chances], analysis.moments, chances, strict=False):
        moment.chances = now
        if analysis.pricing and before and now and moment.actor is not None:
            lost = before[moment.actor] - now[moment.actor]
            moment.cost = lost if lost >= _LEAST_MISTAKE[analysis.pricing] else None
    return analysis


def _chances(game: Game, states: list[State]) -> tuple[str | None, list[list[float] | None]]:
    """A game that is cut short has none at its end, since no move is to blame for that."""
    options = game.options
    if game.name == "casper":
        records = np.concatenate([state._states for state in states], dtype=game._blank.dtype)
        is_drawn = records["mover"] != NOBODY
        worth = np.full((len(records), game.players), 1 / game.players)
        worth[is_drawn] = weigh_positions(game, shipped_judge(game), records[is_drawn])
        pricing, rows = "estimated", worth.tolist()
    elif (
        game.players == 2 and not options["secret_swaps"] and options["steps"] <= MOST_STEPS_UNASKED
    ):
        solution = solve(game)
        values = (solution.value(_without_turn_limit(state), 0) for state in states)
        pricing, rows = "exact", [[value, 1 - value] for value in values]
    else:
        return None, []
    return pricing, [None if s.truncated else row for s, row in zip(states, rows, strict=True)]


def _without_turn_limit(state: State) -> State:
    unlimited = state.clone()
    unlimited._states["turns"], unlimited._states["max_turns"] = 0, 2
    return unlimited


class _Watcher:
    """Every seat's belief, from that seat's own observations."""

    def __init__(self, game: Game, observer: str) -> None:
        self._tracker = BeliefTracker(game, *OBSERVERS[observer])
        self._is_first = np.ones(game.players, np.bool_)

    def owners(self, state: State, seat: int) -> np.ndarray:
        """(lane, seats on from this one). Call it once for each seat in each position."""
        observation, slot = state.observation(seat)[None], np.array([seat])
        is_turn = state.current_player == seat
        look = self._tracker.update if is_turn else self._tracker.peek
        belief = look(observation, slot, self._is_first[slot])
        self._is_first[seat] &= not is_turn
        owners: np.ndarray = self._tracker.owners(belief, observation)[0, :, : state.game.players]
        return owners


def _add_beliefs(
    record: GameRecord, states: list[State], observer: str, moments: list[Moment]
) -> None:
    game, players = record.game, record.game.players
    shown, plain = _Watcher(game, observer), _Watcher(game, "coin_toss")
    for index, (state, moment) in enumerate(zip(states, moments, strict=True)):
        truth, mover = state._states[0], state.current_player
        if truth["figures"][0] == NO_COLOUR:
            continue
        moment.beliefs = []
        for seat in range(players):
            has_left = truth["places"][seat] and game.options["play_on"]
            by_colour = np.zeros((len(truth["figures"]), players))
            if not has_left:
                by_colour[:, np.roll(truth["disks"][:players], -seat)] = shown.owners(state, seat)
            neutral = (1 - by_colour.sum(axis=1)).clip(0)
            moment.beliefs.append(None if has_left else np.c_[by_colour, neutral].round(3).tolist())
        if mover >= 0 and index < len(record.history):
            own, action = plain.owners(state, mover)[:, 0], record.history[index]
            if kind_of(action) == FEINT:
                moments[index + 1].mark = "feint"
            elif kind_of(action) == MOVE and own[action] < UNLIKELY:
                moments[index + 1].mark = "decoy" if game.options["secret_swaps"] else _STRAY


def remark_on(moment: Moment, pricing: str | None) -> str:
    about = "about " * (pricing == "estimated")
    mistake = f"costs {about}{100 * moment.cost:.1f} points" if moment.cost else None
    return ", ".join(filter(None, [moment.mark, mistake]))
