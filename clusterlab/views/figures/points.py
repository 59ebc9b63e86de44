"""Rows as points in a plane, coloured by cluster, and the figure of any one step."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.sparse.linalg import eigsh

from clusterlab.core.distances import Distances
from clusterlab.core.labels import checked_labels, cluster_name, clusters_in
from clusterlab.core.observations import Floats, Ints, MixedTable, is_quantity, observations
from clusterlab.views.canvas import INK, Picture, canvas, colour, marker, panels, short
from clusterlab.views.frames import describe
from clusterlab.views.registry import figure_of

MAX_NAMED, MAX_DRAWN, MAX_SCALED = 35, 20_000, 1_500


@dataclass(frozen=True, eq=False)
class Plane:
    """The rows of a table laid flat: as they are if it has one or two columns, else by principal components."""

    xy: Floats
    names: list[str]
    titles: tuple[str, str]
    origin: Floats
    directions: Floats

    def project(self, points: Any) -> Floats:
        """Where other points of the same space, such as centres, fall in this plane."""
        return (np.atleast_2d(points) - self.origin) @ self.directions


def plane(data: Any) -> Plane:
    """Lay a table, a model's `data_` or a `Distances` flat."""
    if isinstance(data, Distances):
        return _scaled(data)
    if isinstance(data, MixedTable):
        data = _indicators(data.table)
    data = observations(data)
    x, variables = data.values, data.values.shape[1]
    if variables <= 2:
        origin, directions = np.zeros(variables), np.eye(variables, 2)
        titles = (short(data.columns[0]), short(data.columns[1]) if variables == 2 else "")
    else:
        origin = x.mean(axis=0)
        _, spreads, rows = np.linalg.svd((x - origin)[:: 1 + len(x) // MAX_DRAWN], full_matrices=False)
        directions = _upright(rows[[0, min(1, len(rows) - 1)]].T)
        shares = np.append(spreads, 0) ** 2 / ((spreads**2).sum() or 1)
        titles = (f"principal component 1 ({shares[0]:.0%})", f"principal component 2 ({shares[1]:.0%})")
    return Plane((x - origin) @ directions, data.names, titles, origin, directions)


def _upright(vectors: Floats) -> Floats:
    """Eigenvectors come with either sign. Fix it, so that a figure is the same on every machine."""
    return vectors * np.where(vectors[np.abs(vectors).argmax(axis=0), [0, 1]] < 0, -1, 1)


def _indicators(table: pd.DataFrame) -> pd.DataFrame:
    """A mixed table as numbers: z-scores, and a 0/1 column for each category. Gaps sit at the mean."""
    quantities = np.array([is_quantity(dtype) for dtype in table.dtypes])
    x = table.loc[:, quantities].astype(float)
    if quantities.all() and table.shape[1] <= 2:
        return x.fillna(x.mean())
    parts = [((x - x.mean()) / x.std()).fillna(0)]
    if not quantities.all():
        parts.append(pd.get_dummies(table.loc[:, ~quantities].astype("category"), dtype=float))
    return pd.concat(parts, axis=1)


def _scaled(d: Distances) -> Plane:
    """Classical scaling: the flat map whose distances are nearest to the given ones."""
    squares = np.asarray(d) ** 2
    inner = -(squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()) / 2
    spreads, vectors = np.linalg.eigh(inner) if len(d) <= MAX_SCALED else eigsh(inner, 2, which="LA", v0=inner[0])
    top = np.argsort(spreads)[[-1, max(-2, -len(spreads))]]
    xy = _upright(vectors[:, top]) * np.sqrt(np.maximum(spreads[top], 0))
    return Plane(xy, d.names, ("map of the distances, axis 1", "axis 2"), np.zeros(2), np.eye(2))


def scatter(ax: Axes, flat: Plane, labels: Ints | None, names: bool | None = None, legend: bool = True) -> None:
    """Draw a plane's points with each cluster's colour and marker. Without labels they are all dark."""
    n = len(flat.xy)
    drawn = np.arange(n) if n <= MAX_DRAWN else np.random.default_rng(0).choice(n, MAX_DRAWN, replace=False)
    xy, size = flat.xy[drawn], float(np.clip(60 / np.sqrt(n), 2, 9))
    groups = [] if labels is None else clusters_in(labels)
    if labels is None:
        ax.plot(*xy.T, "o", color="#555555", markersize=size, markeredgewidth=0)
    elif len(groups) > 30:
        ax.scatter(xy[:, 0], xy[:, 1], c=[colour(label) for label in labels[drawn]], s=size**2, linewidths=0)
    else:
        for label in groups:
            style: dict[str, Any] = {"color": colour(label), "markersize": size, "markeredgewidth": label < 0}
            ax.plot(*xy[labels[drawn] == label].T, marker(label), label=cluster_name(label), **style)
    ax.set(xlabel=flat.titles[0], ylabel=flat.titles[1])
    ax.margins(0.12 if n <= MAX_NAMED else 0.05)
    if flat.titles[1]:
        shared = len(ax.get_shared_x_axes().get_siblings(ax)) > 1
        comparable = 0.1 < (np.ptp(xy[:, 0]) or 1) / (np.ptp(xy[:, 1]) or 1) < 10
        ax.set_aspect("equal" if comparable else "auto", "box" if shared else "datalim")
    else:
        ax.set_yticks([])
    if n <= MAX_NAMED if names is None else names:
        name_points(ax, flat.xy, flat.names)
    if legend and 1 < len(groups) <= 10:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0, borderaxespad=0, markerscale=9 / size)


def name_points(ax: Axes, xy: Floats, names: list[str]) -> None:
    """Write each name on a free side of its point. A name with no free side is left out."""
    width, height = np.array(ax.bbox.size) * 72 / ax.figure.dpi
    spans = np.where(np.ptp(xy, axis=0) > 0, np.ptp(xy, axis=0), np.inf) * 1.25
    per_unit = np.array([width, height]) / spans
    if ax.get_aspect() == 1:
        per_unit[:] = per_unit[per_unit > 0].min(initial=np.inf) if per_unit.any() else 0
    spots, size = (xy - xy.min(axis=0)) * per_unit, 12 if len(xy) <= 12 else 10
    taken = [(*spot, 3.0, 3.0) for spot in spots]  # boxes, as a centre and two half-widths, in points
    for point, spot, name in zip(xy, spots, map(short, names), strict=True):
        half = np.array([0.3 * size * len(name.encode("gb18030")), 0.55 * size])
        for side in np.array([(0, 1), (0, -1), (1, 0), (-1, 0)]):
            offset, boxes = side * (half + 5), np.array(taken)
            if (np.abs(spot + offset - boxes[:, :2]) >= half + boxes[:, 2:]).any(axis=1).all():
                taken.append((*(spot + offset), *half))
                place: dict[str, Any] = {
                    "xytext": offset,
                    "textcoords": "offset points",
                    "ha": "center",
                    "va": "center",
                }
                ax.annotate(name, point, fontsize=size, color=INK, **place)
                break


def clusters(
    model: Any,
    labels: Any = None,
    *,
    names: bool | None = None,
    legend: bool = True,
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Draw the rows as points, coloured by cluster. More than two variables are shown by principal components.

    Parameters
    ----------
    model
        A fitted model; or a table or `Distances`, with or without `labels`.
    labels
        A cluster for each row, in place of the model's own.
    names
        Whether to write the rows' names. By default, up to 35 of them.
    """
    if hasattr(model, "fit"):
        model._require_fit()
        model, labels = model.data_, model.labels_ if labels is None else labels
    flat = plane(model)
    labels = None if labels is None else checked_labels(labels, len(flat.xy))
    coloured = "" if labels is None else f", coloured by cluster ({len(set(labels) - {-1})} of them)"
    with canvas(ax, f"A scatter plot of {len(flat.xy):,} points{coloured}. {title}".strip()) as ax:
        scatter(ax, flat, labels, names, legend)
        ax.set_title(title)
    return ax


def step(model: Any, i: int, *, ax: Any = None) -> Any:
    """Draw the figure of `model.steps_[i]`. Returns the Axes or, if it has several panels, the Figure.

    A figure of several panels takes as many Axes, in a list, as `ax`.
    """
    record = model.steps_[i]
    figure = figure_of(record)
    if ax is None:
        with panels(1, figure.panels, alt="", size=(figure.size[0] * 1.2, figure.size[1] * 1.05)) as ax:
            pass
    axes = list(np.ravel(ax))
    if len(axes) != figure.panels:
        raise ValueError(f"This step's figure has {figure.panels} panels, so ax must be that many Axes.")
    with canvas(axes[0], ""):
        figure.draw(record, model, *axes)
        picture = axes[0].figure
        said = getattr(picture, "alt", "")
    if isinstance(picture, Picture):
        picture.alt = describe(record, record.working(), said)
    return axes[0] if len(axes) == 1 else picture
