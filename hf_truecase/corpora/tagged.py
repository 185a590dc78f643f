"""Tagged corpora in any supported format, which is found from the content."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import dropwhile, islice, pairwise
from pathlib import Path

from ..errors import InputError, located
from ..storage.reading import read_lines
from ..storage.writing import atomic_write
from . import columns, records
from .sentences import Lines, Selection, Sentence

_SNIFFED_LINES = 200
_READERS: list[tuple[Callable[[Lines], bool], Callable[[Lines, Selection], Iterator[Sentence]]]] = [
    (records.looks_like_jsonl, records.read_jsonl),
    (records.looks_like_json_array, records.read_json_array),
    (records.looks_like_span_table, records.read_span_table),
    (records.looks_like_penn, records.read_penn),
    (columns.looks_like_columns, columns.read_columns),
]


def _from_first_text(path: str | Path) -> Iterator[tuple[int, str]]:
    return dropwhile(lambda numbered: not numbered[1].strip(), enumerate(read_lines(path), 1))


def _numbered_lines(path: str | Path) -> Lines:
    lines = list(_from_first_text(path))
    if not lines:
        raise InputError(f"{path}: holds no text")
    return lines


def read_tagged(path: str | Path, selection: Selection) -> list[Sentence]:
    """A tagged corpus, whose format is found from its content."""
    lines = _numbered_lines(path)
    read = next((read for fits, read in _READERS if fits(lines[:_SNIFFED_LINES])), columns.read_columns)
    try:
        sentences = [sentence for sentence in read(lines, selection) if sentence.tokens]
    except InputError as error:
        raise located(error, path) from None
    if not sentences:
        raise InputError(f"{path}: holds no sentences")
    return sentences


def _is_tagged(path: str | Path) -> bool:
    lines = list(islice(_from_first_text(path), _SNIFFED_LINES))
    return bool(lines) and any(fits(lines) for fits, _ in _READERS)


def read_cased(path: str | Path, text_column: str | None = None) -> list[Sentence]:
    """A tagged corpus's sentences, or a plain file's lines, each as one token. An empty line ends a document."""
    if _is_tagged(path):
        return read_tagged(path, Selection(None, text_column))
    lines = pairwise(["", *(line for _, line in _numbered_lines(path))])
    return [Sentence([line], [], starts_document=not last.strip()) for last, line in lines if line.strip()]


def read_cased_lines(path: str | Path) -> Iterator[str]:
    """A plain file's lines as a stream, or a line for each sentence of a tagged corpus."""
    if _is_tagged(path):
        return (" ".join(sentence.tokens) for sentence in read_tagged(path, Selection(None)))
    return read_lines(path)


def write_jsonl(path: str | Path, rows: Iterable[Mapping[str, object]]) -> None:
    """A row on each line. The file is written whole or not at all."""
    with atomic_write(path) as output:
        output.writelines(f"{json.dumps(row, ensure_ascii=False)}\n".encode() for row in rows)
