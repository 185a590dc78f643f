"""The forms in which `hf-truecase tag` writes its results."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import ClassVar, NamedTuple

from ..errors import InputError
from ..models.words import word_spans
from ..storage.reading import Source
from ..text.edits import Passage
from ..text.entities import Entity, iob2_tags, shifted
from .base import ReadOptions
from .blocks import Block, Text, Times
from .conversion import Conversion
from .located_json import dump_value
from .pages import page_bytes, render_macro
from .registry import names_format


class Record(NamedTuple):
    """A line, row or cue with its entities, and the other fields that it came with."""

    fields: Mapping[str, object]
    text: str
    entities: list[Entity]


def _times(whole: Text, entity: Entity, of_cues: Times) -> Entity:
    """Where a text is a list of timed words, an entity has the times of its own."""
    times = list(of_cues)
    for side, offset in enumerate((entity["start"], entity["end"] - 1)):
        index = bisect_right(whole.starts, offset) - 1
        words, place = whole.segments[index].word_times, offset - whole.starts[index]
        found = bisect_right(words, place, key=lambda word: word.start)
        if found and words[found - 1].is_spoken:
            times[side] = words[found - 1].ends if side else words[found - 1].begins
    return entity | {"start_time": times[0], "end_time": times[1]}


def _records(whole: Text, entities: Sequence[Entity]) -> Iterator[Record]:
    """Cues that an entity runs across become one record. Rows stay apart, and each gets its part of the entity."""
    text, starts, segments = whole.text, whole.starts, whole.segments
    by_segment: list[list[Entity]] = [[] for _ in segments]
    joins_next = [False] * len(segments)
    for entity in entities:
        first = bisect_right(starts, entity["start"]) - 1
        last = bisect_right(starts, entity["end"] - 1) - 1
        opening, closing = segments[first].times, segments[last].times
        if opening and closing:
            by_segment[first].append(_times(whole, entity, (opening[0], closing[1])))
            joins_next[first:last] = [True] * (last - first)
            continue
        for index in range(first, last + 1):
            start = max(entity["start"], starts[index])
            word = text[start : min(entity["end"], starts[index + 1])]
            start += len(word) - len(word.lstrip())
            word = word.strip()
            if word:
                by_segment[index].append(entity | {"word": word, "start": start, "end": start + len(word)})
    first = 0
    for last, segment in enumerate(segments):
        if joins_next[last]:
            continue
        offset, fields, opening = starts[first], segments[first].fields, segments[first].times
        if whole.field:
            fields = {**fields, "text_field": whole.field}
        if opening and segment.times:
            fields = {**fields, "start_time": opening[0], "end_time": segment.times[1]}
        found = []
        for group in by_segment[first : last + 1]:
            found += [shifted(entity, -offset) for entity in group]
        yield Record(fields, text[offset : starts[last]] + segment.text, found)
        first = last + 1


@dataclass
class JsonLinesOutput(Conversion):
    """Writes each record as a line of JSON."""

    tag: Callable[[Sequence[Passage]], Sequence[Sequence[Entity]]]
    min_score: float = 0.0
    marks_spans: bool = True
    suffixes: ClassVar[tuple[str, ...]] = (".jsonl", ".ndjson", ".json", ".txt")

    def read(self, source: Source, options: ReadOptions) -> Iterator[Block]:
        suffix = options.output_suffix
        if names_format(suffix) and suffix not in self.suffixes:
            raise InputError(
                f"-o names a {suffix} file, but {self.suffixes[0]} is written; rename it, or give --format"
            )
        return super().read(source, replace(options, output_suffix=""))

    def convert(self, source: Source, blocks: Sequence[Block]) -> bytes:
        texts: list[Text] = []
        for block in blocks:
            texts += block.texts
        lines: list[str] = []
        passages = self.with_languages([text.passage for text in texts])
        for text, found in zip(texts, self.tag(passages), strict=True):
            lines += map(self.write, _records(text, [entity for entity in found if entity["score"] >= self.min_score]))
        return page_bytes("".join(lines))

    def write(self, record: Record) -> str:
        """The row's fields with `text` and `entities`. A field of either name that holds something else is renamed."""
        row = dict(record.fields)
        for name, value in (("text", record.text), ("entities", record.entities)):
            if name in row and (name == "entities" or row[name] != value):
                spare = f"input_{name}"
                while spare in row:
                    spare = f"input_{spare}"
                row[spare] = row.pop(name)
            row[name] = value
        line = dump_value(row)
        # Some readers take these for line ends.
        return line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085") + "\n"


class ConllOutput(JsonLinesOutput):
    """Writes a word and its tag on each line."""

    suffixes = (".conll", ".iob2", ".tsv", ".txt")

    def write(self, record: Record) -> str:
        """A word and its tag on each line, and an empty line after the text."""
        if self.marks_spans:
            words = word_spans(record.text)
            tags = iob2_tags(words, record.entities)
            rows = [(record.text[start:end], tag) for (start, end), tag in zip(words, tags, strict=True)]
        else:
            rows = [(entity["word"], entity["entity_group"]) for entity in record.entities]
        if not rows:
            return ""
        return "".join(f"{word}\t{tag}\n" for word, tag in rows) + "\n"


class HtmlOutput(JsonLinesOutput):
    """Writes a web page, with a labelled box around each entity."""

    suffixes = (".html", ".htm")

    def frame(self) -> tuple[bytes, bytes]:
        return page_bytes(render_macro("page_start", "Entities")), page_bytes(render_macro("page_end"))

    def heading(self, source: Source) -> bytes:
        """Without the folder, which is no business of those who get the page."""
        return page_bytes(render_macro("heading", PurePath(source.name).name))

    def write(self, record: Record) -> str:
        spans = [(each["start"], each["end"], each["entity_group"], each["score"]) for each in record.entities]
        return render_macro("paragraph", record.text, spans, record.fields.get("start_time"))


OUTPUTS = {"jsonl": JsonLinesOutput, "conll": ConllOutput, "html": HtmlOutput}
