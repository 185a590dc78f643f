"""JSON: a recogniser's output, or rows that are objects, one on each line or all in one array."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ..errors import InputError, LineError
from .base import Document, Format, join_rows, unknown_field
from .blocks import Block, Segment, Text
from .located_json import LocatedString, parse_values
from .plain import read_plain
from .recognisers import is_vosk, is_whisper, read_vosk, read_whisper

_START = re.compile(r'\s*(?:\[\s*)?(?:\{\s*(?:"|\}|$)|$)')
_SUFFIXES = (".json", ".jsonl", ".ndjson")
# Some rows may lack the field, as chat exports' do. If so many from the start do, it is misspelled.
_ROWS_TO_FIND_FIELD = 1000
_ABSENT = object()


def _look_up(row: Any, field: str) -> Any:
    """A key, or a path of keys joined by dots."""
    if field in row:
        return row[field]
    for key in field.split("."):
        row = row.get(key, _ABSENT) if isinstance(row, dict) else _ABSENT
    return row


def _segment(row: Any, field: str) -> Segment:
    if not isinstance(row, dict):
        raise InputError("a row is not a JSON object")
    value = _look_up(row, field)
    if isinstance(value, (list, dict)):
        raise InputError(
            f"the field {field!r} holds a {'list' if isinstance(value, list) else 'JSON object'}, not text"
        )
    return Segment([value.slot] if isinstance(value, LocatedString) else [], row)


def _read_lines(lines: Iterable[str], field: str) -> Iterator[Block]:
    waiting: list[Block] = []
    names: dict[str, Any] = {}
    is_found = False
    for number, line in enumerate(lines, 1):
        rows = list(parse_values(line, number))
        try:
            waiting.append(Block(line, [Text([_segment(row, field)]) for row in rows]))
        except InputError as error:
            raise LineError(number, str(error)) from None
        for row in rows if not is_found else ():
            names |= row
            is_found |= _look_up(row, field) is not _ABSENT
        if is_found:
            yield from waiting
            waiting = []
        elif names and len(waiting) > _ROWS_TO_FIND_FIELD:
            break
    if names and not is_found:
        raise unknown_field(field, names)
    yield from waiting


def _read_rows(source: str, rows: list[Any], field: str | None) -> Iterator[Block]:
    """Objects that span lines, or an array of them. Each is a text of its own."""
    segments = [_segment(row, field or "") for row in rows]
    if rows and (field is None or all(_look_up(row, field) is _ABSENT for row in rows)):
        raise unknown_field(field, {name: None for row in rows for name in row})
    position = 0
    for segment in segments:
        slots = [part for part in segment.parts if not isinstance(part, str)]
        end = slots[0].end if slots else position
        yield Block(source[position:end], [Text([segment.moved(-position)])])
        position = end
    yield Block(source[position:])


def _read(document: Document) -> Iterator[Block]:
    first, options, field = document.line(), document.options, document.options.field
    row: Any
    try:
        row = next(parse_values(first), None)
    except LineError:
        row = None  # The first value goes on over more lines.
    is_timed = is_whisper(row) or (is_vosk(row) and row.keys() != {"text"})
    if field and isinstance(row, dict) and not (is_timed and field == "text"):
        yield from join_rows(_read_lines(document, field), options)
        return
    if isinstance(row, dict) and not is_timed and not is_vosk(row):
        raise unknown_field(None, row)
    source = "".join(lines := document.whole())
    try:
        values = list(parse_values(source))
    except LineError:
        if field or document.suffix in _SUFFIXES or '":' in first:
            raise
        yield from read_plain(lines, options)  # Prose that happens to open with a bracket.
        return
    results = [result for value in values for result in (value if isinstance(value, list) else [value])]
    if field in (None, "text") and results and all(map(is_whisper, results)):
        yield read_whisper(source, results)
    elif results and all(map(is_vosk, results)) and (not field or (field == "text" and max(map(len, results)) > 1)):
        yield read_vosk(source, results)
    else:
        yield from join_rows(_read_rows(source, results, field), options)


JSON = Format("json", _SUFFIXES, lambda document: _START.match(document.line()), _read)
JSON_LINES = JSON._replace(read=lambda document: _read_lines(document, document.options.field or "text"))
