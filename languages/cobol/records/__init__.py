"""What a program does with a record, and the values that the record is therefore given."""
