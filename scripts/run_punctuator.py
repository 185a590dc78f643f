"""Train a punctuator on punctuated text. Give flags, or a JSON recipe followed by flags that override it."""

from transformers import TrainingArguments

from hf_truecase.scripting import run_script
from hf_truecase.training.punctuator.noise import SpeechNoise
from hf_truecase.training.punctuator.run import PunctuatorArguments, train_punctuator
from hf_truecase.training.runs import SavingArguments

if __name__ == "__main__":
    classes = PunctuatorArguments, SpeechNoise, SavingArguments, TrainingArguments
    run_script(train_punctuator, *classes, description=__doc__)
