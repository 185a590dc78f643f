"""JSON rows: objects that stand one on each line, or all in one list."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from ...errors import InputError, LineError
from ..base import ReadOptions, field_path, field_text, join_rows, split_style, unknown_field
from ..blocks import Block, Text
from ..located_json import LocatedString, parse_values
from .json_cells import JsonCells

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
            yield field_text(value.slot if isinstance(value, LocatedString) else None, holder, field, options)


def _chosen_in_lines(lines: Iterable[str], options: ReadOptions) -> Iterator[Block]:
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


def _chosen_in_rows(source: str, rows: Sequence[Any], options: ReadOptions) -> Iterator[Block]:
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


def read_lines(lines: Iterable[str], options: ReadOptions) -> Iterator[Block]:
    """Give a block for each line of a JSONL file, with its chosen fields or with every string."""
    if not options.every_string:
        yield from _chosen_in_lines(lines, options)
        return
    cells = JsonCells(options)
    for number, line in enumerate(lines, 1):
        list(parse_values(line, number))  # It refuses what is not valid.
        yield cells.block(line)
    cells.check_fields()


def read_rows(source: str, rows: Sequence[Any], options: ReadOptions) -> Iterator[Block]:
    """Do the same for rows that were parsed from the whole of `source`."""
    if not options.every_string:
        yield from join_rows(_chosen_in_rows(source, rows, options), options)
        return
    cells = JsonCells(options)
    block = cells.block(source)
    cells.check_fields()
    yield block
