"""Casper for PettingZoo. Each takes the game's options, `render_mode` and `on_illegal`."""

from typing import Any

from ghostgames_env.adapters.pettingzoo.aec import AECGameEnv
from ghostgames_env.adapters.pettingzoo.parallel import ParallelGameEnv

__all__ = ["env", "parallel_env", "raw_env"]


class raw_env(AECGameEnv):
    """The AEC environment, in which an illegal action raises ValueError."""

    def __init__(self, *, on_illegal: str = "raise", **arguments: Any) -> None:
        super().__init__("casper-v0", on_illegal=on_illegal, **arguments)


def env(*, on_illegal: str = "lose", **arguments: Any) -> raw_env:
    """The AEC environment, in which an illegal action loses the game."""
    return raw_env(on_illegal=on_illegal, **arguments)


def parallel_env(**arguments: Any) -> ParallelGameEnv:
    """The Parallel environment, which ignores the actions of seats that are not to move."""
    return ParallelGameEnv("casper-v0", **arguments)
