"""What a truecaser reads of a text: runs of prose, each from the start of a sentence."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from ..models.letter_case import lower
from ..models.words import Span, word_spans
from .edits import Edit, apply_edits, blank
from .protected import Protected

_LINE_END = r"(?:\r\n|(?<!\r)\n|\r(?!\n))"
_BULLET = r"[ \t]*+(?:(?:[-*+>–—]|#{1,6}|\d{1,2}[.)]|\(?[A-Za-z]\))[ \t]|[•◦▪‣●]|-(?=[^\W\d_]))"
_FRESH_START = re.compile(rf"{_LINE_END}[^\S\r\n]*+(?={_LINE_END})|\u2029|(?:^|{_LINE_END}){_BULLET}")
_NOTES = re.compile(r"[♪♫♬♩]+")
# Before text in capitals, a speaker's label cannot be told from the start of a sentence. So it is read as one.
_CAPITAL_LABEL = re.compile(
    r"(?m)^[ \t>-]{0,8}([A-Z][\w.'’-]{0,20}(?: [\w.'’#()-]{1,20}){0,2}:)(?=\s+[A-Z'’]{2}|\s+[AI] [A-Z])"
)
# A model would take these stops for the end of a sentence.
_INNER_STOP = re.compile(
    r"\b(?:approx|appx|incl|excl|esp|cf|viz|resp|abbr|asst|avg)(\.)(?= )|(\.\.\.|…)(?=\s*\n[ \t]*(?:\.\.\.|…))"
)
_LEADING_DOTS = re.compile(r"(?m)^[ \t]*(\.\.\.|…)(?= ?\w)")
_MASKED_WORD = re.compile(r"(?<![\w*])(?:[a-z]{1,6}\*{2,8}|[a-z]{1,2}\*(?=[a-z]))(?:[a-z]{1,6}\*{0,3})?(?![\w*])")
_CAPTION_SIGN = re.compile(r"[*…:♪♫♬♩]|\.[ .]")
EMOJI = regex.compile(r"(?:(?!\p{L})[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}]\p{M}*+)++")
# Without it a model sees a plain sentence start, and can still tell that `e.g.` ends no sentence.
_QUOTE_AFTER_STOP = re.compile(r"""[.!?](["”’'»]?\s{1,2}["“‘'„«]{1,2})(?![sS]\b)(?=\w)""")
LETTER_OR_DIGIT = re.compile(r"[^\W_]")


class Prose(NamedTuple):
    """
    Attributes:
        text: In lower case, with spaces over what a model should not read. It has the original's length.
        runs: Each starts with the text, after an empty line, after a bullet or with a new speaker.
        hidden: What was blanked, to be put back as it was typed.
        breaks: The empty lines and bullets between the runs.
        masked: Words such as `f**k`. A common word stands in for each, whose first letter's case it is to take.
    """

    text: str
    runs: list[Span]
    hidden: list[Edit]
    breaks: list[Span]
    masked: list[Span]


def _cover(text: str, span: Protected) -> str:
    """Spaces; but an address or code keeps its first word, and `&frac12;` its number, to hold their place."""
    if text[span.start] == "&" and (meant := html.unescape(text[span.start : span.end])).isnumeric():
        return meant.ljust(span.end - span.start)
    words = word_spans(text, span.start, min(span.end, span.start + 200)) if span.is_word else ()
    start, end = next((word for word in words if text[word[0]].isalnum()), (span.start, span.start))
    return " " * (start - span.start) + text[start:end] + " " * (span.end - end)


def _caption_covers(lowered: str) -> Iterator[Edit]:
    """What a model should read in place of what would mislead it. Each is as long as what it covers."""
    for match in _INNER_STOP.finditer(lowered):
        yield blank(*match.span(match.lastindex or 0))
    for match in _LEADING_DOTS.finditer(lowered):  # The sentence began before the text did.
        yield Edit(*match.span(1), "so ") if not match.start() and match[1] == "..." else blank(*match.span(1))
    for match in _NOTES.finditer(lowered):  # A line of a song is a sentence, and not the song's title.
        yield Edit(match.start(), match.end(), ".".ljust(len(match[0])))


def find_prose(text: str, protected: Sequence[Protected], turns: Sequence[int] = ()) -> Prose:
    """Marks, emoji, a quotation mark that opens a sentence and the punctuation before a run are left out.

    Models have seen few of them, and without them the first word is plainly first.
    """
    if text.isprintable():  # One line, so only its start need be tried.
        breaks = [match] if (match := _FRESH_START.match(text)) else []
    else:
        breaks = list(_FRESH_START.finditer(text))
    emoji = () if text.isascii() else EMOJI.finditer(text)
    lowered = lower(text)
    covers = [blank(*match.span()) for match in (*breaks, *emoji)]
    covers += [blank(*match.span(1)) for match in _QUOTE_AFTER_STOP.finditer(text)]
    covers += [Edit(span.start, span.end, _cover(lowered, span)) for span in protected]
    starts, masked = [0, *turns, *(match.end() for match in breaks)], list[Edit]()
    if _CAPTION_SIGN.search(text):
        covers += _caption_covers(lowered)
        starts += [match.end() for match in _NOTES.finditer(text)]
        starts += [edge for match in _CAPITAL_LABEL.finditer(text) for edge in match.span(1)] if ":" in text else []
        masks = _MASKED_WORD.finditer(lowered) if "*" in text else ()
        masked = [Edit(match.start(), match.end(), "the".ljust(len(match[0]))) for match in masks]
    readable = apply_edits(lowered, covers + masked)
    starts += (span.end for span in protected if span.starts_turn)
    runs = [
        (first.start(), end)
        for start, end in pairwise([*sorted(starts), len(text)])
        if (first := LETTER_OR_DIGIT.search(readable, start, end))
    ]
    hidden = [Edit(start, end, text[start:end]) for start, end, _ in covers]
    return Prose(readable, runs, hidden, [match.span() for match in breaks], [(start, end) for start, end, _ in masked])
