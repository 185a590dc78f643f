"""Overlapping windows over a long run of words, so that each word is read with context on both sides."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..models.words import Span


class Window(NamedTuple):
    """A model reads the words in `seen`, and its answers are used for those in `kept`."""

    seen: range
    kept: range


def split_windows(words: range, size: int, margin: int, bounds: range | None = None) -> Iterator[Window]:
    """Windows of at most `size` words that keep each of `words` once. Their margins stay within `bounds`."""
    bounds = words if bounds is None else bounds
    step = size if len(bounds) <= size else max(size - 2 * margin, 1)
    for start in range(words.start, words.stop, step):
        stop = min(start + step, words.stop)
        yield Window(range(max(start - margin, bounds.start), min(stop + margin, bounds.stop)), range(start, stop))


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
