"""Upload checkpoints to the Hub, with their code, export and card. By default, the bundled models."""

from hf_truecase.scripting import run_script
from hf_truecase.training.publishing import PublishingArguments, publish_models

if __name__ == "__main__":
    run_script(publish_models, PublishingArguments, description=__doc__)
