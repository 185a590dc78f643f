"""SRT, WebVTT and SBV subtitles. Their prose is the spoken text of the cues, all as one text."""

import html
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise

from ...errors import InputError
from ...storage.reading import without_line_end
from ...text.edits import Edit, Role, Timed
from ..base import Document, Reader
from ..blocks import VERBATIM, Block, Copy, Segment, Slot, Syntax, Text, Times
from ..entries import Entries, Entry
from ..json_strings import json_texts
from ..strings import SPEAKER, code_texts, gaps_between, line_slots, markup_text, string_text

_TIME = r"(?:(\d{1,4}):)?(\d{1,3}):(\d{1,2})(?:[,.:](\d{1,3}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-{{1,2}}>\s*{_TIME}")
_SBV_TIME = r"(\d{1,4}):(\d\d):(\d\d)\.(\d{1,3})"
_SBV_TIMING = re.compile(rf"\s*{_SBV_TIME},{_SBV_TIME}\s*$")
_LAST_TIME = re.compile(r"(?:>\s*|,(?=\d+:))([\d:.,]+)$")
_EMPTY_TIMED_WORDS = re.compile(r"((?:<\d[\d:.]*>(?:<c[^<>]*>\s*</c>|(?=<\d)))+)(<\d[\d:.]*><c[^<>]*>|)")
NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]*)>")
WORD_TIME = re.compile(rf"<{_TIME}>")
RUBY_TEXT = re.compile(r"<rt\b[^<>\r\n]{0,100}>((?:(?!</r(?:t|uby)>)[^\r\n]){0,500}+)(?:</rt>)?")
_KEYWORD = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION|Kind:|Language:|X-TIMESTAMP-MAP=\S*)(?!\S)")
_STYLE = re.compile(r"(?m)^STYLE[ \t]*((?:\r?\n[^\r\n]+)+)")
_TAG_NAME = re.compile(r"</?(?:b|i|u|s|c|v|br|font|ruby|rt|lang)\b")
# The cue of a thumbnail track.
_PICTURE = re.compile(r"(?i)\S+\.(?:jpe?g|png|gif|webp|avif|bmp|svg)(?:[?#]\S*)?|\S*#xywh=\S+")
# What a recogniser writes for a word or a sound that it did not understand. It is no tag.
_SPOKEN_TOKEN = (
    r"<(?i:unk|oov|sil|eps|noise|spoken_noise|laugh(?:ter)?|music|cough|breath|inaudible|crosstalk|foreign)>"
)
# Zoom opens every cue with the name of the participant, or of their device.
_SPEAKER_LABEL = re.compile(r"([^\s<{\[:-](?:[^:<>.,?!]|\.(?=.)|, ){0,60}?): +(?=\S)")
# The last word of a cue has no end of its own, and the cue may stay on the screen long after it.
_LONGEST_WORD = 1.0
# Between two rolling cues, YouTube holds the finished line for a hundredth of a second.
_LONGEST_ROLL = 0.05


def _next_word_with_space(empty_words: re.Match[str]) -> str:
    """The space that they were left with goes to the word after them."""
    return empty_words[2] + " " if " </c>" in empty_words[1] else empty_words[2]


class CueSyntax(Syntax):
    """The text of a WebVTT cue, with its tags and character references."""

    # Line ends with any blank lines, Windows paths, ruby text, HTML-like tags and word times, SSA's codes, and
    # character references.
    special = re.compile(
        rf"(?:\r\n|\r|\n)(?:[^\S\r\n]*+(?:\r\n|\r|\n))*+|\b[A-Za-z]:\\[^\s<]*|{RUBY_TEXT.pattern}"
        rf"|(?!{_SPOKEN_TOKEN})"
        r"</?[A-Za-z\d][^<>\r\n]{0,500}>|\{\\[^{}\r\n]{0,500}\}|\\[Nnh]|\[br\]|&(?:[A-Za-z][A-Za-z\d]{1,31}|#\w{1,8});"
    )

    def decode(self, stored: str) -> str:
        if stored[0] in "\r\n" or stored.lower().startswith(("\\n", "<br", "[br")):
            return "\n"
        if stored == "\\h":
            return " "
        return "" if stored[0] in "<{" else html.unescape(stored)

    def escape(self, text: str) -> str:
        return html.escape(re.sub(r"[\r\n]+", " ", text), quote=False)

    def finish(self, stored: str, edits: Sequence[Edit]) -> str:
        """Remove a line that lost all its text, as an empty one would end the cue, and a removed word's time."""
        if "<" in stored:
            stored = _EMPTY_TIMED_WORDS.sub(_next_word_with_space, stored)
        if all(edit.text.strip() for edit in edits):
            return stored
        lines = re.findall(r"[^\r\n]*+(?:\r\n|\r|\n)?", stored)
        return without_line_end("".join(line for line in lines if line.strip()))


