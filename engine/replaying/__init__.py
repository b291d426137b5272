"""Runs one case on both sides, and shows all that it did."""
