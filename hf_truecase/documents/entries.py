"""A timed file's entries, such as cues and words, when edits merge them or leave them empty."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from ..models.words import Span
from ..text.edits import Edit


@dataclass
class Outcome:
    """What edits did to the strings of a file, each known by where it starts in the source.

    Attributes:
        emptied: Those that lost all their text.
        filled: Those that still have some.
        merges: A string that took in the text of later ones, with the last of those.
    """

    emptied: set[int] = field(default_factory=set)
    filled: set[int] = field(default_factory=set)
    merges: set[tuple[int, int]] = field(default_factory=set)


class Layout(Protocol):
    """Where a format stores its entries and their times."""

    def restructure(self, source: str, outcome: Outcome) -> Iterator[Edit]:
        """The edits of the source that remove emptied entries, and give a merged one the last one's end."""


class Entry(NamedTuple):
    """A cue or a line. `span` is cut out to remove it, and `end_time` and `number` are where those are stored."""

    span: Span
    end_time: Span | None = None
    number: Span | None = None


@dataclass(eq=False)
class Entries:
    """The layout of a format that has one entry after another. They are listed only if any has changed."""

    list_entries: Callable[[], Sequence[Entry]]

    def extended(self, source: str, entry: Entry, last: Entry) -> Iterator[Edit]:
        """The edits by which `entry` ends when `last` did."""
        if entry.end_time and last.end_time:
            yield Edit(*entry.end_time, source[slice(*last.end_time)])

    def restructure(self, source: str, outcome: Outcome) -> Iterator[Edit]:
        entries = self.list_entries()
        starts = [entry.span[0] for entry in entries]

        def index_of(position: int) -> int:
            return bisect_right(starts, position) - 1

        removed = set(map(index_of, outcome.emptied)) - set(map(index_of, outcome.filled))
        for first, last in outcome.merges:
            if index_of(last) in removed and index_of(first) not in removed:
                yield from self.extended(source, entries[index_of(first)], entries[index_of(last)])
        count = 0
        for index, entry in enumerate(entries):
            if index in removed:
                count += 1
                yield Edit(*entry.span, "")
            elif count and entry.number:
                yield Edit(*entry.number, str(max(int(source[slice(*entry.number)]) - count, 1)))


def line_entries(lines: Sequence[str], end_time: re.Pattern[str] | None = None) -> list[Entry]:
    """An entry for each line. `end_time` has that time for its first group."""
    entries, offset = [], 0
    for line in lines:
        found = end_time and end_time.match(line)
        place = (offset + found.start(1), offset + found.end(1)) if found else None
        entries.append(Entry((offset, offset + len(line)), place))
        offset += len(line)
    return entries
