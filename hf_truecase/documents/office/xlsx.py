"""Excel workbooks. The chosen cells are rewritten in the sheets' own XML.

A spreadsheet library would write the whole workbook anew, without its charts and the stored results of its formulas.
"""

from collections.abc import Iterator
from typing import IO

from ...text.edits import Edit, apply_edits
from ..base import BinaryReader, ReadOptions, distinct, field_text
from ..blocks import Block
from . import sheets
from .parts import unpack
from .workbook import STRING, Cell, Workbook, with_own_string


def _chosen_cells(
    workbook: Workbook, sheet: str, options: ReadOptions
) -> Iterator[tuple[Cell | None, dict[str, object], str]]:
    """Each cell under a field's name, with its row's values and its field."""
    rows = workbook.rows(*workbook.package.xml(sheet))
    header = workbook.find_header(rows, options.fields)
    if header is None:
        return
    names = dict(zip(header.names, distinct(header.names.values()), strict=True))
    fixed = workbook.table_labels(sheet, rows)
    for _, cells in rows[header.position + 1 :]:
        values: dict[str, object] = dict.fromkeys(names.values())
        for column, cell in cells.items():
            if column in names:
                values[names[column]] = cell.value
        for column, field in header.chosen.items():
            if column not in cells or cells[column].element.start not in fixed:
                yield cells.get(column), values, field


def _read(content: bytes, options: ReadOptions) -> Iterator[Block]:
    workbook = Workbook(content)
    if options.every_string:
        yield from sheets.read(workbook, options)
        return
    for sheet in workbook.sheets:
        for cell, row, field in _chosen_cells(workbook, sheet, options):
            raw = cell.content if cell else None
            slot = STRING.slot(raw, 0, len(raw)) if raw else None
            yield Block(raw or "", [field_text(slot, row, field, options)])
    workbook.check_fields(options.fields)


def _write(content: bytes, options: ReadOptions, sources: Iterator[str], output: IO[bytes]) -> None:
    workbook = Workbook(content)
    if options.every_string:
        sheets.write(workbook, sources, output)
        return
    changed = {}
    for sheet in workbook.sheets:
        source = workbook.package.text(sheet)
        edits = []
        for cell, _, _ in _chosen_cells(workbook, sheet, options):
            new = next(sources)
            if cell and new and new != cell.content:
                element = cell.element
                edits.append(
                    Edit(element.start, element.end, with_own_string(source[element.start : element.inner_start], new))
                )
        if edits:
            changed[sheet] = apply_edits(source, edits)
    for _ in sources:  # The reader's last check.
        pass
    workbook.package.write(output, changed)


XLSX = BinaryReader(_read, _write, unpack)
