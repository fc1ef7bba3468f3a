"""TD(λ) self-play for Casper's value network, on the positions after a spin."""

import numpy as np
import torch
from torch import Tensor, nn

from ghostgames_agents.casper.evaluation import SHAPES, network_judge
from ghostgames_agents.casper.features import LISTING, MOST_LISTED
from ghostgames_agents.casper.self_play import Trail, play_on
from ghostgames_agents.casper.value import VALUE
from ghostgames_agents.networks.checkpoint import Checkpoint
from ghostgames_agents.training.settings import TDSettings
from ghostgames_agents.training.trainer import Trainer, copy_of, optimizer_of
from ghostgames_env import TERMINAL, Game
from ghostgames_env.engine import Doubles, Structs, checks, simulator_of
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


class TDTrainer(Trainer):
    """One step is one spin. The dice explore, so every seat simply plays its best."""

    network: ValueNetwork

    def __init__(self, game: Game, settings: TDSettings, seed: int, device: torch.device) -> None:
        super().__init__(settings)
        self._game, self._settings, self._device = game, settings, device
        spins = settings.tables * (settings.n_steps + 1)
        checks.fits_in_memory(
            "a rollout of tables times n_steps steps", 3 * LISTING.itemsize * spins
        )
        self._rng = np.random.default_rng(seed)
        torch.manual_seed(seed)
        self.network = ValueNetwork().to(device)
        optimizer, arguments = optimizer_of(settings, widest=512)  # not the sparse features
        self.optimizer = optimizer(self.network.parameters(), **arguments)
        self._positions = simulator_of(game).blank.repeat(settings.tables)

    def _iterate(self) -> dict[str, float]:
        settings, judge = self._settings, network_judge(self.checkpoint().weights)
        trail = play_on(self._game, judge, self._positions, settings.n_steps, self._rng)
        self._positions = trail.positions[:, -1]
        targets = td_targets(trail, settings.td_lambda)[..., : self._game.players]
        examples = self._rng.permutation(np.argwhere(trail.positions["player"][:, :-1] != TERMINAL))
        for group in self.optimizer.param_groups:
            group["lr"] = self.learning_rate
        losses = []
        for start in range(0, len(examples), settings.batch_size):
            batch = tuple(examples[start : start + settings.batch_size].T)
            wanted = torch.as_tensor(targets[batch].T, dtype=torch.float32, device=self._device)
            log_chances = self.network.log_chances(trail.positions[batch], trail.listings[batch])
            loss = nn.functional.kl_div(log_chances, wanted, reduction="sum") / wanted.shape[1]
            self.optimizer.zero_grad()
            torch.autograd.backward(loss)
            self.optimizer.step()
            losses.append(loss.item())
        self.steps += settings.tables * settings.n_steps
        return {"train/value_loss": float(np.mean(losses))} if losses else {}

    def checkpoint(self) -> Checkpoint:
        weights = {name: copy_of(values) for name, values in self.network.items()}
        return Checkpoint(self._game, "none", VALUE, weights)


def td_targets(trail: Trail, td_lambda: float) -> Doubles:
    """(tables, spins + 1, seats): λ-returns. A game's end, and the trail's, stand as judged."""
    targets = trail.chances.copy()
    goes_on = trail.positions["player"] != TERMINAL
    for step in reversed(range(targets.shape[1] - 1)):
        ahead = (1 - td_lambda) * trail.chances[:, step + 1] + td_lambda * targets[:, step + 1]
        targets[goes_on[:, step], step] = ahead[goes_on[:, step]]
    return targets
