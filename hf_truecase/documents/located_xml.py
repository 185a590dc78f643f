"""XML whose elements know where they are stored, so that their text can be rewritten and all else kept."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from ..errors import InputError, LineError
from .base import MAX_DEPTH, too_deep
from .blocks import Syntax

_TAG = r"""<(?:[^<>"']++|"[^"]*+"|'[^']*+')*+>"""
_CDATA_START, _CDATA_END = "<![CDATA[", "]]>"
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


class XmlSyntax(Syntax):
    """An element's content. `hidden` is a pattern for the markup whose text is not read either."""

    def __init__(self, hidden: str) -> None:
        self.special = re.compile(rf"(?s){hidden}|<!--.*?-->|<\?.*?\?>|<!\[CDATA\[.*?\]\]>|{_TAG}|&#?\w+;")

    def decode(self, stored: str) -> str:
        if stored.startswith(_CDATA_START):
            return stored[len(_CDATA_START) : -len(_CDATA_END)]
        return "" if stored[0] == "<" else html.unescape(stored)

    def recase(self, stored: str, text: str) -> str:
        if stored.startswith("&#"):  # Some programs write every letter outside ASCII in this way.
            return "".join(f"&#{ord(letter)};" for letter in text)
        return f"{_CDATA_START}{text}{_CDATA_END}" if stored.startswith(_CDATA_START) else stored

    def escape(self, text: str) -> str:
        return html.escape(_NOT_IN_XML.sub(" ", text), quote=False)


@dataclass
class Element:
    """Names have no prefix. It is stored from `start`, where its tag opens, to `end`, after the tag that closes it."""

    name: str
    attributes: dict[str, str]
    parent: "Element | None"
    start: int
    inner_start: int = 0
    end: int = 0
    children: list["Element"] = field(default_factory=list)

    def walk(self) -> Iterator["Element"]:
        """Itself and all below it, in order."""
        waiting = [self]
        while waiting:
            element = waiting.pop()
            yield element
            waiting += element.children[::-1]

    def find_all(self, name: str) -> Iterator["Element"]:
        """The outermost ones below it, in order."""
        waiting = self.children[::-1]
        while waiting:
            element = waiting.pop()
            if element.name == name:
                yield element
            else:
                waiting += element.children[::-1]


def parse_xml(source: str) -> Element:
    """The root. Entities of the document's own are refused, as their text is stored elsewhere and may be huge."""
    stored, parser, tag = source.encode(), expat.ParserCreate("utf-8"), re.compile(_TAG)
    open_elements, read = [Element("", {}, None, 0)], [0, 0]

    def position() -> int:
        """Expat counts bytes."""
        read[:] = parser.CurrentByteIndex, read[1] + len(stored[read[0] : parser.CurrentByteIndex].decode())
        return read[1]

    def tag_end(start: int) -> int:
        match = tag.match(source, start)
        return match.end() if match else start

    def start(name: str, attributes: dict[str, str]) -> None:
        if len(open_elements) > MAX_DEPTH:
            raise LineError(parser.CurrentLineNumber, f"the XML is {too_deep()}")
        local = {key.rpartition(":")[2]: value for key, value in attributes.items()}
        parent = open_elements[-1]
        element = Element(name.rpartition(":")[2], local, parent, position())
        parent.children.append(element)
        open_elements.append(element)
        element.inner_start = element.end = tag_end(element.start)

    def end(name: str) -> None:
        element = open_elements.pop()
        if source[element.end - 2] != "/":  # A tag such as `<br/>` has ended already.
            element.end = tag_end(position())

    def refuse(*_: object) -> None:
        raise InputError("it declares XML entities of its own, which are not read")

    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, refuse
    try:
        parser.Parse(stored, True)
    except expat.ExpatError as error:
        raise LineError(error.lineno, f"not valid XML: {expat.ErrorString(error.code)}") from None
    return open_elements[0].children[0]
