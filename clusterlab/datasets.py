"""The course's data, as DataFrames. Names are English, or Chinese with `language="zh"`."""

import pkgutil
from importlib import import_module
from typing import Any

from clusterlab.inputs import datasets


def __getattr__(name: str) -> Any:
    for found in pkgutil.iter_modules(datasets.__path__):
        module = import_module(f"{datasets.__name__}.{found.name}")
        if name in getattr(module, "__all__", ()):
            return getattr(module, name)
    raise AttributeError(f"clusterlab.datasets has no table {name!r}")
