"""The manual: its links lead somewhere, its examples run, and the API page is current."""

import re
from pathlib import Path

import pytest

import clusterlab as cl
from clusterlab.course.reference import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "data/README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_api_page_is_current_and_complete():
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert page == reference(), "run: python -m clusterlab.course.reference docs/api.md"
    assert all(f"### {name}\n" in page or f"## `{name}`" in page for name in cl.__all__)


@pytest.mark.parametrize("page", [*PAGES, *sorted(ROOT.glob("notebooks/*.ipynb"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]+)?\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readmes_example_runs_and_shows_the_first_merge():
    (example,) = re.findall(r"```python\n(.*?)```", PAGES[0].read_text(encoding="utf-8"), re.DOTALL)
    exec(example, names := {})
    assert "d(G6, G1) = min(13.81, 13.13) = 13.13" in repr(names["model"].steps_[0])
