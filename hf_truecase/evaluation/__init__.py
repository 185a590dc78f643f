"""Scoring truecasers and taggers on labelled files, in each casing."""
