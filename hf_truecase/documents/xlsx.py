"""Excel workbooks. The chosen cells are rewritten in the sheets' own XML.

A spreadsheet library would write the whole workbook anew, without its charts and the stored results of its formulas.
"""

import copy
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, NamedTuple

from ..errors import InputError
from ..storage import reading
from ..text.edits import Edit, apply_edits
from .base import HEADER_ROWS, BinaryReader, ReadOptions, cell_text, distinct, find_columns, unknown_field
from .blocks import Block, Slot
from .located_xml import Element, XmlSyntax, parse_xml
from .not_prose import refuse

_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_SHARED_STRINGS = "xl/sharedStrings.xml"
_ESCAPE = r"_x[\dA-Fa-f]{4}_"


class _String(XmlSyntax):
    def decode(self, stored: str) -> str:
        if stored[0] == "_":
            return chr(int(stored[2:6], 16))
        return "" if stored[0] == ">" else super().decode(stored)


# Phonetic readings, Excel's own escapes, and the indentation between two tags that are not those of a text.
_STRING = _String(rf"<(?:\w+:)?rPh\b.*?</(?:\w+:)?rPh>|{_ESCAPE}|(?<=>)\s+(?=<(?!/(?:\w+:)?t>))")


class _Cell(NamedTuple):
    """`content` is the XML of its runs of text, and None for a number or a formula."""

    element: Element
    content: str | None
    value: object


def _opening(source: str, element: Element) -> str:
    return source[element.start : element.inner_start]


def _inner(source: str, element: Element) -> str:
    return source[element.inner_start : source.rfind("<", element.start, element.end)]


def _column(reference: str) -> int:
    number = 0
    for letter in filter(str.isalpha, reference[:3].upper()):
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def _number(text: str) -> object:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        return text or None


class _Workbook:
    def __init__(self, content: bytes) -> None:
        try:
            self.archive = zipfile.ZipFile(io.BytesIO(content))
        except zipfile.BadZipFile:
            raise InputError("not an Excel workbook that can be read, as it is no whole zip archive") from None
        names = self.archive.namelist()
        if "xl/workbook.xml" not in names:
            refuse("an Office file or a zip archive", can_force=False)
        if max(entry.file_size for entry in self.archive.infolist()) > reading.MAX_TEXT_LENGTH:
            raise InputError(f"a part of it unpacks to more than the limit of {reading.MAX_TEXT_LENGTH:,} bytes")
        self.sheets = list(filter(_SHEET.fullmatch, names))
        source = self.text(_SHARED_STRINGS) if _SHARED_STRINGS in names else "<sst/>"
        self._shared = [_inner(source, item) for item in parse_xml(source).find_all("si")]

    def part(self, name: str) -> bytes:
        try:
            return self.archive.read(name)
        except (zipfile.BadZipFile, zlib.error, RuntimeError, NotImplementedError, EOFError) as error:
            raise InputError(f"its part {name} cannot be read: {error}") from None

    def text(self, name: str) -> str:
        return "".join(reading.Source(io.BytesIO(self.part(name)), name, "utf-8"))

    def _cell(self, source: str, element: Element) -> _Cell:
        parts, kind = {child.name: _inner(source, child) for child in element.children}, element.attributes.get("t")
        content, stored = parts.get("is") if kind == "inlineStr" else None, parts.get("v", "").strip()
        if kind == "s" and stored:
            if not stored.isdecimal() or int(stored) >= len(self._shared):
                raise InputError(f"the cell {element.attributes.get('r')} names a shared string that is not there")
            content = self._shared[int(stored)]
        text = _STRING.slot(raw := stored if content is None else content, 0, len(raw)).text
        value = text if kind in ("s", "inlineStr", "str", "e", "d") else text == "1" if kind == "b" else _number(text)
        return _Cell(element, None if "f" in parts else content, value)

    def rows(self, source: str) -> Iterator[dict[int, _Cell]]:
        for row in parse_xml(source).find_all("row"):
            cells, column = {}, -1
            for element in row.find_all("c"):
                column = _column(element.attributes["r"]) if "r" in element.attributes else column + 1
                cells[column] = self._cell(source, element)
            yield cells

    def chosen(
        self, source: str, options: ReadOptions, headers: list[list[str]]
    ) -> Iterator[tuple[_Cell | None, dict[str, object], str]]:
        """Each chosen cell of a sheet, with its row and its field. `headers` gets the rows that were tried for one."""
        rows = self.rows(source)
        for _, header in zip(range(HEADER_ROWS + 1), rows, strict=False):
            names = [str(header[at].value or "") if at in header else "" for at in range(max(header, default=-1) + 1)]
            headers.append(names)
            if columns := find_columns(names, options.fields):
                names = distinct(names)
                for cells in rows:
                    values = {name: cells[at].value if at in cells else None for at, name in enumerate(names)}
                    yield from (
                        (cells.get(column), values, field)
                        for column, field in {at: field for field, at in columns.items()}.items()
                    )


def _read(content: bytes, options: ReadOptions) -> Iterator[Block]:
    """A sheet that lacks a field is left as it is, but some sheet must have each."""
    workbook, headers = _Workbook(content), list[list[str]]()
    for sheet in workbook.sheets:
        for cell, row, field in workbook.chosen(workbook.text(sheet), options, headers):
            raw = cell.content if cell else None
            slot: Slot | None = _STRING.slot(raw, 0, len(raw)) if raw else None
            yield Block(raw or "", [cell_text(slot, row, field, options)])
    for field in options.fields or [""]:
        if not field or not any(find_columns(names, [field]) for names in headers):
            widest: list[str] = max(headers, key=len, default=[])
            raise unknown_field(field or None, widest)


def _write(content: bytes, options: ReadOptions, sources: Iterator[str], output: IO[bytes]) -> None:
    """A changed cell holds its own string, as a shared one may stand in other cells too."""
    workbook, sheets = _Workbook(content), {}
    for sheet in workbook.sheets:
        source, edits = workbook.text(sheet), []
        for cell, _, _ in workbook.chosen(source, options, []):
            if (new := next(sources)) and cell and new != cell.content:
                opening = re.sub(
                    r"""\st\s*=\s*(["']).*?\1""", ' t="inlineStr"', _opening(source, cell.element), count=1
                )
                prefix = "".join(re.findall(r"^<(\w+:)", opening))
                new = re.sub(r"<(/?)(?:\w+:)?(?=\w)", rf"<\1{prefix}", new)
                edits.append(
                    Edit(cell.element.start, cell.element.end, f"{opening}<{prefix}is>{new}</{prefix}is></{prefix}c>")
                )
        if edits:
            sheets[sheet] = apply_edits(source, edits).encode()
    for _ in sources:  # The reader's last check.
        pass
    with zipfile.ZipFile(output, "w") as archive:
        for entry in workbook.archive.infolist():
            part = sheets.get(entry.filename) or workbook.part(entry.filename)
            archive.writestr(copy.copy(entry), part)


XLSX = BinaryReader(_read, _write)
