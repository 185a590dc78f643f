"""The strings of an Office file that are in no cell or paragraph: formulas, links, charts, names and properties."""

import re
from collections.abc import Container, Iterator, Sequence
from urllib.parse import quote, unquote

from ...text.edits import Edit, Role, apply_edits
from ..blocks import Segment, Slot, Syntax, Text
from ..located_xml import Element, XmlSyntax
from ..strings import is_phrase, string_text
from ..xml_strings import CONTENT, attribute_slots, content_slots

_FORMULA_ELEMENT = re.compile(r"f|formula\d?|definedName|calculatedColumnFormula|totalsRowFormula|Fmla\w+")
_FORMULA_TOKEN = re.compile(
    r"""(?sx)
    (?P<double>"|&quot;) (?P<string>(?:(?P=double){2}|(?!(?P=double)).)*+) (?P=double)?
    | (?P<single>'|&apos;) (?P<sheet>(?:(?P=single){2}|(?!(?P=single)).)*+) (?P=single)?
    | \[@?(?P<column>[^\[\]\#][^\[\]]*+)\] | \[\#[^\[\]]*+\] | &\#?\w+; | \#[\w/]++
    | (?P<own>[^\W\d][\w.]*+(?=\()|\$?[A-Z]{1,3}\$?\d{1,7}\b(?!!)|[A-Z]{1,3}(?=:)|(?<=:)\$?[A-Z]{1,3}\b|TRUE\b|FALSE\b)
    | (?P<name>[^\W\d][\w.]*+) | (?P<number>\d[\d.]*+)
    """
)
_FREE_ATTRIBUTES = frozenset(
    {"display", "tooltip", "descr", "title", "prompt", "promptTitle", "error", "errorTitle", "text", "comment", "alt"}
    | {"description", "altText", "altTextSummary", "caption", "Description", "string", "displayText"}
)
_AUTHOR_NAMES = frozenset({"author", "creator", "lastModifiedBy", "Manager", "userName", "initials"})
_KEY_ATTRIBUTES = frozenset({"name", "displayName", "totalsRowLabel", "codeName", "sheet", "dataCellStyle", "anchor"})
_DATA_ATTRIBUTES = frozenset({"url", "userId", "formatCode", "href", "instr"})
# Their values are the format's own, however much they look like names.
_FIXED_ATTRIBUTE = re.compile(
    r"xmlns.*|.*:(?:type|Ignorable|schemaLocation)|typeface|style|sqref|ref|uri|face|path|Target"
)
# Elements whose attributes name a font or a built-in style.
_FONT_ELEMENTS = frozenset({"name", "rFont", "rFonts", "font", "altName", "lsdException", "mathFont", "sym", "sig"})
# Word keeps a user's own words in the `val` or `value` of these.
_FREE_VALUES = frozenset(
    {"filter", "customFilter", "inputCells", "docVar", "alias", "tag", "default", "listEntry", "listItem"}
    | {"tblCaption", "tblDescription", "helpText", "statusText", "query", "connectString"}
)
_FIXED_ELEMENTS = frozenset({"Application", "AppVersion", "Anchor", "sqref", "language", "Template", "posOffset"})
_TIMESTAMPS = frozenset({"created", "modified", "lastPrinted", "filetime", "TotalTime", "revision"})
_PAGE_MARGINS = re.compile(r"(?:odd|even|first)(?:Header|Footer)")
_ONLY_PAGE_NUMBERS = re.compile(r"(?i)(?:\s|page|of)+")  # The footer `Page &P of &N` names nobody.
_PARAGRAPHS = frozenset({"text", "p"})


class _PageMargin(XmlSyntax):
    def decode(self, stored: str) -> str:
        return "\n" if stored.startswith("&amp;") else super().decode(stored)


# Codes such as `&C` and `&"Arial,Bold"` place and style the text of a page's header.
_PAGE_MARGIN = _PageMargin(r'&amp;(?:"[^"]*"|&quot;.*?&quot;|K[\dA-Fa-f+-]{6}|\d{1,3}|[A-Z])')


class _LinkTarget(XmlSyntax):
    """Excel refuses a workbook with a link that is no valid URI, as one with a bare bracket is not."""

    def decode(self, stored: str) -> str:
        return unquote(stored) if stored[0] == "%" else super().decode(stored)

    def escape(self, text: str) -> str:
        return quote(text)


_LINK_TARGET = _LinkTarget("%5[BD]")


class _FormulaNumber(Syntax):
    def write(self, raw: str, text: str, edits: Sequence[Edit], inner: Sequence[Edit] = ()) -> str:
        return f"&quot;{CONTENT.escape(apply_edits(text, edits))}&quot;"


