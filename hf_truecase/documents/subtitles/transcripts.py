"""Transcripts with a time above each passage, as Otter, Teams and Zoom save them and YouTube's panel shows them."""

import re
from collections.abc import Iterator

from ...errors import InputError
from ...languages.speakers import heading_of
from ...text.edits import Role
from ..base import Document, Reader
from ..blocks import VERBATIM, Block, Segment, Text
from ..strings import SPEAKER, line_slots, string_text
from .cues import seconds

_LINES_TO_TELL = 12


def speaker_heading(text: str) -> re.Match[str] | None:
    """Match a line that holds just a time, or a speaker's name and a time, such as `Anna Berg  0:03`."""
    return heading_of(text.strip())


def _read(document: Document) -> Iterator[Block]:
    source = "".join(document.whole())
    others: list[Text] = []
    passages: list[tuple[float, str | None, list[tuple[int, int]]]] = []  # Each one's start, speaker and lines.
    for line in line_slots(source, 0, len(source)):
        heading = heading_of(line.text)
        if heading:
            name = heading["name"] or heading["bracketed"]
            passages.append((seconds(heading["hours"], heading["minutes"], heading["seconds"], None), name, []))
            if name:
                start = line.start + line.text.index(name)
                others.append(string_text(VERBATIM.slot(source, start, start + len(name)), Role.PROSE, SPEAKER))
        elif passages:
            passages[-1][2].append((line.start, line.end))
        else:
            others.append(string_text(line, Role.PROSE))  # A title.
    if not passages:
        raise InputError("holds no line with a time such as 0:03, so it is not a timed transcript")
    segments = []
    for index, (begins, speaker, lines) in enumerate(passages):
        ends = passages[min(index + 1, len(passages) - 1)][0]  # A passage lasts until the next one starts.
        if lines:
            slot = VERBATIM.slot(source, lines[0][0], lines[-1][1])
            segments.append(Segment([slot], {}, (begins, max(begins, ends)), [(0, speaker)]))
    yield Block(source, [Text(segments)], other_texts=others)


def _matches(document: Document) -> bool:
    """It opens with such a line, has speech after it, and soon has another."""
    if document.options.fields or not speaker_heading(document.line()) or speaker_heading(document.line(1)):
        return False
    return any(speaker_heading(document.line(index)) for index in range(2, _LINES_TO_TELL))


TRANSCRIPT = Reader(_read, _matches)
