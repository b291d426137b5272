"""What a Python project says of itself. Its files are read as data, and none of its code runs."""
