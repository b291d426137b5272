"""Journeys in headless Chromium, which runs in the side's sandbox."""
