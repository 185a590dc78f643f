"""Bytes to text and back, for every reader and writer."""
