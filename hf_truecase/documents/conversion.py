"""The way from a file's blocks, through a task, to its output."""

import io
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import PurePath
from typing import IO

from ..errors import InputError, located
from ..languages.detection import FileLanguages
from ..storage.reading import Source
from ..text.edits import Edit, Passage
from .base import ReadOptions
from .blocks import Block
from .registry import FORMATS, binary_reader, names_format, read_blocks

_BATCH_CHARACTERS = 2**17


def passages_of(blocks: Iterable[Block]) -> list[Passage]:
    """All that a task has to answer for, in order."""
    passages = []
    for block in blocks:
        for text in block.texts:
            passages += text.passages()
    return passages


def in_batches(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    """Consecutive blocks, about as many as a task is to answer at once."""
    batch, size = [], 0
    for block in blocks:
        batch.append(block)
        size += len(block.source) + 1
        if size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class Conversion(ABC):
    """Reads a file's blocks, and writes what a task makes of them."""

    _languages: FileLanguages | None = None

    def start_file(self, name: str) -> None:
        self._languages = FileLanguages(name)

    def with_languages(self, passages: Sequence[Passage]) -> Sequence[Passage]:
        """Each with the language of its file, or of its column."""
        return self._languages.label(passages) if self._languages else passages

    def frame(self) -> tuple[bytes, bytes]:
        """What opens and closes each output."""
        return b"", b""

    def heading(self, source: Source) -> bytes:
        return b""

    def read(self, source: Source, options: ReadOptions) -> Iterator[Block]:
        return read_blocks(source, options)

    @abstractmethod
    def convert(self, source: Source, blocks: Sequence[Block]) -> bytes: ...

    def run(
        self, source: Source, options: ReadOptions, output: IO[bytes], on_progress: Callable[[int], object]
    ) -> None:
        """Blocks are answered in batches, and before any read that may wait. `on_progress` gets the bytes done."""
        self.start_file(source.name)
        waiting, size, heading = list[Block](), 0, self.heading(source)

        def flush() -> None:
            nonlocal size, heading
            batch, waiting[:], size = waiting[:], [], 0
            if batch:
                output.write(heading + self.convert(source, batch))
                output.flush()
                heading = b""
                on_progress(source.bytes_read)

        source.before_wait = flush
        try:
            for block in self.read(source, options):
                waiting.append(block)
                size += len(block.source) + 1
                if size > _BATCH_CHARACTERS:
                    flush()
        except InputError:
            flush()  # A reader of the pipe gets all that came before the fault.
            raise
        flush()


@dataclass
class Rewriting(Conversion):
    """Gives the file back, with a task's edits. `recases` says that a second copy of a text takes the first's case."""

    edit: Callable[[Sequence[Passage]], Sequence[Sequence[Edit]]]
    recases: bool

    def rewrite(self, blocks: Sequence[Block]) -> list[str]:
        answers = iter(self.edit(self.with_languages(passages_of(blocks))))
        return [block.rewrite(answers, self.recases) for block in blocks]

    def convert(self, source: Source, blocks: Sequence[Block]) -> bytes:
        return source.encode("".join(self.rewrite(blocks)))

    def run(
        self, source: Source, options: ReadOptions, output: IO[bytes], on_progress: Callable[[int], object]
    ) -> None:
        try:
            binary = binary_reader(source, options)
            if not binary:
                return super().run(source, options, output, on_progress)
            if options.joined:
                raise InputError("--lines joined cannot write this format; each cell is a text of its own")
            self.start_file(source.name)
            content = source.all_bytes()
            batches = in_batches(binary.read(content, options))
            # Through a buffer, so that a fault leaves no part of a file on a pipe.
            written = io.BytesIO()
            binary.write(content, options, chain.from_iterable(map(self.rewrite, batches)), written)
            output.write(written.getbuffer())
        except InputError as error:
            raise located(error, source.name) from None


@dataclass
class LiveRewriting(Conversion):
    """Gives plain text back as a task's stream does, without waiting for the end of a line.

    An empty line ends an utterance, as the end of the input does.
    """

    feed: Callable[[str], str]
    flush: Callable[[], str]
    finish: Callable[[], str]
    _line_ends: int = 0  # Since the last word.

    def _fed(self, text: str) -> Iterator[str]:
        for line in text.splitlines(keepends=True):
            yield self.feed(line)
            if line.strip():
                self._line_ends = 0
            if line.endswith("\n"):
                self._line_ends += 1
                if self._line_ends > 1:
                    yield self.flush()

    def read(self, source: Source, options: ReadOptions) -> Iterator[Block]:
        """An empty block is the end."""
        suffix = PurePath(source.name).suffix.lower()
        if not options.format and suffix and suffix not in FORMATS["text"].suffixes:
            raise InputError(f"{source.name}: --live reads plain text; --as text takes a {suffix} file for that")
        if names_format(options.output_suffix) and options.output_suffix not in FORMATS["text"].suffixes:
            raise InputError(f"--live writes plain text, so -o cannot name a {options.output_suffix} file")
        try:
            yield from map(Block, filter(None, source.texts((b" ", b"\t", b"\n", b"\r"))))
        except InputError:
            yield Block("")  # The words that were waiting are not lost.
            raise
        yield Block("")

    def convert(self, source: Source, blocks: Sequence[Block]) -> bytes:
        written: list[str] = []
        for block in blocks:
            if block.source:
                written += self._fed(block.source)
            else:
                written.append(self.finish())
        return source.encode("".join(written))
