"""Which view an agent gets, in a game that has the option `recall`."""

from ghostgames_env.api.game import Game
from ghostgames_env.simulation.options import RECALL_BLOCK, Options
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Bools, Floats

# Blocks named so have a row for each entry of the log. A seat's own entry is the first.
_LOG, _LOG_SEATS = "log_", "log_seat"
STAMP = "ghostgames"  # the attribute of an action space that tells its game, options and view


def hides_own_actions(options: Options) -> bool:
    """Whether any seat has recall="rivals_only"."""
    return "rivals_only" in options.get("recall", ())


def recall_of(agent: object, game: Game) -> str | None:
    """The view that this agent is given in this game. With None, it is that of its seat."""
    recall: str | None = getattr(agent, "recall", None)
    takes_less = recall == "none" and getattr(agent, "accepts_rivals_only", False)
    return "rivals_only" if takes_less and hides_own_actions(game.options) else recall


def recall_shown_by(observations: Floats, is_past_first: Bools, game: Game) -> str | None:
    """The view that these observations are of; None if they do not tell."""
    layout = game.observation_layout
    if observations[:, layout[RECALL_BLOCK]].any():
        return "perfect"
    if _LOG_SEATS not in layout or observations[:, layout[_LOG_SEATS].start].any():
        return "none" if len(observations) else None
    return "rivals_only" if is_past_first.any() else None


def fit_beliefs(observation: Floats, game: Game, recall: str | None) -> None:
    """Make one observation's belief block what `recall` asks for, or say that it cannot be."""
    block = game.observation_layout.get(RECALL_BLOCK)
    if block is None or recall is None:
        return
    if recall != "perfect":
        observation[block] = 0
    elif not observation[block].any():
        raise InputError("this agent needs an environment made with recall='perfect'")


def fit_log(observation: Floats, game: Game, recall: str | None, first: bool) -> None:
    """Likewise for the seat's own entry in the log."""
    layout = game.observation_layout
    if "recall" not in game.options or _LOG_SEATS not in layout:
        return
    has_own_entry = observation[layout[_LOG_SEATS].start] == 1
    if recall == "rivals_only" and has_own_entry:
        shapes = simulator_of(game).ruleset.observation_layout.shapes
        for name in (name for name in layout if name.startswith(_LOG)):
            rows = observation[layout[name]].reshape(shapes[name])
            rows[:-1], rows[-1] = rows[1:], 0
    elif recall == "none" and not (has_own_entry or first):
        raise InputError(
            "this agent has recall='none', so it needs its own last action in the log, which an "
            "environment made with recall='rivals_only' leaves out"
        )
