"""Reading files, and the bundled data."""
