import pyspiel

import ghostgames_env.openspiel  # noqa: F401


def spelt(value):
    if isinstance(value, list):
        return ";".join(":".join(map(str, v)) if isinstance(v, list) else v for v in value)
    return -1 if value is None else value


def load(name, **options):
    return pyspiel.load_game(f"ghostgames_{name}_v0", {k: spelt(v) for k, v in options.items()})


def state_after(game, history):
    state = game.new_initial_state()
    for number in history:
        state.apply_action(number)
    return state
