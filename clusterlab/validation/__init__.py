"""Validity indices, choosing k, stability and comparison."""
