"""What every format is read into: stretches of a file, with the places in them that hold text."""

import dataclasses
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from ..text.alignment import Match, follow, match_words
from ..text.edits import Edit, Passage, Timed, apply_edits, is_recasing, separate_edits, split_edits

Times = tuple[float, float]

# A list's own number, or an object's `id`. Strings are matched too, so that nothing within one is.
_TOKEN_ID = re.compile(r'(?:"id"\s*:|[\[,])\s*(\d+)|"(?:[^"\\]|\\.)*+"')


class Syntax:
    """How a format stores text. This one stores it as it is. `special` finds escapes and markup."""

    special: re.Pattern[str] | None = None

    def decode(self, stored: str) -> str:
        """What a match of `special` reads as: nothing, if it is markup."""
        return ""

    def recase(self, stored: str, text: str) -> str:
        """That match, for its text in another case."""
        return stored

    def escape(self, text: str) -> str:
        return text

    def finish(self, stored: str, edits: Sequence[Edit]) -> str:
        """The last word on a slot, after `edits` that did more than change its case."""
        return stored

    def slot(self, source: str, start: int, end: int) -> "Slot":
        raw = source[start:end]
        return Slot(
            start, end, self.special.sub(lambda match: self.decode(match[0]), raw) if self.special else raw, self
        )

    def write(self, raw: str, text: str, edits: Sequence[Edit]) -> str:
        specials = [match.span() for match in self.special.finditer(raw)] if self.special else []
        # Plain stretches are at the even indexes.
        stored = [raw[start:end] for start, end in pairwise([0, *(at for span in specials for at in span), len(raw)])]
        read = [self.decode(piece) if index % 2 else piece for index, piece in enumerate(stored)]
        indexes = [index for index, piece in enumerate(read) if piece] or [0]
        spans = list(pairwise(accumulate((len(read[index]) for index in indexes), initial=0)))
        for index, own in zip(indexes, split_edits(text, edits, spans), strict=True):
            cased, others = separate_edits(read[index], own)
            if not index % 2:
                stored[index] = apply_edits(cased, (edit._replace(text=self.escape(edit.text)) for edit in others))
            elif all(start == end in (0, len(cased)) for start, end, _ in others):
                before, after = ("".join(new for at, _, new in others if at == edge) for edge in (0, len(cased)))
                kept = stored[index] if cased == read[index] else self.recase(stored[index], cased)
                stored[index] = self.escape(before) + kept + self.escape(after)
            else:
                stored[index] = self.escape(apply_edits(cased, others))
        changes = [edit for edit in edits if not is_recasing(text[edit.start : edit.end], edit.text)]
        return self.finish("".join(stored), changes) if changes else "".join(stored)


class _OneLine(Syntax):
    def escape(self, text: str) -> str:
        return re.sub(r"[\t\r\n]", " ", text)


VERBATIM, ONE_LINE = Syntax(), _OneLine()


class Slot(NamedTuple):
    """`text` is stored from `start` to `end` of its block's source."""

    start: int
    end: int
    text: str
    syntax: Syntax = VERBATIM


@dataclass
class Segment:
    """A line, a row or a cue. Its text is that of its slots, with the strings that `parts` has between them.

    Attributes:
        speakers: Where in its text each one starts, with a name.
        word_times: The times of parts of its text.
        token_ids: Where the source spells its text as numbers. They become 0 once any of it is replaced.
    """

    parts: Sequence[Slot | str]
    fields: Mapping[str, object] = dataclasses.field(default_factory=dict)
    times: Times | None = None
    speakers: Sequence[tuple[int, object]] = ()
    word_times: Sequence[Timed] = ()
    token_ids: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        self.text = "".join(part if isinstance(part, str) else part.text for part in self.parts)

    def slots(self, position: int = 0) -> Iterator[tuple[int, Slot]]:
        """Each with where it starts in the text."""
        for part in self.parts:
            if not isinstance(part, str):
                yield position, part
            position += len(part if isinstance(part, str) else part.text)

    def moved(self, offset: int) -> "Segment":
        def move(slot: Slot) -> Slot:
            return slot._replace(start=slot.start + offset, end=slot.end + offset)

        return replace(self, parts=[part if isinstance(part, str) else move(part) for part in self.parts])


class Word(NamedTuple):
    """An entry in a recogniser's list of words. `gap` stands before it."""

    slot: Slot
    times: Times | None = None
    speaker: object = None
    gap: str = " "


def join_words(words: Sequence[Word]) -> Segment:
    parts, times, position = list[Slot | str](), list[Timed](), 0
    for index, word in enumerate(words):
        parts += [word.gap * bool(index), word.slot]
        position += len(word.gap) * bool(index) + len(word.slot.text)
        times += [Timed(position - len(word.slot.text), position, *word.times)] if word.times else []
    whole = (times[0].begins, times[-1].ends) if times else None
    return Segment(parts, {}, whole, [(0, word.speaker) for word in words[:1]], times)


def join_turns(words: Iterable[Word]) -> list[Segment]:
    """A segment for each speaker's turn."""
    return [join_words(list(turn)) for _, turn in groupby(words, lambda word: word.speaker)]


class Copy(NamedTuple):
    """What the file holds a second time, such as a list of timed words: the text of the segments `of`."""

    segment: Segment
    of: range


