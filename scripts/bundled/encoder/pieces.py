"""A labelled word in a model's pieces, and in its teacher's."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from tokenizers import Tokenizer

from hf_truecase.runtime.identity import MARKS_HEAD
from hf_truecase.text.marks import NO_MARK

from .heads import LabelledWord, one_of
from .labels import CACHED_WORDS

NO_PIECE = -1


class WordPieces(NamedTuple):
    """
    Attributes:
        labels: For each piece and then each head, a bit for each allowed class, or 0 where there is no label.
        teacher_pieces: For each piece, the teacher's piece that holds its first character.
    """

    ids: tuple[int, ...]
    labels: tuple[int, ...]
    teacher_ids: tuple[int, ...]
    teacher_pieces: tuple[int, ...]


def _piece_at(offset: int, ends: Sequence[int]) -> int:
    return min(bisect_right(ends, offset), len(ends) - 1)


class WordEncoder:
    """A word's mark stands on its last piece. Every other label stands on the first piece of its part of the word."""

    def __init__(self, heads: Sequence[str], tokenizer: Tokenizer, teacher_tokenizer: Tokenizer | None = None) -> None:
        self.heads, self._tokenizer, self._teacher_tokenizer = list(heads), tokenizer, teacher_tokenizer
        self.edges = tokenizer.encode("").ids
        self.teacher_edges = (teacher_tokenizer or tokenizer).encode("").ids
        self.encode = lru_cache(CACHED_WORDS)(self._encode)

    def _labels(self, word: LabelledWord, ends: Sequence[int]) -> tuple[int, ...]:
        by_piece = [dict.fromkeys(self.heads, 0) for _ in ends]
        for head, offset, allowed in reversed(word.labels):  # Where parts share a piece, the first one's label stays.
            by_piece[-1 if head == MARKS_HEAD else _piece_at(offset, ends)][head] = allowed
        for labels in by_piece[:-1]:  # So that a stock pipeline finds no mark within a word.
            labels[MARKS_HEAD] = one_of([NO_MARK])
        return tuple(labels[head] for labels in by_piece for head in self.heads)

    def _encode(self, word: LabelledWord) -> WordPieces | None:
        """None for a word that a tokenizer cannot see."""
        own = taught = self._tokenizer.encode(word.text, add_special_tokens=False)
        if self._teacher_tokenizer:
            taught = self._teacher_tokenizer.encode(word.text, add_special_tokens=False)
        if not len(own) or not len(taught):
            return None
        starts, ends = zip(*own.offsets, strict=True)
        teacher_ends = [end for _, end in taught.offsets]
        teacher_pieces = tuple(_piece_at(start, teacher_ends) for start in starts)
        return WordPieces(tuple(own.ids), self._labels(word, ends), tuple(taught.ids), teacher_pieces)
