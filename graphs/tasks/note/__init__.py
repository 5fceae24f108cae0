"""Planning and searching for an ordinary note."""
