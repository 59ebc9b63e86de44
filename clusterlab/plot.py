"""Figures. One of a single panel takes `ax=` and returns the Axes; one of several returns the Figure."""

from clusterlab.views.canvas import colour, panels
from clusterlab.views.figures.chameleon import graph, modularity
from clusterlab.views.figures.fuzzy import membership_bars, memberships
from clusterlab.views.figures.kmeans import centres
from clusterlab.views.figures.linkages import linkage, links, schedule
from clusterlab.views.figures.measures import equal_distances, matrix, rows, shares, unit_ball
from clusterlab.views.figures.overview import families, partitions
from clusterlab.views.figures.points import clusters, step
from clusterlab.views.figures.sequential import sweep, thresholds
from clusterlab.views.figures.svc import contours, enclosing_ball, kernel_sum, projections, q_path, segment
from clusterlab.views.figures.trees import dendrogram, heatmap
from clusterlab.views.figures.twostep import (
    cluster_comparison,
    cluster_sizes,
    criterion_curve,
    importance_bars,
    within_cluster_percentages,
)
from clusterlab.views.figures.validation import (
    choice_of_k,
    cluster_profiles,
    comparison,
    gallery,
    silhouettes,
    stability,
)
from clusterlab.views.figures.validation_density import dbscan, mixture

__all__ = [
    "centres",
    "choice_of_k",
    "cluster_comparison",
    "cluster_profiles",
    "cluster_sizes",
    "clusters",
    "colour",
    "comparison",
    "contours",
    "criterion_curve",
    "dbscan",
    "dendrogram",
    "enclosing_ball",
    "equal_distances",
    "families",
    "gallery",
    "graph",
    "heatmap",
    "importance_bars",
    "kernel_sum",
    "linkage",
    "links",
    "matrix",
    "membership_bars",
    "memberships",
    "mixture",
    "modularity",
    "panels",
    "partitions",
    "projections",
    "q_path",
    "rows",
    "schedule",
    "segment",
    "shares",
    "silhouettes",
    "stability",
    "step",
    "sweep",
    "thresholds",
    "unit_ball",
    "within_cluster_percentages",
]
