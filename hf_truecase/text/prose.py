"""What a truecaser reads of a text: runs of prose, each from the start of a sentence."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from ..models.words import Span, word_spans
from .protected import Protected

_LINE_END = r"(?:\r\n|(?<!\r)\n|\r(?!\n))"
_BULLET = r"(?:[-*+>–—]|#{1,6}|\d{1,2}[.)]|\(?[A-Za-z]\))[ \t]|[•◦▪‣●]|-(?=\p{L})"
_FRESH_START = regex.compile(rf"{_LINE_END}[^\S\r\n]*+(?={_LINE_END})|\u2029|(?:^|{_LINE_END})[ \t]*+(?:{_BULLET})")
_EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\p{M}]")


class Run(NamedTuple):
    words: list[Span]
    # Words that stand in for an address or for code, and keep their case.
    stand_ins: set[Span]


def _words_between(text: str, start: int, end: int) -> Iterator[Span]:
    return (span for span in word_spans(text, start, end) if not _EMOJI.match(text, span[0]))


def prose_runs(text: str, protected: Sequence[Protected]) -> Iterator[Run]:
    """A run starts with the text, after an empty line, after a bullet and after a speaker's label.

    Marks, emoji and the punctuation before a run's first word are left out. Models have seen few of them, and without
    them the first word is plainly first.
    """
    breaks = _FRESH_START.finditer(text)
    next_break = next(breaks, None)
    run = Run([], set())
    position = 0
    for span in [*protected, Protected(len(text), len(text), "speaker")]:
        stand_in = []
        if span.is_word:
            stand_in = [word for word in word_spans(text, span.start, span.end) if text[word[0]].isalnum()][:1]
        for word in [*_words_between(text, position, span.start), *stand_in]:
            while next_break and next_break.end() <= word[0]:
                if run.words:
                    yield run
                    run = Run([], set())
                next_break = next(breaks, None)
            is_bullet = next_break and next_break.start() <= word[0]
            if not is_bullet and (run.words or text[word[0]].isalnum()):
                run.words.append(word)
        run.stand_ins.update(stand_in)
        if span.starts_turn and run.words:
            yield run
            run = Run([], set())
        position = span.end
