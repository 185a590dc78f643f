"""A user's file as passages. The format is found from the content, so that a pipe is read as a file is."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import PurePath
from typing import Any

from ..errors import InputError, LineError, located
from .delimited import read_delimited
from .json_rows import read_json_lines, read_json_rows, unknown_field
from .located_json import parse_values
from .passage import Passage, Segment, Slot, join_passages
from .recognisers import WHISPER_HEADER, is_vosk, is_whisper, read_vosk, read_whisper, read_whisper_tsv
from .source import MAX_TEXT_LENGTH, Source, without_line_end
from .subtitles import TIMING, read_subtitles

_JSON_START = re.compile(r'\s*(?:\[\s*)?(?:\{\s*(?:"|\}|$)|$)')
# As plain text, such a file would have its ids and keys recased. So these are refused without --field.
_TABLE_SUFFIXES = (".csv", ".tsv")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


def _check_length(length: int) -> None:
    if length > MAX_TEXT_LENGTH:
        raise InputError(f"one text is longer than the limit of {MAX_TEXT_LENGTH:,} characters")


def _limited(lines: Iterable[str]) -> list[str]:
    whole, length = [], 0
    for line in lines:
        _check_length(length := length + len(line))
        whole.append(line)
    return whole


def _line_passage(source: str) -> Passage:
    text = without_line_end(source)
    return Passage(source, [Segment([Slot(0, len(text), text)])])


def _up_to_gaps(
    parts: Iterable[Any], is_gap: Callable[[Any], bool], size: Callable[[Any], int]
) -> Iterator[tuple[list[Any], list[Any]]]:
    """Each run of parts with the gap that ends it, as soon as that gap is read."""
    run: list[Any] = []
    length = 0
    for part in parts:
        if is_gap(part):
            yield run, [part]
            run, length = [], 0
        else:
            _check_length(length := length + size(part))
            run.append(part)
    yield run, []


def read_plain(lines: Iterable[str], joined: bool) -> Iterator[Passage]:
    if not joined:
        yield from map(_line_passage, lines)
        return
    for paragraph, gap in _up_to_gaps(lines, str.isspace, len):
        if paragraph:
            yield _line_passage("".join(paragraph))
        yield from map(Passage, gap)


def _join_rows(rows: Iterable[Passage], joined: bool) -> Iterator[Passage]:
    if not joined:
        yield from rows
        return
    for run, gap in _up_to_gaps(rows, lambda row: not row.text.strip(), lambda row: len(row.source)):
        yield join_passages(run)
        yield from gap


def _read_json(
    first: str, lines: Iterable[str], field: str | None, joined: bool, is_named_json: bool
) -> Iterator[Passage]:
    row: Any
    try:
        row = next(parse_values(first), None)
    except LineError:
        row = None  # The first value goes on over more lines.
    is_timed = is_whisper(row) or (is_vosk(row) and row.keys() != {"text"})
    if field and isinstance(row, dict) and not (is_timed and field == "text"):
        yield from _join_rows(read_json_lines(lines, field), joined)
        return
    if isinstance(row, dict) and not is_timed and not is_vosk(row):
        raise unknown_field(None, row)
    whole = _limited(lines)
    source = "".join(whole)
    try:
        values = list(parse_values(source))
    except LineError:
        if field or is_named_json or '":' in first:
            raise
        yield from read_plain(whole, joined)  # Prose that happens to open with a bracket.
        return
    results = [result for value in values for result in (value if isinstance(value, list) else [value])]
    if field in (None, "text") and results and all(map(is_whisper, results)):
        yield read_whisper(source, results)
    elif (
        results and all(map(is_vosk, results)) and (not field or (field == "text" and any(len(r) > 1 for r in results)))
    ):
        yield read_vosk(source, results)
    else:
        yield from _join_rows(read_json_rows(source, results, field), joined)


def _read(source: Source, field: str | None, joined: bool) -> Iterator[Passage]:
    remaining = iter(source)
    ahead: list[str] = []

    def peek() -> str:
        """The next line that is not blank."""
        for line in remaining:
            ahead.append(line)
            if line.strip():
                return line
        return ""

    first = peek()
    if not ahead:
        yield Passage("")  # There may still be a byte order mark to write.
        return
    suffix = PurePath(source.name).suffix.lower()
    is_srt = first.strip().isdecimal() and TIMING.match(peek()) and not field
    lines = chain(ahead, remaining)
    is_cue_alone = (timing := TIMING.match(first)) and not re.search(
        r"(?<![:\w])[^\W\d]+(?![:\w])", first[timing.end() :]
    )
    if is_srt or is_cue_alone or first.startswith("WEBVTT") or (suffix in (".srt", ".vtt") and first):
        if field:
            raise InputError("subtitles have no fields; leave out --field")
        if not (subtitles := read_subtitles(_limited(lines))).segments and not first.startswith("WEBVTT"):
            raise InputError("holds no cue with times, so it is not a subtitle file")
        yield subtitles
    elif WHISPER_HEADER.fullmatch(first) and field in (None, "text"):
        yield read_whisper_tsv(_limited(lines))
    elif first and (_JSON_START.match(first) or suffix in _JSON_SUFFIXES):
        yield from _read_json(first, lines, field, joined, suffix in _JSON_SUFFIXES)
    elif field or suffix in _TABLE_SUFFIXES:
        yield from _join_rows(read_delimited(lines, field), joined)
    else:
        yield from read_plain(lines, joined)


def read_passages(source: Source, field: str | None = None, joined: bool = False) -> Iterator[Passage]:
    """Passages whose sources add up to the whole file. Lines and rows come as they arrive."""
    try:
        yield from _read(source, field, joined)
    except InputError as error:
        raise located(error, source.name) from None
