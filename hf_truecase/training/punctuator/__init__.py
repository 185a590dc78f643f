"""Training a punctuator."""
