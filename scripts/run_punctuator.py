"""Train a punctuator on punctuated text. Give flags, or a JSON recipe followed by flags that override it."""

from hf_truecase.scripting import run_script
from hf_truecase.training.launching import RUNS

if __name__ == "__main__":
    run_script(*RUNS["punctuator"], description=__doc__)
