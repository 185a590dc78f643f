"""Fit a tagger's thresholds for redaction on dev data, and store them in its checkpoint."""

from hf_truecase.scripting import run_script
from research.benchmark.redaction import FittingArguments, fit_thresholds

if __name__ == "__main__":
    run_script(fit_thresholds, FittingArguments, description=__doc__)
