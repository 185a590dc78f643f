"""What a task reads, and the edits that it gives back."""

from collections.abc import Iterable, Iterator, Sequence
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


class Passage(NamedTuple):
    """A text, with what its file knows about it.

    Attributes:
        turns: Where a new speaker starts, in order.
        times: In order.
        is_fragment: Whether it may well end without a full stop, as a heading does.
        style: That of its field, in place of a truecaser's own.
    """

    text: str
    turns: Sequence[int] = ()
    times: Sequence[Timed] = ()
    is_fragment: bool = False
    style: str | None = None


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
