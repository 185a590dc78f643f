"""Static word vectors in the text formats of GloVe, word2vec and fastText."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..models.letter_case import lower
from ..storage.reading import read_lines
from ..storage.writing import atomic_write

Vectors = dict[str, np.ndarray]


def read_vectors(path: str | Path, keep: Callable[[str], bool], limit: int | None = None) -> Vectors:
    """The first `limit` vectors whose words pass `keep`. A header of two numbers, as in word2vec, is optional."""
    vectors: Vectors = {}
    size = 0
    for number, line in enumerate(read_lines(path), 1):
        cells = line.rstrip(" \t").replace("\t", " ").split(" ")
        if not line.strip():
            continue
        if not size and len(cells) == 2 and all(map(str.isdecimal, cells)):
            size = int(cells[1])
            continue
        size = size or len(cells) - 1
        # Some GloVe words hold spaces, so the numbers are counted from the right.
        word = " ".join(cells[:-size])
        try:
            if not size or len(cells) <= size or (len(cells) > size + 1 and _is_number(cells[-size - 1], cells[0])):
                raise ValueError
            if word not in vectors and keep(word):
                vectors[word] = np.array(cells[-size:], dtype=np.float32)
                if not np.isfinite(vectors[word]).all():
                    raise ValueError
        except ValueError:
            raise InputError(f"{path}, line {number}: expected a word and {size or 'its'} numbers") from None
        if len(vectors) == limit:
            break
    if not vectors:
        raise InputError(f"{path}: holds no word vectors")
    return vectors


def _is_number(cell: str, word: str) -> bool:
    """Whether an extra cell is one number too many, and not the rest of a word with spaces."""
    return bool(word) and "." in cell and cell.lstrip("-").replace(".", "", 1).isdecimal()


def join_vectors(tables: Sequence[Vectors]) -> tuple[list[str], np.ndarray]:
    """The tables side by side, for all their words. One that lacks a word gives its lower case, or zeros."""
    words = list(dict.fromkeys(word for table in tables for word in table))
    parts = []
    for table in tables:
        zeros = np.zeros_like(next(iter(table.values())))
        parts.append(np.stack([table.get(word, table.get(lower(word), zeros)) for word in words]))
    return words, np.concatenate(parts, axis=1)


def write_vectors(path: str | Path, entries: Iterable[tuple[str, Iterable[float]]]) -> None:
    """In GloVe's text format."""
    with atomic_write(path) as file:
        for word, vector in entries:
            numbers = " ".join(f"{value:.4f}" for value in vector)
            file.write(f"{word} {numbers}\n".encode())
