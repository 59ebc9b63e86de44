"""Where the course's notebooks are, in a checkout or an installed wheel."""

from __future__ import annotations

from importlib.resources import files
from pathlib import Path


def lesson_paths() -> list[Path]:
    """The notebooks, in order."""
    return sorted(Path(str(files("clusterlab.notebooks"))).glob("[0-9][0-9]_*.ipynb"))
