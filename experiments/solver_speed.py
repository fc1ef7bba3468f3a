"""Time to the same exploitability, beside LiteEFG's predictive CFR+. Needs `pip install LiteEFG`.

Both solve one line-up, from after the covers. Our time includes building the tree; LiteEFG's leaves
out writing and reading its file.
"""

import time
from collections import defaultdict
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import TextIO

import click

from ghostgames_agents.spooky_stairs.beliefs.events import SEEN_AS
from ghostgames_agents.spooky_stairs.tree_solver.cfr import solve_tree
from ghostgames_agents.spooky_stairs.tree_solver.sequence_form import folded
from ghostgames_env import CHANCE, TERMINAL, Game, State, load

TARGET = 0.0005
CHECK_EVERY = 10


def write_tree(game: Game, file: TextIO) -> None:
    information_sets = defaultdict(list)

    def write(state: State, name: str, views: list[str]) -> None:
        player = state.current_player
        if player == TERMINAL:
            print(
                f"node {name} leaf payoffs 1={state.returns()[0]} 2={state.returns()[1]}", file=file
            )
            return
        probabilities = dict(state.chance_outcomes())
        numbers = list(probabilities) or state.legal_actions()
        if player == CHANCE:
            print(
                f"node {name} chance actions",
                *(f"{name}_{n}={probabilities[n]}" for n in numbers),
                file=file,
            )
        else:
            print(
                f"node {name} player {player + 1} actions",
                *(f"{name}_{n}" for n in numbers),
                file=file,
            )
            information_sets[views[player]].append(name)
        for number in numbers:
            child, seen = state.clone(), [number, number]
            child.apply(number)
            if player != CHANCE:
                seen[1 - player] = SEEN_AS[number]
            write(child, f"{name}_{number}", [f"{v}_{n}" for v, n in zip(views, seen, strict=True)])

    start = game.new_state()
    for number in (0, 4, 4, 4, 5):  # the line-up, and a ghost and a cover for each seat
        start.apply(number)
    print("# Opt {\n#     openspiel,\n#     players: 2,\n# }\n#", file=file)
    write(start, "n", ["pl1_", "pl2_"])
    for view, names in information_sets.items():
        print("infoset", view, "nodes", *names, file=file)


def ours(game: Game) -> float:
    began = time.process_time()
    solve_tree(folded(game), TARGET)
    return time.process_time() - began


def theirs(path: Path) -> float:
    import LiteEFG
    from LiteEFG.baselines import PCFR

    with redirect_stdout(StringIO()):
        env, graph = LiteEFG.FileEnv(str(path), traverse_type="Enumerate"), PCFR.graph()
        env.set_graph(graph)
    began, strategy = time.process_time(), graph.current_strategy()
    while True:
        for _ in range(CHECK_EVERY):
            graph.update_graph(env)
            env.update_strategy(strategy)
        if sum(env.exploitability(strategy, "linear-avg-iterate")) / 4 <= TARGET:
            return time.process_time() - began


@click.command(help=__doc__)
@click.option("--max-turns", default=7, show_default=True, help="Of the medium game.")
@click.option("--repeats", default=3, show_default=True)
def main(max_turns: int, repeats: int) -> None:
    game = load("spooky_stairs", preset="medium", max_turns=max_turns)
    ours(game)  # compiles
    with TemporaryDirectory() as folder:
        with (path := Path(folder, "tree.game")).open("w") as file:
            write_tree(game, file)
        times = [(ours(game), theirs(path)) for _ in range(repeats)]
    ratios = sorted(other / own for own, other in times)
    own, other = map(median, zip(*times, strict=True))
    click.echo(f"{game!r}: {own:.2f} CPU seconds, and LiteEFG {other:.2f}")
    click.echo(f"{median(ratios):.1f} times as fast ({ratios[0]:.1f} to {ratios[-1]:.1f})")


if __name__ == "__main__":
    main()
