"""Data preparation, training and scoring. Needs the `train` extra."""
