"""`td`: TD(λ) self-play for Casper's value network, on the positions after a spin."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from ghostgames_agents.casper.evaluation import SHAPES, network_judge
from ghostgames_agents.casper.features import FEATURES, LISTING, MOST_LISTED
from ghostgames_agents.casper.self_play import Trail, play_on
from ghostgames_agents.casper.value import VALUE
from ghostgames_agents.networks.cell_check import weights_of
from ghostgames_agents.networks.checkpoint import Checkpoint
from ghostgames_agents.training.algorithms import register_algorithm
from ghostgames_agents.training.loop import Task, Trainer
from ghostgames_agents.training.settings import Settings, setting
from ghostgames_env import TERMINAL, Game
from ghostgames_env.games.casper.board import SIDES
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Doubles, Ints, Structs

_FIRST_SPREAD = {"wide_weight": 0.03, "narrow_weight": 0.15, "score_weight": 0.05}


class ValueNetwork(nn.ParameterDict):
    """The torch twin of `casper.evaluation`."""

    def __init__(self, shapes: Mapping[str, tuple[int, ...]]) -> None:
        super().__init__({n: torch.randn(x) * _FIRST_SPREAD.get(n, 0) for n, x in shapes.items()})

    def load_state_dict(self, state_dict: Mapping[str, Any], *flags: Any, **named: Any) -> Any:
        """A network that learnt in plain view may start one for the fog, which it then ignores."""
        weights = dict(state_dict)
        if len(wide := weights.get("wide_weight", ())) == FEATURES:
            missing = len(self["wide_weight"]) - FEATURES
            weights["wide_weight"] = nn.functional.pad(wide, (0, 0, 0, missing))
        return super().load_state_dict(weights, *flags, **named)

    def log_chances(self, positions: Structs, listings: Structs) -> Tensor:
        """(seats, positions): the logarithm of each seat's chance of winning."""
        device, counts = self["wide_bias"].device, listings["count"].astype(np.int64)
        listed = np.arange(MOST_LISTED) < counts[:, None]
        sides = positions["sides"][:, : positions["players"][0]].astype(np.int64)
        movers = sides[np.arange(len(sides)), positions["mover"]]
        features, values, offsets, seated = (
            torch.as_tensor(array, device=device)
            for array in (
                listings["features"][listed].astype(np.int64),
                listings["values"][listed],
                counts.cumsum() - counts,
                (sides - movers[:, None]) % SIDES,
            )
        )
        wide = nn.functional.embedding_bag(
            features, self["wide_weight"], offsets, mode="sum", per_sample_weights=values
        )
        narrow = (wide + self["wide_bias"]).relu() @ self["narrow_weight"] + self["narrow_bias"]
        scores: Tensor = narrow.relu() @ self["score_weight"] + self["score_bias"]
        return scores.gather(1, seated).T.log_softmax(dim=0)


@dataclass(frozen=True)
class TDSettings(Settings):
    plays_itself, takes_opponents = True, False

    td_lambda: float = setting(0.7, checks.probability, "how far targets look ahead")

    def require_fit(self, game: Game) -> None:
        if game.id != "casper-v0":
            raise InputError(f"algorithm 'td' is for casper-v0, not {game.id}")
        if game.options["sight"] is not None:
            raise InputError(
                "algorithm 'td' learns from whole positions, so train it without sight, or "
                "use algorithm 'belief-td'"
            )


OwnSettings = TypeVar("OwnSettings", bound=TDSettings)


class ValueTrainer(Trainer[OwnSettings]):
    """`collect` leaves a `_trail`, its `_targets`, and the places in it that are `_in_play`."""

    network: ValueNetwork
    widest_for_soap = 512  # not the sparse features
    kind, shapes = VALUE, SHAPES
    _trail: Trail
    _targets: Doubles
    _in_play: Ints

    def __init__(self, task: Task[OwnSettings]) -> None:
        super().__init__(task)
        task.require_room(3 * LISTING.itemsize)
        self.network = ValueNetwork(self.shapes).to(task.device)

    def loss(self, examples: Ints) -> dict[str, Tensor]:
        batch, trail = tuple(self._in_play[examples].T), self._trail
        wanted = self.tensor(self._targets[batch].T).float()
        log_chances = self.network.log_chances(trail.positions[batch], trail.listings[batch])
        error = nn.functional.kl_div(log_chances, wanted, reduction="sum") / len(examples)
        return {"loss": error, "value_loss": error}

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.game, "none", self.kind, weights_of(self.network))


class TDTrainer(ValueTrainer[TDSettings]):
    """One step is one spin. The dice explore, so every seat simply plays its best."""

    def __init__(self, task: Task[TDSettings]) -> None:
        super().__init__(task)
        self._positions = simulator_of(self.game).blank.repeat(self.settings.tables)

    def collect(self) -> int:
        settings, judge = self.settings, network_judge(weights_of(self.network))
        self._trail = trail = play_on(self.game, judge, self._positions, settings.n_steps, self.rng)
        self._positions = trail.positions[:, -1]
        self._targets = td_targets(trail, settings.td_lambda)[..., : self.game.players]
        self._in_play = np.argwhere(trail.positions["player"][:, :-1] != TERMINAL)
        self.steps += settings.tables * settings.n_steps
        return len(self._in_play)


def td_targets(trail: Trail, td_lambda: float) -> Doubles:
    """(tables, spins + 1, seats): λ-returns. A game's end, and the trail's, stand as judged."""
    targets = trail.chances.copy()
    goes_on = trail.positions["player"] != TERMINAL
    for step in reversed(range(targets.shape[1] - 1)):
        ahead = (1 - td_lambda) * trail.chances[:, step + 1] + td_lambda * targets[:, step + 1]
        targets[goes_on[:, step], step] = ahead[goes_on[:, step]]
    return targets


register_algorithm("td", TDSettings, TDTrainer)
