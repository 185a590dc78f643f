"""Train a truecaser on cased text. Give flags, or a JSON recipe followed by flags that override it."""

from transformers import TrainingArguments

from hf_truecase.scripting import run_script
from hf_truecase.training.runs import SavingArguments
from hf_truecase.training.truecaser.building import TruecaserArguments
from hf_truecase.training.truecaser.data import TextNoise
from hf_truecase.training.truecaser.run import train_truecaser

if __name__ == "__main__":
    run_script(train_truecaser, TruecaserArguments, TextNoise, SavingArguments, TrainingArguments, description=__doc__)
