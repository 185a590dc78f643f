"""Redacting a file: all its strings are read, then rewritten, and nothing is given out until it has been checked."""

import io
import os
import re
import shutil
import stat
import tempfile
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import IO, Protocol

from ..errors import InputError
from ..languages.detection import FileLanguages
from ..storage.reading import Source
from ..text.edits import Edit, Passage
from .base import ReadOptions
from .blocks import Block, Text
from .conversion import Rewriting, in_batches, passages_of
from .key_file import Replacement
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


class _Places:
    """Names where each passage of a batch stands in its file: by its line or, where there are none, its row or part."""

    def __init__(self, blocks: Sequence[Block], first_line: int, has_lines: bool) -> None:
        self._has_lines = has_lines
        self._owners: list[tuple[Block, Text, int]] = []
        self.next_line = first_line
        for block in blocks:
            for text in block.texts:
                self._owners += [(block, text, self.next_line)] * len(text.passages())
            self.next_line += block.source.count("\n")
        self._line_ends: dict[int, list[int]] = {}

    def of(self, index: int, offset: int) -> str:
        """Name the place of an offset in the passage that has this index."""
        block, text, first_line = self._owners[index]
        if text.place or not self._has_lines:
            return text.place or "its metadata"
        number = max(min(bisect_right(text.starts, offset), len(text.segments)) - 1, 0)
        segment = text.segments[number]
        start = next((slot.start for _, slot in segment.slots()), 0)
        if id(block) not in self._line_ends:
            self._line_ends[id(block)] = [end.start() for end in re.finditer("\n", block.source)]
        within = segment.text.count("\n", 0, offset - text.starts[number])
        return f"line {first_line + bisect_left(self._line_ends[id(block)], start) + within}"


def _in_file(name: str, places: _Places, index: int, offset: int) -> str:
    return f"{name}, {places.of(index, offset)}"


class Redacting(Rewriting):
    """Goes over a file twice, with a new `FileRedaction` for each file.

    Args:
        check: May refuse passages. It is given a function that names the place of each.
        replacements: Gets what was replaced in each file that was written, for a key.
    """

    def __init__(
        self,
        start: Callable[[], FileRedaction],
        check: Callable[[Sequence[Passage], Callable[[int, int], str]], None],
        replacements: list[Replacement] | None = None,
    ) -> None:
        self._start, self._check, self._replacements = start, check, replacements
        self._next_line, self._has_lines = 1, True
        self._in_this_file: list[Replacement] = []

    def rewrite(self, blocks: Sequence[Block]) -> list[str]:
        passages = passages_of(blocks)
        all_edits = self._redaction.edits(passages)
        if self._replacements is not None:
            places = _Places(blocks, self._next_line, self._has_lines)
            self._next_line = places.next_line
            for index, (passage, edits) in enumerate(zip(passages, all_edits, strict=True)):
                for start, end, placeholder in edits:
                    place, text = places.of(index, start), passage.text[start:end]
                    self._in_this_file.append(Replacement(self._name, place, passage.label, placeholder, text))
        answers = iter(all_edits)
        return [block.rewrite(answers, recases=False) for block in blocks]

    def _read_all(self, source: Source, options: ReadOptions, on_progress: Callable[[int], object]) -> None:
        """Make the first pass, which takes nearly all of the time."""
        next_line = 1
        for batch in in_batches(read_blocks(source, options)):
            passages, places = passages_of(batch), _Places(batch, next_line, self._has_lines)
            next_line = places.next_line
            # Each batch is judged afresh, since names would be missed in any part that is in another language.
            self._check(FileLanguages(source.name).label(passages), partial(_in_file, source.name, places))
            self._redaction.read(passages)
            if self._has_lines:
                on_progress(source.bytes_read)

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
        self._redaction, self._name = self._start(), source.name
        self._lines_written, self._next_line, self._in_this_file = 0, 1, list[Replacement]()
        source.stream = _readable_twice(source.stream)
        position = source.stream.tell()
        first_pass = Source(source.stream, source.name, source.encoding)
        self._has_lines = not binary_reader(first_pass, replace(options, output_suffix=""))
        self._read_all(first_pass, options, on_progress)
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
        if self._replacements is not None:
            self._replacements += self._in_this_file
        for field in self._redaction.left_out_fields:
            message = f"{source.name}: the field {field!r}, which --field leaves out, holds something that was replaced"
            warnings.warn(message, stacklevel=1)
