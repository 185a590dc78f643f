"""What a punctuator reads of a text: runs of words, and where a mark may follow one."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import regex

from ..models.letter_case import lower
from .edits import Edit, Passage, apply_edits, apply_masks, blank
from .prose import EMOJI, LETTER_OR_DIGIT, find_prose
from .protected import Protected, protected_spans

# Stands over what is not read. Unlike a space, it does not split the word of `<b>h</b>ello`.
_UNREAD = "\0"
_TOKEN = re.compile(r"\S+")
# A mark may follow a word's own last character, or a sign such as that of `12%`.
_WORD_END = regex.compile(r"[\p{L}\p{N}\p{M}\p{Sc}%‰+#°]")
_OPENS_WITH_MARK = regex.compile(r"[\p{Terminal_Punctuation}\p{Pe}\p{Pf}\p{Pd}…%]|['’](?:s|m|d|re|ve|ll)\b|n['’]t\b")
_YEAR = re.compile(r"(?:19|20)\d\d\b")
_SENTENCE_END = re.compile(r"[.?!](?!\w)")
_LONGEST_WORD, _LONGEST_HEADING = 40, 12


class SpokenWord(NamedTuple):
    """`text` is in lower case, with the marks that it has. `is_open` says that one may be added at `end`."""

    text: str
    end: int
    is_open: bool


class Run(NamedTuple):
    """The words of one speaker or paragraph."""

    words: list[SpokenWord]
    ends_sentence: bool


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


def _words(readable: str, start: int, end: int) -> Iterator[SpokenWord]:
    tokens = []  # Each with where it ends.
    for match in _TOKEN.finditer(readable, start, end):
        read = match[0].replace(_UNREAD, "")
        if read:
            tokens.append((read, match.start() + len(match[0].rstrip(_UNREAD))))
    for (word, word_end), (following, following_end) in pairwise([*tokens, ("", end)]):
        is_open = word[-1].isalpha() or bool(_WORD_END.match(word[-1]) and LETTER_OR_DIGIT.search(word))
        if is_open and following and not following.isalpha():
            is_sign = not LETTER_OR_DIGIT.search(following) and "\n" not in readable[word_end:following_end]
            is_followed = is_sign or _OPENS_WITH_MARK.match(following)
            is_open = not is_followed and not _is_within_number(word, following)
        yield SpokenWord(word[-_LONGEST_WORD:], word_end, is_open)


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
    runs = []
    for start, end in prose.runs:
        words = list(_words(readable, start, end))
        if words:
            runs.append(words)
    # Where a written text ends its sentences itself, a short paragraph without a stop is a heading or an item.
    is_speech = passage.turns or passage.times or any(span.starts_turn for span in protected)
    if len(runs) > 1 and not is_speech and _SENTENCE_END.search(prose.text):
        runs = [words for words in runs if len(words) > _LONGEST_HEADING]
    return [Run(words, not (passage.is_fragment and words is runs[-1])) for words in runs]
