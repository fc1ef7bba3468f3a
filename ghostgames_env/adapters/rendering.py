"""What `render()` does, for every environment."""

import os
import warnings
from typing import Any

from ghostgames_env.api.game import Game
from ghostgames_env.api.state import State
from ghostgames_env.render.scene import HEIGHT, WIDTH, X_RAY, View, viewer_of
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_batch import StateBatch
from ghostgames_env.simulation.state_struct import NOBODY
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Pixels

RENDER_FPS = 2


def render_metadata() -> dict[str, Any]:
    return {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": RENDER_FPS}


class Renderer:
    def __init__(self, game: Game, mode: str | None, view: View) -> None:
        self._game = game
        self._window: _Window | None = None
        self.choose(mode, view)

    def choose(self, mode: str | None, view: View) -> None:
        modes = render_metadata()["render_modes"]
        mode = None if mode is None else checks.choice("render_mode", mode, modes)
        if viewer_of(view, self._game.players, "render_view") == X_RAY and mode == "ansi":
            raise InputError("the x-ray is a picture; use render_mode='rgb_array' or 'human'")
        if mode in ("human", "rgb_array"):
            simulator_of(self._game).require_picture()
        self.mode, self.view = mode, view

    def frame(self, tables: StateBatch, row: int, own_seat: int | None = None) -> str | Pixels:
        """`own_seat` is whose view it is, unless another was asked for."""
        state = State(tables.game, tables.states[[row]])
        view = own_seat if self.view is None else self.view
        if self.mode != "ansi":
            return state.to_image(view)
        viewer = viewer_of(view, tables.game.players)
        return state.to_text(None if viewer == NOBODY else viewer)

    def gives_frames(self) -> bool:
        if self.mode is None:
            warnings.warn("render() needs an environment made with a render_mode", stacklevel=3)
        return self.mode not in (None, "human")

    def show(
        self, tables: StateBatch, own_seat: int | None = None, fps: float = RENDER_FPS
    ) -> None:
        """In the mode "human", put the first table in a window."""
        if self.mode == "human":
            self._window = self._window or _Window(tables.game.id)
            self._window.show(self.frame(tables, 0, own_seat), fps)

    def close(self) -> None:
        if self._window:
            self._window.close()
        self._window = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_window": None}


class _Window:
    def __init__(self, title: str) -> None:
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")  # or SIGTERM would no longer end us
        import pygame

        self._pygame: Any = pygame
        pygame.display.init()
        self._window: Any = pygame.Window(title, (WIDTH, HEIGHT))
        self._clock = pygame.time.Clock()
        self._is_seen = pygame.display.get_driver() not in ("offscreen", "dummy")

    def show(self, pixels: Any, fps: float) -> None:
        if self._pygame.event.get(self._pygame.WINDOWCLOSE):
            self.close()
        self._pygame.event.clear()
        if self._window:
            picture = self._pygame.surfarray.make_surface(pixels.swapaxes(0, 1))
            self._window.get_surface().blit(picture, (0, 0))
            self._window.flip()
            self._clock.tick(fps if self._is_seen else 0)

    def close(self) -> None:
        if self._window:
            self._window.destroy()
        self._window = None
