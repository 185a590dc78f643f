"""Subtitles and lyrics."""
