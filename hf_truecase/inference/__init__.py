"""The flow from text to result."""