class _OnlyNumber(Syntax):
    """Where nothing but a number is valid, as in a chart's copy of its cells."""

    def write(self, raw: str, text: str, edits: Sequence[Edit], inner: Sequence[Edit] = ()) -> str:
        return "0"


def formula_texts(source: str, slot: Slot, own_words: set[str]) -> Iterator[Text]:
    """Its strings and numbers. A sheet's or a column's name is read just as where it is defined, so both agree."""
    for token in _FORMULA_TOKEN.finditer(source, slot.start, slot.end):
        kind = token.lastgroup
        if kind is None or kind == "own":
            own_words.add(token[0])
            continue
        part = slot.syntax.slot(source, *token.span(kind))
        if kind == "string":
            yield string_text(part)
        elif kind == "number" and len(part.text) > 6:
            yield string_text(part._replace(syntax=_FormulaNumber()), Role.DATA)
        elif kind != "number":
            yield string_text(part, Role.KEY)


def _attribute_role(element: Element, name: str, value: str) -> Role:
    if _FIXED_ATTRIBUTE.fullmatch(name) or element.name in _FONT_ELEMENTS:
        return Role.MARKUP
    name = name.rpartition(":")[2]
    if name in _FREE_ATTRIBUTES or name in _AUTHOR_NAMES:
        return Role.PROSE
    if element.name in _FREE_VALUES and name in ("val", "value"):
        return Role.PROSE
    if name in _KEY_ATTRIBUTES:
        return Role.KEY
    if name in _DATA_ATTRIBUTES or "@" in value or is_phrase(value):
        return Role.DATA
    return Role.MARKUP


def attribute_texts(source: str, element: Element, own_words: set[str]) -> Iterator[Text]:
    """The strings of an element's attributes. The format's own words are added to `own_words`."""
    own_words.add(element.name)
    for name, slot in attribute_slots(source, element):
        own_words.add(name)
        if name == "location":
            yield from formula_texts(source, slot, own_words)
        elif name == "Target" and element.attributes.get("TargetMode") == "External":
            yield string_text(_LINK_TARGET.slot(source, slot.start, slot.end), Role.DATA)
        elif name.rpartition(":")[2] in _AUTHOR_NAMES or (element.name, name) == ("person", "displayName"):
            yield string_text(slot, Role.PROSE, "full name" if name.endswith("initials") else "author")
        elif (role := _attribute_role(element, name, slot.text)) is not Role.MARKUP:
            yield string_text(slot, role)
        elif not slot.text[-1:].isdigit() or "/" in slot.text:  # Not each cell's reference.
            own_words.add(slot.text)


def _content_texts(source: str, element: Element, own_words: set[str]) -> Iterator[Text]:
    parent = element.parent.name if element.parent else ""
    syntax = _PAGE_MARGIN if _PAGE_MARGINS.fullmatch(element.name) else CONTENT
    for slot in content_slots(source, element, syntax):
        is_figure = not any(map(str.isalpha, slot.text))
        if _FORMULA_ELEMENT.fullmatch(element.name):
            yield from formula_texts(source, slot, own_words)
        elif (
            element.name in _FIXED_ELEMENTS | _TIMESTAMPS
            or _ONLY_PAGE_NUMBERS.fullmatch(slot.text)
            or parent in ("ClientData", "from", "to")
        ):
            own_words.add(slot.text)
        elif element.name == "lpstr":  # The properties list the sheets' names again.
            yield string_text(slot, Role.KEY)
        elif element.name == "v" and is_figure:
            yield string_text(slot._replace(syntax=_OnlyNumber()), Role.DATA)
        elif element.name in _AUTHOR_NAMES:
            yield string_text(slot, Role.PROSE, "author")
        else:
            yield string_text(slot, Role.DATA if is_figure else Role.PROSE)


def element_texts(source: str, root: Element, own_words: set[str], read: Container[int] = ()) -> Iterator[Text]:
    """Give every string in an element, but for a sheet's cells. The format's own words are added to `own_words`.

    Args:
        read: Where the elements start whose text was read already, as that of a Word document's paragraphs is.
    """
    in_paragraphs: set[int] = set()
    waiting = [root]
    while waiting:
        element = waiting.pop()
        yield from attribute_texts(source, element, own_words)
        is_paragraph = element.name in _PARAGRAPHS  # A name may run over several runs of text.
        runs = [run for run in element.find_all("t") if run.start not in read] if is_paragraph else []
        if runs:
            in_paragraphs.update(run.start for run in runs)
            yield Text([Segment([slot for run in runs for slot in content_slots(source, run, keeps_space=True)])])
        if element.start not in in_paragraphs and element.start not in read:
            yield from _content_texts(source, element, own_words)
        if element.name != "sheetData" or root.name != "worksheet":
            waiting += element.children[::-1]