class SrtCue(CueSyntax):
    """The text of an SRT cue."""

    def escape(self, text: str) -> str:
        """SRT has no escapes of its own, so only what would be taken for markup gets one."""
        return super().escape(text) if self.special.search(text) or "->" in text else text


def seconds(hours: str | None, minutes: str, whole: str, fraction: str | None) -> float:
    """A clock time, from its parts as they are written."""
    return round(int(hours or 0) * 3600 + int(minutes) * 60 + int(whole) + float(f"0.{fraction or 0}"), 3)


@dataclass
class _Cue:
    """`line` is the index of its timing, and `lines` those of its text."""

    line: int
    times: Times
    settings: str
    lines: list[int]


def _find_cues(contents: Sequence[str], timing: re.Pattern[str], is_vtt: bool) -> Iterator[_Cue]:
    cue, in_note = None, False
    for index, content in enumerate(contents):
        follows_gap = index == 0 or not contents[index - 1].strip()
        precedes_timing = index + 1 < len(contents) and timing.match(contents[index + 1])
        if follows_gap and content.strip():
            is_text = cue is not None and contents[index - 1] != ""
            in_note = is_vtt and bool(NOT_A_CUE.match(content)) and not precedes_timing and not is_text
        found = timing.match(content)
        if in_note:
            cue = None
        elif found:
            times = seconds(*found.groups()[:4]), seconds(*found.groups()[4:])
            cue = _Cue(index, times, content[found.end() :], [])
            yield cue
        elif (
            precedes_timing
            and timing is _TIMING
            and (content.strip().isdecimal() or (is_vtt and follows_gap and (not cue or cue.lines)))
        ):
            continue  # A cue's number or name.
        elif is_vtt and not content:  # YouTube's cues open with a line of one space, which does not end them.
            cue = None
        elif cue and content.strip():
            cue.lines.append(index)


def _is_json(payload: str) -> bool:
    try:
        return payload[0] in "{[" and isinstance(json.loads(payload), dict | list)
    except (ValueError, RecursionError):
        return False


def _is_data(payload: str) -> bool:
    """Metadata tracks hold JSON or the addresses of pictures."""
    return bool(_PICTURE.fullmatch(payload)) or _is_json(payload)


def _segment(source: str, slot: Slot, times: Times) -> Segment:
    """Voices and word times are markup, whose places in the text are found by reading up to each."""
    speakers, stamps = [], [(0, times[0])]
    raw, position, length = source[slot.start : slot.end], 0, 0
    for match in CueSyntax.special.finditer(raw) if "<" in raw else ():
        length += match.start() - position
        voice, stamp = VOICE.fullmatch(match[0]), WORD_TIME.fullmatch(match[0])
        if voice:
            speakers.append((length, voice[1].strip()))
        elif stamp:
            stamps.append((length, seconds(*stamp.groups())))
        position, length = match.end(), length + len(slot.syntax.decode(match[0]))
    word_times = []
    if len(stamps) > 1:
        last_ends = min(times[1], stamps[-1][1] + _LONGEST_WORD * len(slot.text[stamps[-1][0] :].split()))
        for (start, begins), (end, ends) in pairwise([*stamps, (len(slot.text), last_ends)]):
            if start < end:
                word_times.append(Timed(start, end, begins, ends, is_spoken=False))
    return Segment([slot], {}, times, speakers, word_times)


