"""Standardization, metrics and similarities."""
