"""Measure the share of names that `redact` replaces, and of other words that go with them."""

from hf_truecase.scripting import run_script
from research.benchmark.redaction import RedactionArguments, score_redaction

if __name__ == "__main__":
    run_script(score_redaction, RedactionArguments, description=__doc__)
