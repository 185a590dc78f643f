"""The labels that say who speaks in a transcript's text, such as `Anna Berg:`."""

import re
from collections.abc import Iterator

import regex

_WORD = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}._'’-]{0,30}"
_LABEL = regex.compile(
    r"(?m)^[ \t]*(?:(?:-|>>)[ ]?|[\[(]?\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?[\])]?[ ])?"  # A dash or a time may lead.
    rf"(?P<name>(?=\p{{L}}){_WORD}(?: (?:(?!\p{{Ll}}){_WORD}|(?:van|von|de|der|da|bin|al)\b)){{0,3}})"
    r"(?: \([^()\r\n]{1,30}\))?:(?:[ \t]+|$)"
)
_HEADING = re.compile(
    r"(?:(?P<name>[^\W\d][^\r\n\t:]{0,60}?)(?:[ \xa0]{2,}|\t+)|\[(?P<bracketed>[^\[\]\r\n]{1,60})\] )?"
    r"(?:(?P<hours>\d{1,2}):)?(?P<minutes>\d{1,2}):(?P<seconds>[0-5]\d)"
)


def heading_of(line: str) -> re.Match[str] | None:
    """Match a line that stands above a turn: a time, alone or after a name, as in `Anna Berg  0:03`."""
    return _HEADING.fullmatch(line) if len(line) < 90 else None


def speaker_labels(text: str) -> Iterator[tuple[int, int, int]]:
    """Find each label that opens a line. Gives where its name starts and ends, and where the speech starts."""
    for match in _LABEL.finditer(text):
        yield match.start("name"), match.end("name"), match.end()
