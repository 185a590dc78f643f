"""Every cell and part of a workbook, for redaction."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO

from ...errors import InputError
from ...text.edits import Edit, Role, apply_edits
from ..base import HEADER_ROWS, ReadOptions
from ..blocks import Block, Slot, Syntax, Text
from ..located_xml import Element, parse_xml
from ..strings import markup_text, string_text
from ..tables.grid import Grid, find_header, header_text
from ..xml_strings import CONTENT, comment_slots, content_slots
from .parts import sort_parts, write_redacted
from .strings import element_texts, formula_texts
from .workbook import (
    PHONETIC_READING,
    STRING,
    Cell,
    Header,
    Workbook,
    header_of,
    inner_xml,
    retyped,
    with_own_string,
)

_ROWS_IN_A_SHEET = 2**24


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


class _Sheet:
    def __init__(self, workbook: Workbook, name: str, source: str, root: Element, options: ReadOptions) -> None:
        self._source, self._rows, self._index = source, workbook.rows(source, root), workbook.sheets.index(name)
        contents = [{column: cell.text for column, cell in row.cells.items()} for row in self._rows[: 2 * HEADER_ROWS]]
        header = workbook.find_header(self._rows, options.fields) if options.fields else None
        if header is None:
            position = find_header(contents)
            header = Header(-1, {}, {}) if position is None else header_of(self._rows, position)
        self._header, self._chosen = header, list(header.chosen) if options.fields else None
        self._table_labels = workbook.table_labels(name, self._rows)
        self.grid = Grid(name, header.names, contents[header.position + 1 :], options.group_by)

    def texts(self, own_words: set[str]) -> Iterator[Text]:
        for position, row in enumerate(self._rows):
            slots, chosen = {}, None if self._chosen is None else list(self._chosen)
            for column, cell in row.cells.items():
                element = cell.element
                slot = Slot(element.start, element.end, cell.text, _WholeCell(cell))
                for formula in element.find_all("f"):
                    if chosen is not None:  # A formula's stored result may be a copy of a chosen cell.
                        chosen.append(column)
                    for stored in content_slots(self._source, formula):
                        yield from formula_texts(self._source, stored, own_words)
                if element.attributes.get("t") in ("b", "e"):
                    continue
                if element.start in self._table_labels and cell.content:
                    yield string_text(slot, Role.KEY)
                elif position == self._header.position:
                    yield header_text(slot)
                elif position < self._header.position:
                    yield string_text(slot, Role.PROSE)
                else:
                    slots[column] = slot
            for text in self.grid.texts(row.number, slots, chosen):
                if isinstance(text.document, int):
                    text.document += self._index * _ROWS_IN_A_SHEET
                text.place = f"sheet {self._index + 1}, {text.place}"
                yield text


def read(workbook: Workbook, options: ReadOptions) -> Iterator[Block]:
    """A block for each part. Shared strings are read in the cells that show them."""
    has_group = not options.group_by
    for name in sort_parts(workbook.package)[0]:
        source, root = workbook.package.xml(name)
        own_words = {"xml version encoding UTF-8 standalone", "c r s t v is row si"}
        texts = [string_text(slot) for slot in comment_slots(source)]
        if name in workbook.shared_parts:
            list(element_texts(source, root, own_words))
            texts = []
        else:
            texts += element_texts(source, root, own_words)
        if name in workbook.sheets:
            sheet = _Sheet(workbook, name, source, root, options)
            texts += sheet.texts(own_words)
            has_group |= sheet.grid.group_column is not None
        for text in texts:
            text.place = text.place or f"part {name}"
        yield Block(source, [*texts, markup_text(own_words)])
    if options.fields:
        workbook.check_fields(options.fields)
    if not has_group:
        raise InputError(f"no sheet has a field that is named {options.group_by!r}")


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


def write(workbook: Workbook, sources: Iterator[str], output: IO[bytes]) -> None:
    """The workbook again, from the rewritten source of each part."""
    parts = dict(zip(sort_parts(workbook.package)[0], sources, strict=True))
    for name in workbook.shared_parts:
        parts[name] = _without_unused_strings(parts[name], [parts[sheet] for sheet in workbook.sheets])
    write_redacted(workbook.package, parts, output)
