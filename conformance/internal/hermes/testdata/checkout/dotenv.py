"""Stands for the package dotenv, which the adapter only looks for."""
