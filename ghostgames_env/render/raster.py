"""Scenes as pixels, with no display and the same font everywhere."""

from functools import cache, lru_cache
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from ghostgames_env.render.scene import WIDTH, Scene, document, pieces_at

if TYPE_CHECKING:
    from PIL.Image import Image


@cache
def _fonts() -> list[str]:
    """Matplotlib's copies, found without the time that importing it takes."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin  # noqa: PT018
    folder = Path(spec.origin).parent / "mpl-data/fonts/ttf"
    return [str(folder / name) for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf")]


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
