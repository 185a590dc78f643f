"""TTML subtitles, also called DFXP. Their prose is the text of each `p` in the body."""

import math
import re
from collections.abc import Iterator, Mapping

from ...errors import InputError
from ...text.edits import Role
from ..base import Document, Reader
from ..blocks import Block, Segment, Text, Times
from ..entries import Entries, Entry
from ..located_xml import Element, XmlSyntax, parse_xml
from ..strings import SPEAKER, is_phrase, markup_text, string_text
from ..xml_strings import attribute_slots, comment_slots, content_slots

_NUMBER = r"\d{1,15}(?:\.\d{1,9})?"
_CLOCK_TIME = re.compile(rf"(\d{{1,9}}):(\d\d):({_NUMBER})(?::({_NUMBER}))?")
_OFFSET_TIME = re.compile(rf"({_NUMBER})(h|ms|m|s|f|t)")
_END_ATTRIBUTE = re.compile(r"""\send\s*=\s*["']([^"']*)""")
_ROOT = re.compile(r"<(?:\w+:)?tt(?:\s|>|$)")
_LINES_BEFORE_ROOT = 20
_ASIDES = ("metadata", "desc", "image", "audio")
# Namespaces, times and styling, whose values are TTML's own.
_FIXED_ATTRIBUTE = re.compile(
    r"xmlns.*|(?:xml:(?:lang|space)|(?:ttp|tts|itts|ittp|ebutts):.*)|begin|end|dur|timeContainer|t|d|start"
)


class _Paragraph(XmlSyntax):
    def decode(self, stored: str) -> str:
        """A line end in the source is a space; only `br` breaks a line."""
        if stored.isspace():
            return " "
        if re.match(r"<(?:\w+:)?br\b", stored):
            return "\n"
        return super().decode(stored)


PARAGRAPH = _Paragraph(rf"<(?P<aside>(?:\w+:)?(?:{'|'.join(_ASIDES)}))\b[^<>]*(?<!/)>.*?</(?P=aside)\s*>|[\r\n]\s*")


def _units(root: Element) -> dict[str, float]:
    """The seconds in each unit of time."""

    def rate(name: str, default: float) -> float:
        text = root.attributes.get(name, "")
        if re.fullmatch(_NUMBER, text) and float(text) > 0:
            return float(text)
        return default

    multiplier = re.fullmatch(r"([1-9]\d{0,8})\s+([1-9]\d{0,8})", root.attributes.get("frameRateMultiplier", ""))
    frames = rate("frameRate", 30) * (int(multiplier[1]) / int(multiplier[2]) if multiplier else 1)
    ticks = rate("tickRate", frames * rate("subFrameRate", 1) if "frameRate" in root.attributes else 1)
    return {"h": 3600, "m": 60, "s": 1, "ms": 0.001, "f": 1 / frames, "t": 1 / ticks}


def _seconds(element: Element, name: str, units: Mapping[str, float]) -> float | None:
    text = element.attributes.get(name, "").strip()
    clock, offset = _CLOCK_TIME.fullmatch(text), _OFFSET_TIME.fullmatch(text)
    if clock:
        return sum(float(part) * units[unit] for part, unit in zip(clock.groups("0"), "hmsf", strict=True))
    return float(offset[1]) * units[offset[2]] if offset else None


