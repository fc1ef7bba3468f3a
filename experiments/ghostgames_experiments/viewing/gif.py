"""Scenes as an animated GIF."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO

from PIL import Image

from ghostgames_env.render.raster import to_image
from ghostgames_env.render.scene import Scene

_STILL_MS, _MOVING_MS, _LAST_MS = 500, 80, 2500
_IN_BETWEEN = 8
_PALETTE_SAMPLES = 6


def _times(scene: Scene) -> list[float]:
    return [n / _IN_BETWEEN for n in range(_IN_BETWEEN * scene.must_be_watched)] + [1]


def _palette(scenes: Sequence[Scene], width: int) -> Image.Image:
    """One for all frames, so that only what changes is stored."""
    chosen = [*scenes[:: -(-len(scenes) // _PALETTE_SAMPLES)], scenes[-1]]
    chosen += [scene for scene in scenes if scene.must_be_watched][-1:]
    samples = [to_image(scene, 0.5, width) for scene in chosen]
    strip = Image.new("RGB", (width * len(samples), samples[0].height))
    for number, sample in enumerate(samples):
        strip.paste(sample, (width * number, 0))
    return strip.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1)


def write_gif(scenes: Sequence[Scene], width: int, file: BinaryIO) -> None:
    palette = _palette(scenes, width)

    def frames() -> Iterator[Image.Image]:
        for scene in scenes:
            for time in _times(scene):
                yield to_image(scene, time, width).quantize(
                    palette=palette, dither=Image.Dither.NONE
                )

    durations = [_STILL_MS if time == 1 else _MOVING_MS for s in scenes for time in _times(s)]
    durations[-1] = _LAST_MS
    images = frames()
    next(images).save(file, "GIF", save_all=True, append_images=images, duration=durations, loop=0)
