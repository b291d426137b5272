"""A case's `seed`, which picks the random numbers that a Python side draws."""

from modernize.formats.domains import NULL, Scale, Seldom

FIRST_EDGY_SEED = 1_000_000
"""From here on half of all draws lie at an end of their range. modernize_chance.py has the same number."""
LAST_SEED = 2 * FIRST_EDGY_SEED - 1
SEEDS = Seldom([NULL, Scale("integer", 1, LAST_SEED)], "draws")
"""Null is the seed 0."""
