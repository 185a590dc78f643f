"""Where English speech takes no mark between two words."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from ...models.words import Span, joined_spans

_CLITIC = re.compile(r"\S (?:['’](?:s|m|d|re|ve|ll)|n['’]t)\b")
_UNIT = re.compile(r"(?:\d|\b(?:in|few|per|several)) mm\b(?![ -]h)")  # A model takes it for a filler.
_LETTERS = re.compile(r"(?<!\S)[b-hj-z](?: [a-z])*(?: [b-hj-z])(?!\S)")


def _unbroken_spans(text: str) -> Iterator[Span]:
    if " mm" in text:
        yield from (match.span() for match in _UNIT.finditer(text))
    for pattern in (_CLITIC, _LETTERS):
        for match in pattern.finditer(text):
            yield match.span()
    if " dot " in text:
        from .spellings import spoken_addresses  # Here, to keep it out of every command's start-up.

        for start, end, _ in spoken_addresses(text):
            yield start, end


def unbroken_words(words: Sequence[str]) -> list[int]:
    """The indexes of the lower-case words that the next belongs to: in `do n't`, `u k` or `example dot com`."""
    spans = list(_unbroken_spans(" ".join(words)))
    ends = [end for _, end in joined_spans(words)] if spans else []
    indexes: list[int] = []
    for start, end in spans:
        indexes += range(bisect_right(ends, start), bisect_right(ends, end - 1))
    return indexes
