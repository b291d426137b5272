"""`verify --base`: tests what a change to a repository can affect."""
