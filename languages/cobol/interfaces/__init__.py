"""What a COBOL side takes and gives, for a guessed manifest."""
