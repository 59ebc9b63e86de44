"""Reading tables and distance matrices from the files that people really have."""
