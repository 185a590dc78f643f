"""Pure functions on strings and tag sequences."""
