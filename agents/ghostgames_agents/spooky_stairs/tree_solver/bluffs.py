"""How often an equilibrium feints and decoys, where, and what it costs to do without."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs.events import KINDS, SELF, block
from ghostgames_agents.spooky_stairs.beliefs.inference import UNLIKELY
from ghostgames_agents.spooky_stairs.tree_solver.cfr import solve_tree
from ghostgames_agents.spooky_stairs.tree_solver.sequence_form import (
    SequenceForm,
    Treeplex,
    folded,
    observations,
)
from ghostgames_agents.spooky_stairs.tree_solver.treeplex import gain_of, totals_below, utilities_of
from ghostgames_env import Game, load
from ghostgames_env.games.spooky_stairs.board import FEINT, LANES, SWAP
from ghostgames_env.simulation.jit.structs import struct_dtype
from ghostgames_env.utils.types import Doubles, Structs

# For each bluff: whether the action is one, and whether it counts towards that bluff's rate.
_SEQUENCE = struct_dtype(
    [
        *((name, np.bool_) for name in ("feint", "could_feint", "decoy", "could_decoy")),
        ("lead", np.int8),  # the sign of the steps by which the mover expects to be ahead
    ]
)
BLUFFS = ("feint", "decoy")
_PLACES = {"all": (-1, 0, 1), "behind": (-1,), "level": (0,), "ahead": (1,)}
_ROWS = 65_536


def _describe(game: Game, tree: Treeplex) -> Structs:
    """By sequence. Beliefs are those of perfect recall, as in the bluffing study."""
    recalling, parts = (
        load(game.id, **game.options | {"recall": "perfect"}),
        [np.zeros(1, _SEQUENCE)],
    )
    for low in range(0, len(tree.states), _ROWS):
        observation, mask = observations(recalling, tree.states[low : low + _ROWS])
        belief, (rows, actions) = block(observation, "belief"), mask.nonzero()
        unlikely = np.zeros_like(mask)
        unlikely[:, :LANES] = belief[:, :, SELF] < UNLIKELY
        steps = np.einsum("rl,rls->rs", block(observation, "steps"), belief[:, :, : game.players])
        lead = steps[:, SELF] - steps[:, 1:].max(axis=1)
        part = np.zeros(len(rows), _SEQUENCE)
        part["feint"], part["could_feint"] = (
            KINDS[actions] == FEINT,
            np.isin(KINDS[actions], (SWAP, FEINT)),
        )
        part["decoy"], part["could_decoy"] = unlikely[mask], (unlikely & mask)[rows].any(axis=1)
        part["lead"] = np.sign(lead.round(5))[rows]
        parts.append(part)
    return np.concatenate(parts, dtype=_SEQUENCE)


def bluff_rates(game: Game, form: SequenceForm, plans: Sequence[Doubles]) -> dict[str, Any]:
    """By bluff and by where the mover stands, over all seats.

    Decisions count only while some seat could still win: after that, all actions are alike.
    """
    ends, decisive = folded(game, counts_ends=True), form._replace(payoffs=abs(form.payoffs))
    weights = []
    for seat, tree in enumerate(form.seats):
        probabilities = totals_below(tree, plans[seat] * abs(utilities_of(ends, seat, plans)))
        stakes = totals_below(tree, abs(utilities_of(decisive, seat, [*map(np.ones_like, plans)])))
        is_open = np.add.reduceat(stakes, np.r_[0, tree.starts[:-1]]) > 0
        weights.append(probabilities * is_open.repeat(np.diff(tree.starts, prepend=0)))
    weight = np.concatenate(weights)
    actions = np.concatenate([_describe(game, tree) for tree in form.seats], dtype=_SEQUENCE)

    def rate(bluff: str, leads: Sequence[int]) -> float | None:
        counts = weight * (actions[f"could_{bluff}"] & np.isin(actions["lead"], leads))
        return float(counts @ actions[bluff] / counts.sum()) if counts.any() else None

    return {b: {place: rate(b, leads) for place, leads in _PLACES.items()} for b in BLUFFS}


def cost_of_honesty(game: Game, returns: Sequence[float], target: float) -> dict[str, list[float]]:
    """By bluff and seat: the share of the wins that it loses if all know that it may not use it.

    `returns` are the seats' when all is allowed.
    """
    form = folded(game)
    described = [_describe(game, tree) for tree in form.seats]

    def cost(bluff: str, seat: int) -> float:
        banned = {seat: described[seat][bluff].copy()}
        honest = solve_tree(form, target, banned=banned).returns[seat]
        return gain_of(returns[seat] - honest, game.players)

    return {bluff: [cost(bluff, seat) for seat in range(game.players)] for bluff in BLUFFS}
