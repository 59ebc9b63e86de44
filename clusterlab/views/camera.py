"""Drawing one picture after another off screen, quickly enough for a slider."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any

from matplotlib import rcParams, ticker
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.layout_engine import ConstrainedLayoutEngine

from clusterlab.views.canvas import Picture, styled
from clusterlab.views.pixels import Stamper, png_of


class Camera:
    """Pictures of one kind share the first one's margins, so that nothing jumps between frames.

    Making axes and their ticks is slow, so plain ones are wiped and used again.
    """

    def __init__(self) -> None:
        self._margins: dict[Hashable, list[Any]] = {}
        self._spare: dict[Hashable, Picture] = {}
        self._stamper = lru_cache(4)(Stamper)

    def shoot(
        self, draw: Callable[..., Any], panels: int, size: tuple[float, float], kind: type | None
    ) -> tuple[Any, bytes, str]:
        """Call `draw(*axes)`. Returns what that returned, the PNG and its alternative text."""
        with styled():
            picture = self._spare.pop(kind, None) or _blank(panels, size)
            result = draw(*picture.axes)
            self._lay_out(picture, (kind, len(picture.axes)))
            png = png_of(picture, self._stamper(int(picture.bbox.width), int(picture.bbox.height), picture.dpi))
            alt, picture.alt = picture.alt, ""
            if len(picture.get_children()) == 1 + panels and all(map(_is_plain, picture.axes)):
                for ax in picture.axes:
                    _wipe(ax)
                self._spare[kind] = picture
        return result, png, alt

    def _lay_out(self, picture: Picture, kind: Hashable) -> None:
        if kind not in self._margins:
            ConstrainedLayoutEngine(w_pad=0.12, h_pad=0.08).execute(picture)
            self._margins[kind] = [ax.get_position(original=True) for ax in picture.axes]
        for ax, position in zip(picture.axes, self._margins[kind], strict=True):
            ax.set_position(position)


def _blank(panels: int, size: tuple[float, float]) -> Picture:
    picture = Picture(figsize=size)
    FigureCanvasAgg(picture)
    picture.subplots(1, panels)
    return picture


def _is_plain(ax: Axes) -> bool:
    """Whether wiping would undo all that was done to these axes."""
    on_numbers = not (ax.xaxis.have_units() or ax.yaxis.have_units())
    return on_numbers and ax.get_xscale() == ax.get_yscale() == "linear" and not (ax.child_axes or ax.images)


def _wipe(ax: Axes) -> None:
    """What `ax.clear()` does, but keeping the ticks."""
    for artist in [*ax.lines, *ax.collections, *ax.patches, *ax.texts, *ax.artists, *ax.tables, ax.get_legend()]:
        if artist is not None:
            artist.remove()
    ax.containers.clear()
    ax.relim()
    for place in ("left", "center", "right"):
        ax.set_title("", loc=place)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_label_text("")
        axis.set_major_locator(ticker.AutoLocator())
        axis.set_major_formatter(ticker.ScalarFormatter())
    for side, spine in ax.spines.items():
        spine.set_visible(rcParams[f"axes.spines.{side}"])  # type: ignore[index]
    ax.set_position(ax.get_subplotspec().get_position(ax.figure))  # type: ignore[union-attr, arg-type]
    ax.set_axis_on()
    ax.set_aspect("auto", "box")
    ax.set_prop_cycle(None)
    ax.set_xlim(0, 1, auto=True)
    ax.set_ylim(0, 1, auto=True)
    ax.margins(rcParams["axes.xmargin"], rcParams["axes.ymargin"], tight=False)
