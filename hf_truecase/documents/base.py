"""The interface of a format, and what the formats share."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import PurePath
from typing import IO, NamedTuple, TypeVar

from ..errors import InputError, UnknownField
from ..storage import reading
from ..text.casings import STYLES
from .blocks import Block, Segment, Slot, Text, join_blocks

Part = TypeVar("Part")

HEADER_ROWS = 20
MAX_DEPTH = 100  # Of nested arrays, elements, lists or quotations.
# What pandas, R, Excel and SQL dumps take for a missing value or a truth value. In another case it would be text.
_MISSING_VALUES = {"na", "n/a", "#n/a", "#n/a n/a", "#na", "<na>", "nan", "-nan", "null", "none", "nat", "\\n"}
_VALUE_MARKERS = _MISSING_VALUES | {"true", "false", "inf", "-inf", "1.#ind", "-1.#ind", "1.#qnan", "-1.#qnan"}


class NotProse(InputError):
    """A file of a kind that is not read. A folder's run passes over it."""


@dataclass(frozen=True)
class ReadOptions:
    """How a file is to be read.

    Attributes:
        every_string: Read all that the file holds, as redaction must, and not just its prose.
        output_suffix: That of the file that is to hold the result in the same format.
        group_by: The field that holds the id of a row's conversation.
    """

    fields: tuple[str, ...] = ()
    joined: bool = False
    format: str | None = None
    every_string: bool = False
    output_suffix: str = ""
    group_by: str | None = None


class Document:
    """A file's lines, of which the first may be looked at before they are read. Each look may wait on a pipe."""

    def __init__(self, lines: Iterable[str], name: str, options: ReadOptions) -> None:
        self.suffix, self.options = PurePath(name).suffix.lower(), options
        self._remaining, self._ahead, self._filled = iter(lines), list[str](), list[str]()

    def line(self, index: int = 0) -> str:
        """Counts the lines that are not blank. Past the end it is empty."""
        while len(self._filled) <= index:
            line = next(self._remaining, None)
            if line is None:
                return ""
            self._ahead.append(line)
            if line.strip():
                self._filled.append(line)
        return self._filled[index]

    def __iter__(self) -> Iterator[str]:
        return chain(self._ahead, self._remaining)

    def whole(self) -> list[str]:
        return next(up_to_gaps(self, lambda _: False, len))[0]


class Reader(NamedTuple):
    """A format that is text.

    Attributes:
        read: Gives blocks whose sources add up to the whole file.
        matches: Tells the format by its content, on a pipe too.
    """

    read: Callable[[Document], Iterable[Block]]
    matches: Callable[[Document], object] = lambda _: True


class BinaryReader(NamedTuple):
    """A format that is not text, such as a workbook.

    Attributes:
        read: Gives blocks of its own making.
        write: Gets the file again, with their new sources in the same order.
        unpack: Gives all that a file holds as text, with the name of the part that holds each piece.
    """

    read: Callable[[bytes, ReadOptions], Iterable[Block]]
    write: Callable[[bytes, ReadOptions, Iterator[str], IO[bytes]], None]
    unpack: Callable[[bytes], Iterable[tuple[str, str]]]


def up_to_gaps(
    parts: Iterable[Part], is_gap: Callable[[Part], bool], size: Callable[[Part], int]
) -> Iterator[tuple[list[Part], list[Part]]]:
    """Each run of parts with the gap that ends it, as soon as that gap is read."""
    run, length = list[Part](), 0
    for part in parts:
        if is_gap(part):
            yield run, [part]
            run, length = [], 0
        elif (length := length + size(part)) > reading.MAX_TEXT_LENGTH:
            raise InputError(f"one text is longer than the limit of {reading.MAX_TEXT_LENGTH:,} characters")
        else:
            run.append(part)
    yield run, []


def join_rows(rows: Iterable[Block], options: ReadOptions) -> Iterator[Block]:
    """With `--lines joined`, a field's text runs on up to an empty row."""
    if not options.joined:
        yield from rows
        return
    runs = up_to_gaps(rows, lambda row: not any(text.text.strip() for text in row.texts), lambda row: len(row.source))
    for run, gap in runs:
        yield from [join_blocks(run), *gap]


def split_style(field: str) -> tuple[str, str | None]:
    """`NAME:STYLE` as its two parts. A field that is really so named, such as `dc:title`, is looked for first."""
    name, _, style = field.rpartition(":")
    return (name, style) if name and style in STYLES else (field, None)


def is_value_marker(text: str) -> bool:
    """Whether a cell holds a value such as `NA`, and no prose."""
    return text.strip().lower() in _VALUE_MARKERS


def field_text(slot: Slot | None, row: Mapping[str, object], field: str, options: ReadOptions) -> Text:
    """Return a chosen field of a row as a text. A marker such as `NA` is read, but has no slot to be changed in."""
    parts: list[Slot | str] = []
    if slot is not None:
        parts.append(slot.text if is_value_marker(slot.text) else slot)
    name, style = (field, None) if field in row else split_style(field)
    return Text([Segment(parts, row)], field=name if len(options.fields) > 1 else None, style=style, label=name)


def find_columns(names: Sequence[str], fields: Sequence[str]) -> dict[str, int]:
    """The column of each field that is there: by its very name, or else without regard to spaces and case."""
    columns: dict[str, int] = {}
    for change in (str, str.strip, lambda name: name.strip().casefold()):
        changed = list(map(change, names))
        for wanted in (str, lambda field: split_style(field)[0]):
            own = {field: change(wanted(field)) for field in fields}
            columns = {field: changed.index(name) for field, name in own.items() if name in changed} | columns
    return {field: columns[field] for field in fields if field in columns}


def require_columns(names: Sequence[str], fields: Sequence[str]) -> dict[int, str]:
    """The field of each column that is asked for."""
    found = find_columns(names, fields)
    if not fields or len(found) < len(fields):
        raise unknown_field(next((field for field in fields if field not in found), None), names)
    return {column: field for field, column in found.items()}


def distinct(names: Iterable[str]) -> list[str]:
    """Names for a record, in which a repeated header would lose a cell."""
    seen: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        while name in seen:
            name = f"{name}_{position}"
        seen[name] = None
    return list(seen)


def field_path(field: str) -> list[str]:
    """The steps of `a.b[].c`, in which `[]` goes into each item of a list."""
    return [step for step in split_style(field)[0].replace("[]", ".[]").split(".") if step]


def too_deep() -> str:
    """The cause to name for a file that is nested past the limit."""
    return f"nested too deeply: the limit is {MAX_DEPTH} levels"


def unknown_field(field: str | None, names: Iterable[str]) -> UnknownField:
    """Return the error for a field that is missing or was not named. It lists the fields that there are."""
    names = tuple(names)
    cause = f"no field is named {field!r}" if field else "name the field that holds the text with --field"
    error = UnknownField(f"{cause}; the fields are: {', '.join(repr(name[:40]) for name in names[:30])}")
    error.names = names
    return error
