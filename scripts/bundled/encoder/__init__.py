"""Training one small encoder on marks and case at once."""
