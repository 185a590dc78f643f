"""Making training data for a tagger of one's own: labelling text, and converting corpora."""
