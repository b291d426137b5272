"""Runs cases: what a run is about, and both sides in their sandboxes."""
