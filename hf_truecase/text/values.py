"""Finding a value again, whatever its case, accents and separators."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import regex

from .finds import CONTACT_TYPES

# Letters up to a change of case, as in `annaBerg`, or digits.
_PART = regex.compile(r"\p{Han}|\p{Lu}[\p{Lu}\p{M}]*(?![\p{Ll}\p{M}])|\p{Lu}?[\p{Ll}\p{M}]+|\p{L}[\p{Lo}\p{M}]*|\d+")
_ACCENT = regex.compile(r"[\u0300-\u036f]")
_NEGATION = regex.compile(r"['’][tT]\b")
_DECIMAL, _AFTER_POINT = regex.compile(r"[\d,]+\.\d\d?"), regex.compile(r"(?<=(?<![\d.])\d{1,2}\.)\d+(?![\d.-])")
_PREFIX_LENGTH, _LONGEST_GAP, _LONGEST_VALUE = 6, 3, 200


def _fold(part: str) -> str:
    if part.isascii():
        return part.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFKD", part.casefold()))


def _is_in_decimal(text: str, start: int, end: int) -> bool:
    """The price `10012.99` is not the order `1001299`, and neither is a part of `0.1001299`."""
    return bool(_DECIMAL.fullmatch(text, start, end) or _AFTER_POINT.match(text, start))


def key_of(text: str) -> str:
    """Its letters and digits alone, without case or accents."""
    return "".join(map(_fold, _PART.findall(text)))


class Value(NamedTuple):
    """`words` is how many it has, as it was found."""

    key: str
    type: str
    words: int


class Values:
    """Names and identifiers. `Anna Berg` is also found as `anna_berg`, `AnnaBerg` or `A-N-N-A B-E-R-G`."""

    def __init__(self) -> None:
        self._by_key: dict[str, Value] = {}
        self._longest: dict[str, int] = {}  # For the first few characters of any key, the longest that has them.

    def __bool__(self) -> bool:
        return bool(self._by_key)

    def get(self, key: str) -> Value | None:
        return self._by_key.get(key)

    def add(self, text: str, kind: str) -> None:
        key = key_of(text)
        if not key or len(key) > _LONGEST_VALUE:
            return
        words = len(regex.findall(r"[\p{L}\p{M}\d]+", text))
        known = self._by_key.get(key, Value(key, kind, words))
        self._by_key[key] = known._replace(words=max(words, known.words))
        for length in range(1, _PREFIX_LENGTH + 1):
            self._longest[key[:length]] = max(self._longest.get(key[:length], 0), len(key))

    def find(self, text: str) -> Iterator[tuple[int, int, Value]]:
        """Every place of every value. They may overlap."""
        if not self._by_key:
            return
        parts = [(match.start(), match.end(), _fold(match[0])) for match in _PART.finditer(text)]
        for first, (start, _, _) in enumerate(parts):
            key, words, previous_end = "", 1, start
            for index in range(first, len(parts)):
                part_start, end, part = parts[index]
                gap = text[previous_end:part_start]
                key += part
                if len(gap) > _LONGEST_GAP or (":" in gap and part.isdecimal() and key.isdecimal()):
                    break
                if len(key) > self._longest.get(key[:_PREFIX_LENGTH], 0):
                    break
                words += bool(gap)
                previous_end = end
                value = self._by_key.get(key)
                if value and not _NEGATION.match(text, end) and not _is_in_decimal(text, start, end):
                    # `no, ah` is not Noah, but a number's groups may be cut anywhere.
                    is_spelled_out = words == len(key) > 2
                    if words <= value.words or is_spelled_out or value.type in CONTACT_TYPES:
                        yield start, end, value
