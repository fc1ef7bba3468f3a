"""Each algorithm's settings. docs/training.md has them as a table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any, ClassVar, TypeVar

from ghostgames_agents.networks.cell_names import cell_name
from ghostgames_agents.networks.checkpoint import MAX_FRAMES, MAX_WIDTH
from ghostgames_env import Game
from ghostgames_env.engine import InputError, checks, simulator_of

Value = TypeVar("Value")
MAX_STEPS = 10**12
_TABLES = "games played side by side"
_N_STEPS = "steps at each table between updates"
_BATCH = "steps in each gradient step"
_EPOCHS = "passes over each rollout"
_RATE = "held for a third of the run, then falling to almost 0"
_HIDDEN = "widths of the first dense layers"
_LAMBDA = "how far advantages look ahead"
_ENTROPY = "the weight of the entropy bonus"
_LAST_ENTROPY = "what that moves to as the learning rate falls"
_KL = "the pull towards the policy of the last rollout"

_count = partial(checks.integer, low=1, high=1_000_000)
_weight = partial(checks.number, low=0, high=1000)


def _widths(name: str, value: object, fewest: int = 0) -> tuple[int, ...]:
    return tuple(checks.integers(name, value, range(fewest, 9), 1, MAX_WIDTH))


def _optional_text(name: str, value: object) -> str | None:
    return None if value is None else checks.text(name, value)


def _require_no_opponents(algorithm: str, against: Sequence[str]) -> None:
    if against:
        raise InputError(
            f"algorithm {algorithm!r} plays only itself; did you mean evaluate_against?"
        )


def setting(default: Value, check: Callable[[str, Any], Value], meaning: str) -> Value:
    return field(default=default, metadata={"check": check, "meaning": meaning})


@dataclass(frozen=True)
class Checked:
    def __post_init__(self) -> None:
        for entry in fields(self):
            if "check" in entry.metadata:
                value = entry.metadata["check"](entry.name, getattr(self, entry.name))
                object.__setattr__(self, entry.name, value)


@dataclass(frozen=True)
class Settings(Checked):
    has_opponents: ClassVar[bool] = True

    tables: int = setting(512, _count, _TABLES)
    n_steps: int = setting(16, _count, _N_STEPS)
    batch_size: int = setting(2048, partial(_count, low=2), _BATCH)
    optimizer: str = setting(
        "soap", partial(checks.choice, choices=("soap", "adam")), "'soap' or 'adam'"
    )
    learning_rate: float = setting(1e-2, _weight, _RATE)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.tables * self.n_steps < 2:
            raise InputError("tables times n_steps must be at least 2")

    def require_fit(self, game: Game, against: Sequence[str]) -> None:
        """Refuse a game, or opponents, that this algorithm cannot train with."""


@dataclass(frozen=True)
class PolicySettings(Settings):
    hidden: tuple[int, ...] = setting((128, 64), _widths, _HIDDEN)
    n_epochs: int = setting(1, _count, _EPOCHS)
    gamma: float = setting(1.0, checks.probability, "the discount")
    # Low, since the dice make a game's result far noisier than the critic's next estimate.
    gae_lambda: float = setting(0.4, checks.probability, _LAMBDA)
    clip_range: float = setting(0.2, _weight, "PPO's limit on each update")
    # SB3's default of 0 lets a policy settle too early when rewards are this noisy.
    ent_coef: float = setting(0.01, _weight, _ENTROPY)
    vf_coef: float = setting(2.0, _weight, "the weight of the critic's loss")
    deterministic: bool = setting(
        False, checks.flag, "the saved agent plays its likeliest action, and does not sample"
    )


@dataclass(frozen=True)
class PPOSettings(PolicySettings):
    frames: int = setting(
        1, partial(_count, high=MAX_FRAMES), "its last observations that the network sees"
    )
    pool_size: int = setting(8, partial(_count, high=100), "past selves kept for self-play")
    pool_every: int = setting(
        100_000, partial(_count, high=MAX_STEPS), "steps between additions to that pool"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        # MaskablePPO would divide by the spread of that one step's advantage.
        if self.tables * self.n_steps % self.batch_size == 1:
            raise InputError(f"batch_size={self.batch_size} leaves a last batch of one step")


@dataclass(frozen=True)
class MemorySettings(PolicySettings):
    hidden: tuple[int, ...] = setting((128,), _widths, _HIDDEN)
    cell: str = setting(
        "gru",
        cell_name,
        "'gru', 'lstm', 'mingru', 'complex', 'delta', 'transformer' or your own 'module:Class'",
    )
    memory_size: int = setting(64, partial(_count, high=MAX_WIDTH), "the cell's units")
    trunk: tuple[int, ...] = setting((128, 64), _widths, "widths of the dense layers after it")
    aux_coef: float = setting(
        0.0, _weight, "the weight of the loss for predicting whose figure each ghost hides"
    )

    def require_fit(self, game: Game, against: Sequence[str]) -> None:
        if self.aux_coef and not simulator_of(game).ruleset.labels:
            raise InputError(f"{game.id} has no labels for an auxiliary loss; drop aux_coef")


@dataclass(frozen=True)
class RecurrentSettings(MemorySettings, PPOSettings):
    """PPO's, with a memory."""

    teacher: str | None = setting(None, _optional_text, "an agent whose choices it also imitates")
    teacher_coef: float = setting(0.1, _weight, "the weight of the loss for that")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.teacher is None and self.teacher_coef != RecurrentSettings.teacher_coef:
            raise InputError("teacher_coef needs a teacher")


