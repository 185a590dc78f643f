"""A stretch of a user's file, with the places in it that hold text. Every document format is read into these."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, NamedTuple

from ..text.entities import Entity


def _verbatim(raw: str, cased: str) -> str:
    return cased


class Slot(NamedTuple):
    """`text` is stored from `start` to `end` of the source. `encode(raw, cased)` gives what to store instead."""

    start: int
    end: int
    text: str
    encode: Callable[[str, str], str] = _verbatim


@dataclass
class Segment:
    """A line, a row or a cue. Its text is that of its slots, with what `parts` has between them."""

    parts: Sequence[Slot | str]
    fields: dict[str, Any] = field(default_factory=dict)
    times: tuple[float, float] | None = None

    @property
    def text(self) -> str:
        return "".join(part if isinstance(part, str) else part.text for part in self.parts)


@dataclass
class Passage:
    """`source` is kept to the byte, but for the case of its segments, which are read as one text."""

    source: str
    segments: Sequence[Segment] = ()

    @property
    def text(self) -> str:
        # An empty segment adds no line, as an empty line would end the sentence.
        return "".join(
            text + "\n" * bool(text.strip()) for text in (segment.text for segment in self.segments)
        ).removesuffix("\n")

    @property
    def texts(self) -> list[str]:
        """What has to be truecased: `text`, and in some formats more."""
        return [self.text]

    def _starts(self) -> list[int]:
        return list(accumulate((len(text) + bool(text.strip()) for text in (s.text for s in self.segments)), initial=0))

    def cased_slots(self, cased: Sequence[str]) -> Iterator[tuple[Slot, str]]:
        for segment, position in zip(self.segments, self._starts(), strict=False):
            for part in segment.parts:
                length = len(part if isinstance(part, str) else part.text)
                if not isinstance(part, str) and part.text.strip():
                    yield part, cased[0][position : position + length]
                position += length

    def rewrite(self, cased: Sequence[str]) -> str:
        """The source, given `texts` with their case restored."""
        pieces, position = [], 0
        for slot, text in sorted(self.cased_slots(cased), key=lambda pair: pair[0].start):
            pieces += [self.source[position : slot.start], slot.encode(self.source[slot.start : slot.end], text)]
            position = slot.end
        return "".join([*pieces, self.source[position:]])

    def records(self, entities: Sequence[Entity]) -> Iterator[tuple[dict[str, Any], str, list[Entity]]]:
        """The fields, text and entities of each segment, given the entities of `text`.

        Cues that an entity runs across become one record. Rows stay apart, and each gets its part of the entity.
        """
        text, starts = self.text, self._starts()
        by_segment: list[list[Entity]] = [[] for _ in self.segments]
        joins_next = [False] * len(self.segments)
        for entity in entities:
            first, last = (bisect_right(starts, offset) - 1 for offset in (entity["start"], entity["end"] - 1))
            opening, closing = self.segments[first].times, self.segments[last].times
            if opening and closing:
                by_segment[first].append(entity | {"start_time": opening[0], "end_time": closing[1]})
                joins_next[first:last] = [True] * (last - first)
                continue
            for index in range(first, last + 1):
                start = max(entity["start"], starts[index])
                word = text[start : min(entity["end"], starts[index + 1])]
                start += len(word) - len(word.lstrip())
                if word := word.strip():
                    by_segment[index].append(entity | {"word": word, "start": start, "end": start + len(word)})
        first = 0
        for last, segment in enumerate(self.segments):
            if joins_next[last]:
                continue
            offset, fields, opening = starts[first], self.segments[first].fields, self.segments[first].times
            if opening and segment.times:
                fields = fields | {"start_time": opening[0], "end_time": segment.times[1]}
            found = [entity for group in by_segment[first : last + 1] for entity in group]
            shifted = [entity | {"start": entity["start"] - offset, "end": entity["end"] - offset} for entity in found]
            yield fields, text[offset : starts[last]] + segment.text, shifted
            first = last + 1


def join_passages(passages: Sequence[Passage]) -> Passage:
    """Consecutive passages as one text."""
    segments, offset = [], 0
    for passage in passages:
        for segment in passage.segments:
            parts = [
                part if isinstance(part, str) else part._replace(start=part.start + offset, end=part.end + offset)
                for part in segment.parts
            ]
            segments.append(Segment(parts, segment.fields, segment.times))
        offset += len(passage.source)
    return Passage("".join(passage.source for passage in passages), segments)