@dataclass
class Text:
    """Segments that are read as one text, a line each. Their copies follow them."""

    segments: Sequence[Segment]
    copies: Sequence[Copy] = ()
    is_fragment: bool = False
    field: str | None = None  # Which of a row's fields it is, where several are read.
    style: str | None = None

    def __post_init__(self) -> None:
        # An empty segment adds no line, as an empty line would end the sentence.
        lines = [segment.text + "\n" * bool(segment.text.strip()) for segment in self.segments]
        self.text, self.starts = "".join(lines).removesuffix("\n"), list(accumulate(map(len, lines), initial=0))

    @cached_property
    def _matches(self) -> list[tuple[list[Match], bool]]:
        return [
            match_words(self.text, self.starts[of.start], self.starts[of.stop], copy.text) for copy, of in self.copies
        ]

    def _turns(self) -> Iterator[int]:
        last = None
        for segment, start in zip(self.segments, self.starts, strict=False):
            for offset, speaker in segment.speakers if segment.text.strip() else ():
                if speaker not in (None, last):
                    yield from [start + offset] * bool(start + offset)
                    last = speaker

    def _times(self) -> list[Timed]:
        """Those of words, in the segments or else in their copies; or else those of whole segments."""
        found: dict[int, Timed] = {}
        for (copy, _), (matches, _) in zip(self.copies, self._matches, strict=True):
            starts = [match.start + match.shift for match in matches] if copy.word_times else []
            for timed in copy.word_times:
                if own := matches[bisect_left(starts, timed.start) : bisect_left(starts, timed.end)]:
                    found.setdefault(own[0].start, timed._replace(start=own[0].start, end=own[-1].end))
        with_words = {bisect_right(self.starts, start) - 1 for start in found}
        for index, (segment, start) in enumerate(zip(self.segments, self.starts, strict=False)):
            whole = [Timed(0, len(segment.text.rstrip()), *segment.times, False)] if segment.times else []
            for timed in segment.word_times or (whole if segment.text.strip() and index not in with_words else ()):
                found[start + timed.start] = timed._replace(start=start + timed.start, end=start + timed.end)
        return sorted(found.values())

    @property
    def passage(self) -> Passage:
        if len(self.segments) == 1 and not (self.copies or self.segments[0].times or self.segments[0].speakers):
            return Passage(self.text, is_fragment=self.is_fragment, style=self.style)
        return Passage(self.text, list(self._turns()), self._times(), self.is_fragment, self.style)

    def passages(self) -> list[Passage]:
        """What has to be edited: the text, and any copy that has words of its own."""
        pairs = zip(self.copies, self._matches, strict=True) if self.copies else ()
        return [self.passage, *(Passage(copy.text) for (copy, _), (_, differs) in pairs if differs)]

    def source_edits(self, source: str, answers: Iterator[Sequence[Edit]]) -> Iterator[Edit]:
        """Takes the edits of each of `passages`."""
        edits = next(answers)
        slots = [slot for segment, at in zip(self.segments, self.starts, strict=False) for slot in segment.slots(at)]
        yield from _write_slots(source, self.text, edits, slots)
        if not self.copies and not any(segment.token_ids for segment in self.segments):
            return
        cased, others = separate_edits(self.text, edits)
        for index in {bisect_right(self.starts, start) - 1 for start, end, _ in others if start < end}:
            if span := self.segments[index].token_ids:
                yield from (Edit(*found.span(1), "0") for found in _TOKEN_ID.finditer(source, *span) if found[1])
        for (copy, of), (matches, differs) in zip(self.copies, self._matches, strict=True):
            first, last = (bisect_left(others, (self.starts[index],)) for index in (of.start, of.stop))
            own = next(answers) if differs else ()
            followed = follow(cased, others[max(first - 1, 0) : last], copy.text, matches, own)
            yield from _write_slots(source, copy.text, followed, list(copy.slots()))


def _write_slots(source: str, text: str, edits: Sequence[Edit], slots: Sequence[tuple[int, Slot]]) -> Iterator[Edit]:
    spans = [(position, position + len(slot.text)) for position, slot in slots]
    for (_, slot), own in zip(slots, split_edits(text, edits, spans), strict=True):
        if own and slot.syntax is VERBATIM:
            yield Edit(slot.start, slot.end, apply_edits(slot.text, own))
        elif own:
            yield Edit(slot.start, slot.end, slot.syntax.write(source[slot.start : slot.end], slot.text, own))


@dataclass
class Block:
    """A stretch of a file. `source` is kept to the byte, but for the edits of its texts."""

    source: str
    texts: Sequence[Text] = ()

    def rewrite(self, answers: Iterator[Sequence[Edit]]) -> str:
        return apply_edits(
            self.source, [edit for text in self.texts for edit in text.source_edits(self.source, answers)]
        )


def join_blocks(blocks: Sequence[Block]) -> Block:
    """Consecutive rows, with one text for each field."""
    by_field, offset = dict[tuple[str | None, str | None], list[Segment]](), 0
    for block in blocks:
        for text in block.texts:
            by_field.setdefault((text.field, text.style), []).extend(segment.moved(offset) for segment in text.segments)
        offset += len(block.source)
    texts = [Text(segments, field=name, style=style) for (name, style), segments in by_field.items()]
    return Block("".join(block.source for block in blocks), texts)
