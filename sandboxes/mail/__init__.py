"""The channel `mail`: how a side's messages are caught, and how they are read."""
