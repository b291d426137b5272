"""Finds inputs that make symbolic terms hold, with Z3. What it finds is only ever a case to run, or a witness."""
