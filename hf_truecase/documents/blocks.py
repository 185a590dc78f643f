"""What every format is read into: stretches of a file, with the places in them that hold text."""

import dataclasses
import re
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from ..text.alignment import Match, follow, match_words
from ..text.edits import Edit, Passage, Role, Timed, apply_edits, is_recasing, separate_edits, split_edits
from .edit_fitting import fit_to_spans
from .entries import Layout, Outcome

Times = tuple[float, float]

# A list's own number, or an object's `id`. Strings are matched too, so that nothing within one is.
_TOKEN_ID = re.compile(r'(?:"id"\s*:|[\[,]|^)\s*(\d+)|"(?:[^"\\]|\\.)*+"')


class Syntax:
    """How a format stores text. This one stores it as it is. `special` finds escapes and markup."""

    special: re.Pattern[str] | None = None

    def decode(self, stored: str) -> str:
        """What a match of `special` reads as: nothing, if it is markup."""
        return ""

    def recase(self, stored: str, text: str) -> str:
        """That match, for its text in another case."""
        return stored

    def replace(self, stored: str, text: str) -> str:
        """That match, for another text."""
        return self.escape(text)

    def escape(self, text: str) -> str:
        return text

    def finish(self, stored: str, edits: Sequence[Edit]) -> str:
        """Mend a slot's new content where `edits`, which did more than change case, broke a rule of the format."""
        return stored

    def slot(self, source: str, start: int, end: int) -> "Slot":
        raw = source[start:end]
        if self.special:
            return Slot(start, end, self.special.sub(lambda match: self.decode(match[0]), raw), self)
        return Slot(start, end, raw, self)

    def write(self, raw: str, text: str, edits: Sequence[Edit], inner: Sequence[Edit] = ()) -> str:
        """`raw` after the `edits` of its text. `inner` are edits of `raw` itself, to strings within its markup."""
        edges = [0]
        if self.special:
            for match in self.special.finditer(raw):
                edges += match.span()
        pieces = list(pairwise([*edges, len(raw)]))
        stored = [raw[start:end] for start, end in pieces]
        # Plain stretches are at the even indexes, and escapes and markup at the odd ones.
        read = stored.copy()
        read[1::2] = map(self.decode, stored[1::2])
        if inner:
            stored = list(map(apply_edits, stored, split_edits(raw, inner, pieces)))
        indexes = [index for index, piece in enumerate(read) if piece] or [0]
        spans = list(pairwise(accumulate((len(read[index]) for index in indexes), initial=0)))
        for index, own in zip(indexes, split_edits(text, edits, spans), strict=True):
            if own and index % 2:
                stored[index] = self._write_special(stored[index], read[index], own)
            elif own:
                cased, others = separate_edits(read[index], own)
                stored[index] = apply_edits(cased, (edit._replace(text=self.escape(edit.text)) for edit in others))
        changes = [edit for edit in edits if not is_recasing(text[edit.start : edit.end], edit.text)]
        return self.finish("".join(stored), changes) if changes else "".join(stored)

    def _write_special(self, stored: str, text: str, edits: Sequence[Edit]) -> str:
        cased, others = separate_edits(text, edits)
        before = after = ""
        for start, end, new in others:
            if start == end == 0:
                before += new
            elif start == end == len(cased):
                after += new
            else:
                return self.replace(stored, apply_edits(cased, others))
        kept = stored if cased == text else self.recase(stored, cased)
        return self.escape(before) + kept + self.escape(after)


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


SlotEdits = tuple[Slot, Sequence[Edit]]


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
        """For a source that has `offset` more characters before it."""
        parts = []
        for part in self.parts:
            if isinstance(part, Slot):
                part = part._replace(start=part.start + offset, end=part.end + offset)
            parts.append(part)
        return replace(self, parts=parts)


class Word(NamedTuple):
    """An entry in a recogniser's list of words. `gap` stands before it."""

    slot: Slot
    times: Times | None = None
    speaker: object = None
    gap: str = " "


def hold_own_spaces(pieces: Sequence[str]) -> bool:
    """Whether a list spells out its spaces, as sub-word tokens and characters do, so that none is to be added."""
    return any(piece[:1].isspace() for piece in pieces[1:]) or any(piece[-1:].isspace() for piece in pieces[:-1])