@dataclass(frozen=True)
class MMDSettings(MemorySettings):
    has_opponents = False

    gae_lambda: float = setting(0.8, checks.probability, _LAMBDA)
    ent_coef: float = setting(0.2, _weight, _ENTROPY)
    last_ent_coef: float = setting(0.2, _weight, _LAST_ENTROPY)
    kl_coef: float = setting(1.0, _weight, _KL)

    def require_fit(self, game: Game, against: Sequence[str]) -> None:
        super().require_fit(game, against)
        _require_no_opponents("mmd", against)


@dataclass(frozen=True)
class TDSettings(Settings):
    """For Casper's value network."""

    has_opponents = False

    learning_rate: float = setting(5e-3, _weight, _RATE)
    td_lambda: float = setting(0.7, checks.probability, "how far targets look ahead")

    def require_fit(self, game: Game, against: Sequence[str]) -> None:
        if game.id != "casper-v0":
            raise InputError(f"algorithm 'td' is for casper-v0, not {game.id}")
        _require_no_opponents("td", against)
        if game.options["sight"] is not None:
            raise InputError(
                "algorithm 'td' learns from whole positions, so train it without sight; "
                "its agent can still play with limited sight"
            )


@dataclass(frozen=True)
class PBSSettings(Settings):
    """For two-player Spooky Stairs with `secret_swaps`."""

    has_opponents = False

    tables: int = setting(1024, _count, _TABLES)
    n_steps: int = setting(2, _count, _N_STEPS)
    batch_size: int = setting(512, partial(_count, low=2), _BATCH)
    learning_rate: float = setting(3e-3, _weight, _RATE)
    hidden: tuple[int, ...] = setting((128, 64, 64, 64), partial(_widths, fewest=1), _HIDDEN)
    n_epochs: int = setting(3, _count, _EPOCHS)
    ent_coef: float = setting(0.03, _weight, _ENTROPY)
    last_ent_coef: float = setting(0.01, _weight, _LAST_ENTROPY)
    kl_coef: float = setting(0.05, partial(checks.number, low=0.001, high=1000), _KL)

    def require_fit(self, game: Game, against: Sequence[str]) -> None:
        if game.id != "spooky_stairs-v0" or game.players != 2 or not game.options["secret_swaps"]:
            raise InputError(
                "algorithm 'pbs' is for spooky_stairs-v0 with players=2 and secret_swaps=true"
            )
        _require_no_opponents("pbs", against)


ALGORITHMS: dict[str, type[Settings]] = {
    "ppo": PPOSettings,
    "recurrent": RecurrentSettings,
    "mmd": MMDSettings,
    "pbs": PBSSettings,
    "td": TDSettings,
}


def settings_for(algorithm: str, given: Mapping[str, Any]) -> Settings:
    names = {name: [entry.name for entry in fields(kind)] for name, kind in ALGORITHMS.items()}
    for name in given:
        if name not in names[algorithm]:
            if others := " or ".join(repr(other) for other in names if name in names[other]):
                raise InputError(f"{name} is a setting of algorithm {others}, not {algorithm!r}")
            raise checks.unknown(f"{algorithm} setting", name, names[algorithm])
    return ALGORITHMS[algorithm](**given)
