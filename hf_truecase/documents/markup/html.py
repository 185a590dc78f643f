"""HTML. Its prose is the text of each paragraph, heading, item or cell, without tags, scripts and code."""

import html
import html.entities
import re
from collections.abc import Iterator
from html.parser import HTMLParser

from ...errors import LineError
from ...text.edits import Role
from ..base import Document, Reader
from ..blocks import VERBATIM, Block, Segment, Slot, Syntax, Text
from ..strings import code_texts, markup_text, string_text
from ..tables.grid import label_cells
from .attributes import tag_texts

# What a task reads in place of code, which keeps its place in the sentence.
CODE = "`code`"
# Browsers show any other element, a custom one too, within its line. These, and a form's controls, stand apart.
_BLOCKS = """
    address article aside audio blockquote body button canvas caption center col colgroup datalist dd details dialog dir
    div dl dt fieldset figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 head header hgroup hr html legend
    li link main menu meta nav noframes noscript object ol optgroup option p plaintext search section select summary
    table tbody td tfoot th thead title tr ul video
"""
_BLOCK_TAGS = frozenset(_BLOCKS.split())
_CODE_TAGS = frozenset({"code", "kbd", "samp", "tt", "var", "math"})
_RUBY_TAGS = frozenset({"rt", "rp"})
_SCRIPT_TAGS = frozenset({"script", "style"})
_PREFORMATTED_TAGS = frozenset({"pre", "textarea", "svg", "template", "xmp", "listing", "iframe"})
_UNREAD_TAGS = _CODE_TAGS | _RUBY_TAGS | _SCRIPT_TAGS | _PREFORMATTED_TAGS
_VOID_BLOCK_TAGS = frozenset({"col", "hr", "link", "meta"})
# Text straight in these is whole sentences. That of a heading, an item, a cell or a button may not be.
_PROSE_TAGS = frozenset({"", "p", "blockquote", "body", "article", "section", "main", "div", "dd"})
# A few references need no semicolon.
_BARE_REFERENCES = "|".join(sorted((name for name in html.entities.html5 if name[-1] != ";"), key=len, reverse=True))
_REFERENCE = rf"&(?:[A-Za-z][A-Za-z\d]{{1,31}};|#[xX]?[\da-fA-F]{{1,8}};?|{_BARE_REFERENCES})"


class _Content(Syntax):
    special = re.compile(rf"{_REFERENCE}|[\r\n]\s*|<[A-Za-z/!?][^>]*>?")

    def decode(self, stored: str) -> str:
        if stored.isspace():
            return " "
        return "" if stored[0] == "<" else html.unescape(stored)

    def escape(self, text: str) -> str:
        return html.escape(text, quote=False)


class _AllContent(_Content):
    """With its line breaks, which `pre` shows, and whatever looks like a tag where the parser saw none."""

    special = re.compile(_REFERENCE)


