"""Markdown, as CommonMark with tables. Its prose is paragraphs, headings and cells, without code and links."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from ...errors import LineError
from ...text.edits import Edit, Role
from ..base import MAX_DEPTH, Document, Reader, too_deep
from ..blocks import VERBATIM, Block, Segment, Slot, Syntax, Text
from ..strings import gaps_between, line_slots, string_text
from ..tables.grid import label_cells
from .attributes import tag_texts
from .front_matter import EDGES, front_matter_length, front_matter_texts
from .html import CODE, all_texts

if TYPE_CHECKING:
    from markdown_it.token import Token

_SETTING = re.compile(r"[\w.-]+(?::(?:\s|$)| ?=)")
_LINES_OF_FRONT_MATTER = 100
_CELLS = ("th_open", "td_open")
_LINK_TEXT = r"(?:[^\[\]\\]|\\.|\[[^\[\]]{0,500}\]){0,1000}+"
_LINK_TAIL = r"\](?:\((?:[^()\\]|\\.|\([^()]{0,500}\)){0,2000}+\)|\[[^\[\]]{1,500}\])"
# Each stands for a word, and is kept as it is: code, mathematics, templates' tags, and links that are their own label.
_OPAQUE = (
    r"(?<!`)(?P<ticks>`++).{1,5000}?(?<!`)(?P=ticks)(?!`)|<(?P<tag>code|kbd|samp|var)\b[^<>]*>.{0,5000}?</(?P=tag)>"
    r"|\$\$.{1,5000}?\$\$|\$(?=[^\s$][^$\n]{0,200}\$)[^$\n]*[\\^_=][^$\n]*\$|\{\{.{0,500}?\}\}|\{%.{0,500}?%\}"
    r"|\[\[[^\[\]]{1,500}\]\]|\[[^\[\]]{1,500}\]\[\]|<[A-Za-z][\w+.-]{1,31}:[^\s<>]*>|<[^\s<>@]+@[^\s<>]+>"
)
_MARKUP = (
    rf"!?\[(?={_LINK_TEXT}{_LINK_TAIL})|{_LINK_TAIL}|\[[\^!][^\[\]\s]{{1,100}}\]:?"
    r"|^\[[ xX]\](?= )|\{[#.:][^{}]{0,200}\}"
    r"|<!--.{0,5000}?-->|</?[A-Za-z][^<>]{0,2000}>|\*++|~~|(?<![^\W_])_++|_++(?![^\W_])|(?<!\w):[a-z0-9_+-]{1,40}:(?!\w)"
)
_LINK_DEFINITION = re.compile(r"[ \t>]*\[\^?([^\[\]]+)\]:")
_LINE_END = r"\\?(?:\r\n|\r|\n)[ \t>]*"


class _Inline(Syntax):
    special = re.compile(
        rf"(?s){_LINE_END}|\\[!-/:-@\[-`{{-~]|&(?:[A-Za-z][A-Za-z\d]{{1,31}}|#\w{{1,8}});|{_OPAQUE}|{_MARKUP}"
    )
    _opaque = re.compile(f"(?s){_OPAQUE}")

    def decode(self, stored: str) -> str:
        if stored.lstrip("\\").startswith(("\r", "\n")) or stored.lower().startswith("<br"):
            return "\n"
        if stored[0] in "\\&":
            return stored[1] if stored[0] == "\\" else html.unescape(stored)
        return CODE if self._opaque.fullmatch(stored) else ""

    def escape(self, text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>&|~]", r"\\\g<0>", re.sub(r"[\r\n]+", " ", text))

    def finish(self, stored: str, edits: Sequence[Edit]) -> str:
        """A full stop after a number would start a list: any number at a paragraph's start, and 1 on a later line."""
        number = re.match(r"\d{1,9}(?=\.(?:\s|$))", stored)
        if number and edits[0].start == number.end():
            stored = f"{number[0]}\\{stored[number.end() :]}"
        return re.sub(r"([\r\n][ \t>]*1)\.(?=\s)", r"\1\\.", stored)


class _AllInline(_Inline):
    """Code and autolinks are read as they stand, in their sentence."""

    def decode(self, stored: str) -> str:
        return stored if self._opaque.fullmatch(stored) else super().decode(stored)

    def replace(self, stored: str, text: str) -> str:
        return text if self._opaque.fullmatch(stored) else self.escape(text)


