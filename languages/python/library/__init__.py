"""Reads what a Python library offers, and what its tests do with it."""
