"""Scenes as pixels, with no display and the same font everywhere."""

from functools import cache, lru_cache
from io import BytesIO
from typing import TYPE_CHECKING

from ghostgames_env.render.scene import WIDTH, Scene, document, pieces_at

if TYPE_CHECKING:
    from PIL.Image import Image


@cache
def _fonts() -> list[str]:
    """The DejaVu that comes with Matplotlib, and no copy of the system's."""
    from matplotlib import font_manager, get_data_path

    faces = (
        font_manager.FontProperties(family="DejaVu Sans", weight=x) for x in ("normal", "bold")
    )
    return [str(font_manager.findfont(face, directory=get_data_path())) for face in faces]


def _layer(art: str, width: int) -> "Image":
    import resvg_py  # these two are slow to import
    from PIL.Image import open as open_image

    svg, fonts = document(art), _fonts()
    png = resvg_py.svg_to_bytes(svg, width=width, skip_system_fonts=True, font_files=fonts)
    return open_image(BytesIO(png)).convert("RGBA")


_backdrop = lru_cache(maxsize=8)(_layer)


def to_image(scene: Scene, time: float = 1, width: int = WIDTH) -> "Image":
    from PIL.Image import alpha_composite

    layers = _backdrop(scene.backdrop, width), _layer(pieces_at(scene, time), width)
    return alpha_composite(*layers).convert("RGB")
