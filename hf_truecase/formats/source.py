"""Lines of text from a file or a pipe, in whatever encoding people saved it."""

import codecs
import re
from collections.abc import Callable, Iterator
from typing import IO

from ..errors import InputError

MAX_TEXT_LENGTH = 128 * 2**20

_CHUNK_BYTES = 2**17
_BOM = "\ufeff"
# UTF-32's marks come first, as one of them starts with one of UTF-16's.
_BOMS = {_BOM.encode(name): name for name in ("utf-32-le", "utf-32-be", "utf-8", "utf-16-le", "utf-16-be")}
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)")
_BINARY_START = re.compile(
    rb"%PDF-|PK\x03\x04|\x1f\x8b|\xfd7zXZ|BZh[1-9]1AY|\x89PNG|\xff\xd8\xff|GIF8[79]a|\xd0\xcf\x11\xe0"
)
_CONTROL = re.compile(r"[\x01-\x06\x0e-\x19]")
# `CAFÉ’S` in Windows-1252 is also valid UTF-8, though for letters that never follow a Latin one.
_CAPITAL_AND_MARK = re.compile(rb"(?<=[A-Za-z])[\xc7-\xc9\xcb\xd1-\xdf][\x85\x91-\x97\xa0\xab\xbb]")
# Western text never has so many accented letters in a row; text in another legacy encoding looks as if it did.
_NOT_WESTERN = re.compile(rb"([\xc0-\xff])(?!\1\1)[\xc0-\xff]{3}|(?:[\x81-\x84\x88-\x90\x98-\x9f][\x40-\xfc]){3}")
_UTF8_SEQUENCE = re.compile(rb"[\xc2-\xc5][\x80-\xbf]|\xe2\x80[\x80-\xbf]|\xf0\x9f[\x80-\xbf]{2}")


def check_encoding(name: str) -> str:
    try:
        "".encode(name)
        return codecs.lookup(name).name
    except (LookupError, UnicodeError):
        raise InputError(f"unknown encoding {name!r}") from None


def without_line_end(line: str) -> str:
    return line.rstrip("\r\n")


def _unmarked_utf16(start: bytes) -> str | None:
    """Spaces, digits and Latin letters leave NUL bytes on one side only."""
    even, odd = start[0:4096:2].count(0), start[1:4096:2].count(0)
    if max(even, odd) * 20 < min(len(start), 4096) or min(even, odd) * 10 >= max(even, odd):
        return None
    name = "utf-16-be" if even > odd else "utf-16-le"
    sample = start[:4096].decode(name, "ignore")
    return name if 10 * sum(char.isascii() for char in sample) >= len(sample) and len(sample) > 1 else None


