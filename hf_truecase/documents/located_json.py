"""JSON whose strings know where they are stored, so that they can be rewritten and all else kept."""

import json
import math
import re
from collections.abc import Iterator
from json.decoder import JSONArray, scanstring  # type: ignore[attr-defined]
from json.scanner import py_make_scanner  # type: ignore[attr-defined]
from typing import Any

from ..errors import LineError
from .base import MAX_DEPTH, too_deep
from .blocks import Slot, Syntax

_SEPARATORS = re.compile(r"[\s\ufeff]*")
_NEXT_BRACKET = re.compile(r"""(?s)(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+")*+([\[\]{}])""")


class _JsonString(Syntax):
    """Each character stays escaped or literal, as it was."""

    special = re.compile(r"(?s)\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.")

    def decode(self, stored: str) -> str:
        return json.loads(f'"{stored}"', strict=False)

    def recase(self, stored: str, text: str) -> str:
        digits = text.encode("utf-16-be").hex()
        digits = digits if stored == stored.lower() else digits.upper()
        return "".join(f"\\u{digits[start : start + 4]}" for start in range(0, len(digits), 4))

    def escape(self, text: str) -> str:
        return json.dumps(text, ensure_ascii=False)[1:-1]


STRING = _JsonString()


class LocatedString(str):
    """A JSON string that knows where it is stored."""

    slot: Slot


def _parse_string(source: str, start: int, strict: bool) -> tuple[str, int]:
    text, end = scanstring(source, start, strict)
    located = LocatedString(text)
    located.slot = Slot(start, end - 1, text, STRING)
    return located, end


class LocatedList(list[Any]):
    """A JSON list that knows where it is stored."""

    span: tuple[int, int]


def _parse_array(source_and_start: tuple[str, int], *arguments: Any) -> tuple[list[Any], int]:
    items, end = JSONArray(source_and_start, *arguments)
    located = LocatedList(items)
    located.span = source_and_start[1] - 1, end
    return located, end


class HugeNumber(float):
    """A number such as 1e400, which is valid JSON but too large for a float."""

    stored: str


def _parse_float(stored: str) -> float:
    number = float(stored)
    if math.isfinite(number):
        return number
    huge = HugeNumber(stored)
    huge.stored = stored
    return huge


def dump_value(value: object) -> str:
    """Valid JSON. A huge number is written as it was read, NaN as null, and a table's date or decimal as a string."""
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False, default=str)
    except ValueError:
        if isinstance(value, dict):
            return f"{{{', '.join(f'{dump_value(str(key))}: {dump_value(item)}' for key, item in value.items())}}}"
        if isinstance(value, list | tuple):
            return f"[{', '.join(map(dump_value, value))}]"
        return value.stored if isinstance(value, HugeNumber) else "null"


_DECODER: Any = json.JSONDecoder(strict=False, parse_float=_parse_float)
_DECODER.parse_string, _DECODER.parse_array = _parse_string, _parse_array
_DECODER.scan_once = py_make_scanner(_DECODER)  # The C scanner would call neither.


def _check_depth(source: str, first_line: int) -> None:
    if source.count("[") + source.count("{") <= MAX_DEPTH:
        return
    depth = 0
    bracket = _NEXT_BRACKET.match(source)
    while bracket:
        depth += 1 if bracket[1] in "[{" else -1
        if depth > MAX_DEPTH:
            raise LineError(first_line + source.count("\n", 0, bracket.end()), f"the JSON is {too_deep()}")
        bracket = _NEXT_BRACKET.match(source, bracket.end())


def parse_values(source: str, first_line: int = 1) -> Iterator[Any]:
    """Each JSON value in `source`. String values are `LocatedString`s."""
    _check_depth(source, first_line)
    position = 0
    while (position := _SEPARATORS.match(source, position).end()) < len(source):  # type: ignore[union-attr]
        try:
            value, position = _DECODER.raw_decode(source, position)
        except json.JSONDecodeError as error:
            line = first_line + source.count("\n", 0, min(error.pos, len(source.rstrip())))
            raise LineError(line, f"not valid JSON: {error.msg.removesuffix(' at')}") from None
        except ValueError:
            raise LineError(first_line, "the JSON holds too long a number") from None
        yield value
