"""Labelled data and vectors, for training and scoring."""