class Source:
    """Gives lines with their line ends, as soon as each arrives.

    Attributes:
        encoding: What the text is in. Without a byte order mark it is None until the first line that is not ASCII, so
            that a pipe need not be read ahead, and is read just as a file is.
        has_bom: Whether a byte order mark came first. It is no part of the first line.
        before_wait: Called before each read, which on a pipe may block.
    """

    def __init__(self, stream: IO[bytes], name: str, encoding: str | None = None) -> None:
        self.stream, self.name = stream, name
        self.encoding = encoding and check_encoding(encoding)
        self.has_bom = False
        self.before_wait: Callable[[], object] = lambda: None
        self.bytes_read = 0
        self._is_guessing = False
        self._lines_read = 0

    def _error(self, cause: str, lines_ahead: int = 0) -> InputError:
        return InputError(f"{self.name}, line {self._lines_read + 1 + lines_ahead}: {cause}")

    def _read(self) -> bytes:
        self.before_wait()
        chunk = getattr(self.stream, "read1", self.stream.read)(_CHUNK_BYTES)
        self.bytes_read += len(chunk)
        return chunk

    def _open(self) -> bytes:
        """Read the first bytes and settle what they can of the encoding."""
        start = self._read()
        while any(bom.startswith(start) and bom != start for bom in _BOMS) and (more := self._read()):
            start += more
        named = (self.encoding or "").removesuffix("-sig")
        for bom, name in _BOMS.items():
            if start.startswith(bom) and name.startswith(named):
                self.encoding, self.has_bom = name, True
                return start.removeprefix(bom)
        if not named and _BINARY_START.match(start):
            raise InputError(f"{self.name}: a binary file, not text")
        if named in ("utf-16", "utf-32"):
            named += "-be" if start.startswith(b"\0") else "-le"
        self.encoding = named or _unmarked_utf16(start)
        self._is_guessing = self.encoding is None
        return start

    def _chunks(self) -> Iterator[str]:
        chunk = self._open() or (self._read() if self.has_bom else b"")
        # While guessing, Latin-1 carries the bytes until their line is whole.
        decoder = codecs.getincrementaldecoder(self.encoding or "latin-1")()
        while True:
            try:
                text = decoder.decode(chunk, final=not chunk)
            except UnicodeError as error:
                good = chunk[: getattr(error, "start", 0)].decode(self.encoding or "latin-1", "ignore")
                raise self._error(
                    f"not valid {self.encoding}", len(_LINE.findall(good[: good.rfind("\n") + 1]))
                ) from None
            if "\0" in text or len(_CONTROL.findall(text, 0, 4096)) > 8 + min(len(text), 4096) // 25:
                ahead = text.count("\n", 0, max(text.find("\0"), 0))
                raise self._error("holds NUL or control bytes, so this is a binary file, not text", ahead)
            yield text
            if not chunk:
                return
            chunk = self._read()

    def _whole_lines(self) -> Iterator[str]:
        parts: list[str] = []
        length = 0
        for text in self._chunks():
            # A last CR waits, as it may be half of a CRLF.
            end = max(text.rfind("\n"), text.rfind("\r", 0, len(text) - 1)) + 1
            if end:
                yield from _LINE.findall("".join([*parts, text[:end]]))
                parts, length = [], 0
            parts.append(text[end:])
            if (length := length + len(text) - end) > MAX_TEXT_LENGTH:
                raise self._error(f"longer than the limit of {MAX_TEXT_LENGTH:,} characters")
        rest = "".join(parts)
        end = rest.rfind("\r") + 1
        yield from filter(None, [*_LINE.findall(rest[:end]), rest[end:]])

    def _guess(self, raw: bytes) -> str:
        if self.encoding != "cp1252" and (self.encoding or not _CAPITAL_AND_MARK.sub(b"", raw).isascii()):
            try:
                line, self.encoding = raw.decode("utf-8"), "utf-8"
                return line
            except UnicodeDecodeError as error:
                if self.encoding:
                    raise self._error(f"byte {error.start + 1} is not UTF-8, though earlier lines are") from None
        self.encoding = "cp1252"
        if not _NOT_WESTERN.search(raw) and not _UTF8_SEQUENCE.search(raw):
            try:
                return raw.decode("cp1252")
            except UnicodeDecodeError:
                pass
        raise self._error("the text is not all UTF-8, nor all Windows-1252; save it as UTF-8, or name its encoding")

    def __iter__(self) -> Iterator[str]:
        for line in self._whole_lines():
            yield self._guess(line.encode("latin-1")) if self._is_guessing and not line.isascii() else line
            self._lines_read += 1


class Reencoder:
    """Writes changed text in the encoding that its source came in."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._encoder: codecs.IncrementalEncoder | None = None

    def __call__(self, text: str, original: str) -> bytes:
        encoding = self._source.encoding
        if encoding is None:
            return text.encode("ascii")
        mark = ""
        if self._encoder is None:
            self._encoder = codecs.getincrementalencoder(encoding)()
            mark = _BOM * self._source.has_bom
        try:
            text.encode(encoding)
        except UnicodeEncodeError:  # Latin-1 has `ÿ` but not its capital.
            text = "".join(
                new if new.encode(encoding, "ignore") else old for new, old in zip(text, original, strict=True)
            )
        return self._encoder.encode(mark + text, final=True)
