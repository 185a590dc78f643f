"""English: numbers as they are said, and the identifiers and names that a pattern can find."""
