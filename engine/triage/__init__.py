"""Takes a case that differs to a finding: shrinks it, confirms it, and groups it with others of its cause."""