def join_words(words: Sequence[Word]) -> Segment:
    """One segment of a list's words, with their times, and with the first one's speaker."""
    parts: list[Slot | str] = []
    times = []
    position = 0
    for word in words:
        if parts:
            parts.append(word.gap)
            position += len(word.gap)
        parts.append(word.slot)
        start, position = position, position + len(word.slot.text)
        if word.times:
            times.append(Timed(start, position, *word.times))
    segment = Segment(parts, word_times=times)
    if words:
        segment.speakers = [(0, words[0].speaker)]
    if times:
        segment.times = times[0].begins, times[-1].ends
    return segment


def join_turns(words: Iterable[Word]) -> list[Segment]:
    """A segment for each speaker's turn."""
    return [join_words(list(turn)) for _, turn in groupby(words, lambda word: word.speaker)]


class Copy(NamedTuple):
    """What the file holds a second time, such as a list of timed words: the text of the segments `of`."""

    segment: Segment
    of: range
    is_excerpt: bool = False  # Its words may be matched to the wrong place, so it is always read for itself too.


@dataclass
class Text:
    """Segments that are read as one text, a line each. Their copies follow them."""

    segments: Sequence[Segment]
    copies: Sequence[Copy] = ()
    is_fragment: bool = False
    field: str | None = None  # Which of a row's fields it is, where several are read.
    style: str | None = None
    role: Role = Role.PROSE
    label: str = ""
    document: int | str | None = None
    column: str | None = None
    series: Hashable | None = None
    place: str = ""  # Where it stands in a file that has no lines, for a message.
    recording: int = 0  # Texts of one recording are its channels, whose times run side by side.
    layout: Layout | None = None  # Where its segments or words are entries with times.

    def __post_init__(self) -> None:
        lines = []
        for segment in self.segments:
            if segment.text.strip():
                lines.append(segment.text + "\n")
            else:  # An empty line would end the sentence.
                lines.append(segment.text)
        self.text = "".join(lines).removesuffix("\n")
        self.starts = list(accumulate(map(len, lines), initial=0))

    @cached_property
    def _matches(self) -> list[tuple[list[Match], bool]]:
        """For each copy, the words that it shares with the text, and whether it has to be read for itself."""
        found = []
        for copy, of, is_excerpt in self.copies:
            matches, differs = match_words(self.text, self.starts[of.start], self.starts[of.stop], copy.text)
            found.append((matches, differs or is_excerpt))
        return found

    def _turns(self) -> Iterator[int]:
        last = None
        for segment, start in zip(self.segments, self.starts, strict=False):
            if not segment.text.strip():
                continue
            for offset, speaker in segment.speakers:
                if speaker not in (None, last):
                    if start + offset > 0:
                        yield start + offset
                    last = speaker

    def _times_in_copies(self) -> dict[int, Timed]:
        """The times of the copies' words, by where those words start in the text."""
        found: dict[int, Timed] = {}
        for (copy, *_), (matches, _) in zip(self.copies, self._matches, strict=True):
            if not copy.word_times:
                continue
            starts = [match.start + match.shift for match in matches]
            for timed in copy.word_times:
                own = matches[bisect_left(starts, timed.start) : bisect_left(starts, timed.end)]
                if own:
                    found.setdefault(own[0].start, timed._replace(start=own[0].start, end=own[-1].end))
        return found

    def _times(self) -> list[Timed]:
        """Those of words, in the segments or else in their copies; or else those of whole segments."""
        found = self._times_in_copies()
        with_timed_copy = {bisect_right(self.starts, start) - 1 for start in found}
        for index, (segment, start) in enumerate(zip(self.segments, self.starts, strict=False)):
            times = segment.word_times
            if not times and segment.times and segment.text.strip() and index not in with_timed_copy:
                times = [Timed(0, len(segment.text.rstrip()), *segment.times, is_spoken=False)]
            for timed in times:
                found[start + timed.start] = timed._replace(start=start + timed.start, end=start + timed.end)
        return sorted(found.values())

    @property
    def passage(self) -> Passage:
        position = self.document, self.column, self.series
        passage = Passage(self.text, (), (), self.is_fragment, self.style, self.role, self.label, *position)
        if len(self.segments) == 1 and not (self.copies or self.segments[0].times or self.segments[0].speakers):
            return passage
        return passage._replace(turns=list(self._turns()), times=self._times())

    def passages(self) -> list[Passage]:
        """What has to be edited: the text, and any copy that has words of its own."""
        passages = [self.passage]
        if not self.copies:
            return passages
        for copy, (_, differs) in zip(self.copies, self._matches, strict=True):
            if differs:
                passages.append(Passage(copy.segment.text, series=len(passages)))
        return passages

    def slots(self) -> Iterator[Slot]:
        """Its own, and those of its copies."""
        for segment in (*self.segments, *(copy.segment for copy in self.copies)):
            for _, slot in segment.slots():
                yield slot

    def slot_edits(self, answers: Iterator[Sequence[Edit]], recases: bool, outcome: Outcome) -> Iterator[SlotEdits]:
        """Take the edits of each of `passages` from `answers`, and give them to the slots that store that text.

        Args:
            recases: Whether the copies take the case of the text.
            outcome: Gets the slots that were emptied or merged.
        """
        edits = next(answers)
        slots: list[tuple[int, Slot]] = []
        for segment, start in zip(self.segments, self.starts, strict=False):
            slots += segment.slots(start)
        yield from _share_out(self.text, edits, slots, outcome)
        if not self.copies and not any(segment.token_ids for segment in self.segments):
            return
        cased, changes = separate_edits(self.text, edits)
        if len(slots) > 1:  # A word that merges takes its punctuation along, in the copies too.
            changes, _ = fit_to_spans(cased, changes, _spans_of(slots), trims=False)
        yield from self._stale_token_ids(changes)
        for copy, (matches, has_own_words) in zip(self.copies, self._matches, strict=True):
            own_edits = next(answers) if has_own_words else ()
            followed = follow(cased, self._changes_in(copy.of, changes), copy.segment.text, matches, own_edits, recases)
            yield from _share_out(copy.segment.text, followed, list(copy.segment.slots()), outcome)

    def _stale_token_ids(self, changes: Sequence[Edit]) -> Iterator[SlotEdits]:
        """Zero the token ids of each segment in which text was replaced, since they would still spell it."""
        for index in {bisect_right(self.starts, start) - 1 for start, end, _ in changes if start < end}:
            span = self.segments[index].token_ids
            if span:
                yield _zeroed(span)

    def _changes_in(self, segments: range, changes: Sequence[Edit]) -> list[Edit]:
        """Return the changes to some segments. One that starts earlier only deletes, as its new text lies there."""
        start, end = self.starts[segments.start], self.starts[segments.stop]
        first, stop = bisect_left(changes, (start,)), bisect_left(changes, (end,))
        within = list(changes[first:stop])
        if first and changes[first - 1].end > start:
            within.insert(0, changes[first - 1]._replace(text=""))
        return within


