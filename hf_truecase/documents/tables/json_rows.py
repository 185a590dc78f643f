"""JSON: a recogniser's output, or rows that are objects, one on each line or all in one array."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from ...errors import InputError, LineError
from ..base import Document, ReadOptions, cell_text, field_path, join_rows, split_style, unknown_field
from ..blocks import Block, Text
from ..located_json import LocatedString, parse_values
from ..plain import read_plain
from ..recognisers.registry import find_recogniser

# Some rows may lack a field, as chat exports' do. If so many from the start do, it is misspelled.
_ROWS_TO_FIND_FIELD = 1000


def look_up(row: dict[str, Any], field: str, further: Sequence[str] = ()) -> list[tuple[dict[str, Any], object]]:
    """Each value at a key or a path, with the row or the list's item that holds it."""
    found: list[tuple[dict[str, Any], Any]] = [(row, row)]
    key = field if field in row else split_style(field)[0]
    for step in [key, *further] if key in row else field_path(field):
        holders, found = found, []
        for holder, value in holders:
            if step == "[]" and isinstance(value, list):
                for item in value:
                    found.append((item if isinstance(item, dict) else {}, item))
            elif step != "[]" and isinstance(value, dict) and step in value:
                found.append((holder, value[step]))
    return found


def _is_there(row: dict[str, Any], field: str) -> bool:
    """An empty list has all the fields that its items might."""
    return bool(look_up(row, field)) or any(value == [] for _, value in look_up(row, field.partition("[]")[0]))


def _texts(row: object, options: ReadOptions) -> Iterator[Text]:
    if not isinstance(row, dict):
        raise InputError("a row is not a JSON object")
    for field in options.fields:
        for holder, value in look_up(row, field) or [(row, None)]:
            if isinstance(value, list | dict):
                kind = (
                    f"list, not text; {field}[] names its items" if isinstance(value, list) else "JSON object, not text"
                )
                raise InputError(f"the field {field!r} holds a {kind}")
            yield cell_text(value.slot if isinstance(value, LocatedString) else None, holder, field, options)


def _read_lines(lines: Iterable[str], options: ReadOptions) -> Iterator[Block]:
    if not options.fields:
        raise InputError("name the field that holds the text with --field")
    waiting, names, unseen = list[Block](), dict[str, object](), list(options.fields)
    for number, line in enumerate(lines, 1):
        rows = list(parse_values(line, number))
        try:
            waiting.append(Block(line, [text for row in rows for text in _texts(row, options)]))
        except InputError as error:
            raise LineError(number, str(error)) from None
        for row in rows:
            if not unseen:
                break
            names |= row
            unseen = [field for field in unseen if not _is_there(row, field)]
        if not unseen:
            yield from waiting
            waiting = []
        elif names and len(waiting) > _ROWS_TO_FIND_FIELD:
            break
    if names and unseen:
        raise unknown_field(unseen[0], names)
    yield from waiting


def _read_rows(source: str, rows: Sequence[Any], options: ReadOptions) -> Iterator[Block]:
    """Objects that span lines, or an array of them."""
    by_row = [list(_texts(row, options)) for row in rows]
    if rows:
        names = dict.fromkeys(chain.from_iterable(rows))
        if not options.fields:
            raise unknown_field(None, names)
        for field in options.fields:
            if not any(_is_there(row, field) for row in rows):
                raise unknown_field(field, names)
    position = 0
    for texts in by_row:
        end, moved = position, []
        for text in texts:
            (segment,) = text.segments
            moved.append(replace(text, segments=[segment.moved(-position)]))
            for _, slot in segment.slots():
                end = max(end, slot.end)
        yield Block(source[position:end], moved)
        position = end
    yield Block(source[position:])


def first_row(document: Document) -> object:
    """The value on the first line, or None if it goes on over more lines."""
    try:
        return next(parse_values(document.line()), None)
    except LineError:
        return None


def is_meant_as_json(document: Document) -> bool:
    """Prose may happen to open with a bracket."""
    options = document.options
    return bool(options.fields or options.format) or "json" in document.suffix or '":' in document.line()


def top_level_items(values: Sequence[Any]) -> list[Any]:
    """A file's values, with the items of an array in its place."""
    items = []
    for value in values:
        items += value if isinstance(value, list) else [value]
    return items


def read_lines(document: Document) -> Iterator[Block]:
    """The chosen fields of a JSONL file."""
    return join_rows(_read_lines(document, document.options), document.options)


def read(document: Document) -> Iterator[Block]:
    """The chosen fields of a JSON file's rows, or the transcript of a recogniser's result."""
    options = document.options
    may_be_speech = options.fields in ((), ("text",))
    row = first_row(document)
    if isinstance(row, dict) and not (may_be_speech and find_recogniser([row], bool(options.fields))):
        if not options.fields:
            raise unknown_field(None, row)
        yield from read_lines(document)
        return
    lines = document.whole()
    source = "".join(lines)
    try:
        values = list(parse_values(source))
    except LineError:
        if is_meant_as_json(document):
            raise
        yield from read_plain(lines, options)
        return
    rows = top_level_items(values)
    recogniser = find_recogniser(rows, bool(options.fields)) if may_be_speech else None
    # Vosk spreads an object over lines. Other objects of nothing but text are rows, which need no `--field`.
    is_spread = row is None and not any(isinstance(value, list) for value in values)
    are_bare_texts = bool(rows) and all(isinstance(item, dict) and [*item] == ["text"] for item in rows)
    if are_bare_texts and not is_spread and not options.fields:
        options = ReadOptions(("text",), options.joined)
    elif recogniser:
        yield Block(source, recogniser.read(rows))
        return
    yield from join_rows(_read_rows(source, rows, options), options)
