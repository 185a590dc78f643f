"""SRT and WebVTT subtitles. Only the spoken text of cues is read, and it is all one text."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from .passage import Passage, Segment, Slot
from .source import without_line_end

_TIME = r"(?:(\d{1,4}):)?(\d{1,3}):(\d{1,2})(?:[,.:](\d{1,3}))?"
TIMING = re.compile(rf"\s*{_TIME}\s*-{{1,2}}>\s*{_TIME}")
# HTML-like tags, karaoke times, SSA overrides, and character references.
_MARKUP = re.compile(r"</?[A-Za-z\d][^<>]{0,500}>|\{\\[^{}]{0,500}\}|\\[Nnh](?![a-z])|&(?:[A-Za-z]{2,8}|#\w{2,7});")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    return round(int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds) + float(f"0.{fraction or 0}"), 3)


def _spoken_parts(line: str, offset: int) -> Iterator[Slot | str]:
    position = 0
    for match in _MARKUP.finditer(line):
        yield Slot(offset + position, offset + match.start(), line[position : match.start()])
        if match[0].startswith("&"):
            yield html.unescape(match[0])
        elif match[0].startswith("\\") or match[0].lower().startswith("<br"):
            yield " "
        position = match.end()
    yield Slot(offset + position, offset + len(line), line[position:])


def read_subtitles(lines: Sequence[str]) -> Passage:
    contents = [without_line_end(line) for line in lines]
    offsets = list(accumulate(map(len, lines), initial=0))
    is_vtt = any(content.startswith("WEBVTT") for content in contents[:20])
    cues: list[Segment] = []
    parts: list[Slot | str] | None = None  # Those of the cue being read.
    in_note = False
    for index, content in enumerate(contents):
        follows_gap = index == 0 or not contents[index - 1].strip()
        precedes_timing = index + 1 < len(contents) and TIMING.match(contents[index + 1])
        if follows_gap and content.strip():
            in_note = is_vtt and bool(_NOT_A_CUE.match(content)) and not precedes_timing
        if in_note:
            parts = None
        elif timing := TIMING.match(content):
            parts = []
            cues.append(Segment(parts, times=(_seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:]))))
        elif precedes_timing and (content.strip().isdecimal() or (is_vtt and follows_gap and parts != [])):
            continue  # A cue's number or name.
        elif is_vtt and not content:  # YouTube's cues open with a line of one space, which does not end them.
            parts = None
        elif parts is not None and content.strip():
            parts += [*(["\n"] if parts else []), *_spoken_parts(content, offsets[index])]
    return Passage("".join(lines), cues)
