"""JSON whose strings know where they are stored, so that they can be rewritten and all else kept."""

import json
import re
from collections.abc import Iterator
from json.decoder import scanstring  # type: ignore[attr-defined]
from json.scanner import py_make_scanner  # type: ignore[attr-defined]
from typing import Any

from ..errors import LineError
from .passage import Slot

_STORED_CHARACTER = re.compile(r"(?s)\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.|.")
_SEPARATORS = re.compile(r"[\s\ufeff]*")


def _encode(raw: str, cased: str) -> str:
    """Each character stays escaped or literal, as it was."""
    if "\\" not in raw:
        return cased
    stored = []
    for old, char in zip(_STORED_CHARACTER.findall(raw), cased, strict=True):
        if len(old) == 1:
            stored.append(char)
        elif json.loads(f'"{old}"') == char:
            stored.append(old)
        else:
            digits = char.encode("utf-16-be").hex()
            digits = digits if old == old.lower() else digits.upper()
            stored += [f"\\u{digits[start : start + 4]}" for start in range(0, len(digits), 4)]
    return "".join(stored)


class LocatedString(str):
    slot: Slot


def _parse_string(source: str, start: int, strict: bool) -> tuple[str, int]:
    text, end = scanstring(source, start, strict)
    located = LocatedString(text)
    located.slot = Slot(start, end - 1, text, _encode)
    return located, end


_DECODER: Any = json.JSONDecoder(strict=False)
_DECODER.parse_string = _parse_string
_DECODER.scan_once = py_make_scanner(_DECODER)  # The C scanner would not call `parse_string`.


def parse_values(source: str, first_line: int = 1) -> Iterator[Any]:
    """Each JSON value in `source`. String values are `LocatedString`s."""
    position = 0
    while (position := _SEPARATORS.match(source, position).end()) < len(source):  # type: ignore[union-attr]
        try:
            value, position = _DECODER.raw_decode(source, position)
        except json.JSONDecodeError as error:
            line = first_line + source.count("\n", 0, min(error.pos, len(source.rstrip())))
            raise LineError(line, f"not valid JSON: {error.msg.removesuffix(' at')}") from None
        except (RecursionError, ValueError):
            raise LineError(first_line, "the JSON is nested too deeply, or holds too long a number") from None
        yield value
