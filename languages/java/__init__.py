"""Java, whose programs run as processes."""
