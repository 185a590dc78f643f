"""Write the whole words of a BERT model's embedding table as static vectors. Give flags, or a JSON recipe."""

from hf_truecase.scripting import run_script
from hf_truecase.training.corpus.embeddings import VectorArguments, export_vectors

if __name__ == "__main__":
    run_script(export_vectors, VectorArguments, description=__doc__)
