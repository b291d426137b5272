"""JavaScript, whose programs run as processes."""
