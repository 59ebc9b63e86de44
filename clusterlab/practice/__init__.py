"""Exercises, and checking answers."""

from clusterlab.practice.in_lessons import lesson

__all__ = ["lesson"]
