"""Writing cues as SRT or WebVTT, with the markup that they had."""

import html
import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby, takewhile

from ...errors import InputError
from .cues import NOT_A_CUE, RUBY_TEXT, VOICE, WORD_TIME, CueSyntax, SrtCue, Subtitles
from .cutting import Cue
from .timed_words import TimedWord

_SHARED_TAGS = ("<i>", "<b>", "<u>")


class _Styles:
    """The markup that is in force at each place of the text, so that it can be opened again in a new cue."""

    def __init__(self, subtitles: Subtitles | None) -> None:
        self.starts, self.tags = [0], list[tuple[str, ...]]([()])
        self.places: list[str] = []  # Each cue's own overrides, such as `{\an8}`.
        self.ruby_texts: dict[int, str] = {}  # By the end of the text that each stands above.
        if subtitles is None:
            return
        for segment, position in zip(subtitles.text.segments, subtitles.text.starts, strict=False):
            raw = "".join(subtitles.source[slot.start : slot.end] for _, slot in segment.slots())
            self.places.append("".join(re.findall(r"\{\\[^{}]*\}", raw)))
            self._set(position, ())
            read = 0
            for match in CueSyntax.special.finditer(raw):
                position, read, tag = position + match.start() - read, match.end(), match[0]
                decoded = subtitles.syntax.decode(tag)
                position += len(decoded)
                if RUBY_TEXT.fullmatch(tag):
                    self.ruby_texts[position] = tag.removesuffix("</rt>") + "</rt>"
                elif tag.startswith("</"):
                    self._set(position, self.tags[-1][:-1])
                elif tag[0] == "<" and not decoded and not WORD_TIME.fullmatch(tag):
                    kept = [old for old in self.tags[-1] if not (VOICE.match(old) and VOICE.match(tag))]
                    self._set(position, (*kept, tag))

    def _set(self, position: int, tags: tuple[str, ...]) -> None:
        self.starts.append(position)
        self.tags.append(tags)

    def at(self, position: int) -> tuple[str, ...]:
        """Without YouTube's bare `<c>`, which only holds a timed word."""
        return tuple(tag for tag in self.tags[bisect_right(self.starts, position) - 1] if tag != "<c>")


def _clock(time: float, point: str) -> str:
    whole, thousandths = divmod(max(round(time * 1000), 0), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{thousandths:03}"


def _outside_cues(subtitles: Subtitles) -> list[str]:
    """WebVTT's header, and its notes, styles and regions."""
    header, *paragraphs = [list(lines) for is_filled, lines in groupby(subtitles.contents, bool) if is_filled] or [[]]
    kept = [*takewhile(lambda line: "-->" not in line, header), ""]
    for lines in paragraphs:
        if NOT_A_CUE.match(lines[0]) and "-->" not in "\n".join(lines):
            kept += [*lines, ""]
    return kept


class SubtitleWriter:
    """`subtitles` is the file that the words are from, if that is SRT, WebVTT or SBV."""

    def __init__(self, is_vtt: bool, subtitles: Subtitles | None) -> None:
        if subtitles and subtitles.holds_data:
            raise InputError("some of its cues hold data and not speech, so it cannot be resegmented or converted")
        self._is_vtt, self._subtitles, self._styles = is_vtt, subtitles, _Styles(subtitles)
        self._is_own_format = subtitles is not None and subtitles.is_vtt == is_vtt
        self._has_labels = bool(subtitles and subtitles.labels)
        self._escape = (CueSyntax() if is_vtt else SrtCue()).escape

    def place_of(self, word: TimedWord) -> str:
        """Its cue's settings, and on a second line its overrides. Neither means anything in the other format."""
        if self._subtitles and self._is_own_format:
            return f"{self._subtitles.settings[word.segment]}\n{self._styles.places[word.segment]}"
        return ""

    def _tags(self, word: TimedWord) -> tuple[str, ...]:
        tags = self._styles.at(word.start)
        if self._is_own_format:
            return tags
        tags = tuple(tag.lower() for tag in tags if tag.lower() in _SHARED_TAGS)
        if self._is_vtt and word.speaker and not self._has_labels:
            return f"<v {html.escape(word.speaker, quote=False)}>", *tags
        return tags

    def _spelling(self, word: TimedWord) -> str:
        spelling = self._escape(word.text)
        if self._is_own_format:
            for end in range(word.start + 1, word.start + len(word.text) + 1):
                spelling += self._styles.ruby_texts.get(end, "")
        return spelling

    def _payload(self, cue: Cue) -> str:
        words = []  # Each with its markup, and with the gap before it.
        for first, *others in cue.lines:
            words.append((self._tags(first), "\n" + self._spelling(first)))
            words += [(self._tags(word), " " + self._spelling(word)) for word in others]
        runs = []
        for tags, run in groupby(words, lambda entry: entry[0]):
            spoken = "".join(spelling for _, spelling in run)
            closers = "".join(f"</{re.split(r'[^A-Za-z]', tag[1:])[0]}>" for tag in reversed(tags))
            runs.append(spoken[0] + "".join(tags) + spoken[1:] + closers)
        return "".join(runs)[1:]

    def write(self, cues: Sequence[Cue]) -> str:
        """The whole file."""
        subtitles, lines, decimal_mark = self._subtitles, [], ","
        if self._is_vtt:
            lines = _outside_cues(subtitles) if subtitles and self._is_own_format else ["WEBVTT", ""]
            decimal_mark = "."
        for number, cue in enumerate(cues, 1):
            if not self._is_vtt:
                lines.append(str(number))
            setting, _, overrides = cue.place.partition("\n")
            ends = max(cue.ends, cue.begins + 0.001)
            lines.append(f"{_clock(cue.begins, decimal_mark)} --> {_clock(ends, decimal_mark)}{setting}")
            if self._has_labels:
                overrides += f"{self._escape(cue.words[0].speaker or '')}: "
            lines += [*(overrides + self._payload(cue)).split("\n"), ""]
        line_end = "\r\n" if subtitles and "\r\n" in subtitles.source else "\n"
        return "".join(line + line_end for line in lines)
