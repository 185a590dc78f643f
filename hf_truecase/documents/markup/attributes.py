"""The values of an HTML tag's attributes, which only redaction reads."""

import html
import re
from collections.abc import Iterator

from ...text.edits import Role
from ..blocks import Syntax, Text
from ..strings import code_texts, is_phrase, markup_text, string_text

_ATTRIBUTE = re.compile(r"""([^\s"'<>/=]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]++)))?""")
_SHOWN = frozenset({"alt", "title", "label", "placeholder", "value", "summary", "abbr", "aria-label"})
_KEYS = frozenset({"id", "class", "name", "for", "form", "list", "headers", "style", "integrity"})
# A word or a figure here is one of HTML's or SVG's own.
_FIXED_NAME = re.compile(
    r"type|rel|lang|xml:lang|hreflang|dir|charset|http-equiv|property|role|method|target|media|align|face|color|bgcolor"
    r"|xmlns.*|itemtype|width|height|d|points|viewbox|transform|coords|sizes|[cdr]?[xy][12]?|r|datetime"
)
_FIXED_VALUE = re.compile(r"[^\s@]*|(?:matrix|translate|scale|rotate|[\d\s.,()%+e-]|[A-Za-z](?![A-Za-z]))*+")


class _Value(Syntax):
    special = re.compile(r"&(?:[A-Za-z][A-Za-z\d]{1,31}|#[xX]?[\da-fA-F]{1,8});")

    def decode(self, stored: str) -> str:
        return html.unescape(stored)

    def escape(self, text: str) -> str:
        return html.escape(text)


def tag_texts(source: str, start: int, end: int) -> Iterator[Text]:
    """Every string of the tag from `start` to `end`."""
    attributes = list(_ATTRIBUTE.finditer(source, start, end))
    own_words = []
    described = ""  # What a field or a `meta` says that it holds.
    for attribute in attributes:
        if attribute[1].lower() in ("name", "property", "itemprop"):
            described = attribute[attribute.lastindex or 0]
    for attribute in attributes:
        name = attribute[1].lower()
        is_bare = attribute.lastindex == 1
        if is_bare and (attribute is not attributes[0] or "@" in name):
            # What follows a stray quotation mark, or `<anna@example.com>`, which is a tag to a parser.
            yield string_text(_Value().slot(source, *attribute.span(1)), Role.KEY)
            continue
        own_words.append(name)
        if is_bare:
            continue
        slot = _Value().slot(source, *attribute.span(attribute.lastindex or 0))
        label = described if name in ("content", "value") else name
        if _FIXED_NAME.fullmatch(name) and (name == "face" or _FIXED_VALUE.fullmatch(slot.text)):
            own_words.append(slot.text)
        elif name == "style" and ":" in slot.text:
            yield from code_texts(source, slot.start, slot.end, is_styling=True)
        elif name in _KEYS or (name == "href" and slot.text.startswith("#")):
            yield string_text(slot, Role.KEY)
        elif name in _SHOWN or (is_phrase(slot.text) and not name.startswith("on")):
            yield string_text(slot, Role.PROSE, label)
        else:
            yield string_text(slot, Role.DATA, label)
    yield markup_text(own_words)