class _Page:
    """A page's blocks, as the parser finds them."""

    def __init__(self, document: Document) -> None:
        from markdown_it import MarkdownIt  # Here, to keep it out of every command's start-up.

        lines = document.whole()
        self.source = "".join(lines)
        self.offsets = list(accumulate(map(len, lines), initial=0))
        self.skipped = front_matter_length(lines)
        # The parser drops what is nested deeper, and counts a list and its item as two levels.
        parser = MarkdownIt("commonmark", {"maxNesting": 2 * MAX_DEPTH + 10}).enable("table").disable("inline")
        self.tokens: list[Token] = parser.parse("\n" * self.skipped + "".join(lines[self.skipped :]))
        self.tables: list[list[list[list[Text]]]] = []
        depth = 0
        for token in self.tokens:
            if token.type.startswith(("list_item", "blockquote")):
                depth += token.nesting
            if depth > MAX_DEPTH:
                raise LineError((token.map or [0])[0] + 1, f"the Markdown is {too_deep()}")

    def prose(self, syntax: Syntax) -> Iterator[Text]:
        """Give each paragraph, heading or cell. The cells are also collected in `tables`."""
        position, opener, items = 0, "", 0
        for token in self.tokens:
            if token.type.startswith("list_item"):
                items += token.nesting
            if token.type == "table_open":
                self.tables.append([])
            elif token.type == "tr_open":
                self.tables[-1].append([])
            elif token.type in _CELLS:
                self.tables[-1][-1].append([])
            if token.nesting > 0:
                opener = token.type
            if token.type != "inline" or not token.map or not token.content:
                continue
            # The parser gives lines, and their text without the markers of quotes, lists and cells.
            position = max(position, self.offsets[token.map[0]])
            starts = []
            for part in filter(None, map(str.strip, re.split(r"[\n|]", token.content))):
                found = self.source.find(part, position, self.offsets[token.map[1]])
                if found >= 0:
                    starts.append(found)
                    position = found + len(part)
            if starts:
                is_fragment = opener != "paragraph_open" or items > 0 or token.content.startswith("![")
                text = Text([Segment([syntax.slot(self.source, starts[0], position)])], is_fragment=is_fragment)
                if opener in _CELLS:
                    self.tables[-1][-1][-1].append(text)
                yield text


def _texts_in_markup(source: str, slot: Slot) -> Iterator[Text]:
    """A paragraph's link targets, labels, tags and comments."""
    for match in _AllInline.special.finditer(source[slot.start : slot.end]):
        start, end = slot.start + match.start(), slot.start + match.end()
        if slot.syntax.decode(match[0]) not in ("", "\n") or not any(map(str.isalnum, match[0])):
            continue
        if match[0].startswith(("](", "<!--")):
            yield string_text(VERBATIM.slot(source, start + 2, end - 1))
        elif match[0].startswith("<"):
            yield from tag_texts(source, start, end)
        else:
            yield string_text(VERBATIM.slot(source, start + 1, end), Role.KEY)


def _other_line_texts(source: str, line: Slot) -> Iterator[Text]:
    """A link's definition, or what the parser passes over, such as a cell beyond a table's last column."""
    definition = _LINK_DEFINITION.match(source, line.start, line.end)
    if definition:
        yield string_text(VERBATIM.slot(source, *definition.span(1)), Role.KEY)
        yield string_text(VERBATIM.slot(source, definition.end(), line.end))
    elif any(map(str.isalnum, line.text)):
        yield string_text(line)


def _other_texts(page: _Page, prose: Sequence[Slot]) -> Iterator[Text]:
    source, offsets = page.source, page.offsets
    spans = [(slot.start, slot.end) for slot in prose]
    if page.skipped:
        yield from front_matter_texts(source, offsets[1], offsets[page.skipped - 1])
    for slot in prose:
        yield from _texts_in_markup(source, slot)
    for token in page.tokens:
        if token.map and token.type in ("html_block", "fence", "code_block"):
            start = offsets[token.map[0] + (token.type == "fence")]
            end = offsets[token.map[1]]
            spans.append((start, end))
            if token.type == "html_block":
                yield from all_texts(source, start, end)
            else:
                yield string_text(VERBATIM.slot(source, start, end), Role.PROSE)
    for start, end in gaps_between(spans, offsets[page.skipped], len(source)):
        for line in line_slots(source, start, end):
            yield from _other_line_texts(source, line)


def _read(document: Document) -> Iterator[Block]:
    page, every_string = _Page(document), document.options.every_string
    texts = list(page.prose(_AllInline() if every_string else _Inline()))
    for number, table in enumerate(page.tables if every_string else ()):
        label_cells(f"table {number}", table)
    yield Block(page.source, texts, other_texts=_other_texts(page, [slot for text in texts for slot in text.slots()]))


def _matches(document: Document) -> bool:
    """Only front matter tells it from plain text. A second YAML document would go on with a setting."""
    if document.line().rstrip() not in EDGES or not _SETTING.match(document.line(1)):
        return False
    length = front_matter_length([document.line(index) for index in range(_LINES_OF_FRONT_MATTER)])
    return bool(length and document.line(length)) and not _SETTING.match(document.line(length))


MARKDOWN = Reader(_read, _matches)
