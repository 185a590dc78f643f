"""Markdown, as CommonMark with tables. Paragraphs, headings and cells are read, without their code and links."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from ..text.edits import Edit
from .base import Document, Reader
from .blocks import Block, Segment, Syntax, Text
from .html import CODE

_FRONT_MATTER_EDGES = {"---": ("---", "..."), "+++": ("+++",)}
_SETTING = re.compile(r"[\w.-]+(?::(?:\s|$)| ?=)")
_LINES_OF_FRONT_MATTER = 100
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
        if (number := re.match(r"\d{1,9}(?=\.(?:\s|$))", stored)) and edits[0].start == number.end():
            stored = f"{number[0]}\\{stored[number.end() :]}"
        return re.sub(r"([\r\n][ \t>]*1)\.(?=\s)", r"\1\\.", stored)


def _front_matter_length(lines: Sequence[str]) -> int:
    closers = _FRONT_MATTER_EDGES.get(lines[0].rstrip(), ()) if lines else ()
    return next((count for count, line in enumerate(lines[1:], 2) if line.rstrip() in closers), 0) if closers else 0


def _read(document: Document) -> Iterator[Block]:
    from markdown_it import MarkdownIt  # Here, to keep it out of every command's start-up.

    source, skipped = "".join(lines := document.whole()), _front_matter_length(lines)
    offsets = list(accumulate(map(len, lines), initial=0))
    parser = MarkdownIt("commonmark").enable("table").disable("inline")
    texts, position, opener, items = [], 0, "", 0
    for token in parser.parse("\n" * skipped + "".join(lines[skipped:])):
        items += token.nesting * token.type.startswith("list_item")
        opener = token.type if token.nesting > 0 else opener
        if token.type != "inline" or not token.map or not token.content:
            continue
        # The parser gives lines, and their text without the markers of quotes, lists and cells.
        position, limit, start = max(position, offsets[token.map[0]]), offsets[token.map[1]], None
        for part in filter(None, map(str.strip, re.split(r"[\n|]", token.content))):
            if (found := source.find(part, position, limit)) >= 0:
                start, position = found if start is None else start, found + len(part)
        if start is not None:
            is_fragment = opener != "paragraph_open" or items > 0 or token.content.startswith("![")
            texts.append(Text([Segment([_Inline().slot(source, start, position)])], is_fragment=is_fragment))
    yield Block(source, texts)


def _matches(document: Document) -> bool:
    """Only front matter tells it from plain text. A second YAML document would go on with a setting."""
    if document.line().rstrip() not in _FRONT_MATTER_EDGES or not _SETTING.match(document.line(1)):
        return False
    length = _front_matter_length([document.line(index) for index in range(_LINES_OF_FRONT_MATTER)])
    return bool(length and document.line(length)) and not _SETTING.match(document.line(length))


MARKDOWN = Reader(_read, _matches)
