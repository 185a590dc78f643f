"""Static vectors from a BERT model's embedding table, which stand in for GloVe."""

from dataclasses import MISSING, dataclass

from transformers import AutoTokenizer

from hf_truecase.corpora.tagged import read_cased_lines
from hf_truecase.corpora.vectors import write_vectors
from hf_truecase.models.featurisers import SUFFIX_MARK
from hf_truecase.models.letter_case import lower
from hf_truecase.models.words import split_words
from hf_truecase.runtime.torch_models import load_part
from hf_truecase.scripting import option
from hf_truecase.training.truecaser.embeddings import embedding_table


@dataclass
class VectorArguments:
    output_file: str = option(MISSING, "Gets the vectors, in GloVe's text format.")
    model: str = option("google-bert/bert-base-uncased", "A WordPiece model.")
    size: int = option(100, "Principal components to keep.")
    word_files: list[str] = option([], "Write the words of these texts or corpora, each as the mean of its pieces.")


def export_vectors(arguments: VectorArguments) -> None:
    """Write the whole words of a BERT model's embedding table as static vectors."""
    ids, vectors = embedding_table(arguments.model, arguments.size)
    if arguments.word_files:
        lines = (line for path in arguments.word_files for line in read_cased_lines(path))
        words = sorted({word for line in lines for word in split_words(lower(line))})
        encoded = load_part(AutoTokenizer, arguments.model).backend_tokenizer.encode_batch(words)
        # Special and unknown pieces are not in `ids`.
        pieces = ([ids[piece] for piece in encoding.tokens if piece in ids] for encoding in encoded)
        rows = {word: own for word, own in zip(words, pieces, strict=True) if own}
    else:
        rows = {piece: [index] for piece, index in ids.items() if not piece.startswith(SUFFIX_MARK)}
    write_vectors(arguments.output_file, ((word, vectors[own].mean(0).tolist()) for word, own in rows.items()))
