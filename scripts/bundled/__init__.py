"""All that only builds the bundled models. It is not in the wheel."""
