"""Data preparation, training and scoring. All but adapting and publishing needs the `train` extra."""
