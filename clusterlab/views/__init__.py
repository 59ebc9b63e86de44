"""Figures, widgets and pages: the only layer that imports matplotlib or ipywidgets."""
