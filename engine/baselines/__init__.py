"""Tells the differences that an earlier report had from those that are new."""
