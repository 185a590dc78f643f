"""Cutting punctuated speech into new cues, which end where its sentences do."""

import io
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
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
    if not (times := passage.times):
        raise InputError("it has no times, which --resegment needs")
    starts = [timed.start for timed in times]

    def moment(offset: int, timed: Timed) -> float:
        share = min(max((offset - timed.start) / max(timed.end - timed.start, 1), 0), 1)
        return timed.begins + share * (timed.ends - timed.begins)

    for word in _WORD.finditer(whole.text):
        start, end = word.span()
        first, last = (times[max(bisect_right(starts, offset) - 1, 0)] for offset in (start, end - 1))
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
        if (left := len(words) - start) > count:
            even = left / -(-left // count)
            count = min(
                range(1, count + 1),
                key=lambda size: abs(size - even) - even / 2 * (text[near[size - 1].end - 1] in ",;:"),
            )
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
                position += len(decoded := subtitles.syntax.decode(tag))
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
    paragraphs = [list(lines) for is_filled, lines in groupby(subtitles.contents, bool) if is_filled]
    header = next(iter(paragraphs), [])
    kept = [header[: next((at for at, line in enumerate(header) if "-->" in line), len(header))]]
    kept += [
        lines for lines in paragraphs[1:] if NOT_A_CUE.match(lines[0]) and not any("-->" in line for line in lines)
    ]
    return [line for lines in kept for line in (*lines, "")]


def _resegment(texts: Sequence[Text], width: int, is_vtt: bool, subtitles: Subtitles | None = None) -> str:
    """SRT or WebVTT, with at most two lines of `width` characters in a cue. `subtitles` is where `texts` are from."""
    if subtitles and subtitles.holds_data:
        raise InputError("some of its cues hold data and not speech, so it cannot be resegmented")
    styles, escape = _Styles(subtitles), (CueSyntax() if is_vtt else SrtCue()).escape
    settings = (
        [f"{setting}\n{place}" for setting, place in zip(subtitles.settings, styles.places, strict=True)]
        if subtitles
        else []
    )
    cues = []
    for whole in (whole for whole in texts if whole.text.strip()):
        text = whole.text
        for sentence in _sentences(text, list(_timed_words(whole, settings))):
            for words in _cues(text, sentence, width):
                # The narrowest lines that still hold it are the most even.
                narrowest = range(min((words[-1].end - words[0].start) // 2, width), width + 1)
                count = len(_wrap(text, words, width))
                lines = next(lines for size in narrowest if len(lines := _wrap(text, words, size)) == count)
                setting, _, place = words[0].group[1].partition("\n")
                cues.append((words[0].begins, words[-1].ends, setting, place + _payload(text, lines, styles, escape)))
    written = (_outside_cues(subtitles) if subtitles else ["WEBVTT", ""]) if is_vtt else []
    for number, (begins, ends, setting, payload) in enumerate(sorted(cues, key=lambda cue: cue[0]), 1):
        timing = " --> ".join(_clock(time, "." if is_vtt else ",") for time in (begins, max(ends, begins + 0.001)))
        written += [*([] if is_vtt else [str(number)]), timing + setting, *payload.split("\n"), ""]
    line_end = "\r\n" if subtitles and "\r\n" in subtitles.source else "\n"
    return line_end.join(written) + line_end * bool(written)


def _payload(text: str, lines: Sequence[Sequence[_Word]], styles: _Styles, escape: Callable[[str], str]) -> str:
    words = [(styles.at(word.start), " " if at else "\n", word) for line in lines for at, word in enumerate(line)]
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
        super().run(source, options, rewritten := io.BytesIO(), on_progress)
        result = Source(io.BytesIO(rewritten.getvalue()), source.name, source.encoding)
        document = Document(result, source.name, options)
        try:
            if (form := find_format(document)).name in ("srt", "vtt"):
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
