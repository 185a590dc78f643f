"""Training one encoder on marks, case and entities at once."""
