import itertools

import ghostgames_env as gg

COVER, SWAP, DISKS, FEINT = 4, 8, 14, 20
GHOST = 4
PAIRS = list(itertools.combinations(range(4), 2))
ALL = [1, 1, 1, 1]


def stairs(players=4, **options):
    return gg.load("spooky_stairs", players=players, **options)


def at(game, steps=(0, 0, 0, 0), covered=None, figures=(0, 1, 2, 3), mover=0, **more):
    covered = covered or [colour >= game.players for colour in figures]
    return game.state_from(
        {"steps": steps, "covered": list(map(bool, covered)), "figures": figures, "mover": mover}
        | more
    )
