"""The dice of docs/extending.md in plain Python. It also pins what each seed means."""

from collections import Counter
from math import factorial

import ghostgames_env as gg

WORD = 2**64


def split_mix(origin, index):
    bits = (origin + 0x9E3779B97F4A7C15 * (index + 1)) % WORD
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % WORD
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % WORD
    return bits ^ bits >> 31


class SeededGame:
    """A single `State` that meets the dice of one game of a batch."""

    def __init__(self, game, seed, game_id):
        self.state, self.game_id = game.new_state(), game_id
        self.key, self.draws = split_mix(split_mix(seed, 0), game_id), Counter()
        self.decided = set()
        self.roll()

    def draw(self, stream, faces):
        bits = split_mix(self.key, 8 * self.draws[stream] + stream)
        self.draws[stream] += 1
        return faces[(bits >> 14) * len(faces) >> 50]

    def roll(self):
        game = self.state.game
        while self.state.current_player == gg.CHANCE:
            position = self.state.position()
            if game.name == "shell_game":
                faces = [outcome for outcome, _ in self.state.chance_outcomes()]
                outcome = self.draw(self.shell_stream(position), faces)
            elif position["mover"] is None:
                outcome = self.draw(4, range(game.players))
            elif game.name == "casper":
                sectors = [6 * (a - 1) + b - 1 for a, b in game.options["spinner"] or []]
                outcome = self.draw(position["mover"], sectors or range(36))
            elif position["figures"] is None:
                outcome = self.draw(5, range(factorial(game.options["ghosts"])))
            elif len(self.state.chance_outcomes()) == 1:  # a ghost that cover_first forces
                outcome = self.draw(6, [4])
            else:
                outcome = self.draw(position["mover"], [0, 1, 2, 3, 4, 4])
            self.state.apply(outcome)

    @staticmethod
    def shell_stream(position):
        if position["figures"] is None:
            return 4 if position["swaps_left"] is None else 5
        return 0 if position["swaps_left"] else 6

    def play(self, action):
        self.decided.add(self.state.current_player)
        self.state.apply(action)
        self.roll()

    @property
    def over(self):
        return self.state.current_player == gg.TERMINAL


def playable_games(game, seed, first_id, stride):
    """The games of one table, passing over those that end before any decision."""
    while True:
        dealt = SeededGame(game, seed, first_id)
        if not dealt.over:
            yield dealt
        first_id += stride
