"""Turning a figure into a PNG, quickly enough for a slider."""

from __future__ import annotations

import io
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from PIL import Image

MARGIN = 4  # pixels round a stamp, for glyphs that reach past their box


class Stamper(RendererAgg):
    """A renderer that sets each piece of text once, and stamps its pixels from then on.

    Setting text takes most of a frame's time, and from one frame to the next the labels hardly change.
    """

    def __init__(self, width: int, height: int, dpi: float) -> None:
        super().__init__(width, height, dpi)
        self._stamps: dict[Any, tuple[Any, int, int]] = {}

    def draw_text(
        self, gc: Any, x: float, y: float, s: str, prop: Any, angle: float, ismath: Any = False, mtext: Any = None
    ) -> None:
        if ismath or angle not in (0, 90) or gc.get_rgb()[3] < 1:
            return super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
        key = (s, hash(prop), angle, gc.get_rgb())
        if key not in self._stamps:
            self._stamps[key] = self._set(s, prop, angle, gc.get_rgb())
        pixels, left, below = self._stamps[key]
        self.draw_image(gc, round(x) - left, self.height - round(y) - below, pixels)

    def _set(self, s: str, prop: Any, angle: float, colour: Any) -> tuple[Any, int, int]:
        """The text's pixels, bottom row first, and how far they reach to the left of its origin and below it."""
        size = round(self.points_to_pixels(prop.get_size_in_points())) + MARGIN
        length = round(self.get_text_width_height_descent(s, prop, False)[0]) + 2 * MARGIN
        width, height, left, below = (2 * size, length, size, MARGIN) if angle else (length, 2 * size, MARGIN, size)
        scratch = RendererAgg(width, height, self.dpi)
        pen = scratch.new_gc()
        pen.set_foreground(colour)
        scratch.draw_text(pen, left, height - below, s, prop, angle)
        return np.asarray(scratch.buffer_rgba())[::-1].copy(), left, below


def png_of(figure: Figure, renderer: RendererAgg) -> bytes:
    """A figure as a PNG, lightly compressed for speed. The renderer is of the figure's size, and can be used again."""
    file = io.BytesIO()
    renderer.clear()
    figure.draw(renderer)
    Image.fromarray(np.asarray(renderer.buffer_rgba())).convert("RGB").save(file, "png", compress_level=1)
    return file.getvalue()


def compact(png: bytes) -> bytes:
    """The same PNG in 256 colours, at about a third of the size, for storing."""
    file = io.BytesIO()
    image = Image.open(io.BytesIO(png)).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(file, "png")
    return file.getvalue()
