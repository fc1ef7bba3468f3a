"""Whole games, written out in tests/golden. They pin the rules, the dice and the observations.

A difference means that v0 has changed. Only to correct a fault, write them anew with
`PYTHONPATH=tests/support python tests/env/games/test_golden.py`, and read the diff.
"""

import hashlib

import numpy as np
import pytest

import ghostgames_env as gg
from dice_oracle import SeededGame
from helpers import ROOT

PLAYTHROUGHS = {
    "spooky_stairs": ("spooky_stairs", {}),
    "spooky_stairs_two_players": ("spooky_stairs", {"players": 2, "recall": "perfect"}),
    "spooky_stairs_all_options": (
        "spooky_stairs",
        {
            "players": 3,
            "disk_swap": True,
            "play_on": True,
            "secret_swaps": True,
            "recall": "perfect",
        },
    ),
    "shell_game": ("shell_game", {"ghosts": 8, "swaps": (9, 16), "follow": 8}),
    "shell_game_perfect_recall": ("shell_game", {"swaps": 4, "recall": "perfect"}),
    "casper": ("casper", {}),
    "casper_two_players": ("casper", {"players": 2}),
    "casper_all_options": (
        "casper",
        {
            "players": 3,
            "sight": 6,
            "strict_finish": True,
            "max_turns": 60,
            "spinner": [[5, 5], [1, 4], [6, 2], [3, 3], [2, 5]],
        },
    ),
}


def fingerprint(state):
    views = np.stack([state.observation(seat) for seat in range(state.game.players)])
    return hashlib.sha256(np.rint(views * 2**16).astype("<i4").tobytes()).hexdigest()[:8]


def blocks(state):
    seat = state.current_player
    observation = state.observation(seat)
    yield f"Seat {seat} observes (index: value, zeros left out):"
    for name, part in state.game.observation_layout.items():
        values = " ".join(f"{i}:{v:.3g}" for i, v in enumerate(observation[part]) if v)
        yield f"  {name} [{part.start}:{part.stop}] {values}".rstrip()


def playthrough(name, options):
    game = gg.load(name, **options)
    dealt = SeededGame(game, seed=1, game_id=0)
    while not dealt.over:
        dealt.play(dealt.draw(7, dealt.state.legal_actions()))
    history = dealt.state.history
    shown = {len(history) // 3, 2 * len(history) // 3}
    lines = [repr(game), "number, its meaning, the legal actions, a digest of all seats' views", ""]
    state, picture_due = game.new_state(), False
    for index, number in enumerate(history):
        picture_due |= index in shown
        if picture_due and state.current_player >= 0:
            lines += ["", str(state), *blocks(state), ""]
            picture_due = False
        legal = " ".join(map(str, state.legal_actions()))
        lines.append(f"{number:2} {state.describe(number):58} {legal:40} {fingerprint(state)}")
        state.apply(number)
    return "\n".join([*lines, "", str(state), fingerprint(state), ""])


def golden(title):
    return ROOT / "tests" / "golden" / f"{title}.txt"


@pytest.mark.parametrize("title", PLAYTHROUGHS)
def test_playthrough_is_unchanged(title):
    assert playthrough(*PLAYTHROUGHS[title]) == golden(title).read_text()


if __name__ == "__main__":
    for title, settings in PLAYTHROUGHS.items():
        golden(title).write_text(playthrough(*settings))
