"""Make the entity-biased corpus of Mayhew et al. (2020) from raw text. Give flags, or a JSON recipe."""

from hf_truecase.scripting import run_script
from hf_truecase.training.corpus.entity_corpus import CorpusArguments, prepare_corpus

if __name__ == "__main__":
    run_script(prepare_corpus, CorpusArguments, description=__doc__)
