"""What a truecaser reads of a text: runs of prose, each from the start of a sentence."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from ..models.letter_case import lower
from ..models.words import Span, word_spans
from .edits import Edit, apply_masks, blank
from .protected import Protected

_LINE_END = r"(?:\r\n|(?<!\r)\n|\r(?!\n))"
_BULLET = r"[ \t]*+(?:(?:[-*+>–—]|#{1,6}|\d{1,2}[.)]|\(?[A-Za-z]\))[ \t]|[•◦▪‣●]|-(?=[^\W\d_]))"
_FRESH_START = re.compile(rf"{_LINE_END}[^\S\r\n]*+(?={_LINE_END})|\u2029|(?:^|{_LINE_END}){_BULLET}")
NOTES = re.compile(r"[♪♫♬♩]+")
# Before text in capitals, a speaker's label cannot be told from the start of a sentence. So it is read as one.
_CAPITAL_LABEL = re.compile(
    r"(?m)^[ \t>-]{0,8}([A-Z][\w.'’-]{0,20}(?: [\w.'’#()-]{1,20}){0,2}:)(?=\s+[A-Z'’]{2}|\s+[AI] [A-Z])"
)
_BRACKETED_SPEAKER = re.compile(r"[.?!] \([A-Z][A-Za-z]{1,20}(?: [A-Za-z\d]{1,20}){0,2}\)(?= [A-Z])")
# A model would take these stops for the end of a sentence.
_INNER_STOP = re.compile(
    r"\b(?:approx|appx|incl|excl|esp|cf|viz|resp|abbr|asst|avg)(\.)(?= )|(\.\.\.|…)(?=\s*\n[ \t]*(?:\.\.\.|…))"
)
_LEADING_DOTS = re.compile(r"(?m)^[ \t]*(\.\.\.|…)(?= ?\w)")
_STARRED_WORD = re.compile(r"(?<![\w*])(?:[a-z]{1,6}\*{2,8}|[a-z]{1,2}\*(?=[a-z]))(?:[a-z]{1,6}\*{0,3})?(?![\w*])")
_CAPTION_SIGN = re.compile(r"[*…:♪♫♬♩]|\.[ .]|\) [A-Z]")
EMOJI = regex.compile(r"(?:(?!\p{L})[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}]\p{M}*+)++")
# Without it a model sees a plain sentence start, and can still tell that `e.g.` ends no sentence.
_QUOTE_AFTER_STOP = re.compile(r"""[.!?](["”’'»]?\s{1,2}["“‘'„«]{1,2})(?![sS]\b)(?=\w)""")
LETTER_OR_DIGIT = re.compile(r"[^\W_]")


class Prose(NamedTuple):
    """A text as a model is to read it.

    Attributes:
        text: In lower case, with spaces over what a model should not read. It has the original's length.
        runs: Each starts with the text, after an empty line, after a bullet or with a new speaker.
        hidden: What was blanked, to be put back as it was typed.
        breaks: The empty lines and bullets between the runs.
        starred: Words such as `f**k`. A common word stands in for each, whose first letter's case it is to take.
    """

    text: str
    runs: list[Span]
    hidden: list[Edit]
    breaks: list[Span]
    starred: list[Span]


def _mask(text: str, span: Protected) -> Edit:
    """Spaces; but an address or code keeps its first word, and `&frac12;` its number, to hold their place."""
    length = span.end - span.start
    if text[span.start] == "&":
        meant = html.unescape(text[span.start : span.end])
        if meant.isnumeric():
            return Edit(span.start, span.end, meant.ljust(length))
    if span.is_word:
        for start, end in word_spans(text, span.start, min(span.end, span.start + 200)):
            if text[start].isalnum():
                return Edit(span.start, span.end, text[start:end].rjust(end - span.start).ljust(length))
    return blank(span.start, span.end)


def _caption_masks(lowered: str) -> Iterator[Edit]:
    """What a model should read in place of what would mislead it."""
    for match in _INNER_STOP.finditer(lowered):
        yield blank(*match.span(match.lastindex or 0))
    for match in _LEADING_DOTS.finditer(lowered):
        if match.start() == 0 and match[1] == "...":  # The sentence began before the text did.
            yield Edit(*match.span(1), "so ")
        else:
            yield blank(*match.span(1))
    for match in NOTES.finditer(lowered):  # A line of a song is a sentence, and not the song's title.
        yield Edit(match.start(), match.end(), ".".ljust(len(match[0])))


def _caption_starts(text: str) -> Iterator[int]:
    """Where a sentence starts afresh: after music notes or `(Driver)`, and at both ends of a label in capitals."""
    for match in NOTES.finditer(text):
        yield match.end()
    for match in _BRACKETED_SPEAKER.finditer(text):
        yield match.end()
    if ":" in text:
        for match in _CAPITAL_LABEL.finditer(text):
            yield from match.span(1)


def _breaks(text: str) -> list[Span]:
    if not text.isprintable():
        return [match.span() for match in _FRESH_START.finditer(text)]
    bullet = _FRESH_START.match(text)  # It is one line, so only its start need be tried.
    return [bullet.span()] if bullet else []


def _runs(readable: str, starts: list[int]) -> list[Span]:
    runs = []
    for start, end in pairwise([*sorted(starts), len(readable)]):
        first = LETTER_OR_DIGIT.search(readable, start, end)
        if first:
            runs.append((first.start(), end))
    return runs


def find_prose(text: str, protected: Sequence[Protected], turns: Sequence[int] = ()) -> Prose:
    """Marks, emoji, a quotation mark that opens a sentence and the punctuation before a run are left out.

    Models have seen few of them, and without them the first word is plainly first.
    """
    lowered = lower(text)
    breaks = _breaks(text)
    starts = [0, *turns]
    masks, stand_ins, starred = [], [], []
    for start, end in breaks:
        masks.append(blank(start, end))
        starts.append(end)
    if not text.isascii():
        for match in EMOJI.finditer(text):
            masks.append(blank(*match.span()))
    for match in _QUOTE_AFTER_STOP.finditer(text):
        masks.append(blank(*match.span(1)))
    for span in protected:
        masks.append(_mask(lowered, span))
        if span.starts_turn:
            starts.append(span.end)
    if _CAPTION_SIGN.search(text):
        masks += _caption_masks(lowered)
        starts += _caption_starts(text)
    if "*" in text:
        for match in _STARRED_WORD.finditer(lowered):
            starred.append(match.span())
            stand_ins.append(Edit(*match.span(), "the".ljust(len(match[0]))))
    readable = apply_masks(lowered, masks + stand_ins)
    hidden = [Edit(start, end, text[start:end]) for start, end, _ in masks]
    return Prose(readable, _runs(readable, starts), hidden, breaks, starred)
