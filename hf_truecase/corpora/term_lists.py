"""A user's known names with their types, from a JSON object or from a table of two columns."""

import csv
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path

import regex

from ..errors import InputError, LineError, located
from ..storage.reading import read_json_object, read_lines

_SEPARATORS = "\t;|,=:"
_TERM_HEADERS = {"term", "terms", "name", "names", "text", "word", "words", "phrase", "pattern"}
_TYPE_HEADERS = {"type", "types", "label", "labels", "tag", "category", "entity_group", "entity_type", "entity type"}
_TYPE = regex.compile(r"[^\W\d][\w-]*")
_HEADER_LINES = 20


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _filled(line: str, separator: str) -> list[str]:
    return list(filter(None, _cells(line, separator)))


def _header(lines: list[tuple[int, str]], separator: str) -> tuple[int, int, int] | None:
    """The index of its line, and the columns of the term and the type."""
    for index, (_, line) in enumerate(lines[:_HEADER_LINES]):
        names = [cell.casefold() for cell in _cells(line, separator)]
        term = [column for column, name in enumerate(names) if name in _TERM_HEADERS]
        kind = [column for column, name in enumerate(names) if name in _TYPE_HEADERS]
        if term and kind:
            return index, term[0], kind[0]
    return None


def _find_separator(lines: list[tuple[int, str]]) -> str:
    """The one that gives a header, or else the most rows that end in a type."""
    fitting_rows: Counter[str] = Counter()
    for separator in _SEPARATORS:
        if _header(lines, separator):
            return separator
        for _, line in lines:
            cells = _filled(line, separator)
            if len(cells) > 1 and _TYPE.fullmatch(cells[-1]):
                fitting_rows[separator] += 1
    return max(_SEPARATORS, key=fitting_rows.__getitem__)


def _rows(lines: list[tuple[int, str]]) -> Iterator[tuple[int, str, str]]:
    separator = _find_separator(lines)
    header = _header(lines, separator)
    if header:
        lines = lines[header[0] + 1 :]
    for number, line in lines:
        filled = _filled(line, separator)
        if not filled:
            continue
        if header:
            cells = _cells(line, separator) + [""] * max(header[1:])
            filled = [cells[header[1]], cells[header[2]]]
        if len(filled) != 2 or not filled[0] or not _TYPE.fullmatch(filled[1]):
            form = "a term and its type, such as zyrtec,PRODUCT; put a term that holds the separator in quotes"
            raise LineError(number, f"expected {form}")
        yield number, filled[0], unicodedata.normalize("NFKC", filled[1])


def read_typed_terms(path: str | Path) -> dict[str, str]:
    """Types come in capitals, however they were typed."""
    lines = [(number, line) for number, line in enumerate(read_lines(path), 1) if line.strip()]
    lines = list(dropwhile(lambda entry: entry[1].lower().startswith(("sep=", "# ")), lines))
    if lines and lines[0][1].lstrip().startswith("{"):
        return {term: kind.upper() if isinstance(kind, str) else kind for term, kind in read_json_object(path).items()}
    types: dict[str, str] = {}
    try:
        for number, term, kind in _rows(lines):
            if types.setdefault(term.lower(), kind.upper()) != kind.upper():
                raise LineError(number, f"{term} is {kind.upper()} here, but {types[term.lower()]} above")
    except InputError as error:
        raise located(error, path) from None
    except csv.Error as error:
        raise InputError(f"{path}: {error}") from None
    return types
