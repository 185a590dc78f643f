"""Lines of text from plain or compressed files."""

import bz2
import gzip
import json
import lzma
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ..errors import InputError
from .source import Source, without_line_end

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}


def read_lines(path: str | Path) -> Iterator[str]:
    """A file's lines without their line ends."""
    try:
        with _OPENERS.get(Path(path).suffix.lower(), open)(path, "rb") as file:
            # Files joined with `cat` can hold a byte order mark at the start of any line.
            yield from (without_line_end(line).removeprefix("\ufeff") for line in Source(file, str(path)))
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def read_json_object(path: str) -> dict[str, Any]:
    try:
        stored = json.loads("\n".join(read_lines(path)))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}") from None
    if not isinstance(stored, dict):
        raise InputError(f"{path}: expected one JSON object")
    return stored
