"""Cutting punctuated speech into new cues, which end where its sentences do."""

import io
import math
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, takewhile
from typing import IO, NamedTuple

from ...errors import InputError, located
from ...storage.reading import Source
from ...text.edits import Timed
from ...text.marks import FULL_STOP, mark_of
from ..base import Document, ReadOptions
from ..blocks import Text
from ..conversion import Rewriting
from ..registry import find_format, names_format, read_text
from .cues import NOT_A_CUE, RUBY_TEXT, VOICE, WORD_TIME, CueSyntax, SrtCue, Subtitles

STANDARD_OUTPUT = "-"  # In place of a suffix. It gets SRT, or subtitles in their own format.
_LINES_IN_A_CUE = 2
_LONGEST_SILENCE, _LONGEST_CUE = 1.5, 7.0
_ABBREVIATION = re.compile(r"(?i)(?:mr|mrs|ms|dr|prof|st|vs|[a-z](?:\.[a-z])+)\.")
# A sound in brackets is one word, and so is a dash with the word that it opens.
_WORD = re.compile(r"\[[^\[\]]{0,80}\](?!\S)|(?:(?:-|>>+|♪)[ \t]+)?\S+")
_OPENS_TURN = re.compile(r"-|>>")


class _Word(NamedTuple):
    """A cue holds words of one `group` only: one speaker's, in one place on the screen."""

    start: int
    end: int
    begins: float
    ends: float
    group: tuple[int, str]


def _timed_words(whole: Text, settings: Sequence[str]) -> Iterator[_Word]:
    """Within what has times, a word's share of the time is its share of the letters."""
    passage = whole.passage
    times = passage.times
    if not times:
        raise InputError("it has no times, which --resegment needs")
    starts = [timed.start for timed in times]

    def timed_at(offset: int) -> Timed:
        return times[max(bisect_right(starts, offset) - 1, 0)]

    def moment(offset: int, timed: Timed) -> float:
        share = min(max((offset - timed.start) / max(timed.end - timed.start, 1), 0), 1)
        return timed.begins + share * (timed.ends - timed.begins)

    for word in _WORD.finditer(whole.text):
        start, end = word.span()
        first, last = timed_at(start), timed_at(end - 1)
        setting = settings[bisect_right(whole.starts, start) - 1] if settings else ""
        yield _Word(start, end, moment(start, first), moment(end, last), (bisect_right(passage.turns, start), setting))


def _sentences(text: str, words: Sequence[_Word]) -> Iterator[Sequence[_Word]]:
    """A silence and another speaker end a cue too."""
    first = 0
    for index, (word, following) in enumerate(pairwise(words), 1):
        spelling, opening = text[word.start : word.end], text[following.start : following.end]
        is_stop = mark_of(re.sub(r".*\w", "", spelling)) >= FULL_STOP and not _ABBREVIATION.fullmatch(spelling)
        is_apart = word.group != following.group or following.begins - word.ends > _LONGEST_SILENCE
        goes_on = spelling.endswith(("…", "...")) and opening[0].islower()
        # A sound or a line of a song stands apart.
        is_apart |= "\n" in text[word.end : following.start] and (spelling[-1] in "])♪" or opening[0] in "[♪")
        if (is_stop and not goes_on) or is_apart or _OPENS_TURN.match(opening):
            yield words[first:index]
            first = index
    yield words[first:]


def _wrap(text: str, words: Sequence[_Word], width: int) -> list[list[_Word]]:
    lines, length = list[list[_Word]](), 0
    for word in words:
        length += word.end - word.start + 1
        if not lines or length - 1 > width:
            lines.append([])
            length = word.end - word.start + 1
        lines[-1].append(word)
    return lines


def _cues(text: str, words: Sequence[_Word], width: int) -> Iterator[Sequence[_Word]]:
    """A long sentence is cut into parts of even length, at a comma where one is near."""
    start = 0
    while start < len(words):
        near = words[start : start + width * _LINES_IN_A_CUE]
        fitting = [word for line in _wrap(text, near, width)[:_LINES_IN_A_CUE] for word in line]
        count = max(sum(word.ends - near[0].begins <= _LONGEST_CUE for word in fitting), 1)
        left = len(words) - start
        if left > count:
            even = left / math.ceil(left / count)
            costs = {}
            for size in range(1, count + 1):
                costs[size] = abs(size - even)
                if text[near[size - 1].end - 1] in ",;:":
                    costs[size] -= even / 2
            count = min(costs, key=costs.__getitem__)
        yield near[:count]
        start += count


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


class _NewCue(NamedTuple):
    begins: float
    ends: float
    setting: str
    payload: str


