"""The words that the models read, in training and in use alike."""

import re
from bisect import bisect_right
from collections.abc import Sequence

import regex

Span = tuple[int, int]

# A word is a run of letters and digits, or any other visible character with its accents. Each Han character stands
# alone, and "n't" is split off as treebanks do, so raw and tokenised text give the same words. The bounds keep a
# word's cost fixed. The pattern also runs in `tokenizers`, so it keeps to syntax that Oniguruma shares.
WORD_PATTERN = (
    r"(?!\p{Han})[\p{L}\p{N}](?:(?!\p{Han}|[nN]['’][tT]\b)[\p{L}\p{N}\p{M}\u00ad\u200c\u200d]){0,63}"
    r"|[^\s\p{Cc}\p{Cf}\p{Cs}]\p{M}{0,8}"
)
_WORD = regex.compile(f"({WORD_PATTERN})")
# Most text is Latin letters and punctuation, in which a far simpler pattern finds the same words several times faster.
_LATIN = "A-Za-z0-9À-ÖØ-öø-ɏ"
_BEYOND_LATIN = re.compile(rf"[^\t\r\n -~‐-‧{_LATIN}]")
_LATIN_WORD = re.compile(rf"([{_LATIN}]{{1,64}}|\S)")
_MID_SENTENCE_MARKS = frozenset(",;(&/'’-")


def _word_finder(text: str) -> re.Pattern[str]:
    is_simple = not _BEYOND_LATIN.search(text) and not any(map(text.__contains__, ("'t", "'T", "’t", "’T")))
    return _LATIN_WORD if is_simple else _WORD


def split_words(text: str) -> list[str]:
    """Runs of letters and digits, and each other visible character."""
    return _word_finder(text).findall(text)


def split_with_gaps(text: str) -> list[str]:
    """Parts that join to `text`: words at the odd indexes, and what lies around them at the even ones."""
    return _word_finder(text).split(text)


def word_spans(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    """Where the words of `text[start:end]` lie in `text`."""
    end = len(text) if end is None else end
    return [match.span() for match in _word_finder(text[start:end]).finditer(text, start, end)]


def goes_on_after(word: str) -> bool:
    """Whether the next word is surely in the same sentence, and opens no quotation."""
    return word[0].isalnum() or word in _MID_SENTENCE_MARKS


def joined_spans(tokens: Sequence[str]) -> list[Span]:
    """Where each token lies in `" ".join(tokens)`."""
    spans = []
    start = 0
    for token in tokens:
        spans.append((start, start + len(token)))
        start += len(token) + 1
    return spans


def align_pieces(words: Sequence[Span], pieces: Sequence[Span]) -> list[int | None]:
    """The index of the first word that each tokenizer piece overlaps; None for special tokens and bare spaces."""
    ends = [end for _, end in words]
    owners: list[int | None] = []
    for start, end in pieces:
        index = bisect_right(ends, start)
        owners.append(index if start < end and index < len(words) and words[index][0] < end else None)
    return owners


def first_pieces(owners: Sequence[int | None]) -> dict[int, int]:
    """Map each word that has pieces to the position of its first."""
    positions: dict[int, int] = {}
    for position, owner in enumerate(owners):
        if owner is not None:
            positions.setdefault(owner, position)
    return positions


def last_pieces(owners: Sequence[int | None]) -> dict[int, int]:
    """The position of each word's last piece."""
    return {owner: position for position, owner in enumerate(owners) if owner is not None}
