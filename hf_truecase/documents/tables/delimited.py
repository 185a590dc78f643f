"""CSV and TSV. Python's `csv` module does not say where a cell is stored, which is what keeping every byte needs."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from ...errors import LineError
from ...storage.reading import without_line_end
from ...text.edits import Edit, Role
from ..base import (
    HEADER_ROWS,
    Document,
    Reader,
    ReadOptions,
    distinct,
    field_text,
    find_columns,
    join_rows,
    require_columns,
    unknown_field,
)
from ..blocks import ONE_LINE, Block, Segment, Slot, Syntax, Text
from ..entries import Entries, line_entries
from ..strings import string_text
from .grid import Grid, header_text, is_header

_DELIMITERS, _NO_DELIMITER = "\t,;|", "\0"
_WHISPER_HEADER = re.compile(r"start\tend\ttext\s*")
_EXCEL_DELIMITER = re.compile(r'"?sep=(.)"?\s*')
_QUOTED = re.compile(r' *"((?:[^"]++|"")*+)(")? *')
_MAX_CELL_LINES = 100_000
_WIDEST_HEADER, _LONGEST_HEADER = 1000, 100_000
_COLUMN_NAME = re.compile(r"[^\W\d][\w./#%()-]*(?: [\w./#%()-]+){0,2}(?<!\.)")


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
        is_safe = all(needs_quotes.isdisjoint(edit.text) for edit in edits)
        return stored if is_safe else f'"{_QUOTED_CELL.escape(stored)}"'


_QUOTED_CELL = _QuotedCell()


def _split(source: str, delimiter: str, quoting: bool = True) -> tuple[list[Slot], bool]:
    """The whole cells of a row, and whether it ends inside quotes. A quote that does not wrap its cell is text."""
    content, bare = without_line_end(source), _BareCell(delimiter)
    cells: list[Slot] = []
    position = 0
    while position <= len(content):
        quoted = _QUOTED.match(content, position) if quoting else None
        if quoted and not quoted[2]:
            return cells, True
        if quoted and content[quoted.end() : quoted.end() + 1] in ("", delimiter):
            end = quoted.end()
            cells.append(_QUOTED_CELL.slot(content, *quoted.span(1)))
        else:
            end = content.find(delimiter, position)
            if end < 0:
                end = len(content)
            cells.append(Slot(position, end, content[position:end], bare))
        position = end + 1
    return cells, False


class _Rows:
    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = enumerate(lines, 1)
        self._unread: deque[tuple[int, str]] = deque()
        self._unclosed_to = 0  # No line before this one closes a quote, so none need be searched again.

    def next_line(self) -> tuple[int, str] | None:
        return self._unread.popleft() if self._unread else next(self._lines, None)

    def quoted_row(self, number: int, line: str, delimiter: str, width: int) -> tuple[_Row | None, int]:
        """The row that starts with `line` if its quotes close, and how many more lines it has. None is used up."""
        extra: list[tuple[int, str]] = []
        source = line
        cells, is_open = _split(line, delimiter)
        is_valid, has_closed = True, False
        while is_open and is_valid and number >= self._unclosed_to and len(extra) < _MAX_CELL_LINES:
            more = self.next_line()
            if not more:
                break
            extra.append(more)
            if '"' in more[1].replace('""', ""):
                source, has_closed = "".join([line, *(text for _, text in extra)]), True
                cells, is_open = _split(source, delimiter)
                # An unquoted cell over several lines means that the opening quote was text.
                is_valid = not any(cell.syntax is not _QUOTED_CELL and re.search("[\r\n]", cell.text) for cell in cells)
                is_valid &= not is_open or len(cells) < width
        if extra and not has_closed:
            self._unclosed_to = extra[-1][0]
        self._unread.extendleft(reversed(extra))
        if is_open or not is_valid:
            return None, len(extra)
        return _Row(number, source, cells), len(extra)

    def finish_row(self, number: int, line: str, delimiter: str, width: int) -> _Row:
        """A file without quoting, as many TSVs are, may have a cell that starts with a quotation mark."""
        row, more_lines = self.quoted_row(number, line, delimiter, width)
        if row and not more_lines:
            return row
        literal = _split(line, delimiter, quoting=False)[0]
        # Lines that are each a whole row of a TSV are rows, even if the quotes of two of them could pair up.
        following = (text for _, text in islice(self._unread, more_lines) if text.strip())
        are_rows = delimiter == "\t" and all(text.count("\t") == width - 1 for text in following)
        is_doubtful = delimiter == "\t" if row is None else are_rows or len(row.cells) != width
        if is_doubtful and len(literal) == width:
            return _Row(number, line, literal)
        if row is None:
            raise LineError(number, "a quoted cell is never closed")
        for _ in range(more_lines):
            self.next_line()
        return row

    def best_delimiter(self, number: int, line: str, fields: Sequence[str], candidates: str) -> str:
        def fit(delimiter: str) -> tuple[int, int]:
            row, _ = self.quoted_row(number, line, delimiter, _WIDEST_HEADER)
            names = [cell.text for cell in (row.cells if row else _split(line, delimiter, quoting=False)[0])]
            return len(find_columns(names, fields)), len(names)

        best = max(candidates, key=fit)
        # A lone column has no delimiter, so its commas are text.
        return best if fit(best)[1] > 1 else _NO_DELIMITER


def _read_header(rows: _Rows, fields: Sequence[str]) -> tuple[str, list[str], str]:
    """All up to the header's end, its names and the delimiter. A title or comments may stand above it."""
    above, candidates, first_names = "", _DELIMITERS, None
    for numbered in iter(rows.next_line, None):
        if first_names and numbered[0] > HEADER_ROWS:
            break
        declared = _EXCEL_DELIMITER.fullmatch(numbered[1])
        if declared:
            above, candidates = above + numbered[1], declared[1]
            continue
        delimiter = rows.best_delimiter(*numbered, fields, candidates)
        header = rows.finish_row(*numbered, delimiter, _WIDEST_HEADER)
        above, names = above + header.source, [cell.text for cell in header.cells]
        # Below a row as wide as itself, a row that holds the name is data.
        if (first_names is None or len(names) > sum(map(bool, first_names))) and find_columns(names, fields):
            return above, names, delimiter
        if first_names is None and header.source.strip() and not header.source.startswith("#"):
            first_names = names
    if first_names:
        raise unknown_field(next(iter(fields), None), first_names)
    return above, [], _NO_DELIMITER


