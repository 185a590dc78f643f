"""Lines of text from a file or a pipe, in whatever encoding people saved it."""

import bz2
import codecs
import gzip
import json
import lzma
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from ..errors import InputError

MAX_TEXT_LENGTH = 128 * 2**20

_CHUNK_BYTES = 2**17
_BOM = "\ufeff"
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)")
_BYTE_LINE = re.compile(rb"[^\r\n]+")
# In Windows-1252 these are as in `CAFÉ’S` or `Gruß…`, and only by chance valid UTF-8.
_CAPITAL_BEFORE_MARK = re.compile(rb"[A-Za-z][\xc6-\xdf][\x85\x91-\x97]")
_OPENERS: dict[str, Callable[..., IO[bytes]]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}  # type: ignore[dict-item]
_DETECTED = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# Any bytes pass for Windows-1252, so other scripts' encodings must compete. A short Western line gives them up to 0.08.
_RIVALS = ("koi8-r", "cp1251", "cp1253", "cp1255", "cp1256", "shift_jis_2004", "gb18030", "euc_kr", "big5hkscs")
_RIVAL_CONFIDENCE = 0.12


def check_encoding(name: str) -> str:
    """Refuse a name that is not that of a text encoding."""
    try:
        "".encode(name)
        return codecs.lookup(name).name
    except (LookupError, UnicodeError):
        raise InputError(f"unknown encoding {name!r}") from None


def without_line_end(line: str) -> str:
    """Whichever system wrote it."""
    return line.rstrip("\r\n")


def _detect(sample: bytes) -> str | None:
    import chardet  # Its import is slow, and ASCII does not need it.

    guesses = chardet.detect_all(
        sample, True, include_encodings=_DETECTED + _RIVALS, no_match_encoding=None, compat_names=False
    )
    for guess in guesses:
        if guess["encoding"] in _DETECTED:
            return guess["encoding"]
        if guess["confidence"] > _RIVAL_CONFIDENCE:
            break
    return None


def _first_utf8_line(chunk: bytes) -> int | None:
    """Where a line starts that is UTF-8 beyond ASCII. Windows-1252 would take its bytes for other letters."""
    for line in _BYTE_LINE.finditer(chunk):
        if not line[0].isascii() and not _CAPITAL_BEFORE_MARK.search(line[0]):
            with suppress(UnicodeDecodeError):
                line[0].decode("utf-8")
                return line.start()
    return None


