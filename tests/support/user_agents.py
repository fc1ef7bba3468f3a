"""Users' agents, which tests name by their import path."""

import ghostgames_env as gg


class Picky(gg.Agent):
    def __init__(self, game, word="", numbers=()):
        super().__init__(game)
        self.settings = word, numbers

    def act(self, observation, mask, slot, first):
        return mask.argmax(axis=1)


def raising(observation, mask):
    raise KeyError("oops")


def highest(observation, mask):
    return mask.shape[1] - 1 - mask[:, ::-1].argmax(axis=1)
