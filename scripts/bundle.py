"""Export a trained model into the package, and write its card."""

from hf_truecase.scripting import run_script
from hf_truecase.training.publishing import BundlingArguments, bundle

if __name__ == "__main__":
    run_script(bundle, BundlingArguments, description=__doc__)
