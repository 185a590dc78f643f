"""Stretches of text that are to be redacted, and how several become one."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..models.words import Span

EMAIL, PHONE, CARD, ID, DATE = CONTACT_TYPES = "EMAIL", "PHONE", "CARD", "ID", "DATE"
# The type of a name that a rule finds. It is replaced by the tagger's own word for a person.
PERSON = "PER"
# Stands between two speakers' turns in the text that the rules read. It counts as a space.
NEW_TURN = "\u2029"
# Stands in that text for what an earlier redaction replaced.
REPLACED = "\u25a0"

_ALNUM_TO_ALNUM = re.compile(r"(?s)[^\W_](?:.*[^\W_])?")


class Find(NamedTuple):
    """A name or an identifier in a text.

    Attributes:
        is_sure: For a name, that it may be looked for elsewhere. For an identifier, that more than its length tells.
        is_street: It is a street address, or a part of one.
        whole: All of its text, if this is the part of it that lies in one turn of a conversation.
    """

    start: int
    end: int
    type: str
    is_sure: bool = True
    is_street: bool = False
    whole: str = ""

    def moved(self, span: Span) -> "Find":
        return self._replace(start=span[0], end=span[1])

    def shifted(self, offset: int) -> "Find":
        return self._replace(start=self.start + offset, end=self.end + offset)


def merge_finds(finds: Sequence[Find]) -> list[Find]:
    """In order. Those that overlap become one, which is of the kind of the first of them in `finds`."""
    merged: list[tuple[int, Find]] = []
    for rank, find in sorted(enumerate(finds), key=lambda entry: entry[1].start):
        if not merged or find.start >= merged[-1][1].end:
            merged.append((rank, find))
            continue
        last_rank, last = merged[-1]
        best = find if rank < last_rank else last
        merged[-1] = min(rank, last_rank), best.moved((last.start, max(last.end, find.end)))
    return [find for _, find in merged]


def outside(finds: Iterable[Find], spans: Sequence[Span], text: str) -> list[Find]:
    """The parts of `finds` that lie in none of `spans`, which are in order and do not overlap."""
    ends = [end for _, end in spans]
    parts = []
    for find in finds:
        index = bisect_right(ends, find.start)
        if index == len(spans) or spans[index][0] >= find.end:
            parts.append(find)
            continue
        start = find.start
        while start < find.end:
            low, high = spans[index] if index < len(spans) else (find.end, find.end)
            part = _ALNUM_TO_ALNUM.search(text, start, min(low, find.end))
            if part:
                parts.append(find.moved(part.span()))
            start, index = high, index + 1
    return parts