class Subtitles:
    """A file's cues. Where captions roll, each line is read once, and the cues that show it again are its copies."""

    def __init__(self, lines: Sequence[str], is_sbv: bool = False) -> None:
        self.source, self.contents = "".join(lines), list(map(without_line_end, lines))
        self.offsets = list(accumulate(map(len, lines), initial=0))
        self.is_vtt = any(content.startswith("WEBVTT") for content in self.contents[:20])
        self.syntax = CueSyntax() if self.is_vtt else SrtCue()
        self.cues = list(_find_cues(self.contents, _SBV_TIMING if is_sbv else _TIMING, self.is_vtt))
        if not self.cues and not self.is_vtt:
            raise InputError("holds no cue with times, so it is not a subtitle file")
        header = self.contents[: self.cues[0].line] if self.cues else ()
        is_metadata, rolls = any(line.lower() == "kind: metadata" for line in header), self._rolls()
        self.holds_data = False
        self.labels: list[Slot] = []  # The speakers' names, in a file where one opens every cue.
        has_labels = not rolls and self._has_labels()
        self.settings: list[str] = []  # What follows the times of each segment's cue.
        segments, copies, shown = list[Segment](), list[Copy](), list[str]()
        for cue in self.cues:
            held = cue.lines
            if rolls and shown and held and held[0] == cue.line + 1 and self._words(held[:1]) == shown:
                copies.append(Copy(Segment([self._slot(held[:1])]), range(len(segments) - 1, len(segments))))
                held = held[1:]
            if held and (is_metadata or _is_data("\n".join(self.contents[index] for index in held).strip())):
                held, self.holds_data = [], True
            parts = [held]
            if rolls:  # Each line is shown again in the next cue, so it is a segment of its own.
                parts = [[index] for index in held]
            for part in parts:
                if part and has_labels:
                    segments.append(self._labelled_segment(part, cue.times))
                elif part:
                    segments.append(_segment(self.source, self._slot(part), cue.times))
                else:
                    segments.append(Segment([], {}, cue.times))
                self.settings.append(cue.settings)
                shown = segments[-1].text.split()
        self.text = Text(segments, copies, layout=Entries(self._entries))

    def _entries(self) -> list[Entry]:
        """Each cue with its number or name, and with the empty lines after it."""
        entries = []
        for cue in self.cues:
            first, stop, number = cue.line, max([cue.line, *cue.lines]) + 1, None
            above = self.contents[first - 1].strip() if first else ""
            if above and (above.isdecimal() or (self.is_vtt and first > 1 and not self.contents[first - 2])):
                first -= 1
                if above.isascii() and above.isdecimal() and len(above) < 10:
                    start = self.source.index(above, self.offsets[first])
                    number = start, start + len(above)
            while stop < len(self.contents) and not self.contents[stop].strip():
                stop += 1
            timing_end = self.offsets[cue.line] + len(self.contents[cue.line].removesuffix(cue.settings).rstrip())
            end_time = _LAST_TIME.search(self.source, self.offsets[cue.line], timing_end)
            entries.append(
                Entry((self.offsets[first], self.offsets[stop]), end_time.span(1) if end_time else None, number)
            )
        return entries

    def _slot(self, lines: Sequence[int]) -> Slot:
        end = self.offsets[lines[-1]] + len(self.contents[lines[-1]])
        return self.syntax.slot(self.source, self.offsets[lines[0]], end)

    def _has_labels(self) -> bool:
        labels = [_SPEAKER_LABEL.match(self.contents[cue.lines[0]]) for cue in self.cues if cue.lines]
        return len(labels) > 1 and all(label and len(label[1].split()) <= 5 for label in labels)

    def _labelled_segment(self, lines: Sequence[int], times: Times) -> Segment:
        whole = self._slot(lines)
        label = _SPEAKER_LABEL.match(self.source, whole.start)
        assert label
        self.labels.append(self.syntax.slot(self.source, *label.span(1)))
        segment = _segment(self.source, self.syntax.slot(self.source, label.end(), whole.end), times)
        segment.speakers = [(0, self.labels[-1].text)]
        return segment

    def _words(self, lines: Sequence[int]) -> list[str]:
        return self._slot(lines).text.split()

    def _rolls(self) -> bool:
        """Most cues open with the last line of the one before, and not because a song repeats itself."""
        filled = [cue for cue in self.cues if cue.lines]
        repeats = [cue for last, cue in pairwise(filled) if self._words(cue.lines[:1]) == self._words(last.lines[-1:])]
        is_rolled = any(len(cue.lines) > 1 or cue.times[1] - cue.times[0] <= _LONGEST_ROLL for cue in repeats)
        return is_rolled and 3 * len(repeats) >= len(filled)


