"""Users' files: a module for each format, and one registry."""
