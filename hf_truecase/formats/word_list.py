"""Word lists: a term on each line."""

import os
from collections.abc import Iterable

from ..text.terms import Terms
from .plain import read_lines


def load_terms(words: Iterable[str] | str | os.PathLike[str] | None) -> Terms:
    """Terms from a list, or from the file that a string or a path names."""
    if isinstance(words, (str, os.PathLike)):
        words = read_lines(os.fspath(words))
    return Terms(() if words is None else words)
