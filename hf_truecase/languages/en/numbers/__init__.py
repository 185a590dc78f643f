"""A small grammar that writes spoken numbers in digits."""
