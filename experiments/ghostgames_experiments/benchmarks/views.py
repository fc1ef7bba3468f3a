"""The view that an agent gets in a suite."""

from dataclasses import replace

from ghostgames_env import Game, load
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.utils.errors import InputError
from ghostgames_experiments.matches.entrants import Entrant

NARROWEST_FIRST = ("rivals_only", "none", "perfect")


def entered(name: str, agent: AgentLike, game: Game, is_imposed: bool) -> tuple[Entrant, Game]:
    """The entrant, whose `recall` names its view, and the game with that view as its option.

    An agent gets the view that it asks for or was built for, unless the suite's is imposed.
    """
    entrant = Entrant.of(name, agent, game)
    if not (suites := game.options.get("recall")):
        return entrant, game
    view = entrant.recall or _view_built_for(entrant.build(game)) or suites
    # "none" is the option's default, so being built for it says nothing of an agent's needs.
    if is_imposed and not entrant.recall and view == "none":
        view = suites
    if is_imposed and NARROWEST_FIRST.index(view) > NARROWEST_FIRST.index(suites):
        raise InputError(
            f"{name} needs recall={view!r}, but this suite tests memory under recall={suites!r}; "
            f"train or build it with -o recall={suites}"
        )
    if not entrant.recall and view != suites:
        game = load(game.id, **game.options | {"recall": view})
    return replace(entrant, recall=view), game


def _view_built_for(agent: object) -> str | None:
    game = getattr(agent, "game", None)
    recall = game.options["recall"] if isinstance(game, Game) else None
    return recall if isinstance(recall, str) else None
