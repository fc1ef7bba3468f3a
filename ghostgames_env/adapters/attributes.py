"""An environment's arguments as attributes: setting one takes effect, or says that it cannot."""

from typing import Any

from ghostgames_env.adapters.rendering import Renderer
from ghostgames_env.api.game import Game
from ghostgames_env.play.illegal_actions import IllegalActions
from ghostgames_env.render.scene import View
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.utils.errors import InputError


class Attributes:
    _renderer: Renderer
    _illegal_actions: IllegalActions
    _fixed: frozenset[str] = frozenset()

    def _fix_arguments(self, game: Game) -> None:
        """Call this last in `__init__`."""
        options = simulator_of(game).ruleset.option_names
        self._fixed = frozenset(("game", "num_envs", "n_envs", "threads", "keep_records", *options))

    def __setattr__(self, name: str, value: object) -> None:
        # A user's subclass may count its own `steps`.
        if name in self._fixed and type(self).__module__.startswith("ghostgames_env."):
            raise InputError(cannot_change(name))
        object.__setattr__(self, name, value)

    @property
    def render_mode(self) -> Any:
        return self._renderer.mode

    @render_mode.setter
    def render_mode(self, mode: Any) -> None:
        self._renderer.choose(mode, self._renderer.view)

    @property
    def render_view(self) -> View:
        return self._renderer.view

    @render_view.setter
    def render_view(self, view: View) -> None:
        self._renderer.choose(self._renderer.mode, view)

    @property
    def on_illegal(self) -> str:
        return self._illegal_actions.outcome

    @on_illegal.setter
    def on_illegal(self, outcome: str) -> None:
        self._illegal_actions.choose(outcome)


def cannot_change(name: str) -> str:
    return f"setting {name} does not change an environment that is made; make a new one with it"
