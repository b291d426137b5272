"""How code can be run from outside, and the manifest that says so. Nothing here is particular to one language."""
