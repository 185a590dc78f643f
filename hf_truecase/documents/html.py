"""HTML. The text of each paragraph, heading, item or cell is read. Tags, attributes, scripts and code are not."""

import html
import html.entities
import re
from collections.abc import Iterator
from html.parser import HTMLParser

from ..errors import LineError
from .base import Document, Reader
from .blocks import Block, Segment, Slot, Syntax, Text

# What a task reads in place of code, which keeps its place in the sentence.
CODE = "`code`"
_INLINE = (
    "a abbr b bdi bdo big cite data del dfn em font i img ins mark nobr q ruby s small span strike strong sub sup time "
    "u wbr"
)
_INLINE_TAGS = frozenset(_INLINE.split())
_CODE_TAGS = frozenset({"code", "kbd", "samp", "tt", "var", "math"})
_UNREAD_TAGS = frozenset({"script", "style", "pre", "textarea", "svg", "template", "xmp", "listing", "iframe", "rt"})
_VOID_TAGS = frozenset(
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"]
)
# Text straight in these is whole sentences. That of a heading, an item, a cell or a button may not be.
_PROSE_TAGS = frozenset({"", "p", "blockquote", "body", "article", "section", "main", "div", "dd"})
# A few references need no semicolon.
_BARE_REFERENCES = "|".join(sorted((name for name in html.entities.html5 if name[-1] != ";"), key=len, reverse=True))


class _Content(Syntax):
    special = re.compile(
        rf"&(?:[A-Za-z][A-Za-z\d]{{1,31}};|#[xX]?[\da-fA-F]{{1,8}};?|{_BARE_REFERENCES})|[\r\n]\s*|<[A-Za-z/!?][^>]*>?"
    )

    def decode(self, stored: str) -> str:
        return " " if stored.isspace() else "" if stored[0] == "<" else html.unescape(stored)

    def escape(self, text: str) -> str:
        return html.escape(text, quote=False)


class _Reader(HTMLParser):
    """The parser says where each event starts, so text reaches to the start of the next."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self.source, self.texts = source, list[Text]()
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", source))]
        self._parts: list[Slot | str] = []
        self._text_start: int | None = None
        self._block = ""
        self._unread, self._unread_depth = "", 0

    def _position(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column

    def end_text(self, *_: object, position: int | None = None) -> None:
        if self._text_start is not None:
            self._parts.append(_Content().slot(self.source, self._text_start, position or self._position()))
            self._text_start = None

    handle_comment = handle_decl = handle_pi = unknown_decl = end_text  # type: ignore[assignment]

    def end_block(self, following: str = "") -> None:
        if any(isinstance(part, Slot) and part.text.strip() for part in self._parts):
            self.texts.append(Text([Segment(self._parts)], is_fragment=self._block not in _PROSE_TAGS))
        self._parts, self._block = [], following

    def handle_data(self, data: str) -> None:
        if self._text_start is None and not self._unread:
            self._text_start = self._position()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.end_text()
        if self._unread:
            self._unread_depth += tag == self._unread
        elif tag == "br":
            self._parts.append("\n")
        elif tag in _CODE_TAGS or tag in _UNREAD_TAGS:
            self._unread, self._unread_depth = tag, 1
        elif tag not in _INLINE_TAGS:
            self.end_block(self._block if tag in _VOID_TAGS else tag)

    def handle_endtag(self, tag: str) -> None:
        self.end_text()
        if tag == self._unread and self._unread_depth == 1:
            self._unread = ""
            if tag in _CODE_TAGS:  # An empty slot after it takes a mark that follows the code.
                end = self.source.find(">", self._position()) + 1
                self._parts += [CODE, _Content().slot(self.source, end, end)]
            elif tag == "pre":
                self.end_block()
        elif self._unread:
            self._unread_depth -= tag == self._unread
        elif tag not in _INLINE_TAGS and tag not in _VOID_TAGS:
            self.end_block()


def _read(document: Document) -> Iterator[Block]:
    reader = _Reader(source := "".join(document.whole()))
    try:
        reader.feed(source)
        # What is left is a tag that never closes, or text. The parser would take quadratic time over the first.
        if reader.rawdata.startswith("<"):
            reader.end_text()
        else:
            reader.close()
    except (AssertionError, ValueError) as error:  # The parser's way of refusing a marked section or a reference.
        raise LineError(reader.getpos()[0], f"not valid HTML: {error}") from None
    reader.end_text(position=len(source))
    reader.end_block()
    yield Block(source, reader.texts)


def _matches(document: Document) -> bool:
    lines = 3 if document.line().lstrip().startswith("<?xml") else 1
    start = re.compile(r"(?i)\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body)\b")
    return any(start.match(document.line(index)) for index in range(lines))


HTML = Reader(_read, _matches)
