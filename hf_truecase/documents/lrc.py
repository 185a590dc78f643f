"""LRC lyrics. What follows a line's times is read, and its header tags are not."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ..errors import InputError
from ..storage.reading import without_line_end
from .base import Document, Reader
from .blocks import Block, Segment, Syntax, Text
from .subtitles import seconds

_TIME = r"(\d{1,3}):(\d\d)(?:[.:](\d{1,3}))?"
_LINE_TIMES = re.compile(rf"\s*\[{_TIME}\](?:\[{_TIME}\])*")
_FIRST_LINE = re.compile(r"\[(?:(?:ar|ti|al|au|by|re|ve|id|tool|length|offset):.*\]\s*$|\d{1,3}:\d\d\.\d{2,3}\])")


class _Lyric(Syntax):
    special = re.compile(rf"[<\[]{_TIME}[>\]]")

    def escape(self, text: str) -> str:
        return re.sub(r"[\r\n]+", " ", text)


def _read(document: Document) -> Iterator[Block]:
    source, lyrics, offset = "".join(lines := document.whole()), [], 0
    for line in lines:
        if stamp := _LINE_TIMES.match(line):
            slot = _Lyric().slot(source, offset + stamp.end(), offset + len(without_line_end(line)))
            lyrics.append((slot, seconds(None, *stamp.groups()[:3])))
        offset += len(line)
    if not lyrics:
        raise InputError("holds no line with a time such as [00:12.00], so it is not an LRC file")
    # A line is on until the next one starts.
    pairs = pairwise([*lyrics, lyrics[-1]])
    yield Block(
        source, [Text([Segment([slot], {}, (begins, max(begins, ends))) for (slot, begins), (_, ends) in pairs])]
    )


LRC = Reader(_read, lambda document: _FIRST_LINE.match(document.line()))
