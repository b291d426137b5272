"""Writes and varies the scripts that call a library. It knows terms and callees, and no language."""
