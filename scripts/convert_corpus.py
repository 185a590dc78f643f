"""Rewrite a tagged corpus as JSONL, in the types and span conventions of others. Give flags, or a JSON recipe."""

from hf_truecase.scripting import run_script
from hf_truecase.training.corpus.conversion import ConversionArguments, convert_corpus

if __name__ == "__main__":
    run_script(convert_corpus, ConversionArguments, description=__doc__)
