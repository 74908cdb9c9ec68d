"""Stands for the package fastapi, which the adapter only looks for."""
