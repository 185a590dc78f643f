"""A word truecaser's pieces: borrowed from a BERT model's embedding table, or drawn from a corpus."""

from collections import Counter
from collections.abc import Mapping

import torch
from transformers import AutoModel, AutoTokenizer

from ...errors import InputError
from ...models.featurisers import SUFFIX_MARK, strip_accents
from ...models.letter_case import lower
from ...runtime.torch_models import load_part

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
    """A WordPiece model's lower-case pieces, with their vectors."""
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
