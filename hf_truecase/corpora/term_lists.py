"""A user's terms with their types or replacements, from a JSON object or from a table of two columns."""

import csv
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

import regex

from ..errors import InputError, LineError, located
from ..storage.reading import read_json_object, read_lines

_SEPARATORS = "\t;|,=:"
_HEADER_LINES = 20

_Lines = list[tuple[int, str]]  # Each with its number.


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _filled(line: str, separator: str) -> list[str]:
    return list(filter(None, _cells(line, separator)))


class _Columns(NamedTuple):
    """What the two columns of a list hold.

    Attributes:
        first_headers: The names, in lower case, that the first column may have.
        second_headers: Those of the second.
        second: What a cell of the second column must match.
        form: Describes a row, for a message.
    """

    first_headers: set[str]
    second_headers: set[str]
    second: regex.Pattern[str]
    form: str


_TERM_HEADERS = {"term", "terms", "name", "names", "text", "word", "words", "phrase", "pattern"}
_TYPED_TERMS = _Columns(
    _TERM_HEADERS,
    {"type", "types", "label", "labels", "tag", "category", "entity_group", "entity_type", "entity type"},
    regex.compile(r"[^\W\d][\w-]*"),
    "a term and its type, such as zyrtec,PRODUCT",
)
_REPLACEMENTS = _Columns(
    _TERM_HEADERS | {"from", "find", "heard", "misheard", "old", "original", "wrong", "source", "search"},
    {"to", "replace", "replacement", "replace with", "with", "spelling", "new", "right", "correct", "target"},
    regex.compile(r".*"),
    "a phrase and its replacement, such as cooper netties,Kubernetes",
)


def _header(lines: _Lines, separator: str, columns: _Columns) -> tuple[int, int, int] | None:
    """Return the index of the header's line, and the positions of the two columns."""
    for index, (_, line) in enumerate(lines[:_HEADER_LINES]):
        names = [cell.casefold() for cell in _cells(line, separator)]
        first = [column for column, name in enumerate(names) if name in columns.first_headers]
        second = [column for column, name in enumerate(names) if name in columns.second_headers]
        if first and second:
            return index, first[0], second[0]
    return None


def _pair(line: str, separator: str, columns: _Columns) -> list[str] | None:
    """Return the two cells of a row. The second may be empty only if the separator is there."""
    cells = _filled(line, separator)
    if len(cells) == 1 and len(_cells(line, separator)) > 1 and _cells(line, separator)[0]:
        cells.append("")
    return cells if len(cells) == 2 and columns.second.fullmatch(cells[1]) else None


def _find_separator(lines: _Lines, columns: _Columns) -> str:
    """Return the separator that gives a header, or else the most rows of the right form."""
    fitting_rows: Counter[str] = Counter()
    for separator in _SEPARATORS:
        if _header(lines, separator, columns):
            return separator
        fitting_rows[separator] = sum(_pair(line, separator, columns) is not None for _, line in lines)
    return max(_SEPARATORS, key=fitting_rows.__getitem__)


def _rows(lines: _Lines, columns: _Columns) -> Iterator[tuple[int, str, str]]:
    separator = _find_separator(lines, columns)
    header = _header(lines, separator, columns)
    for number, line in lines[header[0] + 1 :] if header else lines:
        if not _filled(line, separator):
            continue
        pair = _pair(line, separator, columns)
        if header:
            cells = _cells(line, separator) + [""] * max(header[1:])
            pair = [cells[header[1]], cells[header[2]]]
        if not (pair and pair[0] and columns.second.fullmatch(pair[1])):
            raise LineError(number, f"expected {columns.form}; put a term that holds the separator in quotes")
        yield number, pair[0], pair[1]


def _read_pairs(path: str | Path, columns: _Columns, normalise: Callable[[str], str]) -> dict[str, str]:
    lines = [(number, line) for number, line in enumerate(read_lines(path), 1) if line.strip()]
    lines = list(dropwhile(lambda entry: entry[1].lower().startswith(("sep=", "# ")), lines))
    if lines and lines[0][1].lstrip().startswith("{"):
        return {term: normalise(own) if isinstance(own, str) else own for term, own in read_json_object(path).items()}
    pairs: dict[str, str] = {}
    try:
        for number, term, value in _rows(lines, columns):
            if pairs.setdefault(term.lower(), normalise(value)) != normalise(value):
                raise LineError(number, f"{term} is {normalise(value)} here, but {pairs[term.lower()]} above")
    except InputError as error:
        raise located(error, path) from None
    except csv.Error as error:
        raise InputError(f"{path}: {error}") from None
    return pairs


def read_typed_terms(path: str | Path) -> dict[str, str]:
    """Read names with their types. The types come in capitals, however they were typed."""
    return _read_pairs(path, _TYPED_TERMS, lambda kind: unicodedata.normalize("NFKC", kind).upper())


def read_replacements(path: str | Path) -> dict[str, str]:
    """Read phrases with their replacements, which may be empty."""
    return _read_pairs(path, _REPLACEMENTS, str)
