"""Replacing names and identifiers with their types."""
