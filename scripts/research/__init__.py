"""The papers' reproduction and the benchmark. They are no part of the wheel."""