def _spans_of(slots: Sequence[tuple[int, Slot]]) -> list[tuple[int, int]]:
    return [(position, position + len(slot.text)) for position, slot in slots]


def _share_out(
    text: str, edits: Sequence[Edit], slots: Sequence[tuple[int, Slot]], outcome: Outcome
) -> Iterator[SlotEdits]:
    spans = _spans_of(slots)
    if len(slots) > 1:
        edits, merges = fit_to_spans(text, edits, spans)
        outcome.merges.update((slots[first][1].start, slots[last][1].start) for first, last in merges)
    for (position, slot), own in zip(slots, split_edits(text, edits, spans), strict=True):
        if not own:
            continue
        yield slot, own
        if any(edit.text.strip() for edit in own):
            continue
        new = apply_edits(slot.text, own)
        # A token that lost a stutter still holds the space before its word.
        if not new or (
            new.isspace() and not slot.text.isspace() and not _cuts_word(text, edits, position + own[-1].start)
        ):
            outcome.emptied.add(slot.start)


def _cuts_word(text: str, edits: Sequence[Edit], position: int) -> bool:
    """Whether the edit at `position` ends within a word."""
    end = edits[bisect_right(edits, position, key=lambda edit: edit.start) - 1].end
    return text[end : end + 1].isalnum() and not text[end - 1].isspace()


