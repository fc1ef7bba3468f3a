"""Users' agents, for tournaments in this process and in others."""

import os
import signal
from pathlib import Path

import numpy as np

import ghostgames_env as gg


def noisy(observation, mask):
    print("thinking")
    return np.where(mask, np.random.random(mask.shape), -1).argmax(axis=1)  # noqa: NPY002


def illegal(observation, mask):
    return mask.argmin(axis=1)


class Stubborn:
    """Its generator is its own, and is seeded only when it is built."""

    def __init__(self, game):
        self.rng = np.random.default_rng(5)

    def act(self, observation, mask, slot, first):
        return np.where(mask, self.rng.random(mask.shape), -1).argmax(axis=1)


class Faulty(gg.Agent):
    """Fails in about one round in three of 4,800 games, as its seed decides."""

    def __init__(self, game, fault="raise"):
        super().__init__(game)
        self.fault = fault

    def start(self, slots, seed):
        super().start(slots, seed)
        self.fails = slots > 1000 and self.rng.random() < 0.35

    def act(self, observation, mask, slot, first):
        if self.fails and self.fault == "raise":
            raise KeyError("oops")
        return mask.argmin(axis=1) if self.fails else mask.argmax(axis=1)


class Doomed(gg.Agent):
    """Counts its rounds in $ROUND_LOG, and kills its own process in those listed in $FATAL."""

    identity = "the same, whenever it is to die"

    def __init__(self, game):
        super().__init__(game)
        self.log, self.fatal = os.environ["ROUND_LOG"], os.environ.get("FATAL", "").split()

    def start(self, slots, seed):
        super().start(slots, seed)
        if slots > 1000:
            with Path(self.log).open("a") as file:
                file.write(".")
                count = file.tell()
            if str(count) in self.fatal:
                os.kill(os.getpid(), signal.SIGKILL)

    def act(self, observation, mask, slot, first):
        return np.where(mask, self.rng.random(mask.shape), -1).argmax(axis=1)


class Mumbling(gg.Agent):
    """Counts every move as one for which it gave no valid reply."""

    identity = "mumbling"

    def __init__(self, game):
        super().__init__(game)
        self.invalid_replies = 1000

    def act(self, observation, mask, slot, first):
        self.invalid_replies += len(slot)
        return mask.argmax(axis=1)
