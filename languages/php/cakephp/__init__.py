"""Reads a CakePHP application as it is checked out."""
