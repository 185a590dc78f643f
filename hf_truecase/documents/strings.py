"""What the formats share to read every string of a file, which redaction needs."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from ..models.words import Span
from ..text.edits import Edit, Role, apply_edits
from .base import is_value_marker
from .blocks import VERBATIM, Segment, Slot, Syntax, Text

SPEAKER = "speaker"  # The label of a string that says who speaks.

_PHRASE = re.compile(r"[^\W\d_][,.:;!?]?\s+[^\W\d_]")
_WORD = re.compile(r"\W*(?:[^\W\d_]{3,}|[^\W\x00-\x7f]{2})(?:['’-][^\W\d_]+)*\W*")
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_COLUMN_NAME = re.compile(r"(?!.*\d{5})[^\W\d][\w./#%()?:-]*(?: [\w./#%()?:-]+){0,2}(?<!\.)")
_CODE_TOKEN = re.compile(
    r"""(?sx)
    /\*(?P<comment>.*?)(?:\*/|\Z) | (?://|\#[ ])(?P<remark>[^\r\n]*)
    | "(?P<double>(?:[^"\\\r\n]|\\.)*+)"? | '(?P<single>(?:[^'\\\r\n]|\\.)*+)'? | `(?P<template>[^`]*+)`?
    | (?P<font>\b(?:font(?:-family)?\s*:(?:[\w\s,"'./%-]|&quot;){1,300}+(?=[;}]|\Z)|face=(?:"[\w ,-]*"|'[\w ,-]*'|\w+)))
    | \burl\((?P<address>[^()'"\s]*+)
    | (?P<name>[\w.+-]{1,64}+@[\w-]{1,63}+(?:\.[\w-]++)+|[^\W\d][\w$-]*+) | (?P<number>\d[\w.]*+(?:-\d++)*+)
    """
)
# People are called this too, so a cell that is spelled just so is read.
_NAMES_LIKE_MARKERS = ("Na", "Nan", "Nat", "nat")


class AsJsonString(Syntax):
    """For a number or a bare value, which has to be quoted once it holds a placeholder."""

    def write(self, raw: str, text: str, edits: Sequence[Edit], inner: Sequence[Edit] = ()) -> str:
        trailing_space = raw[len(raw.rstrip()) :]
        return json.dumps(apply_edits(text, edits), ensure_ascii=False) + trailing_space


def is_phrase(text: str) -> bool:
    """Whether a string reads as words, and not as a code."""
    return bool(_PHRASE.search(text))


def string_text(slot: Slot, role: Role | None = None, label: str = "", row: int | None = None) -> Text:
    """One string as a text. Unless `role` is given, it is prose if it has several words, and otherwise data."""
    if role is None:
        role = Role.PROSE if is_phrase(slot.text) else Role.DATA
    return Text([Segment([slot])], role=role, label=label, row=row)


def cell_texts(slot: Slot, label: str, row: int, is_left_out: bool = False) -> list[Text]:
    """A table's cell as a text, unless it holds nothing. A lone word is prose too, but a code or a number is not."""
    if not slot.text.strip() or (is_value_marker(slot.text) and slot.text not in _NAMES_LIKE_MARKERS):
        return []
    if is_left_out:
        return [string_text(slot, Role.LEFT_OUT, label, row)]
    is_prose = _WORD.fullmatch(slot.text) or " " in slot.text.strip()
    return [string_text(slot, Role.PROSE if is_prose else Role.DATA, label, row)]


def markup_text(words: Iterable[str]) -> Text:
    """The format's own words, such as the names of its tags."""
    return Text([Segment([" | ".join(sorted(set(words)))])], role=Role.MARKUP)


def looks_like_header(cells: Sequence[str]) -> bool:
    """Whether a row holds short names, and no data."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    return bool(filled) and all(_COLUMN_NAME.fullmatch(cell) for cell in filled)


def gaps_between(spans: Iterable[Span], start: int, end: int) -> Iterator[Span]:
    """What lies from `start` to `end` and in none of `spans`."""
    for low, high in chain(sorted(spans), [(end, end)]):
        if start < low:
            yield start, low
        start = max(start, high)


def line_slots(source: str, start: int, end: int) -> Iterator[Slot]:
    """Each line that holds anything, without the space around it."""
    for line in _LINE.finditer(source, start, end):
        yield VERBATIM.slot(source, *line.span())


def code_texts(source: str, start: int, end: int, is_styling: bool = False) -> Iterator[Text]:
    """A script, style sheet or TOML, token by token, so that it stays valid. A token is labelled by the one before."""
    label = ""
    for token in _CODE_TOKEN.finditer(source, start, end):
        kind = str(token.lastgroup)
        slot = VERBATIM.slot(source, *token.span(kind))
        # Fonts are named like people and places, and colours look like ids.
        if kind == "font" or (kind == "number" and is_styling):
            yield markup_text([slot.text])
        elif kind == "name":
            yield string_text(slot, Role.KEY)
        elif kind == "number":
            yield string_text(slot._replace(syntax=AsJsonString()), Role.DATA, label)
        else:
            yield string_text(slot, label=label)
        label = slot.text
