"""What a task reads, and the edits that it gives back."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import compress
from operator import not_
from typing import NamedTuple

from ..models.letter_case import lower
from ..models.words import Span


class Timed(NamedTuple):
    """The text from `start` to `end` is on from `begins` to `ends`, in seconds.

    `is_spoken` says that those are the times of one word in the sound. A cue's times only bound its words.
    """

    start: int
    end: int
    begins: float
    ends: float
    is_spoken: bool = True


class Role(Enum):
    """What a string is to its file. Only redaction is given any but prose."""

    PROSE = auto()
    DATA = auto()  # A value for a program to read, such as a link's target.
    KEY = auto()  # A name that must stay valid and distinct: a JSON key, an id, a column or a sheet.
    MARKUP = auto()  # The format's own words, which are never changed.
    LEFT_OUT = auto()  # In a field that the user did not name, and so never changed.


class Passage(NamedTuple):
    """A text, with what its file knows about it.

    Attributes:
        turns: Where a new speaker starts, in order.
        times: In order.
        is_fragment: Whether it may well end without a full stop, as a heading does.
        style: That of its field, in place of a truecaser's own.
        label: The name of the column, key or attribute that holds it.
        row: The number of its row, where the file is a table.
    """

    text: str
    turns: Sequence[int] = ()
    times: Sequence[Timed] = ()
    is_fragment: bool = False
    style: str | None = None
    role: Role = Role.PROSE
    label: str = ""
    row: int | None = None


class Edit(NamedTuple):
    """`text` takes the place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str


def blank(start: int, end: int) -> Edit:
    return Edit(start, end, " " * (end - start))


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Where edits overlap, the one that starts first wins."""
    pieces, position = [], 0
    for start, end, new in sorted(edits):
        pieces += [text[position:start], new[max(position - start, 0) :]]
        position = max(position, end)
    return "".join([*pieces, text[position:]]) if pieces else text


class EditedText:
    """A text after edits that do not overlap, with the way back to the offsets of the original."""

    def __init__(self, original: "str | EditedText", edits: Iterable[Edit]) -> None:
        self._earlier = original if isinstance(original, EditedText) else None
        self._edits = sorted(edits)
        self.text: str = apply_edits(original if isinstance(original, str) else original.text, self._edits)
        self._starts: list[int] = []  # Where each edit's new text stands.
        growth = 0
        for start, end, new in self._edits:
            self._starts.append(start + growth)
            growth += len(new) - (end - start)

    def original_span(self, start: int, end: int) -> Span:
        """An edge that falls within an edit's new text moves out to the edge of all that the edit replaced."""
        index = bisect_right(self._starts, start) - 1
        if index >= 0:
            edit = self._edits[index]
            beyond = start - self._starts[index] - len(edit.text)
            start = edit.start if beyond < 0 else edit.end + beyond
        index = bisect_left(self._starts, end) - 1
        if index >= 0:
            edit = self._edits[index]
            end = edit.end + max(end - self._starts[index] - len(edit.text), 0)
        return self._earlier.original_span(start, end) if self._earlier else (start, end)


def is_recasing(old: str, new: str) -> bool:
    return len(old) == len(new) and lower(old).replace("ς", "σ") == lower(new).replace("ς", "σ")


def split_edits(text: str, edits: Sequence[Edit], spans: Sequence[Span]) -> Iterator[list[Edit]]:
    """The edits within each span, counted from its start. Both come in order, and do not overlap.

    A change of case is shared out letter by letter. Any other new text goes whole into the first span that it touches,
    so a mark stays with the word before it.
    """
    recases = [is_recasing(text[start:end], new) for start, end, new in edits]
    first, placed = 0, -1
    for low, high in spans:
        found = []
        for index in range(first, len(edits)):
            start, end, new = edits[index]
            if start > high or (start == high and start < end):
                break
            left, right = max(start, low), max(min(end, high), low)
            if recases[index]:
                new = new[left - start : right - start] if left < right else ""
            elif index <= placed or (left == right and start < end and end > low):
                new = ""
            else:
                placed = index
            if new or left < right:
                found.append(Edit(left - low, right - low, new))
            first = index + (end <= high)
        yield found


def separate_edits(text: str, edits: Sequence[Edit]) -> tuple[str, list[Edit]]:
    """`text` with the edits that only change its case, and the other edits."""
    recases = [is_recasing(text[start:end], new) for start, end, new in edits]
    return apply_edits(text, compress(edits, recases)), list(compress(edits, map(not_, recases)))


def combine_edits(cased: str, others: Iterable[Edit]) -> list[Edit]:
    """The reverse of `separate_edits`."""
    edits, position = [], 0
    for edit in sorted(others):
        edits += [Edit(position, edit.start, cased[position : edit.start]), edit]
        position = edit.end
    edits.append(Edit(position, len(cased), cased[position:]))
    return [edit for edit in edits if edit.text or edit.start < edit.end]
