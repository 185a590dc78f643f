"""Text in, edits or entities out."""
