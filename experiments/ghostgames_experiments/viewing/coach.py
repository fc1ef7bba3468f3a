"""What a replay says about mistakes, and how it draws the better move."""

from collections.abc import Sequence

from ghostgames_agents.analysis import analyst_for
from ghostgames_env import Game, GameRecord
from ghostgames_env.render import art
from ghostgames_env.render.scene import X_RAY, Piece
from ghostgames_env.render.voice import Voice
from ghostgames_env.simulation.simulator import simulator_of, structs_of
from ghostgames_experiments.viewing.analysis import FORFEIT, Mistake, Moment
from ghostgames_experiments.viewing.frames import introduced

_BETTER = "#0B8A3E"
_COSTLIEST_NAMED = 3


def _about(game: Game) -> str:
    return "about " * (analyst_for(game).pricing() == "estimated")


def remark_on(game: Game, moment: Moment) -> str:
    if not (mistake := moment.mistake):
        return moment.mark or ""
    better = simulator_of(game).ruleset.text.label(*mistake.best_move, X_RAY)
    return (
        f"{moment.mark or 'mistake'}: costs {_about(game)}{100 * mistake.cost:.1f} points, "
        f"leaving {mistake.chance:.1%} to win. Better: {better}, for {mistake.best_chance:.1%}"
    )


def verdicts(record: GameRecord, moments: Sequence[Moment], you: int) -> list[str]:
    """A sentence or two for each seat, yours first. Empty if the game's moves have no price."""
    if not analyst_for(record.game).pricing():
        return []
    text = simulator_of(record.game).ruleset.text
    first, last = (text.voice(structs_of(record.state(moves))[0]) for moves in (0, None))
    lines = []
    for seat in sorted(range(record.game.players), key=lambda seat: seat != you):
        costs = {
            n: 100 * m.mistake.cost for n, m in enumerate(moments) if m.mistake and m.actor == seat
        }
        who = "You" if seat == you else introduced(record, last, seat)
        if first.names[seat] != last.names[seat]:
            who += f", who began as {first.names[seat]},"
        verdict = f"{who} made {_mistakes(costs, _about(record.game))}."
        if moments[-1].mark == FORFEIT and moments[-1].actor == seat:
            verdict = f"{who} lost by an illegal action." + f" Before that: {verdict}" * bool(costs)
        lines.append(verdict)
    return lines


def _mistakes(costs: dict[int, float], about: str) -> str:
    """`costs`: in points, by the number of the move."""
    if not costs:
        return "no mistake"
    worst = sorted(costs, key=lambda number: -costs[number])[:_COSTLIEST_NAMED]
    named = Voice.listed([f"move {number} ({costs[number]:.1f})" for number in worst])
    total = f"{about}{sum(costs.values()):.1f} points of win probability"
    if len(costs) == 1:
        return f"one mistake, move {worst[0]}, which cost {total}"
    return f"{len(costs)} mistakes, which cost {total} in all. The costliest: {named}"


def better_move_drawn(game: Game, mistake: Mistake) -> Piece:
    """Arrows along the ways of the pieces that a person would click to play it."""
    picture, move = simulator_of(game).require_picture(), mistake.best_move
    (choice,) = (each for each in picture.choices(move.before) if each.action == move.number)
    pieces = picture.scene(mistake.best_state, X_RAY, move).pieces
    ways = ([*p.path, p.at] for p in pieces if p.key in choice.clicks and p.path)
    return Piece("".join(art.arrow(way, _BETTER) for way in ways))
