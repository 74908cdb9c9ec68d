"""Stands for the package yaml, which the adapter only looks for."""
