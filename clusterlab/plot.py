"""Figures. Each takes `ax=` and returns the Axes or, if it has several panels, the Figure."""

import pkgutil
from importlib import import_module
from typing import Any

from clusterlab.views import figures
from clusterlab.views.canvas import colour, panels

__all__ = ["colour", "panels"]


def __getattr__(name: str) -> Any:
    for found in pkgutil.iter_modules(figures.__path__):
        module = import_module(f"{figures.__name__}.{found.name}")
        if name in getattr(module, "__all__", ()):
            return getattr(module, name)
    raise AttributeError(f"clusterlab.plot has no figure {name!r}")
