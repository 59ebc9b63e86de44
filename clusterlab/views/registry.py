"""How a method plugs into the views: a figure for each type of step, and controls for each type of model."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

from clusterlab.core.steps import Step
from clusterlab.views import figures

F = TypeVar("F", bound=Callable[..., Any])
Choices = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class StepFigure:
    """`draw(step, model, *axes)` draws a step on its panels, which stand side by side."""

    draw: Callable[..., Any]
    panels: int
    size: tuple[float, float]


_figures: dict[type, StepFigure] = {}
_controls: dict[type, Callable[[Any], Choices]] = {}


def draws(*step_types: type[Step], panels: int = 1, size: tuple[float, float] = (5.2, 4.0)) -> Callable[[F], F]:
    """Register the figure of some types of step."""

    def register(draw: F) -> F:
        _figures.update(dict.fromkeys(step_types, StepFigure(draw, panels, size)))
        return draw

    return register


def controls(*model_types: type) -> Callable[[F], F]:
    """Register a function that takes a fitted model and gives the values to offer for each of its parameters."""

    def register(choices: F) -> F:
        _controls.update(dict.fromkeys(model_types, choices))
        return choices

    return register


@cache
def _load_figures() -> None:
    for module in pkgutil.iter_modules(figures.__path__):
        import_module(f"{figures.__name__}.{module.name}")


def _registered(table: Mapping[type, Any], thing: Any) -> Any:
    _load_figures()
    return next((table[kind] for kind in type(thing).__mro__ if kind in table), None)


def figure_of(step: Step) -> StepFigure:
    """The figure registered for a step."""
    if (figure := _registered(_figures, step)) is None:
        raise ValueError(f"No figure is registered for {type(step).__name__}. Add one with @draws.")
    return figure


def controls_of(model: Any) -> Choices:
    """The parameters that `explore` offers for a model, each with its values."""
    choices = _registered(_controls, model)
    return choices(model) if choices else {}