def _check_width(row: _Row, delimiter: str, width: int) -> None:
    if any(cell.text.strip() for cell in row.cells[width:]):
        cause = f"{len(row.cells)} cells under a header of {width}; is a cell with {delimiter!r} unquoted?"
        raise LineError(row.number, cause)


def _find_layout(document: Document) -> tuple[str, int, int | None]:
    """Without a field to look for: the delimiter, the width, and which of the filled lines is the header, if any."""
    lines = [line[:_LONGEST_HEADER] for line in map(document.line, range(HEADER_ROWS + 1)) if line]
    declared = _EXCEL_DELIMITER.fullmatch(document.line())
    best = (0, 1, _NO_DELIMITER)  # How many lines have the commonest width, that width, and the delimiter.
    for delimiter in declared[1] if declared else _DELIMITERS:
        widths = Counter(len(_split(line, delimiter)[0]) for line in lines)
        for width, count in widths.items():
            if width > 1:
                best = max(best, (count, width, delimiter))
    _, width, delimiter = best
    rows = [dict(enumerate(cell.text for cell in _split(line, delimiter)[0])) for line in lines]
    for index, line in enumerate(lines):
        cells = list(rows[index].values())
        if len(cells) >= width and 2 * sum(map(bool, cells)) > width - (index == 0) and not (declared and index == 0):
            if is_header(rows[index], rows[index + 1 :]):
                return delimiter, len(cells), index
            # Under a lone name, lines with commas are the sentences of one column.
            if index and is_header({0: lines[0]}, ()) and len(lines[0].split()) == 1 and ", " in line:
                return _NO_DELIMITER, 1, 0
            break
    return delimiter, width, None


def _header_block(source: str, delimiter: str, names: Sequence[str]) -> Block:
    """All down to the header's end. Its names are keys, and a title above them is prose."""
    rows = _Rows(re.findall(r"[^\r\n]*+(?:\r\n|\r|\n)|[^\r\n]+", source))
    texts = []
    offset = 0
    for numbered in iter(rows.next_line, None):
        row = rows.finish_row(*numbered, delimiter, _WIDEST_HEADER)
        are_names = [cell.text for cell in row.cells] == list(names)
        if not _EXCEL_DELIMITER.fullmatch(row.source):
            for cell in row.cells:
                slot = cell._replace(start=cell.start + offset, end=cell.end + offset)
                texts.append(header_text(slot) if are_names else string_text(slot, Role.PROSE))
        offset += len(row.source)
    return Block(source, texts)


