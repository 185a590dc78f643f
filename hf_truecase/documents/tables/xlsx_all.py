"""Every part of a workbook, for redaction. A part that cannot be rewritten is refused."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO

from ...errors import InputError
from ...text.edits import Edit, Role, apply_edits
from ..base import HEADER_ROWS
from ..blocks import Block, Slot, Syntax, Text
from ..located_xml import Element, parse_xml
from ..strings import cell_texts, looks_like_header, markup_text, string_text
from ..xml_strings import CONTENT, comment_slots, content_slots
from .office_package import Package, relationships_name
from .workbook import (
    PHONETIC_READING,
    STRING,
    Cell,
    Header,
    Row,
    Workbook,
    header_of,
    inner_xml,
    retyped,
    with_own_string,
)
from .xlsx_strings import element_texts, formula_texts

_CONTENT_TYPES = "[Content_Types].xml"
# By the type of the relationship that leads to each.
_READ_PARTS = frozenset(
    {"officeDocument", "worksheet", "chartsheet", "sharedStrings", "styles", "theme", "themeOverride", "calcChain"}
    | {"table", "comments", "threadedComment", "person", "vmlDrawing", "drawing", "sheetMetadata", "ctrlProp"}
    | {"chart", "chartEx", "chartStyle", "chartColorStyle", "chartUserShapes", "classificationlabels"}
    | {"core-properties", "extended-properties", "extendedProperties", "custom-properties", "customProperties"}
)
# A picture of the first sheet, and a printer driver's private data. Excel makes both anew.
_DROPPED_PARTS = frozenset({"thumbnail", "printerSettings"})
_REFUSED_PARTS = {
    "pivotCacheDefinition": "a pivot cache",
    "pivotCacheRecords": "a pivot cache",
    "pivotTable": "a pivot table",
    "oleObject": "an embedded object",
    "package": "an embedded object",
    "image": "a picture",
    "vbaProject": "a macro",
    "externalLink": "a copy of another workbook's cells",
}
_ROWS_IN_A_SHEET = 2**24


def _sort_parts(package: Package) -> tuple[list[str], set[str]]:
    """The parts to read, and those to drop."""
    read = [name for name in [package.find(_CONTENT_TYPES)] if name]
    dropped = set()
    waiting = [""]
    while waiting:
        part = waiting.pop()
        read += filter(None, [package.find(relationships_name(part))])
        for _, kind, name in package.relationships(part):
            if kind in _DROPPED_PARTS:
                dropped.add(name)
            elif kind not in _READ_PARTS:
                raise InputError(f"its part {name} is {_REFUSED_PARTS.get(kind, 'unknown')}, and cannot be redacted")
            elif name not in read:
                read.append(name)
                waiting.append(name)
    for name in set(package.names) - dropped - set(read):
        raise InputError(f"its part {name} is unknown, and cannot be redacted")
    return read, dropped


@dataclass
class _WholeCell(Syntax):
    """Writes a cell's element anew, as a changed one may need another type."""

    cell: Cell

    def write(self, raw: str, text: str, edits: Sequence[Edit], inner: Sequence[Edit] = ()) -> str:
        element, content, _ = self.cell
        opening_tag = raw[: element.inner_start - element.start]
        if content is not None:
            new = re.sub(f"(?s){PHONETIC_READING}", "", STRING.write(content, text, edits))
            return with_own_string(opening_tag, new)
        value = CONTENT.escape(apply_edits(text, edits))
        parts = {child.name: child for child in element.children}
        if "f" not in parts:
            return with_own_string(opening_tag, f"<t>{value}</t>")
        prefix = "".join(re.findall(r"^<(\w+:)", opening_tag))
        result = parts.get("v") or parts["is"]
        own = [Edit(0, len(opening_tag), retyped(opening_tag, "str"))]
        own.append(Edit(result.start - element.start, result.end - element.start, f"<{prefix}v>{value}</{prefix}v>"))
        return apply_edits(raw, [*own, *inner])


def _guess_header(rows: Sequence[Row]) -> Header | None:
    """Without a field to look for: the first of the widest rows near the top, if it holds names."""
    headers = [header_of(rows, position) for position in range(min(HEADER_ROWS + 1, len(rows)))]
    widest = max(headers, key=lambda header: len(header.names), default=None)
    if widest and len(rows) > widest.position + 1 and looks_like_header(list(widest.names.values())):
        return widest
    return None


