"""The search of one operation or workflow: which case runs next, and when to stop."""
