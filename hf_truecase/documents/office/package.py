"""The zip archive that holds an Office file's parts, and the relationships that say what each part is."""

import copy
import io
import lzma
import posixpath
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from typing import IO, NamedTuple
from urllib.parse import unquote

from ...errors import InputError, LineError
from ...storage import reading
from ..located_xml import Element, parse_xml

# A file is refused if it unpacks to more than both of these. Real sheets pack to about a tenth.
MAX_UNPACKED_BYTES, MAX_UNPACKED_RATIO = 16 * 2**20, 100
# All that `zipfile` lets through from a damaged archive.
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, RuntimeError, EOFError, ValueError, OSError, OverflowError)


class Relationship(NamedTuple):
    """`kind` is the last word of its type, such as `worksheet`, and `part` the name of the part that it leads to."""

    id: str
    kind: str
    part: str


def relationships_name(part: str) -> str:
    """The name of the part that lists what `part` refers to."""
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


class Package:
    """The zip archive of an Office file, and the relationships between its parts."""

    def __init__(self, content: bytes) -> None:
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(content))
        except _DAMAGE:
            raise InputError("not an Office file that can be read, as it is no whole zip archive") from None
        entries = self._archive.infolist()
        self.names = [entry.filename for entry in entries if not entry.filename.endswith("/")]
        self._by_folded_name = {unquote(name).lower(): name for name in self.names}  # Case does not count in them.
        self.size_limit = max(MAX_UNPACKED_BYTES, MAX_UNPACKED_RATIO * len(content))
        self.check_size(sum(entry.file_size for entry in entries))
        if any(entry.file_size > reading.MAX_TEXT_LENGTH for entry in entries):
            raise InputError(f"a part of it unpacks to more than the limit of {reading.MAX_TEXT_LENGTH:,} bytes")

    def check_size(self, unpacked: int) -> None:
        if unpacked > self.size_limit:
            raise InputError(
                f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes, "
                f"and to more than {MAX_UNPACKED_RATIO} times its size"
            )

    def find(self, name: str) -> str | None:
        """The name under which a part is stored."""
        return self._by_folded_name.get(unquote(name).lower().lstrip("/"))

    def part(self, name: str) -> bytes:
        try:
            return self._archive.read(name)
        except _DAMAGE as error:
            raise InputError(f"its part {name} is damaged: {error}") from None

    def text(self, name: str) -> str:
        return "".join(reading.Source(io.BytesIO(self.part(name)), name, "utf-8").texts())

    def xml(self, name: str) -> tuple[str, Element]:
        source = self.text(name)
        try:
            return source, parse_xml(source)
        except LineError as error:
            raise InputError(f"its part {name}, {error}") from None

    def relationships(self, part: str) -> Iterator[Relationship]:
        """Those that lead from a part to another in the archive. The package's own lead from the part `""`."""
        name = self.find(relationships_name(part))
        for element in self.xml(name)[1].children if name else ():
            attributes = element.attributes
            path = posixpath.normpath(posixpath.join("/", posixpath.dirname(part), attributes.get("Target", "")))
            target = self.find(path)
            if target and attributes.get("TargetMode") != "External":
                yield Relationship(attributes.get("Id", ""), attributes.get("Type", "").rpartition("/")[2], target)

    def main_part(self) -> str | None:
        """Return the name of the workbook's or the document's own XML, if it has one."""
        return next((name for name in self.related("", "officeDocument") if name.lower().endswith(".xml")), None)

    def related(self, part: str, kind: str) -> list[str]:
        return list(dict.fromkeys(found.part for found in self.relationships(part) if found.kind == kind))

    def write(self, output: IO[bytes], new_parts: Mapping[str, str], keeps_others: bool = True) -> None:
        """Without `keeps_others` it holds only `new_parts`, and none of the old entries' comments or extra fields."""
        with zipfile.ZipFile(output, "w") as archive:
            for entry in {entry.filename: entry for entry in self._archive.infolist()}.values():
                if entry.filename in new_parts:
                    fresh = zipfile.ZipInfo(entry.filename, entry.date_time)
                    archive.writestr(fresh, new_parts[entry.filename], zipfile.ZIP_DEFLATED)
                elif keeps_others:
                    archive.writestr(copy.copy(entry), self.part(entry.filename))
