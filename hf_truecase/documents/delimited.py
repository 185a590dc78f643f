"""CSV and TSV. Python's `csv` module does not say where a cell is stored, which is what keeping every byte needs."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..errors import LineError
from ..storage.reading import without_line_end
from ..text.edits import Edit
from .base import Document, Format, join_rows, unknown_field
from .blocks import Block, Segment, Slot, Syntax, Text

_DELIMITERS, _NO_DELIMITER = "\t,;|", "\0"
_WHISPER_HEADER = re.compile(r"start\tend\ttext\s*")
_EXCEL_DELIMITER = re.compile(r'"?sep=(.)"?\s*')
_QUOTED = re.compile(r' *"((?:[^"]++|"")*+)(")? *')
_MAX_CELL_LINES = 100_000
_MAX_LINES_BEFORE_HEADER = 20


class _Row(NamedTuple):
    number: int
    source: str
    cells: list[Slot]


class _QuotedCell(Syntax):
    special = re.compile('""')

    def decode(self, stored: str) -> str:
        return '"'

    def escape(self, text: str) -> str:
        return text.replace('"', '""')


@dataclass
class _BareCell(Syntax):
    delimiter: str

    def finish(self, stored: str, edits: Sequence[Edit]) -> str:
        """Other programs take a lone column for a table with commas."""
        needs_quotes = {"," if self.delimiter == _NO_DELIMITER else self.delimiter, *'"\r\n'}
        is_safe = not stored.startswith('"') and all(needs_quotes.isdisjoint(edit.text) for edit in edits)
        return stored if is_safe else f'"{_QUOTED_CELL.escape(stored)}"'


class _WhisperCell(Syntax):
    def escape(self, text: str) -> str:
        return re.sub(r"[\t\r\n]", " ", text)


_QUOTED_CELL = _QuotedCell()


def _split(source: str, delimiter: str, quoting: bool = True) -> list[Slot] | None:
    """The cells of a row, or None if it ends inside quotes. A quote that does not wrap its whole cell is text."""
    content = without_line_end(source)
    cells, position = [], 0
    while position <= len(content):
        quoted = _QUOTED.match(content, position) if quoting else None
        if quoted and not quoted[2]:
            return None
        if quoted and content[quoted.end() : quoted.end() + 1] in ("", delimiter):
            end = quoted.end()
            cells.append(_QUOTED_CELL.slot(content, *quoted.span(1)))
        else:
            end = found if (found := content.find(delimiter, position)) >= 0 else len(content)
            cells.append(Slot(position, end, content[position:end], _BareCell(delimiter)))
        position = end + 1
    return cells


class _Rows:
    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = enumerate(lines, 1)
        self._unread: deque[tuple[int, str]] = deque()

    def next_line(self) -> tuple[int, str] | None:
        return self._unread.popleft() if self._unread else next(self._lines, None)

    def finish_row(self, number: int, line: str, delimiter: str, width: int | None = None) -> _Row:
        """The row that starts with `line`. A quoted cell may run on over more lines."""
        extra: list[tuple[int, str]] = []
        source, cells = line, _split(line, delimiter)
        while cells is None and len(extra) < _MAX_CELL_LINES and (more := self.next_line()):
            extra.append(more)
            if '"' in more[1].replace('""', ""):
                source = "".join([line, *(text for _, text in extra)])
                cells = _split(source, delimiter)
        # An unquoted cell over several lines means that the opening quote was text.
        if cells and any(cell.syntax is not _QUOTED_CELL and re.search("[\r\n]", cell.text) for cell in cells):
            cells = None
        if cells and (not extra or width in (None, len(cells))):
            return _Row(number, source, cells)
        # A file without quoting, as many TSVs are, may have a cell that starts with a quotation mark.
        literal = _split(line, delimiter, quoting=False) or []
        if len(literal) == width and (delimiter == "\t" or cells):
            self._unread.extendleft(reversed(extra))
            return _Row(number, line, literal)
        if not cells:
            raise LineError(number, "a quoted cell is never closed")
        return _Row(number, source, cells)


def _column(names: list[str], field: str | None) -> int | None:
    for change in (str, str.strip, lambda name: name.strip().casefold()):
        if field is not None and change(field) in (changed := list(map(change, names))):
            return changed.index(change(field))
    return None


def _distinct(names: Iterable[str]) -> list[str]:
    """Names for a record, in which a repeated header would lose a cell."""
    distinct: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        while name in distinct:
            name = f"{name}_{position}"
        distinct[name] = None
    return list(distinct)


def _best_delimiter(line: str, field: str | None, candidates: str) -> str:
    def fit(delimiter: str) -> tuple[bool, int]:
        names = [cell.text for cell in _split(line, delimiter) or _split(line, delimiter, quoting=False) or ()]
        return _column(names, field) is not None, len(names)

    best = max(candidates, key=fit)
    # A lone column has no delimiter, so its commas are text.
    return best if fit(best)[1] > 1 else _NO_DELIMITER


def _read_rows(lines: Iterable[str], field: str | None) -> Iterator[Block]:
    """The header is the first row that names `field`; a title or comments may stand above it."""
    rows = _Rows(lines)
    above, candidates, first_names, column = "", _DELIMITERS, None, None
    while column is None:
        numbered = rows.next_line()
        if numbered is None or (first_names and numbered[0] > _MAX_LINES_BEFORE_HEADER):
            if first_names:
                raise unknown_field(field, first_names)
            yield Block(above)
            return
        if declared := _EXCEL_DELIMITER.fullmatch(numbered[1]):
            above, candidates = above + numbered[1], declared[1]
            continue
        delimiter = _best_delimiter(numbered[1], field, candidates)
        header = rows.finish_row(*numbered, delimiter)
        names = [cell.text for cell in header.cells]
        # Below a row as wide as itself, a row that holds the name is data.
        if first_names is None or len(names) > sum(map(bool, first_names)):
            column = _column(names, field)
        if first_names is None and header.source.strip() and not header.source.startswith("#"):
            first_names = names
        above += header.source
    yield Block(above)

    width, names = len(names), _distinct(names)
    while numbered := rows.next_line():
        number, source, cells = rows.finish_row(*numbered, delimiter, width)
        if any(cell.text.strip() for cell in cells[width:]):
            raise LineError(
                number, f"{len(cells)} cells under a header of {width}; is a cell with {delimiter!r} unquoted?"
            )
        fields = dict(zip(names, (cell.text for cell in cells), strict=False))
        yield Block(source, [Text([Segment(cells[column : column + 1], fields)])] if source.strip() else [])


def _read_whisper(document: Document) -> Iterator[Block]:
    """Whisper writes no quoting, and counts milliseconds."""
    lines, segments, offset = document.whole(), [], 0
    for number, line in enumerate(lines, 1):
        content = without_line_end(line)
        if content.strip() and not _WHISPER_HEADER.fullmatch(content):
            start, end, text, *_ = [*content.split("\t", 2), "", ""]
            try:
                times = tuple(float(time) if "." in time else int(time) / 1000 for time in (start, end))
            except (ValueError, OverflowError):
                raise LineError(number, "expected a start, an end and the text, with tabs between them") from None
            slot = Slot(offset + len(content) - len(text), offset + len(content), text, _WhisperCell())
            segments.append(Segment([slot], times=(times[0], times[1])))
        offset += len(line)
    yield Block("".join(lines), [Text(segments)])


def _is_whisper(document: Document) -> bool:
    return bool(_WHISPER_HEADER.fullmatch(document.line())) and document.options.field in (None, "text")


WHISPER_TSV = Format("whisper-tsv", (), _is_whisper, _read_whisper)
TABLE = Format(
    "table",
    (".csv", ".tsv"),
    lambda document: document.options.field,
    lambda document: join_rows(_read_rows(document, document.options.field), document.options),
)
