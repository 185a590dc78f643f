"""What a task reads, and the edits that it gives back."""

import math
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import compress, count
from operator import itemgetter, ne
from typing import NamedTuple

from ..models.letter_case import lower
from ..models.words import Span

# Greek has two lower-case forms of sigma, and Turkish pairs the two forms of `i` with other capitals.
_SAME_LETTERS = str.maketrans("ςİı", "σii")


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


class Language(NamedTuple):
    """`code` is None where it could not be told. `place` names the file or column that was judged, for a message."""

    code: str | None
    place: str = ""


class Passage(NamedTuple):
    """A text, with what its file knows about it.

    Attributes:
        turns: Where a new speaker starts, in order.
        times: In order.
        is_fragment: Whether it may well end without a full stop, as a heading does.
        style: That of its field, in place of a truecaser's own.
        label: What its file says that it is: a header, a key with its parents, the cell to the left or an attribute.
        document: The number of its row, or the id of its conversation. None stands for the file as a whole.
        column: Names the column or the path that it stands in, if it is a cell.
        series: Is the same for the cells that are read one after the other, as the turns of a conversation are.
        language: That of its file or column. None leaves it to be judged alone.
    """

    text: str
    turns: Sequence[int] = ()
    times: Sequence[Timed] = ()
    is_fragment: bool = False
    style: str | None = None
    role: Role = Role.PROSE
    label: str = ""
    document: int | str | None = None
    column: str | None = None
    series: Hashable | None = None
    language: Language | None = None

    def edited(self, edits: "Sequence[Edit]") -> "Passage":
        """After `edits`, with its turns and times moved along. Words that merge share one time."""
        if not edits:
            return self
        new = EditedText(self.text, edits)
        times: list[Timed] = []
        for timed in self.times:
            start, end = new.new_span(timed.start, timed.end)
            if not new.text[start:end].strip():
                continue
            if times and start < times[-1].end:
                times[-1] = times[-1]._replace(end=end, ends=timed.ends)
            else:
                times.append(timed._replace(start=start, end=end))
        turns = list(map(new.new_offset, self.turns))
        return self._replace(text=new.text, turns=turns, times=times)


class Edit(NamedTuple):
    """`text` takes the place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str


def blank(start: int, end: int) -> Edit:
    """A mask of spaces."""
    return Edit(start, end, " " * (end - start))


def _in_order(edits: Iterable[Edit]) -> list[Edit]:
    """Insertions at one place keep the order in which they came."""
    return sorted(edits, key=itemgetter(0, 1))


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """The text after `edits`, which may come in any order. It is an error for two of them to overlap."""
    pieces = []
    position = 0
    for start, end, new in _in_order(edits):
        if start < position:
            raise ValueError(f"edits overlap: one starts at {start}, and the one before it ends at {position}")
        pieces += [text[position:start], new]
        position = end
    pieces.append(text[position:])
    return "".join(pieces)


def apply_masks(text: str, masks: Iterable[Edit]) -> str:
    """Masks are as long as what they hide, so they may overlap. The one that starts first lies on top."""
    visible = []
    position = 0
    for start, end, mask in sorted(masks):
        if end > position:
            hidden = max(position - start, 0)
            visible.append(Edit(start + hidden, end, mask[hidden:]))
            position = end
    return apply_edits(text, visible)


def case_edits(text: str, cased: str) -> list[Edit]:
    """An edit for each run of letters in which `cased`, the same text in another case, differs."""
    runs: list[list[int]] = []
    for position in compress(count(), map(ne, text, cased)):
        if runs and runs[-1][1] == position:
            runs[-1][1] += 1
        else:
            runs.append([position, position + 1])
    return [Edit(start, end, cased[start:end]) for start, end in runs]


class EditedText:
    """A text after edits, with the map between its offsets and those of the original."""

    def __init__(self, original: "str | EditedText", edits: Iterable[Edit]) -> None:
        self._earlier: EditedText | None = None
        if isinstance(original, EditedText):
            self._earlier, original = original, original.text
        self._edits = _in_order(edits)
        self.text: str = apply_edits(original, self._edits)
        self._starts: list[int] = []  # Where each edit's new text stands.
        growth = 0
        for start, end, new in self._edits:
            self._starts.append(start + growth)
            growth += len(new) - (end - start)

    def new_offset(self, offset: int) -> int:
        """Where a place of the original has gone. It moves past what is inserted at it, or replaced around it."""
        if self._earlier:
            offset = self._earlier.new_offset(offset)
        return self._moved(offset, is_start=False)

    def _moved(self, offset: int, is_start: bool) -> int:
        last_end = math.inf if is_start else offset
        index = bisect_right(self._edits, (offset, last_end), key=itemgetter(0, 1)) - 1
        if index < 0:
            return offset
        edit = self._edits[index]
        if is_start and offset < edit.end:
            return self._starts[index]
        return self._starts[index] + len(edit.text) + max(offset - edit.end, 0)

    def new_span(self, start: int, end: int) -> Span:
        """Where a span of the original has gone. An edge within an edit moves out to the edge of its new text."""
        if self._earlier:
            start, end = self._earlier.new_span(start, end)
        return self._moved(start, is_start=True), self._moved(end, is_start=False)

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


class _Change(NamedTuple):
    """Where an edit lies in the text between two steps: a first step's new text, or what a second step replaces."""

    start: int
    end: int
    is_second: bool
    edit: Edit


