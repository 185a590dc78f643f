"""The product and its peers, timed side by side. Needs Linux, and the `benchmark` extra."""
