"""Subtitles, lyrics and timed transcripts: a reader for each format, and the cutting and writing of new cues."""
