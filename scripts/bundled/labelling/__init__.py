"""Tagging all of the text, as it was written, with two cased models."""
