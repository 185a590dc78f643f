"""Word documents. Their paragraphs are rewritten within their own runs, so all formatting stays."""

import re
from collections.abc import Iterator, Sequence
from typing import IO

from ...errors import InputError
from ...text.edits import Edit, Role
from ..base import BinaryReader, ReadOptions
from ..blocks import Block, Segment, Slot, Text
from ..located_xml import Element, XmlSyntax
from ..not_prose import refuse
from ..strings import markup_text, string_text
from ..subtitles.transcripts import speaker_heading
from ..tables.grid import label_cells
from ..xml_strings import comment_slots
from .package import Package
from .parts import sort_parts, unpack, write_redacted
from .strings import element_texts

_STANDS_FOR = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_HEADING_STYLE = re.compile(r"(?i)heading|title|caption|toc|list")
_PARTS_WITH_PARAGRAPHS = ("document", "hdr", "ftr", "footnotes", "endnotes", "comments", "glossaryDocument")


class _RunText(XmlSyntax):
    """A whole `t` element. Word drops the spaces at its edges unless it says that they are to be kept."""

    def finish(self, stored: str, edits: Sequence[Edit]) -> str:
        opening = stored[: stored.index(">")]
        if "xml:space" in opening or not re.search(r">\s|\s</", stored):
            return stored
        return f'{opening} xml:space="preserve"{stored[len(opening) :]}'


_RUN_TEXT = _RunText("(?!)")


def _own_elements(paragraph: Element) -> Iterator[tuple[Element, bool]]:
    """Give what a paragraph holds, and whether each is a tracked deletion. A text box has paragraphs of its own."""
    waiting = [(child, False) for child in reversed(paragraph.children)]
    while waiting:
        element, is_deleted = waiting.pop()
        if element.name not in ("p", "pPr"):
            yield element, is_deleted
            is_deleted |= element.name in ("del", "moveFrom", "rt")
            waiting += [(child, is_deleted) for child in reversed(element.children)]


class _Paragraph:
    """A paragraph's visible text, and the hidden ones: each stretch that was deleted, and its fields' codes."""

    def __init__(self, source: str, element: Element) -> None:
        self.elements_read: list[int] = []
        visible: list[Slot | str] = []
        deleted: list[list[Slot | str]] = [[]]
        codes: list[Slot | str] = []
        for inner, is_deleted in _own_elements(element):
            if inner.name in ("t", "delText", "instrText", "delInstrText") and inner.end > inner.inner_start:
                self.elements_read.append(inner.start)
                slot = _RUN_TEXT.slot(source, inner.start, inner.end)
                if "nstrText" in inner.name:
                    codes.append(slot)
                elif is_deleted:
                    deleted[-1].append(slot)
                else:
                    visible.append(slot)
                    deleted += [[]] if deleted[-1] else []
            elif inner.name in _STANDS_FOR:
                (deleted[-1] if is_deleted else visible).append(_STANDS_FOR[inner.name])
        properties = [inner for child in element.children if child.name == "pPr" for inner in child.walk()]
        styles = " ".join(inner.attributes.get("val", "") for inner in properties if inner.name == "pStyle")
        is_listed = any(inner.name == "numPr" for inner in properties)
        is_in_cell = element.parent is not None and element.parent.name == "tc"
        self.text = Text([Segment(visible)], is_fragment=bool(_HEADING_STYLE.search(styles)) or is_listed or is_in_cell)
        self.hidden = [Text([Segment(parts)], label="deleted") for parts in deleted if parts]
        self.hidden += [Text([Segment(codes)], role=Role.DATA)] if codes else []


def _paragraphs(source: str, root: Element) -> dict[int, _Paragraph]:
    """Return each paragraph by where it starts. Those of tables have their labels."""
    if root.name not in _PARTS_WITH_PARAGRAPHS:
        return {}
    return {element.start: _Paragraph(source, element) for element in root.walk() if element.name == "p"}


def _label_tables(name: str, root: Element, paragraphs: dict[int, _Paragraph]) -> None:
    for table in root.walk() if paragraphs else ():
        if table.name == "tbl":
            rows = []
            for row in table.find_all("tr"):
                cells = [[child for child in cell.children if child.name == "p"] for cell in row.find_all("tc")]
                rows.append([[paragraphs[child.start].text for child in cell] for cell in cells])
            label_cells(f"{name}:{table.start}", rows)


def _part_names(package: Package, options: ReadOptions) -> list[str]:
    """Return the parts to read: for redaction all of them, and else the body and its notes."""
    main = package.main_part()
    if not main or package.xml(main)[1].name != "document":
        refuse("an Office file or a zip archive", can_force=False)
    if options.fields or options.group_by:
        raise InputError("a Word document has no fields to choose from")
    if options.every_string:
        return sort_parts(package)[0]
    return [main, *package.related(main, "footnotes"), *package.related(main, "endnotes")]


def _read(content: bytes, options: ReadOptions) -> Iterator[Block]:
    """Give a block for each part."""
    package = Package(content)
    for name in _part_names(package, options):
        source, root = package.xml(name)
        paragraphs = _paragraphs(source, root)
        texts = [paragraph.text for paragraph in paragraphs.values() if paragraph.text.text.strip()]
        if not options.every_string:
            # Teams and Otter put a speaker's name and a time above each turn.
            yield Block(source, [text for text in texts if not speaker_heading(text.text)])
            continue
        _label_tables(name, root, paragraphs)
        own_words = {"xml version encoding UTF-8 standalone"}
        read = {start for paragraph in paragraphs.values() for start in paragraph.elements_read}
        texts += [text for paragraph in paragraphs.values() for text in paragraph.hidden]
        texts += [*map(string_text, comment_slots(source)), *element_texts(source, root, own_words, read)]
        for text in texts:
            text.place = f"part {name}"
        yield Block(source, [*texts, markup_text(own_words)])


def _write(content: bytes, options: ReadOptions, sources: Iterator[str], output: IO[bytes]) -> None:
    package = Package(content)
    parts = dict(zip(_part_names(package, options), sources, strict=True))
    if options.every_string:
        write_redacted(package, parts, output)
    else:
        package.write(output, parts)


DOCX = BinaryReader(_read, _write, unpack)
