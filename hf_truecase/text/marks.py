"""The marks that a punctuator predicts, reading them off punctuated text, and stripping them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import regex

MARKS = ("", ",", ".", "?")
NO_MARK, COMMA, FULL_STOP, QUESTION = range(len(MARKS))
MARK_LABELS = ("O", "COMMA", "PERIOD", "QUESTION")  # As our models name them.

# These belong to their word, as in `12%` and `C#`, though Unicode calls them punctuation.
_PUNCTUATION = r"[^\P{P}%‰&#@]"
_TOKEN = regex.compile(rf"({_PUNCTUATION}*+)(.*(?!{_PUNCTUATION}).)?(.*)")
_OUTER_PUNCTUATION = regex.compile(r"(?<![\p{L}\p{N}\p{M}])\p{P}+|\p{P}+(?![\p{L}\p{N}])")
_TRAILING = regex.compile(r"(?r)[^\p{L}\p{N}\p{M}]*\Z")
_JOINING_DASH = re.compile(r"(?<=\w)(—|--|\.\.\.|…)(?=\w)")

# Labels as punctuation models spell them, once their tag prefix, their word on case and their separators are gone.
_NOT_OF_THE_MARK = re.compile(r"^[BI]-(?=.)|UPPER|LOWER|TITLE|CAPITAL|TOTAL|(?<=^.)[OU]$|MARK|[_<> ]")
_LABELS = {
    NO_MARK: ("", "O", "0", "NONE", "NULL", "EMPTY", "SPACE", "NOPUNCT", "-", "'", "HYPHEN", "DASH", "APOSTROPHE"),
    COMMA: (",", ":", "COMMA", "COLON"),
    FULL_STOP: (".", "!", ";", "…", "...", "PERIOD", "FULLSTOP", "DOT", "EXCLAMATION", "SEMICOLON", "ELLIPSIS"),
    QUESTION: ("?", "QUESTION", "Q"),
}
_MARK_OF_LABEL = {label: mark for mark, labels in _LABELS.items() for label in labels}


class WrittenWord(NamedTuple):
    """A word, with the punctuation that is written before and after it."""

    before: str
    word: str
    after: str


def mark_of(punctuation: str) -> int:
    """The index in `MARKS` that `punctuation` counts as: `:` as a comma, and `!` `;` `…` as a full stop."""
    if "?" in punctuation:
        return QUESTION
    for char in reversed(punctuation):
        if char in ",:":
            return COMMA
        if char in ".!;…":
            return FULL_STOP
    return NO_MARK


def written_words(text: str) -> list[WrittenWord]:
    """Split at spaces. Punctuation that stands alone goes with the word before it."""
    words: list[WrittenWord] = []
    for token in text.split():
        before, word, after = ("", token, "") if token.isalnum() else _TOKEN.fullmatch(token).groups("")
        if word:
            words.append(WrittenWord(before, word, after))
        elif words:
            words[-1] = words[-1]._replace(after=f"{words[-1].after} {token}")
    return words


def space_after_dashes(text: str) -> str:
    """Parts the words that only a dash or an ellipsis stands between, as in `wait—no`."""
    return _JOINING_DASH.sub(r"\1 ", text)


def trailing_punctuation(word: str) -> str:
    """All that follows its last letter or digit."""
    return "" if word[-1:].isalnum() else _TRAILING.search(word)[0]


def mark_of_label(label: str) -> int | None:
    """The index in `MARKS` that a label such as `COMMA`, `,`, `,O` or `0` stands for; None if it is unknown."""
    return _MARK_OF_LABEL.get(_NOT_OF_THE_MARK.sub("", label.upper()))


def are_mark_labels(labels: Sequence[str]) -> bool:
    """Whether they are a punctuator's: no mark, and at least one mark."""
    marks = set(map(mark_of_label, labels))
    return None not in marks and NO_MARK in marks and len(marks) > 1


def strip_punctuation(text: str) -> str:
    """Marks within a word stay, as in `don't` and `3.5`."""
    return " ".join(_OUTER_PUNCTUATION.sub("", text).split())


def spoken_words(tokens: Sequence[str]) -> list[str]:
    """A sentence's words. A corpus's own tokens, such as `'s`, stay whole; a lone token is taken as running text."""
    if len(tokens) == 1:
        return strip_punctuation(tokens[0]).split()
    return [word for token in tokens for word in token.split() if any(map(str.isalnum, word))]
