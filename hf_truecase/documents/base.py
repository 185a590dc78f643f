"""The interface of a format, and what the formats share."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import PurePath
from typing import NamedTuple, TypeVar

from ..errors import InputError
from ..storage import reading
from .blocks import Block, join_blocks

Part = TypeVar("Part")


@dataclass(frozen=True)
class ReadOptions:
    field: str | None = None
    joined: bool = False


class Document:
    """A file's lines, of which the first may be looked at before they are read. Each look may wait on a pipe."""

    def __init__(self, lines: Iterable[str], name: str, options: ReadOptions) -> None:
        self.suffix, self.options = PurePath(name).suffix.lower(), options
        self._remaining, self._ahead, self._filled = iter(lines), list[str](), list[str]()

    def line(self, index: int = 0) -> str:
        """Counts the lines that are not blank. Past the end it is empty."""
        while len(self._filled) <= index and (line := next(self._remaining, None)) is not None:
            self._ahead.append(line)
            self._filled += [line] * bool(line.strip())
        return self._filled[index] if index < len(self._filled) else ""

    def __iter__(self) -> Iterator[str]:
        return chain(self._ahead, self._remaining)

    def whole(self) -> list[str]:
        return next(up_to_gaps(self, lambda _: False, len))[0]


class Format(NamedTuple):
    """`read` gives blocks whose sources add up to the whole file. `matches` tells it by its content, on a pipe too."""

    name: str
    suffixes: tuple[str, ...]
    matches: Callable[[Document], object]
    read: Callable[[Document], Iterable[Block]]


def up_to_gaps(
    parts: Iterable[Part], is_gap: Callable[[Part], bool], size: Callable[[Part], int]
) -> Iterator[tuple[list[Part], list[Part]]]:
    """Each run of parts with the gap that ends it, as soon as that gap is read."""
    run, length = list[Part](), 0
    for part in parts:
        if is_gap(part):
            yield run, [part]
            run, length = [], 0
        elif (length := length + size(part)) > reading.MAX_TEXT_LENGTH:
            raise InputError(f"one text is longer than the limit of {reading.MAX_TEXT_LENGTH:,} characters")
        else:
            run.append(part)
    yield run, []


def join_rows(rows: Iterable[Block], options: ReadOptions) -> Iterator[Block]:
    """With `--lines joined`, a text runs on up to an empty row."""
    if not options.joined:
        yield from rows
        return
    runs = up_to_gaps(rows, lambda row: not any(text.text.strip() for text in row.texts), lambda row: len(row.source))
    for run, gap in runs:
        yield from [join_blocks(run), *gap]


def unknown_field(field: str | None, names: Iterable[str]) -> InputError:
    cause = f"no field is named {field!r}" if field else "name the field that holds the text with --field"
    return InputError(f"{cause}; the fields are: {', '.join(repr(name[:40]) for name in list(names)[:30])}")
