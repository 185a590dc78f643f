"""Plain text: each line, or each paragraph."""

from collections.abc import Iterable, Iterator

from ..storage.reading import without_line_end
from .base import Document, Reader, ReadOptions, up_to_gaps
from .blocks import Block, Segment, Slot, Text


def _block(source: str) -> Block:
    text = without_line_end(source)
    return Block(source, [Text([Segment([Slot(0, len(text), text)])])])


def read_plain(lines: Iterable[str], options: ReadOptions) -> Iterator[Block]:
    """A text for each line or, where lines are joined, for each paragraph."""
    if not options.joined:
        yield from map(_block, lines)
        return
    for paragraph, gap in up_to_gaps(lines, str.isspace, len):
        if paragraph:
            yield _block("".join(paragraph))
        yield from map(Block, gap)


def _read(document: Document) -> Iterator[Block]:
    return read_plain(document, document.options)


TEXT = Reader(_read)
