"""What the formats share to read every string of a file, which redaction needs."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from ..models.words import Span
from ..text.edits import Edit, Role, apply_edits
from .blocks import VERBATIM, Segment, Slot, Syntax, Text

SPEAKER = "speaker"  # The label of a string that says who speaks.

_PHRASE = re.compile(
    r"[^\W\d_][,.:;!?]?\s+[^\W\d_]|[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]{2}"
)  # Some scripts have no spaces.
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_CODE_TOKEN = re.compile(
    r"""(?sx)
    /\*(?P<comment>.*?)(?:\*/|\Z) | (?://|\#[ ])(?P<remark>[^\r\n]*)
    | "(?P<double>(?:[^"\\\r\n]|\\.)*+)"? | '(?P<single>(?:[^'\\\r\n]|\\.)*+)'? | `(?P<template>[^`]*+)`?
    | (?P<font>\b(?:font(?:-family)?\s*:(?:[\w\s,"'./%-]|&quot;){1,300}+(?=[;}]|\Z)|face=(?:"[\w ,-]*"|'[\w ,-]*'|\w+)))
    | \burl\((?P<address>[^()'"\s]*+)
    | (?P<name>[\w.+-]{1,64}+@[\w-]{1,63}+(?:\.[\w-]++)+|[^\W\d][\w$-]*+) | (?P<number>\d[\w.]*+(?:-\d++)*+)
    """
)


class AsJsonString(Syntax):
    """For a number or a bare value, which has to be quoted once it holds a placeholder."""

    def write(self, raw: str, text: str, edits: Sequence[Edit], inner: Sequence[Edit] = ()) -> str:
        trailing_space = raw[len(raw.rstrip()) :]
        return json.dumps(apply_edits(text, edits), ensure_ascii=False) + trailing_space


def is_phrase(text: str) -> bool:
    """Whether a string reads as words, and not as a code."""
    return bool(_PHRASE.search(text))


def string_text(slot: Slot, role: Role | None = None, label: str = "") -> Text:
    """One string as a text. Unless `role` is given, it is prose if it has several words, and otherwise data."""
    if role is None:
        role = Role.PROSE if is_phrase(slot.text) else Role.DATA
    return Text([Segment([slot])], role=role, label=label)


def markup_text(words: Iterable[str]) -> Text:
    """The format's own words, such as the names of its tags."""
    return Text([Segment([" | ".join(sorted(set(words)))])], role=Role.MARKUP)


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
        # Fonts and colours, such as `navy`, are named like people and places. A class or an id is the page's own.
        is_keyword = (
            kind == "name" and is_styling and source[max(token.start() - 1, 0)] not in ".#" and "@" not in token[0]
        )
        if kind == "font" or (kind == "number" and is_styling) or is_keyword:
            yield markup_text([slot.text])
        elif kind == "name":
            yield string_text(slot, Role.KEY)
        elif kind == "number":
            yield string_text(slot._replace(syntax=AsJsonString()), Role.DATA, label)
        else:
            yield string_text(slot, label=label)
        label = slot.text
