"""Training a truecaser."""
