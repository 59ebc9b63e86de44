"""Exercises, and checking answers."""

from clusterlab.practice.bank import concepts, interviews
from clusterlab.practice.exams import papers
from clusterlab.practice.generated import catalogue, exercise, from_model, kinds
from clusterlab.practice.in_lessons import lesson

__all__ = ["catalogue", "concepts", "exercise", "from_model", "interviews", "kinds", "lesson", "papers"]
