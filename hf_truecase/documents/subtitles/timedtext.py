"""YouTube's XML captions: srv3, whose paragraphs count milliseconds, and srv1, whose `text` elements count seconds."""

import re
from collections.abc import Iterator

from ...errors import InputError
from ..base import Document, Reader
from ..blocks import Block, Segment, Text, Times
from ..entries import Entries, Entry
from ..located_xml import Element, parse_xml
from .ttml import PARAGRAPH, other_texts

_ROOT = re.compile(r"<(?:timedtext|transcript)[\s>]")


def _times(element: Element) -> Times | None:
    start, duration, per_second = ("t", "d", 1000) if "t" in element.attributes else ("start", "dur", 1)
    try:
        begins = float(element.attributes[start])
        return begins / per_second, (begins + float(element.attributes.get(duration, 0))) / per_second
    except (KeyError, ValueError):
        return None


def _read(document: Document) -> Iterator[Block]:
    source = "".join(document.whole())
    root = parse_xml(source)
    if root.name not in ("timedtext", "transcript"):
        raise InputError(f"its root is <{root.name}>, not <timedtext>, so it is not a file of YouTube's captions")
    cues = [element for element in root.walk() if element.name in ("p", "text") and element.end > element.inner_start]
    segments = [Segment([PARAGRAPH.slot(source, cue.inner_start, cue.end)], {}, _times(cue)) for cue in cues]
    spoken = Text(segments, layout=Entries(lambda: [Entry((cue.start, cue.end)) for cue in cues]))
    yield Block(source, [spoken], other_texts=other_texts(source, root, spoken))


TIMED_TEXT = Reader(_read, lambda document: any(_ROOT.search(document.line(index)[:200]) for index in range(2)))
