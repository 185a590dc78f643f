"""Static word vectors from a BERT model's embedding table, for those who have no GloVe."""

from dataclasses import MISSING, dataclass

from ..formats.vectors import write_vectors
from ..models.featurisers import SUFFIX_MARK
from ..scripting import option
from .pieces import embedding_table


@dataclass
class VectorArguments:
    output_file: str = option(MISSING, "Gets the vectors, in GloVe's text format.")
    model: str = option("google-bert/bert-base-uncased", "A WordPiece model.")
    size: int = option(100, "Principal components to keep.")


def export_vectors(arguments: VectorArguments) -> None:
    ids, vectors = embedding_table(arguments.model, arguments.size)
    whole_words = (piece for piece in ids if not piece.startswith(SUFFIX_MARK))
    write_vectors(arguments.output_file, ((word, vectors[ids[word]].tolist()) for word in whole_words))
