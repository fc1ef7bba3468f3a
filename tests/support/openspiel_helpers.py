import pytest

from helpers import label

STAIRS = [
    {"players": 2, "steps": 5, "max_turns": 14, "secret_swaps": True, "recall": "perfect"},
    {"players": 3, "steps": 5, "max_turns": 16, "disk_swap": True, "first_player": 1},
    {"players": 2, "steps": 12, "max_turns": 16, "ghosts": 3, "secret_swaps": True},
    {"players": 4, "steps": 4, "max_turns": 24, "cover_first": True, "first_player": 2}
    | dict.fromkeys(["secret_swaps", "disk_swap", "play_on"], True),
    {"players": 4, "steps": 3, "max_turns": 24, "play_on": True},
]
every_staircase = pytest.mark.parametrize(
    "options", STAIRS, ids=[label("stairs", options) for options in STAIRS]
)


def state_after(game, history):
    state = game.new_initial_state()
    for number in history:
        state.apply_action(number)
    return state
