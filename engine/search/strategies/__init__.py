"""The ways of proposing cases."""
