"""JSON files, which hold either a recogniser's output or rows."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ..errors import LineError
from .base import Document, Reader, join_rows, unknown_field
from .blocks import Block
from .located_json import parse_values
from .plain import read_plain
from .recognisers.other_strings import with_other_strings
from .recognisers.registry import find_recogniser
from .tables.json_rows import read_lines, read_rows

_START = re.compile(r'\s*(?:\[\s*)?(?:\{\s*(?:"|\}|$)|$)')


def _first_row(document: Document) -> object:
    """Return the value on the first line, or None if it goes on over more lines."""
    try:
        return next(parse_values(document.line()), None)
    except LineError:
        return None


def _is_meant_as_json(document: Document) -> bool:
    """Prose may happen to open with a bracket."""
    options = document.options
    return bool(options.fields or options.format) or "json" in document.suffix or '":' in document.line()


def _read_lines(document: Document) -> Iterator[Block]:
    return join_rows(read_lines(document, document.options), document.options)


def _read(document: Document) -> Iterator[Block]:
    options, first_row = document.options, _first_row(document)
    may_be_speech = (options.fields in ((), ("text",)) or options.every_string) and not options.group_by
    if isinstance(first_row, dict) and not (may_be_speech and find_recogniser([first_row], bool(options.fields))):
        if not options.fields and not options.every_string:
            raise unknown_field(None, first_row)
        yield from _read_lines(document)
        return
    lines = document.whole()
    source = "".join(lines)
    try:
        values = list(parse_values(source))
    except LineError:
        if _is_meant_as_json(document):
            raise
        yield from read_plain(lines, options)
        return
    rows = [row for value in values for row in (value if isinstance(value, list) else [value])]
    recogniser = find_recogniser(rows, bool(options.fields)) if may_be_speech else None
    # Vosk spreads an object over lines. Other objects of nothing but text are rows, which need no `--field`.
    is_spread = first_row is None and not any(isinstance(value, list) for value in values)
    are_bare_texts = bool(rows) and all(isinstance(row, dict) and [*row] == ["text"] for row in rows)
    if are_bare_texts and not is_spread and not options.fields:
        options = replace(options, fields=("text",))
    elif recogniser:
        texts = recogniser.read(rows)
        yield with_other_strings(source, texts) if options.every_string else Block(source, texts)
        return
    yield from read_rows(source, rows, options)


JSON = Reader(_read, lambda document: _START.match(document.line()))
# Rows whatever they hold, even if they look like a recogniser's.
ROWS = Reader(_read_lines)
