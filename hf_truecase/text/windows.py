"""Overlapping windows over a long run of words, so that each word is read with context on both sides."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from ..models.words import Span, split_with_gaps, split_words

# A long text is split into words a block at a time, to bound the memory. Each has some text on either side.
_BLOCK = re.compile(r"(?s).{1,50000}[^\s。]*")
_BLOCK_CONTEXT = 1000


class Window(NamedTuple):
    """A model reads the words in `seen`, and its answers are used for those in `kept`."""

    seen: range
    kept: range


def split_windows(words: range, size: int, margin: int, total: int, fills_edges: bool = True) -> Iterator[Window]:
    """Windows of at most `size` of a text's `total` words, that keep each of `words` once.

    With `fills_edges`, the text's first and last windows keep more words in place of the margin that they lack.
    """
    start = words.start
    while start < words.stop:
        first = max(start - margin, 0) if fills_edges or total <= size else start - margin
        is_last = first + size >= total and (fills_edges or total <= size)
        stop = words.stop if is_last else min(max(first + size - margin, start + 1), words.stop)
        yield Window(range(max(first, 0), min(stop + margin, total)), range(start, stop))
        start = stop


class TextWindow(NamedTuple):
    """`parts` are as `split_with_gaps` gives them. Those in `kept` join to the text from `start` on.

    `evidence` has, by a word's offset in the whole text, what is added to a truecaser's log probability of each case.
    """

    parts: list[str]
    kept: slice
    start: int
    evidence: Mapping[int, Sequence[float]] | None = None

    def kept_words(self) -> Iterator[tuple[int, int]]:
        """The number of each among the window's words, and its offset in the text."""
        offsets = list(accumulate(map(len, self.parts[self.kept]), initial=self.start))
        return enumerate(offsets[1::2], self.kept.start // 2)


def text_windows(text: str, start: int, end: int, size: int, margin: int) -> Iterator[TextWindow]:
    """The windows over `text[start:end]`."""
    if end - start <= 2 * size:  # Most texts are this short, and need no more than one.
        parts = split_with_gaps(text[start:end])
        if 0 < len(parts) // 2 <= size:
            yield TextWindow(parts, slice(0, len(parts) - 1), start)
            return
    last_words = ""
    for block in _BLOCK.finditer(text, start, end):
        position, stop = block.span()
        before = text[max(position - _BLOCK_CONTEXT, start) : position]
        if before.isspace():  # A sentence goes on past a long stretch that is masked.
            before = last_words + before[-1]
        last_words = block[0].rstrip()[-_BLOCK_CONTEXT:] or last_words
        after = text[stop : min(stop + _BLOCK_CONTEXT, end)]
        parts = split_with_gaps(before + block[0] + after)
        total = len(parts) // 2
        words = range(len(split_words(before)), total - len(split_words(after)))
        position += sum(map(len, parts[: 2 * words.start])) - len(before)
        for seen, kept in split_windows(words, size, margin, total):
            own = slice(2 * (kept.start - seen.start), 2 * (kept.stop - seen.start))
            yield TextWindow(parts[2 * seen.start : 2 * seen.stop + 1], own, position)
            if kept.stop < words.stop:
                position += sum(map(len, parts[2 * kept.start : 2 * kept.stop]))


def normalise(parts: Sequence[str]) -> list[str]:
    """Gaps and words, as `split_with_gaps` gives them, as a model should read them.

    Accents are composed, and any gap becomes one space. So line breaks, runs of spaces and invisible characters
    neither sway a model nor cost it time.
    """
    view = list(parts)
    view[::2] = [" " if gap else "" for gap in parts[::2]]
    view[1::2] = [unicodedata.normalize("NFC", word) for word in parts[1::2]]
    return ["", *view[1:-1], ""]


def normalise_words(text: str, words: Sequence[Span]) -> tuple[str, list[Span]]:
    """`words` as one normalised string, and where each lies in it."""
    parts, spans, length = [""], [], 0
    for (start, end), (following, _) in zip(words, [*words[1:], (0, 0)], strict=True):
        parts += [text[start:end], text[end:following]]
    view = normalise(parts)
    for word, gap in zip(view[1::2], view[2::2], strict=True):
        spans.append((length, length + len(word)))
        length += len(word) + len(gap)
    return "".join(view), spans
