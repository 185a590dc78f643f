"""Vocabularies and static vectors: borrowed from a BERT model's embedding table, or drawn from a corpus."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import MISSING, dataclass

import torch
from transformers import AutoModel, AutoTokenizer

from ...corpora.tagged import read_cased_lines
from ...corpora.vectors import write_vectors
from ...errors import InputError
from ...models.featurisers import SUFFIX_MARK, strip_accents
from ...models.letter_case import lower
from ...models.words import split_words
from ...runtime.checkpoints import load_part
from ...scripting import option

_LONGEST_AFFIX = 4


def reduce_dimensions(vectors: torch.Tensor, size: int) -> torch.Tensor:
    """The first principal components, scaled to a standard deviation of 0.5."""
    centred = vectors - vectors.mean(0)
    _, axes = torch.linalg.eigh(centred.T @ centred)
    reduced = centred @ axes.flip(1)[:, :size]
    return reduced / (2 * reduced.std())


def embedding_table(name: str, size: int) -> tuple[dict[str, int], torch.Tensor]:
    """A WordPiece model's pieces, and its input vectors reduced to `size`."""
    tokenizer = load_part(AutoTokenizer, name)
    if getattr(tokenizer.backend_tokenizer.model, "continuing_subword_prefix", None) != SUFFIX_MARK:
        raise InputError(f"{name}: does not use WordPiece; name a model such as google-bert/bert-base-uncased")
    vectors = load_part(AutoModel, name).get_input_embeddings().weight.detach().float()
    if size > vectors.size(1):
        raise InputError(f"{name}: its vectors have {vectors.size(1)} dimensions, fewer than the {size} asked for")
    by_id = sorted(tokenizer.get_vocab().items(), key=lambda entry: entry[1])
    ids = {piece: index for piece, index in by_id if len(piece) == 1 or not piece.startswith("[")}
    return ids, reduce_dimensions(vectors, size)


def pretrained_pieces(name: str, size: int) -> tuple[list[str], torch.Tensor]:
    ids, vectors = embedding_table(name, size)
    pieces = [piece for piece in ids if piece == lower(piece) and not any(map(str.isspace, piece))]
    return pieces, vectors[[ids[piece] for piece in pieces]]


def corpus_pieces(spellings: Mapping[str, int], size: int) -> list[str]:
    """The commonest words, and the affixes that most different words share. Rare words are read by their affixes."""
    words: Counter[str] = Counter()
    for spelling, count in spellings.items():
        words[strip_accents(lower(spelling))] += count
    affixes: Counter[str] = Counter()
    for word in words:
        for length in range(1, min(len(word), _LONGEST_AFFIX + 1)):
            affixes.update((word[:length], SUFFIX_MARK + word[-length:]))
    chosen = words.most_common(size * 3 // 4) + affixes.most_common(size // 4)
    return sorted({piece for piece, count in chosen if piece and count > 1})


@dataclass
class VectorArguments:
    output_file: str = option(MISSING, "Gets the vectors, in GloVe's text format.")
    model: str = option("google-bert/bert-base-uncased", "A WordPiece model.")
    size: int = option(100, "Principal components to keep.")
    word_files: list[str] = option([], "Write the words of these texts or corpora, each as the mean of its pieces.")


def export_vectors(arguments: VectorArguments) -> None:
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