class _ProseReader(HTMLParser):
    """The parser says where each event starts, so text reaches to the start of the next."""

    syntax: Syntax = _Content()
    unread_tags = _UNREAD_TAGS
    block_tags = _BLOCK_TAGS

    def __init__(self, source: str, start: int, end: int) -> None:
        super().__init__()
        self.source, self._start, self._end = source, start, end
        self.texts: list[Text] = []
        self._line_starts = [start, *(match.end() for match in re.compile("\n").finditer(source, start, end))]
        self._parts: list[Slot | str] = []
        self._text_start: int | None = None
        self._block = ""
        self._unread, self._unread_depth = "", 0

    def read(self) -> list[Text]:
        try:
            self.feed(self.source[self._start : self._end])
            # What is left is a tag that never closes, or text. The parser would take quadratic time over the first.
            if self.rawdata.startswith("<"):
                self.end_text()
            else:
                self.close()
        except (AssertionError, ValueError) as error:  # The parser's way of refusing a marked section or a reference.
            raise LineError(self.source.count("\n", 0, self.position()) + 1, f"not valid HTML: {error}") from None
        self.handle_rest(self._end - len(self.rawdata), self._end)
        self.end_text(self._end)
        self.end_block()
        return self.texts

    def position(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column

    def end_text(self, position: int | None = None) -> None:
        if self._text_start is not None:
            self.add_text(self._text_start, position or self.position())
            self._text_start = None

    def add_text(self, start: int, end: int) -> None:
        self._parts.append(self.syntax.slot(self.source, start, end))

    def end_block(self, following: str = "") -> None:
        if any(isinstance(part, Slot) and part.text.strip() for part in self._parts):
            self.texts.append(Text([Segment(self._parts)], is_fragment=self._block not in _PROSE_TAGS))
        self._parts, self._block = [], following

    def handle_rest(self, start: int, end: int) -> None:
        """What follows a tag, comment or script that never closes."""

    def handle_comment(self, data: str) -> None:
        self.end_text()

    def handle_decl(self, decl: str) -> None:
        self.handle_comment(decl)

    handle_pi = unknown_decl = handle_decl  # type: ignore[assignment]

    def handle_data(self, data: str) -> None:
        if self._text_start is None and not self._unread:
            self._text_start = self.position()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.end_text()
        self._close_ruby_text(tag, ("rb", "rt", "rp", "rtc"))
        if self._unread:
            self._unread_depth += tag == self._unread
        elif tag == "br":
            self._parts.append("\n")
        elif tag in self.unread_tags:
            self._unread, self._unread_depth = tag, 1
        elif tag in self.block_tags:
            self.end_block(self._block if tag in _VOID_BLOCK_TAGS else tag)

    def handle_endtag(self, tag: str) -> None:
        self.end_text()
        self._close_ruby_text(tag, ("ruby", "rtc"))
        if tag == self._unread and self._unread_depth == 1:
            self._unread = ""
            if tag in _CODE_TAGS:  # An empty slot after it takes a mark that follows the code.
                end = self.source.find(">", self.position()) + 1
                self._parts += [CODE, self.syntax.slot(self.source, end, end)]
            elif tag == "pre":
                self.end_block()
        elif self._unread:
            self._unread_depth -= tag == self._unread
        elif tag in self.block_tags and tag not in _VOID_BLOCK_TAGS:
            self.end_block()

    def _close_ruby_text(self, tag: str, closers: tuple[str, ...]) -> None:
        """The end tag of `rt` and `rp` may be left out."""
        if self._unread in _RUBY_TAGS and (tag in closers or tag in _BLOCK_TAGS):
            self._unread = ""


class _FullReader(_ProseReader):
    """Reads code in its sentence, and scripts, comments, attributes and ruby text each apart."""

    syntax = _AllContent()
    unread_tags: frozenset[str] = frozenset()
    block_tags = _BLOCK_TAGS | _PREFORMATTED_TAGS | {"text", "desc"}
    _apart = ""  # The open script or ruby text.

    def __init__(self, source: str, start: int, end: int) -> None:
        super().__init__(source, start, end)
        self._tables: list[list[list[list[Text]]]] = []  # The open ones, each with its texts by row and by cell.
        self._is_in_cell = False

    def read(self) -> list[Text]:
        texts = super().read()
        while self._tables:
            self._close_table()
        return texts

    def end_block(self, following: str = "") -> None:
        count = len(self.texts)
        super().end_block(following)
        if self._is_in_cell:
            self._tables[-1][-1][-1] += self.texts[count:]

    def _close_table(self) -> None:
        label_cells(f"table {self.position()} {len(self._tables)}", self._tables.pop())
        self._is_in_cell = False

    def _follow_table(self, tag: str) -> None:
        """A list of terms and their descriptions is read as a table of two columns."""
        if tag in ("table", "dl"):
            self._tables.append([])
            self._is_in_cell = False
        elif self._tables and tag in ("tr", "td", "th", "dt", "dd"):
            rows = self._tables[-1]
            if tag in ("tr", "dt") or not rows:
                rows.append([])
            self._is_in_cell = tag != "tr"
            if self._is_in_cell:
                rows[-1].append([])

    def add_text(self, start: int, end: int) -> None:
        if self._apart in _SCRIPT_TAGS:
            self.texts += code_texts(self.source, start, end, is_styling=self._apart == "style")
        elif self._apart:
            self.texts.append(string_text(self.syntax.slot(self.source, start, end), Role.PROSE))
        else:
            super().add_text(start, end)

    def handle_rest(self, start: int, end: int) -> None:
        if start < end:
            self.end_text(start)
            self.add_text(start, end)

    def handle_comment(self, data: str) -> None:
        self.end_text()
        start = self.source.find(data, self.position())
        if data.lower().startswith(("doctype", "xml ")):
            self.texts.append(markup_text([data]))
        elif start >= 0:
            self.texts.append(string_text(VERBATIM.slot(self.source, start, start + len(data))))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        super().handle_starttag(tag, attrs)
        self._follow_table(tag)
        self.texts += tag_texts(self.source, self.position(), self.position() + len(self.get_starttag_text() or ""))
        if tag in _SCRIPT_TAGS or tag in _RUBY_TAGS:
            self._apart = tag
        elif tag == "rb" or tag in self.block_tags:
            self._apart = ""

    def handle_endtag(self, tag: str) -> None:
        super().handle_endtag(tag)
        if tag in ("table", "dl") and self._tables:
            self._close_table()
        if tag in (self._apart, "ruby") or tag in self.block_tags:
            self._apart = ""
        start = self.position()
        if self.source.startswith("</", start):  # The parser also reports an end for `<br/>`.
            self.texts += tag_texts(self.source, start, self.source.find(">", start))


def all_texts(source: str, start: int, end: int) -> list[Text]:
    """Every string of the HTML from `start` to `end`."""
    return _FullReader(source, start, end).read()


def _read(document: Document) -> Iterator[Block]:
    source = "".join(document.whole())
    reader = _FullReader if document.options.every_string else _ProseReader
    yield Block(source, reader(source, 0, len(source)).read())


def _matches(document: Document) -> bool:
    lines = 3 if document.line().lstrip().startswith("<?xml") else 1
    start = re.compile(r"(?i)\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body)\b")
    return any(start.match(document.line(index)) for index in range(lines))


HTML = Reader(_read, _matches)
