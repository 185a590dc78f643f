"""Sorting the parts of an Office file for redaction. Each is read, dropped, or refused as it cannot be rewritten."""

import re
from collections.abc import Iterator
from typing import IO

from ...errors import InputError
from ...text.edits import Edit, apply_edits
from ..located_xml import parse_xml
from .package import Package, relationships_name

_CONTENT_TYPES = "[Content_Types].xml"
# By the type of the relationship that leads to each.
_READ_PARTS = frozenset(
    {"officeDocument", "styles", "theme", "themeOverride", "comments", "classificationlabels"}
    | {"core-properties", "extended-properties", "extendedProperties", "custom-properties", "customProperties"}
    | {"chart", "chartEx", "chartStyle", "chartColorStyle", "chartUserShapes"}
    | {"worksheet", "chartsheet", "sharedStrings", "calcChain", "table", "threadedComment", "person"}  # Excel's.
    | {"vmlDrawing", "drawing", "sheetMetadata", "ctrlProp"}
    | {"header", "footer", "footnotes", "endnotes", "glossaryDocument", "people", "settings", "webSettings"}  # Word's.
    | {"fontTable", "numbering", "stylesWithEffects", "commentsExtended", "commentsIds", "commentsExtensible"}
    | {"diagramData", "diagramLayout", "diagramColors", "diagramQuickStyle", "diagramDrawing"}
)
# No reader sees these: a picture of the first page, and the private data of a printer, SharePoint, Google or an add-in.
_DROPPED_PARTS = frozenset(
    {"thumbnail", "printerSettings", "customXml", "customXmlProps", "workbookmetadata", "intelligence"}
    | {"webextensiontaskpanes", "webextension", "keyMapCustomizations"}
)
_REFUSED_PARTS = {
    "pivotCacheDefinition": "a pivot cache",
    "pivotCacheRecords": "a pivot cache",
    "pivotTable": "a pivot table",
    "oleObject": "an embedded object",
    "package": "an embedded object",
    "aFChunk": "an embedded document",
    "font": "an embedded font",
    "image": "a picture",
    "vbaProject": "a macro",
    "externalLink": "a copy of another workbook's cells",
}


def _with_all_below(package: Package, name: str, found: set[str]) -> None:
    if name not in found:
        found.update(filter(None, [name, package.find(relationships_name(name))]))
        for relationship in package.relationships(name):
            if relationship.kind in _DROPPED_PARTS:
                _with_all_below(package, relationship.part, found)


def sort_parts(package: Package) -> tuple[list[str], set[str]]:
    """Return the names of the parts to read, and of those to drop."""
    read = [name for name in [package.find(_CONTENT_TYPES)] if name]
    dropped = {name for name in package.names if name.startswith("[trash]/")}
    waiting = [""]
    while waiting:
        part = waiting.pop()
        read += filter(None, [package.find(relationships_name(part))])
        for _, kind, name in package.relationships(part):
            if kind in _DROPPED_PARTS:
                _with_all_below(package, name, dropped)
            elif kind not in _READ_PARTS:
                raise InputError(f"its part {name} is {_REFUSED_PARTS.get(kind, 'unknown')}, and cannot be redacted")
            elif name not in read:
                read.append(name)
                waiting.append(name)
    for name in set(package.names) - dropped - set(read):
        raise InputError(f"its part {name} is unknown, and cannot be redacted")
    return read, dropped


def _forget_parts(package: Package, parts: dict[str, str], dropped: set[str]) -> None:
    """Take out all that refers to the dropped parts."""

    def remove(name: str | None, attribute: str, values: set[str]) -> None:
        if name and values:
            found = [child for child in parse_xml(parts[name]).children if child.attributes.get(attribute) in values]
            parts[name] = apply_edits(parts[name], [Edit(child.start, child.end, "") for child in found])

    remove(package.find(_CONTENT_TYPES), "PartName", {f"/{name}" for name in dropped})
    for name in ["", *parts]:
        ids = {found.id for found in package.relationships(name) if found.part in dropped}
        remove(package.find(relationships_name(name)), "Id", ids)
        for found in ids if name else ():
            parts[name] = re.sub(rf"""\s\w+:id=(["']){re.escape(found)}\1""", "", parts[name])


def _without_traces(source: str) -> str:
    """Remove the folder that a workbook was saved in, the dates of its filters, and Google's copy of its data."""
    if not re.search("absPath|dateGroupItem|sheetsCustomData", source):
        return source
    edits: list[Edit] = []
    for element in parse_xml(source).walk():
        names = {inner.name for inner in element.walk()} if element.name in _HOLDERS else set()
        if _HOLDERS.get(element.name) in names and not (edits and element.start < edits[-1].end):
            is_only_child = element.name == "ext" and element.parent and len(element.parent.children) == 1
            removed = element.parent if is_only_child and element.parent else element
            edits.append(Edit(removed.start, removed.end, ""))
    return apply_edits(source, edits)


# Each such trace, by the element that is removed with it.
_HOLDERS = {"AlternateContent": "absPath", "filterColumn": "dateGroupItem", "ext": "sheetsCustomData"}


def write_redacted(package: Package, parts: dict[str, str], output: IO[bytes]) -> None:
    """Write a file that holds only `parts`: the rewritten source of each part that was read."""
    parts = {name: _without_traces(source) for name, source in parts.items()}
    _forget_parts(package, parts, sort_parts(package)[1])
    package.write(output, parts, keeps_others=False)


def unpack(content: bytes) -> Iterator[tuple[str, str]]:
    """Give the text of each part of a written file, with its name."""
    package = Package(content)
    for name in package.names:
        yield f"its part {name}", package.text(name)