def _even_lines(text: str, words: Sequence[_Word], width: int) -> list[list[_Word]]:
    """The narrowest lines that are no more in number than the widest."""
    widest = _wrap(text, words, width)
    for narrower in range((words[-1].end - words[0].start) // 2, width):
        lines = _wrap(text, words, narrower)
        if len(lines) == len(widest):
            return lines
    return widest


def _new_cues(texts: Sequence[Text], width: int, syntax: CueSyntax, subtitles: Subtitles | None) -> Iterator[_NewCue]:
    styles, settings = _Styles(subtitles), []
    if subtitles:
        settings = [f"{setting}\n{place}" for setting, place in zip(subtitles.settings, styles.places, strict=True)]
    for whole in texts:
        if not whole.text.strip():
            continue
        for sentence in _sentences(whole.text, list(_timed_words(whole, settings))):
            for words in _cues(whole.text, sentence, width):
                payload = _payload(whole.text, _even_lines(whole.text, words, width), styles, syntax.escape)
                setting, _, place = words[0].group[1].partition("\n")
                yield _NewCue(words[0].begins, words[-1].ends, setting, place + payload)


def _resegment(texts: Sequence[Text], width: int, is_vtt: bool, subtitles: Subtitles | None = None) -> str:
    """SRT or WebVTT, with at most two lines of `width` characters in a cue. `subtitles` is where `texts` are from."""
    if subtitles and subtitles.holds_data:
        raise InputError("some of its cues hold data and not speech, so it cannot be resegmented")
    syntax: CueSyntax = SrtCue()
    lines, decimal_mark = [], ","
    if is_vtt:
        syntax, decimal_mark = CueSyntax(), "."
        lines = _outside_cues(subtitles) if subtitles else ["WEBVTT", ""]
    cues = sorted(_new_cues(texts, width, syntax, subtitles), key=lambda cue: cue.begins)
    for number, cue in enumerate(cues, 1):
        if not is_vtt:
            lines.append(str(number))
        ends = max(cue.ends, cue.begins + 0.001)
        lines.append(f"{_clock(cue.begins, decimal_mark)} --> {_clock(ends, decimal_mark)}{cue.setting}")
        lines += [*cue.payload.split("\n"), ""]
    line_end = "\r\n" if subtitles and "\r\n" in subtitles.source else "\n"
    return "".join(line + line_end for line in lines)


def _payload(text: str, lines: Sequence[Sequence[_Word]], styles: _Styles, escape: Callable[[str], str]) -> str:
    words = []  # Each with its markup, and with the gap before it.
    for first, *others in lines:
        words.append((styles.at(first.start), "\n", first))
        words += [(styles.at(word.start), " ", word) for word in others]
    runs = []
    for tags, run in groupby(words, lambda entry: entry[0]):
        spoken = ""
        for _, gap, word in run:
            spoken += gap + escape(" ".join(text[word.start : word.end].split()))
            spoken += "".join(styles.ruby_texts.get(end, "") for end in range(word.start + 1, word.end + 1))
        closers = "".join(f"</{re.split(r'[^A-Za-z]', tag[1:])[0]}>" for tag in reversed(tags))
        runs.append(spoken[0] + "".join(tags) + spoken[1:] + closers)
    return "".join(runs)[1:]


@dataclass
class Resegmenting(Rewriting):
    """Gives subtitles with new cues. Other timed files become subtitles of the kind that `suffix` names."""

    width: int
    suffix: str

    def run(self, source: Source, options: ReadOptions, output: IO[bytes], on_progress: Callable[[], object]) -> None:
        options = replace(options, output_suffix="")  # The result's format is checked below.
        rewritten = io.BytesIO()
        super().run(source, options, rewritten, on_progress)
        result = Source(io.BytesIO(rewritten.getvalue()), source.name, source.encoding)
        document = Document(result, source.name, options)
        try:
            form = find_format(document)
            if form.name in ("srt", "vtt"):
                subtitles = Subtitles(document.whole())
                own_suffix = ".vtt" if subtitles.is_vtt else ".srt"
                if self.suffix not in (own_suffix, document.suffix) and names_format(self.suffix):
                    raise InputError(f"it is not converted, so -o must name a {own_suffix} file")
                output.write(result.encode(_resegment([subtitles.text], self.width, subtitles.is_vtt, subtitles)))
            elif self.suffix in (STANDARD_OUTPUT, ".srt", ".vtt"):
                texts = [text for block in read_text(document, form) for text in block.texts]
                output.write(_resegment(texts, self.width, self.suffix == ".vtt").encode("utf-8", "replace"))
            else:
                raise InputError("--resegment makes subtitles of it, so -o must name a file that ends in .srt or .vtt")
        except InputError as error:
            raise located(error, source.name) from None
