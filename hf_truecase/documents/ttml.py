"""TTML subtitles, also called DFXP. The text of each `p` in the body is read."""

import re
from collections.abc import Iterator, Mapping

from ..errors import InputError
from .base import Document, Reader
from .blocks import Block, Segment, Text, Times
from .located_xml import Element, XmlSyntax, parse_xml

_NUMBER = r"\d{1,15}(?:\.\d{1,9})?"
_CLOCK_TIME = re.compile(rf"(\d{{1,9}}):(\d\d):({_NUMBER})(?::({_NUMBER}))?")
_OFFSET_TIME = re.compile(rf"({_NUMBER})(h|ms|m|s|f|t)")
_ROOT = re.compile(r"<(?:\w+:)?tt(?:\s|>|$)")
_LINES_BEFORE_ROOT = 20


class _Paragraph(XmlSyntax):
    def decode(self, stored: str) -> str:
        """A line end in the source is a space; only `br` breaks a line."""
        return " " if stored.isspace() else "\n" if re.match(r"<(?:\w+:)?br\b", stored) else super().decode(stored)


_PARAGRAPH = _Paragraph(
    r"<(?P<aside>(?:\w+:)?(?:metadata|desc|image|audio))\b[^<>]*(?<!/)>.*?</(?P=aside)\s*>|[\r\n]\s*"
)


def _units(root: Element) -> dict[str, float]:
    """The seconds in each unit of time."""

    def rate(name: str, default: float) -> float:
        return float(text) or default if re.fullmatch(_NUMBER, text := root.attributes.get(name, "")) else default

    multiplier = re.fullmatch(r"([1-9]\d{0,8})\s+([1-9]\d{0,8})", root.attributes.get("frameRateMultiplier", ""))
    frames = rate("frameRate", 30) * (int(multiplier[1]) / int(multiplier[2]) if multiplier else 1)
    ticks = rate("tickRate", frames * rate("subFrameRate", 1) if "frameRate" in root.attributes else 1)
    return {"h": 3600, "m": 60, "s": 1, "ms": 0.001, "f": 1 / frames, "t": 1 / ticks}


def _seconds(element: Element, name: str, units: Mapping[str, float]) -> float | None:
    text = element.attributes.get(name, "").strip()
    if clock := _CLOCK_TIME.fullmatch(text):
        return sum(float(part) * units[unit] for part, unit in zip(clock.groups("0"), "hmsf", strict=True))
    return float(offset[1]) * units[offset[2]] if (offset := _OFFSET_TIME.fullmatch(text)) else None


def _segments(source: str, root: Element) -> Iterator[Segment]:
    """An element's times count from its parent's beginning, and it inherits its parent's speaker."""
    units, waiting = _units(root), [(body, 0.0, None) for body in root.find_all("body")]
    while waiting:
        element, origin, agent = waiting.pop()
        begin, end, duration = (_seconds(element, name, units) for name in ("begin", "end", "dur"))
        begins, speaker = origin + (begin or 0), element.attributes.get("agent", agent)
        if element.name == "p":
            ends = origin + end if end is not None else None if duration is None else begins + duration
            times: Times | None = None if ends is None else (round(begins, 3), round(ends, 3))
            yield Segment([_PARAGRAPH.slot(source, element.start, element.end)], {}, times, [(0, speaker)])
        elif element.name != "metadata":
            waiting += [(child, begins, speaker) for child in reversed(element.children)]  # type: ignore[misc]


def _read(document: Document) -> Iterator[Block]:
    if (root := parse_xml(source := "".join(document.whole()))).name != "tt":
        raise InputError(f"its root is <{root.name}>, not <tt>, so it is not a TTML file")
    yield Block(source, [Text(list(_segments(source, root)))])


def _matches(document: Document) -> bool:
    lines = _LINES_BEFORE_ROOT if document.line().lstrip().startswith(("<?xml", "<!--")) else 1
    is_root_first = bool(_ROOT.match(document.line().lstrip())) and not document.line().lstrip().startswith("<tt>")
    return is_root_first or (lines > 1 and any(_ROOT.search(document.line(index)) for index in range(lines)))


TTML = Reader(_read, _matches)
