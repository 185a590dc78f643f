"""Redacting a file: all its strings are read, then rewritten, and nothing is given out until it has been checked."""

import io
import os
import shutil
import stat
import tempfile
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import IO, Protocol

from ..errors import InputError
from ..languages.detection import FileLanguages
from ..storage.reading import Source
from ..text.edits import Edit, Passage
from .base import ReadOptions
from .blocks import Block
from .conversion import Rewriting, in_batches, passages_of
from .registry import binary_reader, read_blocks

_OUTPUT_IN_MEMORY = 2**24


class FileRedaction(Protocol):
    """It reads all of a file's passages, and then edits them in the same order."""

    left_out_fields: dict[str, None]

    def read(self, passages: Sequence[Passage]) -> None: ...

    def edits(self, passages: Sequence[Passage]) -> Sequence[Sequence[Edit]]: ...

    def find_leak(self, output: str) -> tuple[int, str] | None: ...


def _readable_twice(stream: IO[bytes]) -> IO[bytes]:
    """Anything but a regular file is read once, into memory. On Windows a pipe too says that it is seekable."""
    try:
        if stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
            return stream
    except OSError:
        pass
    return io.BytesIO(stream.read())


def _leak_error(name: str, place: str, kind: str) -> InputError:
    cause = f"something that was replaced as {kind} also stands where it cannot be rewritten, so nothing was written"
    return InputError(f"{name}{place}: {cause}")


class Redacting(Rewriting):
    """Goes over a file twice, with a new `FileRedaction` for each file. `check` may refuse its passages."""

    def __init__(self, start: Callable[[], FileRedaction], check: Callable[[Sequence[Passage]], None]) -> None:
        self._start, self._check = start, check
        self.recases = False

    def convert(self, source: Source, blocks: Sequence[Block]) -> bytes:
        text = "".join(self.rewrite(blocks))
        leak = self._redaction.find_leak(text)
        if leak:
            offset, kind = leak
            line = self._lines_written + text.count("\n", 0, offset) + 1
            raise _leak_error(source.name, f", line {line}", kind)
        self._lines_written += text.count("\n")
        return source.encode(text)

    def run(
        self, source: Source, options: ReadOptions, output: IO[bytes], on_progress: Callable[[int], object]
    ) -> None:
        options = replace(options, every_string=True)
        self._redaction, self._lines_written = self._start(), 0
        self.edit = self._redaction.edits
        source.stream = _readable_twice(source.stream)
        position = source.stream.tell()
        first_pass = Source(source.stream, source.name, source.encoding)
        is_text = not binary_reader(first_pass, replace(options, output_suffix=""))
        for batch in in_batches(read_blocks(first_pass, options)):
            passages = passages_of(batch)
            # Each batch is judged afresh, since names would be missed in any part that is in another language.
            self._check(FileLanguages(source.name).label(passages))
            self._redaction.read(passages)
            if is_text:  # This pass takes nearly all of the time.
                on_progress(first_pass.bytes_read)
        source.stream.seek(position)
        binary = binary_reader(source, options)
        with tempfile.SpooledTemporaryFile(_OUTPUT_IN_MEMORY) as checked:
            super().run(source, options, checked, lambda _: None)
            checked.seek(0)
            for part, text in binary.unpack(checked.read()) if binary else ():
                leak = self._redaction.find_leak(text)
                if leak:
                    raise _leak_error(source.name, f": {part}", leak[1])
            checked.seek(0)
            shutil.copyfileobj(checked, output)
        for field in self._redaction.left_out_fields:
            message = f"{source.name}: the field {field!r}, which --field leaves out, holds something that was replaced"
            warnings.warn(message, stacklevel=1)