class _Sheet:
    def __init__(self, workbook: Workbook, name: str, source: str, root: Element, fields: Sequence[str]) -> None:
        self._source, self._has_fields = source, bool(fields)
        self._rows = workbook.rows(source, root)
        self._first_row = workbook.sheets.index(name) * _ROWS_IN_A_SHEET
        self._header = (workbook.find_header(self._rows, fields) if fields else None) or _guess_header(self._rows)
        self._table_labels = workbook.table_labels(name, self._rows)

    def texts(self, own_words: set[str]) -> Iterator[Text]:
        header = self._header or Header(-1, {}, {})
        names = dict(header.names)
        for position, row in enumerate(self._rows):
            number = self._first_row + position
            for column, cell in row.cells.items():
                element = cell.element
                slot = Slot(element.start, element.end, cell.text, _WholeCell(cell))
                formulas = [child for child in element.children if child.name == "f"]
                for formula in formulas:
                    for stored in content_slots(self._source, formula):
                        yield from formula_texts(self._source, stored, own_words, number)
                if element.attributes.get("t") in ("b", "e"):
                    continue
                if position == header.position or (element.start in self._table_labels and cell.content):
                    names[column] = cell.text
                    yield string_text(slot, Role.KEY)
                elif position < header.position:
                    yield string_text(slot, Role.PROSE)
                else:
                    # A formula's stored result may be a copy of a chosen cell.
                    is_left_out = self._has_fields and column not in header.chosen and not formulas
                    label = names.get(column) or re.sub(r"\d", "", element.attributes.get("r", ""))
                    yield from cell_texts(slot, label, number, is_left_out)


def read(workbook: Workbook, fields: Sequence[str]) -> Iterator[Block]:
    """A block for each part. Shared strings are read in the cells that show them."""
    for name in _sort_parts(workbook.package)[0]:
        source, root = workbook.package.xml(name)
        own_words = {"xml version encoding UTF-8 standalone", "c r s t v is row si"}
        texts = [string_text(slot) for slot in comment_slots(source)]
        if name in workbook.shared_parts:
            list(element_texts(source, root, own_words))
            texts = []
        else:
            texts += element_texts(source, root, own_words)
        if name in workbook.sheets:
            texts += _Sheet(workbook, name, source, root, fields).texts(own_words)
        yield Block(source, [*texts, markup_text(own_words)])
    if fields:
        workbook.check_fields(fields)


def _without_unused_strings(shared: str, sheets: Sequence[str]) -> str:
    """An unused string is emptied and not removed, so that the others keep their numbers."""
    used: set[int] = set()
    for source in sheets:
        for cell in parse_xml(source).find_all("c"):
            if cell.attributes.get("t") == "s":
                used.update(int(inner_xml(source, value).strip() or -1) for value in cell.find_all("v"))
    edits = []
    for index, item in enumerate(parse_xml(shared).find_all("si")):
        if index not in used:
            prefix = "".join(re.findall(r"^<(\w+:)", shared[item.start : item.inner_start]))
            edits.append(Edit(item.start, item.end, f"<{prefix}si><{prefix}t/></{prefix}si>"))
    return apply_edits(shared, edits)


def _forget_parts(package: Package, parts: dict[str, str], dropped: set[str]) -> None:
    """Take out all that refers to the dropped parts."""

    def remove(name: str | None, attribute: str, values: set[str]) -> None:
        if name and values:
            found = [child for child in parse_xml(parts[name]).children if child.attributes.get(attribute) in values]
            parts[name] = apply_edits(parts[name], [Edit(child.start, child.end, "") for child in found])

    remove(package.find(_CONTENT_TYPES), "PartName", {f"/{name}" for name in dropped})
    for name in ["", *parts]:
        ids = {found.id for found in package.relationships(name) if found.part in dropped}
        remove(package.find(relationships_name(name)), "Id", ids)
        for found in ids if name else ():
            parts[name] = re.sub(rf"""\s\w+:id=(["']){re.escape(found)}\1""", "", parts[name])


def write(workbook: Workbook, sources: Iterator[str], output: IO[bytes]) -> None:
    """The workbook again, from the rewritten source of each part."""
    names, dropped = _sort_parts(workbook.package)
    parts = dict(zip(names, sources, strict=True))
    for name in workbook.shared_parts:
        parts[name] = _without_unused_strings(parts[name], [parts[sheet] for sheet in workbook.sheets])
    _forget_parts(workbook.package, parts, dropped)
    workbook.package.write(output, parts, keeps_others=False)


def unpack(content: bytes) -> Iterator[tuple[str, str]]:
    """The text of each part of a written workbook, with its name."""
    package = Package(content)
    for name in package.names:
        yield f"its part {name}", package.text(name)