def _open_table(document: Document) -> tuple[_Rows, str, list[str], str, int]:
    """Read down to the end of the header. Returns the rest, what was read, the names, the delimiter and the width."""
    if document.options.fields or not document.options.every_string:
        rows = _Rows(document)
        above, names, delimiter = _read_header(rows, document.options.fields)
        return rows, above, names, delimiter, len(names)
    delimiter, width, header_index = _find_layout(document)
    rows, above, names, filled = _Rows(document), "", [], 0
    while header_index is not None and filled <= header_index and (numbered := rows.next_line()):
        above += numbered[1]
        filled += bool(numbered[1].strip())
        names = [cell.text for cell in _split(numbered[1], delimiter)[0]]
    return rows, above, names, delimiter, width


def _body(rows: _Rows, delimiter: str, width: int, checks_width: bool) -> Iterator[_Row]:
    for numbered in iter(rows.next_line, None):
        row = rows.finish_row(*numbered, delimiter, width)
        if checks_width:
            _check_width(row, delimiter, width)
        yield row


def _chosen_texts(row: _Row, names: Sequence[str], columns: dict[int, str], options: ReadOptions) -> list[Text]:
    if not row.source.strip():
        return []
    cells, fields = dict(enumerate(row.cells)), dict(zip(names, (cell.text for cell in row.cells), strict=False))
    return [field_text(cells.get(column), fields, field, options) for column, field in columns.items()]


def _read_rows(document: Document) -> Iterator[Block]:
    options = document.options
    rows, above, names, delimiter, width = _open_table(document)
    has_fields = bool(options.fields) or not options.every_string
    columns = require_columns(names, options.fields) if names and has_fields else {}
    body = _body(rows, delimiter, width, has_fields)
    if not options.every_string:
        yield Block(above)
        names = distinct(names)
        yield from (Block(row.source, _chosen_texts(row, names, columns, options)) for row in body)
        return
    yield _header_block(above, delimiter, names)
    top = list(islice(body, HEADER_ROWS))
    sample = [dict(enumerate(cell.text for cell in row.cells)) for row in top]
    grid = Grid("", dict(enumerate(names)), sample, options.group_by)
    grid.require_group(options.group_by)
    for row in chain(top, body):
        yield Block(
            row.source, grid.texts(row.number, dict(enumerate(row.cells)), list(columns) if has_fields else None)
        )


def _is_table(document: Document) -> bool:
    """Without `--field`, by a first line of short names and a second line of as many cells."""
    if document.options.fields or document.options.group_by or _EXCEL_DELIMITER.fullmatch(first := document.line()):
        return True
    for delimiter in _DELIMITERS:
        names = [cell.text for cell in _split(first[:_LONGEST_HEADER], delimiter)[0]]
        if len(names) > 1 and all(map(_COLUMN_NAME.fullmatch, names[1:])) and _COLUMN_NAME.fullmatch(names[0] or "id"):
            cells, is_open = _split(document.line(1), delimiter)
            return len(cells) == len(names) or (is_open and 0 < len(cells) < len(names))
    return False


def _whisper_seconds(time: str) -> float:
    return float(time) if "." in time else int(time) / 1000


def _read_whisper(document: Document) -> Iterator[Block]:
    """Whisper writes no quoting, and counts milliseconds."""
    lines, segments, offset = document.whole(), [], 0
    for number, line in enumerate(lines, 1):
        content = without_line_end(line)
        if content.strip() and not _WHISPER_HEADER.fullmatch(content):
            start, end, text, *_ = [*content.split("\t", 2), "", ""]
            try:
                times = _whisper_seconds(start), _whisper_seconds(end)
            except (ValueError, OverflowError):
                raise LineError(number, "expected a start, an end and the text, with tabs between them") from None
            slot = Slot(offset + len(content) - len(text), offset + len(content), text, ONE_LINE)
            segments.append(Segment([slot], times=times))
        offset += len(line)
    layout = Entries(partial(line_entries, lines, re.compile(r"[^\t]*\t([^\t]*)")))
    yield Block("".join(lines), [Text(segments, layout=layout)])


def _is_whisper(document: Document) -> bool:
    return bool(_WHISPER_HEADER.fullmatch(document.line())) and document.options.fields in ((), ("text",))


WHISPER_TSV = Reader(_read_whisper, _is_whisper)
TABLE = Reader(lambda document: join_rows(_read_rows(document), document.options), _is_table)
