"""What a punctuator reads of a text: runs of words, and where a mark may follow one."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from ..models.letter_case import lower
from .edits import Edit, Passage, apply_edits, apply_masks, blank
from .prose import EMOJI, LETTER_OR_DIGIT, NOTES, find_prose
from .protected import Protected, protected_spans

# Stands over what is not read. Unlike a space, it does not split the word of `<b>h</b>ello`.
_UNREAD = "\0"
_TOKEN = re.compile(r"\S+")
# A mark may follow a word's own last character, or a sign such as that of `12%`.
_WORD_END = regex.compile(r"[\p{L}\p{N}\p{M}\p{Sc}%‰+#°]")
_OPENS_WITH_MARK = regex.compile(r"[\p{Terminal_Punctuation}\p{Pe}\p{Pf}\p{Pd}…%]")
_SYMBOL = regex.compile(r"[\p{Sc}%‰°]")
_OPENING_QUOTE = re.compile(r"(?<![\w.,!?])['‘]\w")
_LONGEST_QUOTATION = 400
_OPENING_NOTES = re.compile(rf"(?m)^[ \t{_UNREAD}-]*+({NOTES.pattern})")
_YEAR = re.compile(r"(?:19|20)\d\d\b")
_SENTENCE_END = re.compile(r"[.?!](?!\w)")
_LONGEST_WORD, _LONGEST_HEADING = 40, 12


class SpokenWord(NamedTuple):
    """`text` is in lower case, with the marks that it has. `is_open` says that one may be added at `end`.

    `places` has the offset of each of its characters, as a tag may stand within a word.
    """

    text: str
    places: Sequence[int]
    is_open: bool

    @property
    def end(self) -> int:
        return self.places[-1] + 1


class Run(NamedTuple):
    """The words of one speaker or paragraph. `opening` is the punctuation before the first, which no model reads."""

    words: list[SpokenWord]
    ends_sentence: bool
    opening: str


def _mask(text: str, span: Protected) -> Edit:
    """An address or code is one word, and a character reference is its character."""
    stored = text[span.start : span.end]
    read = ""
    if span.is_word:
        read = re.sub(r"\s", "_", stored)
    elif span.kind == "markup" and stored[0] == "&":
        read = lower(html.unescape(stored))
    if read.isspace():
        return Edit(span.start, span.end, read.ljust(len(stored)))
    return Edit(span.start, span.end, read.rjust(len(stored), _UNREAD))


def _is_within_number(word: str, following: str) -> bool:
    """As in `1 000 000` or a phone number. Years stand alone."""
    return word[-1].isdigit() and following[0].isdigit() and not (_YEAR.fullmatch(word) or _YEAR.match(following))


def _tokens(readable: str, start: int, end: int) -> Iterator[tuple[str, Sequence[int]]]:
    for match in _TOKEN.finditer(readable, start, end):
        places: Sequence[int] = range(*match.span())
        if _UNREAD in match[0]:
            places = [place for place in places if readable[place] != _UNREAD]
        if places:
            yield match[0].replace(_UNREAD, ""), places


def _may_take_mark(word: str, before: str, readable: str, start: int) -> bool:
    """It ends in a letter, a digit or their sign, as `12%` and `12 %` do, or in an apostrophe that closes no quote."""
    if word[-1].isalpha():
        return True
    if word[-1] in "'’" and word[-2:-1].isalpha():
        return not _OPENING_QUOTE.search(readable, max(start - _LONGEST_QUOTATION, 0), start + len(word))
    if _SYMBOL.fullmatch(word):
        return before[-1:].isdigit()
    return bool(_WORD_END.match(word[-1]) and LETTER_OR_DIGIT.search(word))


def _words(readable: str, start: int, end: int) -> Iterator[SpokenWord]:
    before = ""
    for (word, places), (following, later) in pairwise([*_tokens(readable, start, end), ("", [end])]):
        is_open = _may_take_mark(word, before, readable, places[0])
        if is_open and following and not following.isalpha():
            is_sign = not LETTER_OR_DIGIT.search(following) and "\n" not in readable[places[-1] : later[-1]]
            is_followed = is_sign or _OPENS_WITH_MARK.match(following)
            is_open = not is_followed and not _is_within_number(word, following)
        yield SpokenWord(word[-_LONGEST_WORD:], places[-_LONGEST_WORD:], is_open)
        before = word


def spoken_runs(passage: Passage) -> list[Run]:
    """Speakers' labels, times, tags, bracketed sounds and emoji are left out."""
    text, protected = passage.text, list(protected_spans(passage.text))
    masks = [_mask(text, span) for span in protected]
    if not text.isascii():
        for match in EMOJI.finditer(text):
            masks.append(Edit(match.start(), match.end(), _UNREAD * len(match[0])))
    # Half of a surrogate pair would stop the tokenizer.
    readable = lower(apply_masks(text, masks)).encode("utf-8", "replace").decode()
    prose = find_prose(text, protected, passage.turns)
    readable = apply_edits(readable, [blank(*span) for span in prose.breaks])
    # Notes that open a song's line would stand as the last word of the speech before it, and keep that from its mark.
    readable = apply_edits(readable, [blank(*notes.span(1)) for notes in _OPENING_NOTES.finditer(readable)])
    runs = []
    for start, end in prose.runs:
        words = list(_words(readable, start, end))
        if words:
            runs.append(words)
    # Where a written text ends its sentences itself, a short paragraph without a stop is a heading or an item.
    is_speech = passage.turns or passage.times or any(span.starts_turn for span in protected)
    typed_ends = (end for end in _SENTENCE_END.finditer(prose.text) if not NOTES.match(text, end.start()))
    if len(runs) > 1 and not is_speech and any(typed_ends):
        for words in runs:
            if len(words) <= _LONGEST_HEADING:
                words[:] = (word._replace(is_open=False) for word in words)
    found, position = [], 0
    for words in runs:
        opening = readable[position : words[0].places[0]].rpartition("\n")[2]
        found.append(Run(words, not (passage.is_fragment and words is runs[-1]), opening))
        position = words[-1].end
    return found