def _overlapping(changes: Iterable[_Change]) -> Iterator[tuple[Span, list[_Change]]]:
    """Groups of changes that overlap, each with the span that it covers."""
    group: list[_Change] = []
    end = 0
    # What is inserted where something was deleted, such as a mark, stays with the text before it.
    for change in sorted(changes, key=lambda change: (change.start, change.end, not change.is_second)):
        if group and change.start >= end:
            yield (group[0].start, end), group
            group = []
        group.append(change)
        end = max(end, change.end)
    if group:
        yield (group[0].start, end), group


def compose(text: str, first: Iterable[Edit], second: Iterable[Edit]) -> list[Edit]:
    """The edits of `text` that do both steps at once. The offsets of `second` count in the result of `first`.

    Edits are merged only where they overlap, so each stays as small as it was.
    """
    first = _in_order(first)
    between = EditedText(text, first)
    changes = []
    for start, edit in zip(between._starts, first, strict=True):
        changes.append(_Change(start, start + len(edit.text), False, edit))
    for edit in second:
        changes.append(_Change(edit.start, edit.end, True, edit))

    composed: list[Edit] = []
    growth = 0  # How much longer the first step has made the text so far.
    for (low, high), group in _overlapping(changes):
        start = low - growth
        later_edits = []
        for _, _, is_second, edit in group:
            if is_second:
                later_edits.append(Edit(edit.start - low, edit.end - low, edit.text))
            else:
                growth += len(edit.text) - (edit.end - edit.start)
        end, new = high - growth, apply_edits(between.text[low:high], later_edits)
        if composed and composed[-1].start == end:  # Two insertions at one place.
            new = composed.pop().text + new
        if new != text[start:end]:
            composed.append(Edit(start, end, new))
    return composed


def is_recasing(old: str, new: str) -> bool:
    """Whether the two differ in case alone."""
    return len(old) == len(new) and lower(old).translate(_SAME_LETTERS) == lower(new).translate(_SAME_LETTERS)


def _part_of_recasing(edit: Edit, low: int, high: int) -> Edit | None:
    """Return the letters of a change of case that lie between two offsets."""
    start, end = max(edit.start, low), min(edit.end, high)
    return Edit(start, end, edit.text[start - edit.start : end - edit.start]) if start < end else None


def _starts_by(edit: Edit, offset: int) -> bool:
    """Whether an edit starts in a span that ends at `offset`, or before it. An insertion at its end is still in it."""
    return edit.start < offset or edit.start == edit.end == offset


def split_edits(text: str, edits: Sequence[Edit], spans: Sequence[Span]) -> Iterator[list[Edit]]:
    """Give the edits within each span, counted from its start. Edits and spans come in order, and do not overlap.

    A change of case is shared out letter by letter. Any other new text goes whole into the first span that it touches,
    so a punctuation mark stays with the word before it. Later spans only lose their part of the old text.
    """
    # Each edit with whether it only changes case. One that runs on past a span waits for the next.
    waiting = deque((edit, is_recasing(text[edit.start : edit.end], edit.text)) for edit in edits)
    for low, high in spans:
        parts, running_on = [], []
        while waiting and _starts_by(waiting[0][0], high):
            edit, only_recases = waiting.popleft()
            start, end = max(edit.start, low), max(min(edit.end, high), low)
            if only_recases:
                part = _part_of_recasing(edit, low, high)
            elif start == end and edit.start < edit.end and edit.end > low:  # It runs over an empty span.
                part = None
            else:
                part, edit = Edit(start, end, edit.text), edit._replace(text="")
            if part and (part.text or part.start < part.end):
                parts.append(Edit(part.start - low, part.end - low, part.text))
            if edit.end > high:
                running_on.append((edit, only_recases))
        waiting.extendleft(running_on)
        yield parts


def separate_edits(text: str, edits: Sequence[Edit]) -> tuple[str, list[Edit]]:
    """`text` with the edits that only change its case, and the other edits."""
    recasings, others = [], []
    for edit in edits:
        if is_recasing(text[edit.start : edit.end], edit.text):
            recasings.append(edit)
        else:
            others.append(edit)
    return apply_edits(text, recasings), others
