"""Overlapping windows over a long run of words, so that each word is read with context on both sides."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..models.words import Span, split_with_gaps

_BLOCK = re.compile(r"(?s).{1,50000}[^\s。]*")


class Window(NamedTuple):
    """A model reads the words in `seen`, and its answers are used for those in `kept`."""

    seen: range
    kept: range


def split_windows(words: range, size: int, margin: int, bounds: range) -> Iterator[Window]:
    """Windows of at most `size` words that keep each of `words` once. Their margins stay within `bounds`."""
    step = size if len(bounds) <= size else max(size - 2 * margin, 1)
    for start in range(words.start, words.stop, step):
        stop = min(start + step, words.stop)
        yield Window(range(max(start - margin, bounds.start), min(stop + margin, bounds.stop)), range(start, stop))


class WordWindow(NamedTuple):
    """`parts` are as `split_with_gaps` gives them. Those in `kept` join to the text from `start` on."""

    parts: list[str]
    kept: slice
    start: int


def word_windows(text: str, start: int, end: int, size: int, margin: int) -> Iterator[WordWindow]:
    """Windows of at most `size` words over `text[start:end]`. It is split a block at a time, to bound the memory."""
    parts, skipped = [""], 0
    for block in _BLOCK.findall(text, start, end):
        gap, *more = split_with_gaps(block)
        parts[-1] += gap
        parts += more
        while len(parts) > 2 * size + 1:
            window = WordWindow(parts[: 2 * size + 1], slice(skipped, 2 * (size - margin)), start)
            start += sum(map(len, window.parts[window.kept]))
            yield window
            del parts[: 2 * (size - 2 * margin)]
            skipped = 2 * margin
    yield WordWindow(parts, slice(skipped, None), start)


def model_view(text: str, words: Sequence[Span]) -> tuple[str, list[Span]]:
    """`words` as a model should read them, and where each lies in that string.

    Accents are composed, and any gap becomes one space. So line breaks, runs of spaces and invisible characters
    neither sway a model nor cost it time.
    """
    parts, spans = [], []
    length, previous_end = 0, words[0][0] if words else 0
    for start, end in words:
        word = unicodedata.normalize("NFC", text[start:end])
        if start != previous_end:
            parts.append(" ")
            length += 1
        parts.append(word)
        spans.append((length, length + len(word)))
        length, previous_end = length + len(word), end
    return "".join(parts), spans
