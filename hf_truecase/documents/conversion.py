"""The way from a file's blocks, through a task, to its output."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Protocol

from ..errors import InputError
from ..storage.reading import Source
from ..text.edits import Edit, Passage
from .base import ReadOptions
from .blocks import Block
from .registry import read_blocks

_BATCH_CHARACTERS = 2**17


class Conversion(Protocol):
    def frame(self) -> tuple[bytes, bytes]:
        """What opens and closes each output."""
        return b"", b""

    def heading(self, source: Source) -> bytes:
        return b""

    def read(self, source: Source, options: ReadOptions) -> Iterator[Block]:
        return read_blocks(source, options)

    def convert(self, source: Source, blocks: Sequence[Block]) -> bytes: ...


@dataclass
class Rewriting(Conversion):
    """Gives the file back, with a task's edits."""

    edit: Callable[[Sequence[Passage]], Sequence[Sequence[Edit]]]

    def convert(self, source: Source, blocks: Sequence[Block]) -> bytes:
        answers = iter(self.edit([passage for block in blocks for text in block.texts for passage in text.passages()]))
        return source.encode("".join(block.rewrite(answers) for block in blocks))


@dataclass
class LiveRewriting(Conversion):
    """Gives plain text back as a task's stream does, without waiting for the end of a line."""

    feed: Callable[[str], str]
    finish: Callable[[], str]

    def read(self, source: Source, options: ReadOptions) -> Iterator[Block]:
        """An empty block is the end."""
        try:
            yield from map(Block, filter(None, source.texts((b" ", b"\t", b"\n", b"\r"))))
        except InputError:
            yield Block("")  # The words that were waiting are not lost.
            raise
        yield Block("")

    def convert(self, source: Source, blocks: Sequence[Block]) -> bytes:
        return source.encode("".join(self.feed(block.source) if block.source else self.finish() for block in blocks))


def convert_stream(
    source: Source,
    blocks: Iterator[Block],
    output: IO[bytes],
    conversion: Conversion,
    on_progress: Callable[[], object] = lambda: None,
) -> None:
    """Blocks are answered in batches, and always before a read that may have to wait."""
    waiting, size, heading = list[Block](), 0, conversion.heading(source)

    def flush() -> None:
        nonlocal size, heading
        batch, waiting[:], size = waiting[:], [], 0
        if batch:
            output.write(heading + conversion.convert(source, batch))
            output.flush()
            heading = b""
            on_progress()

    source.before_wait = flush
    try:
        for block in blocks:
            waiting.append(block)
            if (size := size + len(block.source)) > _BATCH_CHARACTERS:
                flush()
    except InputError:
        flush()  # A reader of the pipe gets all that came before the fault.
        raise
    flush()
