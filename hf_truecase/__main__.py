"""`python -m hf_truecase`."""

from .cli import run

run()
