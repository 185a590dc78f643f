"""Write static vectors for the names in cased text. Give flags, or a JSON recipe."""

from hf_truecase.scripting import run_script
from hf_truecase.training.corpus.name_vectors import NameVectorArguments, write_name_vectors

if __name__ == "__main__":
    run_script(write_name_vectors, NameVectorArguments, description=__doc__)
