"""Holds one candidate port to the cases that were run on another. The agents use it."""
