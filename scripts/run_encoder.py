"""Train the encoder of a bundled model on all of its heads."""

from transformers import TrainingArguments

from bundled.encoder.noise import Noise
from bundled.encoder.training import EncoderArguments, train_encoder
from hf_truecase.scripting import run_script

if __name__ == "__main__":
    run_script(train_encoder, EncoderArguments, Noise, TrainingArguments, description=__doc__)