class Source:
    """Gives lines with their line ends, as soon as each arrives, and encodes text in the same way.

    Attributes:
        encoding: Unless it is named, None until a line that is not ASCII, so that a pipe need not be read ahead.
        before_wait: Called before each read, which on a pipe may block.
    """

    def __init__(self, stream: IO[bytes], name: str, encoding: str | None = None) -> None:
        self.stream, self.name = stream, name
        self.encoding = encoding and check_encoding(encoding)
        self._is_encoding_named = bool(encoding)
        self.before_wait: Callable[[], object] = lambda: None
        self.bytes_read = self._lines_read = 0
        self._unwritten_bom, self._unread = "", list[bytes]()
        self._decoder: codecs.IncrementalDecoder | None = None

    def _error(self, cause: str, text_ahead: str = "") -> InputError:
        number = self._lines_read + 1 + text_ahead.count("\n")
        return InputError(f"{self.name}, line {number}: {cause}")

    def _read(self) -> bytes:
        self.before_wait()
        more = getattr(self.stream, "read1", self.stream.read)(_CHUNK_BYTES)
        self.bytes_read += len(more)
        return more

    def start(self) -> bytes:
        """The first bytes, which are still to be read."""
        self._unread = self._unread or [self._read()]
        return self._unread[0]

    def all_bytes(self) -> bytes:
        """For a format that is not text. It may be asked for again."""
        self._unread = [self.start() + self.stream.read()]
        return self._unread[0]

    def _chunks(self, edges: Sequence[bytes]) -> Iterator[bytes]:
        """Each reaches one of `edges`, or is large, so that it holds whole characters to tell its encoding by."""
        chunk = b""
        while True:
            more = self._unread.pop() if self._unread else self._read()
            chunk += more
            if not more:
                yield from [chunk, b""] if chunk else [b""]
                return
            if self._decoder or any(edge in more for edge in edges) or len(chunk) >= _CHUNK_BYTES:
                end = max(map(chunk.rfind, edges)) + 1
                end = end if end and not self._decoder and chunk[:end].isascii() and b"\0" not in chunk else len(chunk)
                yield chunk[:end]
                chunk = chunk[end:]

    def _make_decoder(self, chunk: bytes) -> codecs.IncrementalDecoder:
        name = self.encoding or _detect(chunk)
        if not name:
            raise self._error("a binary file, or text that is not UTF-8, UTF-16 or Windows-1252; name its --encoding")
        # With its byte order named, a codec leaves the mark in the text, to be written back as it was.
        order = "-be" if chunk.startswith((codecs.BOM_UTF16_BE, b"\0")) else "-le"
        self.encoding = name + order if name in ("utf-16", "utf-32") else name.removesuffix("-sig")
        return codecs.getincrementaldecoder(self.encoding)()

    def _refuse_mixed(self, chunk: bytes) -> None:
        start = _first_utf8_line(chunk)
        if start is not None:
            cause = "this line is UTF-8, and others are Windows-1252; save it all as UTF-8, or name its --encoding"
            raise self._error(cause, chunk[:start].decode("latin-1"))

    def texts(self, edges: Sequence[bytes] = (b"\n", b"\r")) -> Iterator[str]:
        """The text in pieces. None waits for more input once one of `edges` has come."""
        for index, chunk in enumerate(self._chunks(edges)):
            if not self._decoder and (self.encoding or not chunk.isascii() or b"\0" in chunk):
                self._decoder = self._make_decoder(chunk)
            if self.encoding == "cp1252" and not self._is_encoding_named:
                self._refuse_mixed(chunk)
            try:
                text = self._decoder.decode(chunk, final=not chunk) if self._decoder else chunk.decode("ascii")
            except UnicodeDecodeError as error:
                good = chunk[: error.start].decode(str(self.encoding), "ignore")
                raise self._error(
                    f"not valid {self.encoding}; save it as UTF-8, or name its --encoding", good
                ) from None
            if "\0" in text:
                raise self._error("holds a NUL, so this is a binary file, not text", text.partition("\0")[0])
            if not index and text.startswith(_BOM):
                self._unwritten_bom, text = _BOM, text[1:]
            yield text

    def __iter__(self) -> Iterator[str]:
        parts: list[str] = []
        length = 0
        for text in self.texts():
            # A last CR waits, as it may be half of a CRLF.
            end = max(text.rfind("\n"), text.rfind("\r", 0, len(text) - 1)) + 1
            if end:
                lines = _LINE.findall("".join([*parts, text[:end]]))
                parts, length, self._lines_read = [], 0, self._lines_read + len(lines)
                yield from lines
            parts.append(text[end:])
            length = length + len(text) - end
            if length > MAX_TEXT_LENGTH:
                raise self._error(f"longer than the limit of {MAX_TEXT_LENGTH:,} characters")
        rest = "".join(parts)
        end = rest.rfind("\r") + 1
        yield from filter(None, [*_LINE.findall(rest[:end]), rest[end:]])

    def encode(self, text: str) -> bytes:
        """A capital that the encoding lacks stays small: Latin-1 has `ÿ` but not `Ÿ`."""
        text, self._unwritten_bom = self._unwritten_bom + text, ""
        encoding = self.encoding or "utf-8"
        try:
            return text.encode(encoding)
        except UnicodeEncodeError:
            return "".join(char if char.encode(encoding, "ignore") else char.lower() for char in text).encode(encoding)


@contextmanager
def open_bytes(path: str | Path) -> Iterator[IO[bytes]]:
    """A plain or compressed file, whose faults are `InputError`s."""
    try:
        with _OPENERS.get(Path(path).suffix.lower(), open)(path, "rb") as file:
            yield file
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def read_lines(path: str | Path) -> Iterator[str]:
    """A plain or compressed file's lines, without their line ends."""
    with open_bytes(path) as file:
        # Files joined with `cat` can hold a byte order mark at the start of any line.
        yield from (without_line_end(line).removeprefix(_BOM) for line in Source(file, str(path)))


def read_json_object(path: str | Path) -> dict[str, Any]:
    """A file that holds one JSON object. Any other is an `InputError`."""
    try:
        stored = json.loads("\n".join(read_lines(path)))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}") from None
    if not isinstance(stored, dict):
        raise InputError(f"{path}: expected one JSON object")
    return stored
