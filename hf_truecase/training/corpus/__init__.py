"""Preparing and labelling training data."""
