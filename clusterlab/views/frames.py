"""Frames: a piece of working beside its picture, ready for a widget or a page."""

from __future__ import annotations

import base64
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.layout_engine import ConstrainedLayoutEngine

from clusterlab.core.render import as_html, plain
from clusterlab.core.steps import Shown, Step
from clusterlab.core.working import Working
from clusterlab.views.canvas import Picture, styled
from clusterlab.views.pixels import Stamper, png_of
from clusterlab.views.registry import figure_of


@dataclass(frozen=True)
class Frame:
    """Working as HTML, and a PNG with its alternative text. Either may be empty."""

    html: str
    png: bytes = b""
    alt: str = ""

    @property
    def source(self) -> str:
        """The picture as a data URI."""
        return "data:image/png;base64," + base64.b64encode(self.png).decode()


class Camera:
    """Draws pictures off screen. Those of one kind share the first one's margins, so nothing jumps between frames."""

    def __init__(self) -> None:
        self._margins: dict[Hashable, list[Any]] = {}
        self._stamper = lru_cache(4)(Stamper)

    def shoot(
        self, draw: Callable[..., Any], panels: int, size: tuple[float, float], kind: type | None, compact: bool
    ) -> Frame:
        """Call `draw(*axes)` on a new picture. If it returns working, that goes in the frame too."""
        with styled():
            picture = Picture(figsize=size)
            FigureCanvasAgg(picture)
            result = draw(*picture.subplots(1, panels, squeeze=False)[0])
            self._lay_out(picture, (kind, len(picture.axes)))
            png = png_of(
                picture, compact, self._stamper(int(picture.bbox.width), int(picture.bbox.height), picture.dpi)
            )
        return Frame(as_html(result.working()) if isinstance(result, Shown) else "", png, picture.alt)

    def _lay_out(self, picture: Picture, kind: Hashable) -> None:
        if kind not in self._margins:
            ConstrainedLayoutEngine(w_pad=0.12, h_pad=0.08).execute(picture)
            self._margins[kind] = [ax.get_position(original=True) for ax in picture.axes]
        for ax, position in zip(picture.axes, self._margins[kind], strict=True):
            ax.set_position(position)


class Film:
    """The frames of one fitted model. Each is drawn when it is first wanted, and then kept."""

    def __init__(self, model: Any, compact: bool = False, camera: Camera | None = None) -> None:
        if not hasattr(type(model), "steps_"):
            raise ValueError(f"A {type(model).__name__} has no steps to show. Pass a fitted clusterlab model.")
        self.model, self.steps, self._compact, self._camera = model, model.steps_, compact, camera or Camera()
        self._step = lru_cache(4)(self.steps.__getitem__)
        self.answer = lru_cache(256)(self._answer)

    def __len__(self) -> int:
        return len(self.steps)

    def _answer(self, i: int) -> Frame:
        """Step i worked out, beside its picture."""
        if len(self) == 0:
            return Frame(as_html(self.model.summary().working()))
        step = self._step(i)
        figure, working = figure_of(step), step.working()
        shot = self._camera.shoot(
            lambda *axes: figure.draw(step, self.model, *axes), figure.panels, figure.size, type(step), self._compact
        )
        return Frame(as_html(working), shot.png, describe(step, working, shot.alt))

    def ask(self, i: int) -> str:
        """The question that step i answers, as HTML."""
        return as_html(self._step(i).question().working()) if len(self) else ""

    def question(self, i: int) -> Frame:
        """Step i with its answer hidden, beside the picture of the step before."""
        before = self.answer(i - 1) if i else Frame("")
        return Frame(self.ask(i), before.png, before.alt)


def describe(step: Step, working: Working, picture: str) -> str:
    """Alternative text for a step's figure: the step's title, then what the picture says of itself."""
    title = plain(working.title) if working.title else f"Step {step.number}"
    return f"{title}. {picture}".strip()
