"""Puts probes into PHP source, and tells which of them each operation can reach."""
