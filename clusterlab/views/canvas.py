"""What every figure starts from: axes in the course's style, fonts for Chinese, alternative text and colours."""

from __future__ import annotations

import colorsys
import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, NullFormatter

from clusterlab.inputs.datasets.bundled import data_path
from clusterlab.views.pixels import compact

# Okabe and Ito's colours, then Paul Tol's: both sets stay distinct under the common kinds of colour blindness.
PALETTE = (
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#999933",
    "#882255", "#44AA99", "#AA4499", "#117733", "#DDCC77", "#661100",
)  # fmt: skip
MARKERS = "os^DvPp<>h"
INK, GREY, FAINT = "#222222", "#888888", "#D5D5D5"
SIZE = (7.0, 4.2)  # inches, at 100 dots each
INSTALLED_CJK = ("Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC", "Hiragino Sans GB", "SimHei")
STYLE: dict[Any, Any] = {
    "font.size": 13,
    "axes.titlesize": 14,
    "legend.fontsize": 12,
    "legend.frameon": False,
    "text.parse_math": False,  # a dollar sign in a name is a dollar sign
    "axes.formatter.use_mathtext": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": mpl.rcsetup.cycler(color=PALETTE),
    "lines.linewidth": 2,
    "axes.titley": 1.0,  # spares matplotlib a search for room above the axes
    "figure.dpi": 100,
    "figure.facecolor": "white",
    "axes.facecolor": "white",
}


def colour(label: int) -> str:
    """The colour of a cluster, the same in every figure. Noise (-1) is grey."""
    if label < len(PALETTE):
        return GREY if label < 0 else PALETTE[label]
    return mpl.colors.to_hex(colorsys.hsv_to_rgb(label * 0.618034 % 1, 0.75, 0.55 + 0.35 * (label * 0.381 % 1)))


def marker(label: int) -> str:
    """The marker of a cluster, so that colour is never the only cue. Noise is a cross."""
    return "x" if label < 0 else MARKERS[label % len(MARKERS)]


@cache
def font_families() -> list[str]:
    """DejaVu Sans, then the bundled Chinese font, then any installed one for rarer characters."""
    for weight in (400, 700):  # the one font serves for bold too
        entry = font_manager.FontEntry(
            fname=str(data_path("fonts/hanzi.otf")), name="Clusterlab Hanzi", weight=weight, size="scalable"
        )
        font_manager.fontManager.ttflist.append(entry)
    installed = set(font_manager.get_font_names())
    return ["DejaVu Sans", "Clusterlab Hanzi", *(name for name in INSTALLED_CJK if name in installed)]


@contextmanager
def styled() -> Iterator[None]:
    """Use the course's style for the length of a block.

    Unlike `rc_context`, this restores only what it set: a notebook's first figure switches on interactive mode.
    """
    style = {**STYLE, "font.family": font_families()}
    before = {name: mpl.rcParams[name] for name in style}
    mpl.rcParams.update(style)
    try:
        yield
    finally:
        mpl.rcParams.update(before)


class Picture(Figure):
    """A figure that describes itself in words, and displays as a compact PNG on white."""

    alt = ""

    def png(self) -> bytes:
        with styled():
            self.savefig(file := io.BytesIO(), format="png", dpi=100, bbox_inches="tight", facecolor="white")
        return compact(file.getvalue())

    def _ipython_display_(self) -> None:
        from IPython.display import display
        from matplotlib import pyplot

        display({"image/png": self.png(), "text/plain": self.alt}, metadata={"image/png": {"alt": self.alt}}, raw=True)
        pyplot.close(self)  # or the end of the cell would show it again


@contextmanager
def panels(
    rows: int = 1, columns: int = 1, *, alt: str, size: tuple[float, float] = SIZE, **options: Any
) -> Iterator[Any]:
    """Draw a new figure in the course's style. Gives its axes, as `pyplot.subplots` does.

    `alt` says in a sentence what the figure shows, for readers who cannot see it.
    """
    from matplotlib import pyplot

    with styled():
        figure = pyplot.figure(figsize=size, layout="constrained", FigureClass=Picture)
        assert isinstance(figure, Picture)
        try:
            yield figure.subplots(rows, columns, **options)
        except BaseException:
            pyplot.close(figure)
            raise
        figure.alt = alt


@contextmanager
def canvas(ax: Axes | None, alt: str, size: tuple[float, float] = SIZE) -> Iterator[Axes]:
    """Draw on the caller's axes, or on a new figure if there are none."""
    if ax is None:
        with panels(alt=alt, size=size) as new:
            yield new
        return
    with styled():
        yield ax
    if isinstance(ax.figure, Picture):
        ax.figure.alt = alt
        return
    for text in ax.findobj(Text):  # the caller's axes were made outside our style
        text.set(fontfamily=font_families(), parse_math=False)


def plain_log_labels(axis: Axis) -> None:
    """Label a logarithmic axis 0.1, 1, 10. Matplotlib's own labels need mathtext, which the style turns off."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def short(name: Any, limit: int = 24) -> str:
    """A name cut to fit beside an axis."""
    text = " ".join(str(name).split())
    return text if len(text) <= limit else text[: limit - 1] + "…"
