"""Train an NER or POS tagger. Give flags, or a JSON recipe followed by flags that override it."""

from transformers import TrainingArguments

from hf_truecase.scripting import run_script
from hf_truecase.training.runs import SavingArguments
from hf_truecase.training.tagger.arguments import TaggerDataArguments, TaggerModelArguments
from hf_truecase.training.tagger.run import train_tagger

if __name__ == "__main__":
    classes = TaggerDataArguments, TaggerModelArguments, SavingArguments, TrainingArguments
    run_script(train_tagger, *classes, description=__doc__)
