"""Make model-labelled NER data: a cased teacher tags raw text. Give flags, or a JSON recipe."""

from hf_truecase.scripting import run_script
from hf_truecase.training.corpus.teacher import LabellingArguments, label_corpus

if __name__ == "__main__":
    run_script(label_corpus, LabellingArguments, description=__doc__)
