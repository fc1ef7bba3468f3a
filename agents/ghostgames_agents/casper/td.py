"""`td`: TD(λ) self-play for Casper's value network, on the positions after a spin."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from ghostgames_agents.casper.evaluation import SHAPES, network_judge
from ghostgames_agents.casper.features import LISTING, MOST_LISTED
from ghostgames_agents.casper.self_play import Trail, play_on
from ghostgames_agents.casper.value import VALUE
from ghostgames_agents.networks.cell_check import weights_of
from ghostgames_agents.networks.checkpoint import Checkpoint
from ghostgames_agents.training.algorithms import register_algorithm
from ghostgames_agents.training.loop import Task, Trainer
from ghostgames_agents.training.settings import Settings, setting
from ghostgames_env import TERMINAL, Game
from ghostgames_env.engine import Doubles, InputError, Ints, Structs, checks, simulator_of
from ghostgames_env.games.casper.board import SIDES

_FIRST_SPREAD = {"wide_weight": 0.03, "narrow_weight": 0.15, "score_weight": 0.05}


class ValueNetwork(nn.ParameterDict):
    """The torch twin of `casper.evaluation`."""

    def __init__(self) -> None:
        super().__init__(
            {
                name: torch.randn(shape) * _FIRST_SPREAD.get(name, 0)
                for name, shape in SHAPES.items()
            }
        )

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
                "algorithm 'td' learns from whole positions, so train it without sight; "
                "its agent can still play with limited sight"
            )


class TDTrainer(Trainer[TDSettings]):
    """One step is one spin. The dice explore, so every seat simply plays its best."""

    network: ValueNetwork
    widest_for_soap = 512  # not the sparse features

    def __init__(self, task: Task[TDSettings]) -> None:
        super().__init__(task)
        task.require_room(3 * LISTING.itemsize)
        self.network = ValueNetwork().to(task.device)
        self._positions = simulator_of(self.game).blank.repeat(self.settings.tables)

    def collect(self) -> int:
        settings, judge = self.settings, network_judge(weights_of(self.network))
        self._trail = trail = play_on(self.game, judge, self._positions, settings.n_steps, self.rng)
        self._positions = trail.positions[:, -1]
        self._targets = td_targets(trail, settings.td_lambda)[..., : self.game.players]
        self._in_play = np.argwhere(trail.positions["player"][:, :-1] != TERMINAL)
        self.steps += settings.tables * settings.n_steps
        return len(self._in_play)

    def loss(self, examples: Ints) -> dict[str, Tensor]:
        batch, trail = tuple(self._in_play[examples].T), self._trail
        wanted = self.tensor(self._targets[batch].T).float()
        log_chances = self.network.log_chances(trail.positions[batch], trail.listings[batch])
        error = nn.functional.kl_div(log_chances, wanted, reduction="sum") / len(examples)
        return {"loss": error, "value_loss": error}

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.game, "none", VALUE, weights_of(self.network))


def td_targets(trail: Trail, td_lambda: float) -> Doubles:
    """(tables, spins + 1, seats): λ-returns. A game's end, and the trail's, stand as judged."""
    targets = trail.chances.copy()
    goes_on = trail.positions["player"] != TERMINAL
    for step in reversed(range(targets.shape[1] - 1)):
        ahead = (1 - td_lambda) * trail.chances[:, step + 1] + td_lambda * targets[:, step + 1]
        targets[goes_on[:, step], step] = ahead[goes_on[:, step]]
    return targets


register_algorithm("td", TDSettings, TDTrainer)
