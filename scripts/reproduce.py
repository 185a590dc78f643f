"""Run the experiments of both papers, store each result as JSON, and build the page that reports them."""

from functools import partial
from pathlib import Path

from hf_truecase.scripting import run_script
from research.reproduction.command import ReproductionArguments, reproduce
from research.reproduction.sources import Sources

if __name__ == "__main__":
    job = partial(reproduce, clone=Path(__file__).resolve().parent.parent)
    run_script(job, ReproductionArguments, Sources, description=__doc__)
