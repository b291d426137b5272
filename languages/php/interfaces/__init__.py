"""What a PHP side takes and gives, for a guessed manifest."""
