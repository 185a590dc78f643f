"""SRT and WebVTT subtitles. Only the spoken text of cues is read, and it is all one text."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from ..errors import InputError
from ..storage.reading import without_line_end
from ..text.edits import Edit
from .base import Document, Format
from .blocks import Block, Segment, Syntax, Text

_TIME = r"(?:(\d{1,4}):)?(\d{1,3}):(\d{1,2})(?:[,.:](\d{1,3}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-{{1,2}}>\s*{_TIME}")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")


class _WebVttCue(Syntax):
    # Line ends with any blank lines, HTML-like tags, karaoke times, SSA overrides, and character references.
    special = re.compile(
        r"(?:\r\n|\r|\n)(?:[^\S\r\n]*+(?:\r\n|\r|\n))*+|</?[A-Za-z\d][^<>\r\n]{0,500}>|\{\\[^{}\r\n]{0,500}\}|\\[Nnh](?![a-z])"
        r"|&(?:[A-Za-z]{2,8}|#\w{2,7});"
    )

    def decode(self, stored: str) -> str:
        if stored[0] in "&\r\n":
            return html.unescape(stored) if stored[0] == "&" else "\n"
        return " " * stored.lower().startswith(("\\", "<br"))

    def escape(self, text: str) -> str:
        return html.escape(re.sub(r"[\r\n]+", " ", text), quote=False)

    def finish(self, stored: str, edits: Sequence[Edit]) -> str:
        """An empty line would end the cue."""
        return without_line_end("".join(re.findall(r"[^\r\n]*\S[^\r\n]*(?:\r\n|\r|\n)?", stored)))


class _SrtCue(_WebVttCue):
    def escape(self, text: str) -> str:
        """SRT has no escapes of its own, so only what would be taken for markup gets one."""
        return super().escape(text) if self.special.search(text) or "->" in text else text


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    return round(int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds) + float(f"0.{fraction or 0}"), 3)


def _read(document: Document) -> Iterator[Block]:
    if document.options.field:
        raise InputError("subtitles have no fields; leave out --field")
    lines = document.whole()
    source, contents = "".join(lines), list(map(without_line_end, lines))
    offsets = list(accumulate(map(len, lines), initial=0))
    is_vtt = any(content.startswith("WEBVTT") for content in contents[:20])
    cues: list[tuple[re.Match[str], list[int]]] = []
    held: list[int] | None = None  # The lines of the cue being read.
    in_note = False
    for index, content in enumerate(contents):
        follows_gap = index == 0 or not contents[index - 1].strip()
        precedes_timing = index + 1 < len(contents) and _TIMING.match(contents[index + 1])
        if follows_gap and content.strip():
            in_note = is_vtt and bool(_NOT_A_CUE.match(content)) and not precedes_timing
        if in_note:
            held = None
        elif timing := _TIMING.match(content):
            cues.append((timing, held := []))
        elif precedes_timing and (content.strip().isdecimal() or (is_vtt and follows_gap and held != [])):
            continue  # A cue's number or name.
        elif is_vtt and not content:  # YouTube's cues open with a line of one space, which does not end them.
            held = None
        elif held is not None and content.strip():
            held.append(index)
    if not cues and not is_vtt:
        raise InputError("holds no cue with times, so it is not a subtitle file")
    syntax = _WebVttCue() if is_vtt else _SrtCue()
    segments = [
        Segment(
            [syntax.slot(source, offsets[held[0]], offsets[held[-1]] + len(contents[held[-1]]))] if held else [],
            times=(_seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:])),
        )
        for timing, held in cues
    ]
    yield Block(source, [Text(segments)])


def _is_srt(document: Document) -> bool:
    """It opens with a numbered cue, or with times that no word follows."""
    if timing := _TIMING.match(first := document.line()):
        return not re.search(r"(?<![:\w])[^\W\d]+(?![:\w])", first[timing.end() :])
    return first.strip().isdecimal() and not document.options.field and bool(_TIMING.match(document.line(1)))


WEBVTT = Format("vtt", (".vtt",), lambda document: document.line().startswith("WEBVTT"), _read)
SRT = Format("srt", (".srt",), _is_srt, _read)
