"""Every key, string and number in JSON, with the way to it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..models.words import Span
from ..text.edits import Role
from .blocks import Segment, Slot, Text, Word, hold_own_spaces, join_words
from .located_json import STRING
from .strings import AsJsonString, string_text

_TOKEN = re.compile(r'(?s)"(?P<string>(?:[^"\\]++|\\.)*+)"(?P<colon>\s*+:)?|(?P<number>\d[\d.eE+-]*+)|[\[\]{}]')
# Lists of strings under these names spell out a running text, bit by bit.
_PIECE_KEYS = re.compile(
    r"(?i)(?:\w*_)?(?:words?|tokens?|pieces?|chars?|characters?)|(?:display_?)?text|content|transcript|sentence|w|value"
)
_TOKEN_ID_KEYS = re.compile(r"(?i)tokens|words|bytes|(?:input|token|output)_?ids")
# How tokenizers mark a piece that starts a word, or one that goes on with it.
_PIECE_MARK = re.compile(r"(?i)##(?=.)|▁|Ġ|\\u2581|\\u0120")


class JsonValue(NamedTuple):
    """A key, string or number.

    Attributes:
        path: The keys that lead to it, with `[]` for each step into a list.
        item: The number of the top-level value, or of the top-level list's item, that holds it.
    """

    kind: str
    slot: Slot
    path: tuple[str, ...]
    item: int

    @property
    def label(self) -> str:
        """The innermost key."""
        for step in reversed(self.path):
            if step != "[]":
                return step
        return ""


@dataclass
class Contents:
    """`token_ids` are the lists of numbers that spell out a text."""

    values: list[JsonValue] = field(default_factory=list)
    token_ids: list[Span] = field(default_factory=list)


def json_contents(source: str, start: int = 0, end: int | None = None) -> Contents:
    """For JSON that is known to be valid. Unlike a parser, it also gives the values of a key that stands twice."""
    contents = Contents()
    path: list[str] = []
    item = 0
    for token in _TOKEN.finditer(source, start, len(source) if end is None else end):
        if token[0] in ("]", "}"):
            path.pop()
            continue
        if path in ([], ["[]"]):
            item += 1
        if token[0] in ("[", "{"):
            path.append("[]" if token[0] == "[" else "")
        elif token["colon"]:
            slot = STRING.slot(source, *token.span("string"))
            path[-1] = slot.text
            contents.values.append(JsonValue("key", slot, tuple(path), item))
        elif token["number"] and len(path) > 1 and path[-1] == "[]" and _TOKEN_ID_KEYS.fullmatch(path[-2]):
            contents.token_ids.append(token.span())
        elif token["number"]:
            first = token.start() - (source[token.start() - 1] == "-")
            contents.values.append(
                JsonValue("number", AsJsonString().slot(source, first, token.end()), tuple(path), item)
            )
        else:
            contents.values.append(JsonValue("string", STRING.slot(source, *token.span("string")), tuple(path), item))
    return contents


def is_piece(value: JsonValue) -> bool:
    """Whether it is one of a list's words, tokens or sentences."""
    return value.kind == "string" and "[]" in value.path[1:] and bool(_PIECE_KEYS.fullmatch(value.label))


def join_values(source: str, values: Sequence[JsonValue]) -> Segment:
    """The strings of a list as one running text, however its tokenizer marked the edges of words."""
    texts = [value.slot.text for value in values]
    marks_starts = any(text.startswith(("▁", "Ġ")) for text in texts)
    are_characters = len(texts) > 1 and all(len(text) <= 1 for text in texts)
    usual_gap = "" if marks_starts or are_characters or hold_own_spaces(texts) else " "
    words = []
    for value in values:
        mark = _PIECE_MARK.match(source, value.slot.start, value.slot.end)
        if mark:
            words.append(Word(STRING.slot(source, mark.end(), value.slot.end), gap="" if mark[0] == "##" else " "))
        else:
            words.append(Word(value.slot, gap=usual_gap))
    return join_words(words)


def json_texts(source: str, start: int, end: int) -> Iterator[Text]:
    """For JSON that stands within another format."""
    for value in json_contents(source, start, end).values:
        if value.kind == "key":
            yield string_text(value.slot, Role.KEY)
        else:
            yield string_text(value.slot, label=value.label)
