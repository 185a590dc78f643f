"""Numbers, codes, secrets and addresses to redact, which rules find without a model."""
