"""Journeys through the windows of a desktop program."""
