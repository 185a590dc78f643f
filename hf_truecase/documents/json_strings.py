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

_TOKEN = re.compile(
    r"""(?sx) (?P<key>"(?:[^"\\]++|\\.)*+"(?=\s*+:)) | (?P<string>"(?:[^"\\]++|\\.)*+") | (?P<number>-?\d[\d.eE+-]*+)
    | (?P<list>\[) | (?P<object>\{) | (?P<close>[\]}]) | (?P<literal>-?[A-Za-z]++)"""
)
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
    def key(self) -> str:
        """The innermost key."""
        return next((step for step in reversed(self.path) if step != "[]"), "")

    @property
    def label(self) -> str:
        """The keys that lead to it, such as `name.first`. A key that is a phrase stands alone."""
        keys = [step for step in self.path if step != "[]"]
        return self.key if " " in "".join(keys[-2:]) else ".".join(keys)

    @property
    def column(self) -> str:
        """Is the same for the values of one kind at the same path of a list."""
        return "/".join((self.kind, *self.path))


@dataclass
class Contents:
    """`token_ids` are the lists of numbers that spell out a text."""

    values: list[JsonValue] = field(default_factory=list)
    token_ids: list[Span] = field(default_factory=list)


def json_tokens(source: str, start: int = 0, end: int | None = None) -> Iterator[tuple[str, int, int]]:
    """Scan JSON that is known to be valid. Gives each token's kind, such as `key`, `list` or `close`, and its span."""
    for token in _TOKEN.finditer(source, start, len(source) if end is None else end):
        yield str(token.lastgroup), token.start(), token.end()


def json_contents(source: str, start: int = 0, end: int | None = None) -> Contents:
    """Collect the keys and values of valid JSON. Unlike a parser, it gives both values of a key that stands twice."""
    contents = Contents()
    path: list[str] = []
    item = 0
    for kind, low, high in json_tokens(source, start, end):
        if kind == "close":
            path.pop()
            continue
        if path in ([], ["[]"]):
            item += 1
        if kind in ("list", "object"):
            path.append("[]" if kind == "list" else "")
        elif kind == "number" and len(path) > 1 and path[-1] == "[]" and _TOKEN_ID_KEYS.fullmatch(path[-2]):
            contents.token_ids.append((low, high))
        elif kind == "number":
            contents.values.append(JsonValue(kind, AsJsonString().slot(source, low, high), tuple(path), item))
        elif kind != "literal":
            slot = STRING.slot(source, low + 1, high - 1)
            if kind == "key":
                path[-1] = slot.text
            contents.values.append(JsonValue(kind, slot, tuple(path), item))
    return contents


def is_piece(value: JsonValue) -> bool:
    """Whether it is one of a list's words, tokens or sentences."""
    return value.kind == "string" and "[]" in value.path[1:] and bool(_PIECE_KEYS.fullmatch(value.key))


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
