"""LRC lyrics. Their prose is what follows each line's times."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from ...errors import InputError
from ...storage.reading import without_line_end
from ...text.edits import Role
from ..base import Document, Reader
from ..blocks import VERBATIM, Block, Segment, Syntax, Text
from ..entries import Entries, line_entries
from ..strings import gaps_between, line_slots, markup_text, string_text
from .cues import seconds

_TIME = r"(\d{1,3}):(\d\d)(?:[.:](\d{1,3}))?"
_LINE_TIMES = re.compile(rf"\s*\[{_TIME}\](?:\[{_TIME}\])*")
_FIRST_LINE = re.compile(r"\[(?:(?:ar|ti|al|au|by|re|ve|id|tool|length|offset):.*\]\s*$|\d{1,3}:\d\d\.\d{2,3}\])")
_HEADER_TAG = re.compile(r"\[(\w+):(.*)\]")
_AUTHOR_TAGS = ("au", "by")


class _Lyric(Syntax):
    special = re.compile(rf"[<\[]{_TIME}[>\]]")

    def escape(self, text: str) -> str:
        return re.sub(r"[\r\n]+", " ", text)


def _read(document: Document) -> Iterator[Block]:
    lines = document.whole()
    source, lyrics, offset = "".join(lines), [], 0
    for line in lines:
        stamp = _LINE_TIMES.match(line)
        if stamp:
            slot = _Lyric().slot(source, offset + stamp.end(), offset + len(without_line_end(line)))
            lyrics.append((slot, seconds(None, *stamp.groups()[:3])))
        offset += len(line)
    if not lyrics:
        raise InputError("holds no line with a time such as [00:12.00], so it is not an LRC file")
    # A line is on until the next one starts.
    segments = []
    for (slot, begins), (_, ends) in pairwise([*lyrics, lyrics[-1]]):
        segments.append(Segment([slot], times=(begins, max(begins, ends))))
    spoken = Text(segments, layout=Entries(partial(line_entries, lines)))
    yield Block(source, [spoken], other_texts=_other_texts(source, spoken))


def _other_texts(source: str, spoken: Text) -> Iterator[Text]:
    lyrics = [(slot.start, slot.end) for slot in spoken.slots()]
    for start, end in gaps_between(lyrics, 0, len(source)):
        for line in line_slots(source, start, end):
            if _LINE_TIMES.fullmatch(line.text):
                continue
            tag = _HEADER_TAG.fullmatch(source, line.start, line.end)
            if tag:
                label = "author" if tag[1].lower() in _AUTHOR_TAGS else tag[1]
                yield markup_text([tag[1]])
                yield string_text(VERBATIM.slot(source, *tag.span(2)), Role.PROSE, label)
            else:
                yield string_text(line, Role.PROSE)


LRC = Reader(_read, lambda document: _FIRST_LINE.match(document.line()))
