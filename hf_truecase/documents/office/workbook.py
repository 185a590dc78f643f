"""The sheets, tables and cells of an Excel workbook."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...errors import InputError
from ..base import HEADER_ROWS, find_columns, unknown_field
from ..located_xml import Element, XmlSyntax
from ..not_prose import refuse
from .package import Package

_ESCAPE = r"_x[\dA-Fa-f]{4}_"
PHONETIC_READING = r"<(?:\w+:)?rPh\b.*?</(?:\w+:)?rPh>"
_REFERENCE = re.compile(r"\$?([A-Za-z]{1,3})\$?(\d{1,7})")
_TYPE_ATTRIBUTE = re.compile(r"""\st\s*=\s*(["']).*?\1""")


class _String(XmlSyntax):
    def decode(self, stored: str) -> str:
        if stored[0] == "_":
            return chr(int(stored[2:6], 16))
        return "" if stored.isspace() else super().decode(stored)


# Phonetic readings, Excel's own escapes, and the indentation between two tags that are not those of a text.
STRING = _String(rf"{PHONETIC_READING}|{_ESCAPE}|(?<=>)\s+(?=<(?!/(?:\w+:)?t>))")


class Cell(NamedTuple):
    """`content` is the XML of its runs of text, and None for a number or a formula. `text` is what it stores."""

    element: Element
    content: str | None
    text: str

    @property
    def value(self) -> object:
        kind = self.element.attributes.get("t")
        if kind in ("s", "inlineStr", "str", "e", "d"):
            return self.text
        if kind == "b":
            return self.text == "1"
        try:
            return int(self.text) if self.text.isdecimal() else float(self.text)
        except ValueError:
            return self.text or None


class Row(NamedTuple):
    """`cells` are by their column, from 0."""

    number: int
    cells: dict[int, Cell]


class Header(NamedTuple):
    """`position` counts a sheet's rows. `names` are by their column, and `chosen` has the column of each field."""

    position: int
    names: dict[int, str]
    chosen: dict[int, str]


def inner_xml(source: str, element: Element) -> str:
    """What is stored between an element's tags."""
    return source[element.inner_start : source.rfind("<", element.start, element.end)]


def retyped(opening_tag: str, kind: str) -> str:
    """A cell's opening tag, with another type."""
    return _TYPE_ATTRIBUTE.sub("", opening_tag, count=1).removesuffix(">") + f' t="{kind}">'


def with_own_string(opening_tag: str, content: str) -> str:
    """A whole cell that holds `content` itself, as a shared string may stand in other cells too."""
    prefix = "".join(re.findall(r"^<(\w+:)", opening_tag))
    content = re.sub(r"<(/?)(?:\w+:)?(?=\w)", rf"<\1{prefix}", content)
    return f"{retyped(opening_tag, 'inlineStr')}<{prefix}is>{content}</{prefix}is></{prefix}c>"


def _position(reference: str) -> tuple[int, int] | None:
    """The row from 1 and the column from 0, of a reference such as `B3`."""
    match = _REFERENCE.fullmatch(reference)
    if not match:
        return None
    column = 0
    for letter in match[1].upper():
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(match[2]), column - 1


def header_of(rows: Sequence[Row], position: int, fields: Sequence[str] = ()) -> Header:
    """The row at `position`, read as the names of the columns."""
    names = {column: cell.text for column, cell in rows[position].cells.items() if cell.text}
    columns = list(names)
    found = find_columns(list(names.values()), fields)
    return Header(position, names, {columns[index]: field for field, index in found.items()})


class Workbook:
    """An XLSX file's sheets and shared strings."""

    def __init__(self, content: bytes) -> None:
        self.package = Package(content)
        main = self.package.main_part()
        if not main or self.package.xml(main)[1].name != "workbook":
            refuse("an Office file or a zip archive", can_force=False)
        self.sheets = self.package.related(main, "worksheet")
        self.shared_parts = self.package.related(main, "sharedStrings")[:1]
        self._shared: list[tuple[str, str]] = []
        for name in self.shared_parts:
            source, root = self.package.xml(name)
            for item in root.find_all("si"):
                runs = inner_xml(source, item)
                self._shared.append((runs, STRING.slot(runs, 0, len(runs)).text))
        self._text_length = 0
        self._tried_headers: list[Header] = []

    def _cell(self, source: str, element: Element) -> Cell:
        parts = {child.name: inner_xml(source, child) for child in element.children}
        kind = element.attributes.get("t")
        stored = parts.get("v", "").strip()
        content = parts.get("is") if kind == "inlineStr" else None
        if kind == "s" and stored:
            if not stored.isdecimal() or len(stored) > 9 or int(stored) >= len(self._shared):
                raise InputError(f"the cell {element.attributes.get('r')} names a shared string that is not there")
            content, text = self._shared[int(stored)]
        else:
            raw = stored if content is None else content
            text = STRING.slot(raw, 0, len(raw)).text
        self._text_length += len(text)  # A shared string unpacks again in each cell.
        self.package.check_size(self._text_length)
        return Cell(element, None if "f" in parts else content, text)

    def rows(self, source: str, root: Element) -> list[Row]:
        rows: list[Row] = []
        number = 0
        for row in root.find_all("row"):
            stated = row.attributes.get("r", "")
            number = int(stated) if stated.isdecimal() and len(stated) < 9 else number + 1
            cells, column = {}, -1
            for element in row.find_all("c"):
                _, column = _position(element.attributes.get("r", "")) or (number, column + 1)
                cells[column] = self._cell(source, element)
            rows.append(Row(number, cells))
        return rows

    def _table_edges(self, sheet: str) -> Iterator[tuple[int, range]]:
        for name in self.package.related(sheet, "table"):
            attributes = self.package.xml(name)[1].attributes
            corners = attributes.get("ref", "").split(":")
            first, last = _position(corners[0]), _position(corners[-1])
            if first and last and attributes.get("headerRowCount") != "0":
                yield first[0], range(first[1], last[1] + 1)
            if first and last and attributes.get("totalsRowCount", "0") != "0":
                yield last[0], range(first[1], last[1] + 1)

    def table_labels(self, sheet: str, rows: Sequence[Row]) -> set[int]:
        """Where the header and totals cells of its tables start. Their text must match the tables' definitions."""
        by_number = {row.number: row for row in rows}
        starts: set[int] = set()
        for number, columns in self._table_edges(sheet):
            cells = by_number[number].cells if number in by_number else {}
            starts.update(cell.element.start for column, cell in cells.items() if column in columns)
        return starts

    def find_header(self, rows: Sequence[Row], fields: Sequence[str]) -> Header | None:
        """The first row that names any of `fields`."""
        for position in range(min(HEADER_ROWS + 1, len(rows))):
            header = header_of(rows, position, fields)
            self._tried_headers.append(header)
            if header.chosen:
                return header
        return None

    def check_fields(self, fields: Sequence[str]) -> None:
        """Once all sheets are read. One that lacks a field is left as it is, but some sheet must have each."""
        headers = [list(header.names.values()) for header in self._tried_headers]
        for field in fields or [""]:
            if not field or not any(find_columns(names, [field]) for names in headers):
                widest: list[str] = max(headers, key=len, default=[])
                raise unknown_field(field or None, widest)
