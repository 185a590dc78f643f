"""Putting a word's labels on its subword tokens."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

from tokenizers import Tokenizer

from ...models.layers import IGNORED
from ...runtime.identity import MARKS_HEAD
from ...text.marks import NO_MARK
from .heads import LabelledWord, one_of


class WordTokens(NamedTuple):
    """A word's token ids and, for each token, a label or `IGNORED` for each head."""

    ids: list[int]
    labels: list[list[int]]


class WordEncoder:
    """Puts a word's punctuation on its last token, and each other label on the first token of its run of letters."""

    def __init__(self, heads: Sequence[str], tokenizer: Any) -> None:
        self.heads, self.pad_id = list(heads), tokenizer.pad_token_id or 0
        self._tokenizer = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True
        self.opening_id, self.closing_id = self._tokenizer.encode("").ids

    def encode(self, word: LabelledWord, follows_space: bool) -> WordTokens | None:
        """Return None for a word that the tokenizer cannot see. Byte-level tokens hold the space before their word."""
        space = " " if follows_space else ""
        encoding = self._tokenizer.encode(space + word.text, add_special_tokens=False)
        if not encoding.ids:
            return None
        ends = [end - len(space) for _, end in encoding.offsets]
        by_token = [dict.fromkeys(self.heads, IGNORED) for _ in ends]
        for labels in by_token:  # So that a stock pipeline finds no punctuation within a word.
            labels[MARKS_HEAD] = one_of([NO_MARK])
        for head, offset, allowed in reversed(word.labels):  # Where runs share a token, the first one's label stays.
            position = -1 if head == MARKS_HEAD else min(bisect_right(ends, offset), len(ends) - 1)
            by_token[position][head] = allowed
        return WordTokens(encoding.ids, [[labels[head] for head in self.heads] for labels in by_token])