@dataclass
class _Structure(Syntax):
    """A new time, or nothing in place of an entry. Whatever lay within it goes too."""

    stored: str

    def write(self, raw: str, text: str, edits: Sequence[Edit], inner: Sequence[Edit] = ()) -> str:
        return self.stored


class _TokenIds(Syntax):
    def write(self, raw: str, text: str, edits: Sequence[Edit], inner: Sequence[Edit] = ()) -> str:
        rest = apply_edits(raw, inner)
        return apply_edits(rest, [Edit(*found.span(1), "0") for found in _TOKEN_ID.finditer(rest) if found[1]])


def _zeroed(span: tuple[int, int]) -> SlotEdits:
    return Slot(*span, "", _TokenIds()), []


def _outer_first(entry: SlotEdits) -> tuple[int, bool, int]:
    """An empty slot holds no other, so it stands before those that start where it is."""
    slot = entry[0]
    return slot.start, slot.end > slot.start, -slot.end


@dataclass
class Block:
    """A stretch of a file. `source` is kept to the byte, but for the edits of its texts.

    Attributes:
        token_ids: Where it spells text as numbers, outside any segment. They become 0 once any text is edited.
        other_texts: Its strings that are not prose, such as comments and speakers' names. They are read only on demand.
    """

    source: str
    texts: Sequence[Text] = ()
    token_ids: Sequence[tuple[int, int]] = ()
    other_texts: Iterable[Text] = ()

    def rewrite(self, answers: Iterator[Sequence[Edit]], recases: bool) -> str:
        """A slot may lie within another's markup, so they are written from the last, and the inner before the outer."""
        edited: list[SlotEdits] = []
        outcome = Outcome()
        for text in self.texts:
            edited += text.slot_edits(answers, recases, outcome)
        if edited:
            edited += map(_zeroed, self.token_ids)
        if outcome.emptied or outcome.merges:
            for start, end, stored in self._restructure(outcome):
                edited.append((Slot(start, end, "", _Structure(stored)), []))
        written: list[Edit] = []
        for slot, edits in sorted(edited, key=_outer_first, reverse=True):
            inner = []
            while written and written[-1].start < slot.end:
                start, end, new = written.pop()
                inner.append(Edit(start - slot.start, end - slot.start, new))
            if slot.syntax is VERBATIM:
                new = apply_edits(slot.text, edits)
            else:
                new = slot.syntax.write(self.source[slot.start : slot.end], slot.text, edits, inner)
            written.append(Edit(slot.start, slot.end, new))
        return apply_edits(self.source, written)

    def _restructure(self, outcome: Outcome) -> Iterator[Edit]:
        """A block has at most one layout, which its timed texts share."""
        timed = [text for text in self.texts if text.layout]
        starts = set()
        for text in timed:
            for slot in text.slots():
                starts.add(slot.start)
                if slot.text.strip() and slot.start not in outcome.emptied:
                    outcome.filled.add(slot.start)
        outcome.emptied &= starts
        outcome.merges = {merge for merge in outcome.merges if merge[0] in starts}
        if timed and timed[0].layout:
            yield from timed[0].layout.restructure(self.source, outcome)


def join_blocks(blocks: Sequence[Block]) -> Block:
    """Consecutive rows as one, with one text for the prose of each field."""
    by_field: dict[tuple[str | None, str | None, str], list[Segment]] = {}
    others = []
    token_ids = []
    first: Text | None = None
    offset = 0
    for block in blocks:
        for text in block.texts:
            first = first or text
            segments = [segment.moved(offset) for segment in text.segments]
            if text.role is Role.PROSE:
                by_field.setdefault((text.field, text.style, text.label), []).extend(segments)
            else:
                others.append(replace(text, segments=segments, document=first.document))
        token_ids += [(start + offset, end + offset) for start, end in block.token_ids]
        offset += len(block.source)
    texts = []
    for (field, style, label), segments in by_field.items():
        texts.append(Text(segments, field=field, style=style, label=label, document=first.document if first else None))
    return Block("".join(block.source for block in blocks), [*texts, *others], token_ids)
