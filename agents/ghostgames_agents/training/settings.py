"""The settings that algorithms share. `ghostgames list` shows them all."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any, ClassVar, TypeVar

from ghostgames_agents.networks.checkpoint import MAX_FRAMES, MAX_WIDTH
from ghostgames_env import Game
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError

Value = TypeVar("Value")
MAX_STEPS = 10**12
OPTIMIZERS = ("muon", "soap", "adam")

count = partial(checks.integer, low=1, high=1_000_000)
weight = partial(checks.number, low=0, high=1000)


def widths(name: str, value: object, fewest: int = 0) -> tuple[int, ...]:
    return tuple(checks.integers(name, value, range(fewest, 9), 1, MAX_WIDTH))


def optional(check: Callable[[str, Any], Value]) -> Callable[[str, Any], Value | None]:
    return lambda name, value: None if value is None else check(name, value)


def setting(default: Value, check: Callable[[str, Any], Value], meaning: str) -> Value:
    """A field of a `Settings`. `check(name, value)` returns the value, or raises a ValueError."""
    return field(default=default, metadata={"check": check, "meaning": meaning})


@dataclass(frozen=True)
class Checked:
    """A subclass gives a setting another default by a plain `name: type = value`."""

    @classmethod
    def about(cls, name: str) -> Any:
        """The `check` and the `meaning` of a field; nothing, if it is no setting."""
        versions = (getattr(base, "__dataclass_fields__", {}).get(name) for base in cls.__mro__)
        return next((entry.metadata for entry in versions if entry and entry.metadata), {})

    def __post_init__(self) -> None:
        for name in (entry.name for entry in fields(self) if self.about(entry.name)):
            object.__setattr__(self, name, self.about(name)["check"](name, getattr(self, name)))


@dataclass(frozen=True)
class Settings(Checked):
    """What a user can set with `-s`. An algorithm adds its own in a frozen dataclass."""

    plays_itself: ClassVar[bool] = False
    takes_opponents: ClassVar[bool] = True
    plays_on_a_gpu: ClassVar[bool] = False  # its games go there too, and not only its network

    tables: int = setting(512, count, "games played side by side")
    n_steps: int = setting(16, count, "steps at each table between updates")
    batch_size: int = setting(2048, partial(count, low=2), "steps in each gradient step")
    n_epochs: int = setting(1, count, "passes over each rollout")
    optimizer: str = setting(
        "muon", partial(checks.choice, choices=OPTIMIZERS), "'muon', 'soap' or 'adam'"
    )
    learning_rate: float = setting(
        2e-2, weight, "held for a third of the run, then falling to almost 0"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.tables * self.n_steps < 2:
            raise InputError("tables times n_steps must be at least 2")

    def require_fit(self, game: Game) -> None:
        """Refuse a game that this algorithm cannot train on."""


@dataclass(frozen=True)
class PolicySettings(Settings):
    hidden: tuple[int, ...] = setting((128, 64), widths, "widths of the first dense layers")
    frames: int = setting(
        1, partial(count, high=MAX_FRAMES), "its last observations that the network sees"
    )
    gamma: float = setting(1.0, checks.probability, "the discount")
    # Low, since the dice make a game's result far noisier than the critic's next estimate.
    gae_lambda: float = setting(0.4, checks.probability, "how far advantages look ahead")
    clip_range: float = setting(0.2, weight, "PPO's limit on each update")
    # SB3's default of 0 lets a policy settle too early when rewards are this noisy.
    ent_coef: float = setting(0.01, weight, "the weight of the entropy bonus")
    vf_coef: float = setting(2.0, weight, "the weight of the critic's loss")
    deterministic: bool = setting(
        False, checks.flag, "the saved agent plays its likeliest action, and does not sample"
    )


@dataclass(frozen=True)
class PoolSettings(PolicySettings):
    pool_size: int = setting(8, partial(count, high=100), "past selves kept for self-play")
    pool_every: int = setting(
        100_000, partial(count, high=MAX_STEPS), "steps between additions to that pool"
    )