class _Timeline:
    """When each paragraph is shown, by TTML's rules for `par` and `seq` containers."""

    def __init__(self, root: Element) -> None:
        self._units = _units(root)
        self.paragraphs: list[tuple[Element, Times | None, str | None]] = []  # Each with its times and speaker.
        for body in root.find_all("body"):
            self._visit(body, 0.0, math.inf, None)

    def _visit(self, element: Element, origin: float, limit: float, agent: str | None) -> Times:
        """Its times count from `origin`, and its parent ends at `limit`. Gives its own, which may have no end."""
        begin, end, duration = (_seconds(element, name, self._units) for name in ("begin", "end", "dur"))
        begins, speaker = origin + (begin or 0), element.attributes.get("agent", agent)
        ends = limit
        if end is not None:
            ends = min(ends, origin + end)
        if duration is not None:
            ends = min(ends, begins + duration)
        inner: list[Times] = []
        for child in element.children:
            if child.name in ("div", "p", "span"):
                follows = inner and element.attributes.get("timeContainer") == "seq" and inner[-1][1] < math.inf
                inner.append(self._visit(child, inner[-1][1] if follows else begins, ends, speaker))
        if inner and end is None and duration is None:  # It lasts as long as what it holds.
            ends = max(child_ends for _, child_ends in inner)
            if begin is None:
                begins = min(child_begins for child_begins, _ in inner)
        if element.name == "p":
            times = (round(begins, 3), round(ends, 3)) if ends < math.inf else None
            self.paragraphs.append((element, times, speaker))
        return begins, ends


def _entry(source: str, paragraph: Element) -> Entry:
    """It goes with the space before it. In a `seq` container it would take its time along, and so move the rest."""
    start = paragraph.start
    while start and source[start - 1].isspace():
        start -= 1
    if paragraph.parent and paragraph.parent.attributes.get("timeContainer") == "seq":
        return Entry((start, start))
    end = _END_ATTRIBUTE.search(source, paragraph.start, paragraph.inner_start)
    is_absolute = paragraph.parent and "begin" not in paragraph.parent.attributes
    return Entry((start, paragraph.end), end.span(1) if end and is_absolute else None)


def _spoken_text(source: str, root: Element) -> Text:
    paragraphs = _Timeline(root).paragraphs
    segments = []
    for element, times, speaker in paragraphs:
        segments.append(Segment([PARAGRAPH.slot(source, element.inner_start, element.end)], {}, times, [(0, speaker)]))
    return Text(segments, layout=Entries(lambda: [_entry(source, element) for element, _, _ in paragraphs]))


def _is_spoken(element: Element | None, paragraph_starts: set[int]) -> bool:
    """Whether the text straight in it is part of a paragraph's."""
    while element and element.name not in _ASIDES:
        if element.inner_start in paragraph_starts:
            return True
        element = element.parent
    return False


def other_texts(source: str, root: Element, spoken: Text) -> Iterator[Text]:
    """Give every comment, attribute and text of an XML subtitle file but what is spoken."""
    paragraph_starts = {slot.start for slot in spoken.slots()}
    yield from map(string_text, comment_slots(source))
    own_words = set()
    for element in root.walk():
        own_words.add(element.name)
        for name, slot in attribute_slots(source, element):
            own_words.add(name)
            is_free_text = "@" in slot.text or (is_phrase(slot.text) and "font" not in name.lower())
            if _FIXED_ATTRIBUTE.fullmatch(name) and not is_free_text:
                own_words.add(slot.text)
            else:
                yield string_text(slot, Role.PROSE if is_free_text and name != "style" else Role.KEY)
        if _is_spoken(element, paragraph_starts):
            continue
        for slot in content_slots(source, element):
            if element.name in ("image", "data", "chunk"):
                raise InputError(f"it has a picture or sound embedded in <{element.name}>, which cannot be redacted")
            yield string_text(slot, Role.PROSE, SPEAKER if element.name == "name" else "")
    yield markup_text(own_words)


def _read(document: Document) -> Iterator[Block]:
    source = "".join(document.whole())
    root = parse_xml(source)
    if root.name != "tt":
        raise InputError(f"its root is <{root.name}>, not <tt>, so it is not a TTML file")
    spoken = _spoken_text(source, root)
    yield Block(source, [spoken], other_texts=other_texts(source, root, spoken))


def _matches(document: Document) -> bool:
    lines = _LINES_BEFORE_ROOT if document.line().lstrip().startswith(("<?xml", "<!--")) else 1
    is_root_first = bool(_ROOT.match(document.line().lstrip())) and not document.line().lstrip().startswith("<tt>")
    return is_root_first or (lines > 1 and any(_ROOT.search(document.line(index)) for index in range(lines)))


TTML = Reader(_read, _matches)
