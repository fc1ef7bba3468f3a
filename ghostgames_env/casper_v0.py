"""Casper for PettingZoo. Each takes the game's options, `render_mode` and `on_illegal`."""

from functools import partial

from ghostgames_env.adapters.aec import AECGameEnv
from ghostgames_env.adapters.parallel import ParallelGameEnv

__all__ = ["env", "parallel_env", "raw_env"]

env = partial(AECGameEnv, "casper-v0")
raw_env = partial(AECGameEnv, "casper-v0", on_illegal="raise")
parallel_env = partial(ParallelGameEnv, "casper-v0")
