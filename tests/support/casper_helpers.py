import ghostgames_env as gg

S, H = -1, 71
WAITING = [S, S, S, S]
BONUS = 12


def spin(outer, inner):
    return 6 * (outer - 1) + inner - 1


def before_spin(*discs, mover=0, **options):
    """Discs by seat; a lone seat gets a rival that waits in start."""
    discs = [*discs, WAITING][: max(len(discs), 2)]
    game = gg.load("casper", players=len(discs), **options)
    return game.state_from({"discs": discs, "mover": mover})


def spun(numbers, *discs, **keywords):
    state = before_spin(*discs, **keywords)
    state.apply(spin(*numbers))
    return state


def discs_of(state, seat=0):
    return state.position()["discs"][seat]


def next_to_spin(state):
    assert state.current_player == gg.CHANCE
    return state.position()["mover"]
