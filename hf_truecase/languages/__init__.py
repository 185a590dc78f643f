"""Rules that belong to one language."""
