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
        term, kind = (
            [at for at, name in enumerate(names) if name in known] for known in (_TERM_HEADERS, _TYPE_HEADERS)
        )
        if term and kind:
            return index, term[0], kind[0]
    return None


def _rows(lines: list[tuple[int, str]]) -> Iterator[tuple[int, str, str]]:
    fits = Counter(
        separator
        for separator in _SEPARATORS
        for _, line in lines
        if len(cells := _filled(line, separator)) > 1 and _TYPE.fullmatch(cells[-1])
    )
    headed = (separator for separator in _SEPARATORS if _header(lines, separator))
    separator = next(headed, max(_SEPARATORS, key=fits.__getitem__))
    header = _header(lines, separator)
    for number, line in lines[header[0] + 1 if header else 0 :]:
        if not (filled := _filled(line, separator)):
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
    except (InputError, csv.Error) as error:
        raise located(error if isinstance(error, InputError) else InputError(str(error)), path) from None
    return types
