"""What a Python side takes and gives, for a guessed manifest."""
