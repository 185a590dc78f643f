"""Rows that are JSON objects: one on each line, or all in one array."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..errors import InputError, LineError
from .located_json import LocatedString, parse_values
from .passage import Passage, Segment

# Some rows may lack the field, as chat exports' do. If so many from the start do, it is misspelled.
_ROWS_TO_FIND_FIELD = 1000
_ABSENT = object()


def unknown_field(field: str | None, names: Iterable[str]) -> InputError:
    cause = f"no field is named {field!r}" if field else "name the field that holds the text with --field"
    return InputError(f"{cause}; the fields are: {', '.join(repr(name[:40]) for name in list(names)[:30])}")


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


def read_json_lines(lines: Iterable[str], field: str) -> Iterator[Passage]:
    waiting: list[Passage] = []
    names: dict[str, Any] = {}
    is_found = False
    for number, line in enumerate(lines, 1):
        rows = list(parse_values(line, number))
        try:
            waiting.append(Passage(line, [_segment(row, field) for row in rows]))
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


def read_json_rows(source: str, rows: list[Any], field: str | None) -> Iterator[Passage]:
    """Objects that span lines, or an array of them. Each is a text of its own."""
    segments = [_segment(row, field or "") for row in rows]
    if rows and (field is None or all(_look_up(row, field) is _ABSENT for row in rows)):
        raise unknown_field(field, {name: None for row in rows for name in row})
    position = 0
    for segment in segments:
        slots = [part for part in segment.parts if not isinstance(part, str)]
        end = slots[0].end if slots else position
        moved = [slot._replace(start=slot.start - position, end=slot.end - position) for slot in slots]
        yield Passage(source[position:end], [Segment(moved, segment.fields)])
        position = end
    yield Passage(source[position:])
