"""Time the bundled models beside their peers, and print a table of ratios. Run it on a quiet machine."""

from hf_truecase.scripting import run_script
from research.benchmark.comparison import BenchmarkArguments, run_benchmark

if __name__ == "__main__":
    run_script(run_benchmark, BenchmarkArguments, description=__doc__)