def _texts_in_tags(source: str, slot: Slot) -> Iterator[Text]:
    """A cue's voices, ruby text and classes, and whatever else stands in angle brackets."""
    for match in CueSyntax.special.finditer(source[slot.start : slot.end]):
        tag, start = match[0], slot.start + match.start()
        if tag[0] not in "<{" or WORD_TIME.fullmatch(tag):
            continue
        name = _TAG_NAME.match(tag)
        named = VOICE.fullmatch(tag) or RUBY_TEXT.fullmatch(tag)
        if name:
            yield markup_text([name[0]])
        if named:
            inner = slot.syntax.slot(source, start + named.start(1), start + named.end(1))
            yield string_text(inner, Role.PROSE, SPEAKER if named.re is VOICE else "")
        rest = start + (name.end() if name else 1), start + (named.start(1) if named else len(tag) - 1)
        if tag.startswith("<font"):
            yield from code_texts(source, *rest, is_styling=True)
        else:
            yield string_text(VERBATIM.slot(source, *rest), Role.KEY if name or tag[0] == "{" else Role.PROSE)


def _other_texts(subtitles: Subtitles, timing: re.Pattern[str]) -> Iterator[Text]:
    """Give the header, notes and styles, and the cues' tags, speakers, names, settings and data."""
    source = subtitles.source
    spans = [(slot.start, slot.end) for slot in subtitles.text.slots()]
    names = {subtitles.offsets[cue.line - 1] for cue in subtitles.cues if cue.line}
    read = {start for start, _ in spans} | {label.start for label in subtitles.labels}
    for slot in subtitles.text.slots():
        yield from _texts_in_tags(source, slot)
    for label in subtitles.labels:
        spans.append((label.start, label.end))
        yield string_text(label, Role.PROSE, SPEAKER)
    for cue in subtitles.cues:
        if not cue.lines or subtitles.offsets[cue.lines[-1]] in read:
            continue
        if _is_json("\n".join(subtitles.contents[index] for index in cue.lines).strip()):
            span = subtitles.offsets[cue.lines[0]], subtitles.offsets[cue.lines[-1] + 1]
            spans.append(span)
            yield from json_texts(source, *span)
    header_end = subtitles.offsets[subtitles.cues[0].line] if subtitles.cues else len(source)
    for style in _STYLE.finditer(source, 0, header_end):
        spans.append(style.span(1))
        yield from code_texts(source, *style.span(1), is_styling=True)
    for start, end in gaps_between(spans, 0, len(source)):
        for line in line_slots(source, start, end):
            own = timing.match(line.text) or _KEYWORD.match(line.text)
            rest = VERBATIM.slot(source, line.start + (own.end() if own else 0), line.end)
            if own and own.re is _KEYWORD:
                yield markup_text([own[0]])
            is_key = own.re is timing if own else line.start in names
            if rest.text.strip() and not (is_key and len(rest.text) < 7 and rest.text.isdecimal()):
                yield string_text(rest, Role.KEY if is_key else None)


def _read(document: Document, is_sbv: bool = False) -> list[Block]:
    subtitles = Subtitles(document.whole(), is_sbv)
    others = _other_texts(subtitles, _SBV_TIMING if is_sbv else _TIMING)
    return [Block(subtitles.source, [subtitles.text], other_texts=others)]


def _is_srt(document: Document) -> bool:
    """It opens with a numbered cue, or with times that no word follows."""
    first = document.line()
    timing = _TIMING.match(first)
    if timing:
        return not re.search(r"(?<![:\w])[^\W\d]+(?![:\w])", first[timing.end() :])
    return first.strip().isdecimal() and not document.options.fields and bool(_TIMING.match(document.line(1)))


CUES = Reader(_read)
SRT = Reader(_read, _is_srt)
SBV = Reader(partial(_read, is_sbv=True), lambda document: _SBV_TIMING.match(document.line()))
