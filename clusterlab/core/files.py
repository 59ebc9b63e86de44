"""Finding the folders that ship with the package, and writing a file so that a failure leaves the old one whole."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


def shipped(folder: str) -> Path:
    """`data`, `docs` or `notebooks`: inside the package once it is installed, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / folder if (package / folder).is_dir() else package.parent / folder


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a temporary path to write to, and move it to `path` once the block has ended without error."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise ValueError(f"Cannot write {path}: its folder does not exist. Create the folder first.")
    if target.is_dir():
        raise ValueError(f"Cannot write {path}: it is a folder. Give the name of a file.")
    with TemporaryDirectory(dir=target.parent, prefix=".clusterlab-") as folder:
        draft = Path(folder, target.name)
        yield draft
        draft.replace(target)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 text safely."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")
