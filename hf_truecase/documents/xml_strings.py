"""Every attribute, text and comment of an XML element."""

import re
from collections.abc import Iterator

from .blocks import VERBATIM, Slot
from .located_xml import Element, XmlSyntax
from .strings import gaps_between

_ATTRIBUTE = re.compile(r"""\s([^\s=<>]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
_ASIDE = re.compile(r"(?s)<!\[CDATA\[.*?\]\]>|<!--(.*?)-->|<\?xml\s.*?\?>|<\?[^\s?]++(.*?)\?>|<!DOCTYPE[^<>\[]*+")


class _Attribute(XmlSyntax):
    def escape(self, text: str) -> str:
        return super().escape(text).replace('"', "&quot;").replace("'", "&apos;")


_ATTRIBUTE_VALUE = _Attribute("(?!)")
CONTENT = XmlSyntax("(?!)")


def attribute_slots(source: str, element: Element) -> Iterator[tuple[str, Slot]]:
    """Each attribute's name as it is stored, and its value."""
    for attribute in _ATTRIBUTE.finditer(source, element.start, element.inner_start):
        yield attribute[1], _ATTRIBUTE_VALUE.slot(source, *attribute.span(attribute.lastindex or 0))


def content_slots(
    source: str, element: Element, syntax: XmlSyntax = CONTENT, keeps_space: bool = False
) -> Iterator[Slot]:
    """The text that stands straight in it, between its children."""
    end = source.rfind("<", element.start, element.end)
    children = [(child.start, child.end) for child in element.children]
    for start, stop in gaps_between(children, element.inner_start, end):
        slot = syntax.slot(source, start, stop)
        if keeps_space or slot.text.strip():
            yield slot


def comment_slots(source: str) -> Iterator[Slot]:
    """The text of a document's comments and processing instructions."""
    for aside in _ASIDE.finditer(source):
        if aside.lastindex:
            yield VERBATIM.slot(source, *aside.span(aside.lastindex))
