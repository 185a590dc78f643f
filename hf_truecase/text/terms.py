"""The user's terms, and finding them in a text in any casing."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..errors import InputError
from ..models.words import Span, word_spans
from .protected import Protected, readable_words

_Key = tuple[str, ...]


def _fold(word: str) -> str:
    return unicodedata.normalize("NFC", word).lower().replace("ς", "σ").replace("’", "'")


def _key(text: str, words: Sequence[Span]) -> _Key:
    """The words in one case, each marked if a gap comes before it."""
    key = []
    last_end = words[0][0]
    for start, end in words:
        gap = "" if start == last_end else " "
        key.append(gap + _fold(text[start:end]))
        last_end = end
    return tuple(key)


class Terms:
    """Words and phrases, each with the spelling that the user gave."""

    def __init__(self, terms: Iterable[str] = ()) -> None:
        self._spellings: dict[_Key, str] = {}
        for term in terms:
            words = word_spans(term)
            if words:
                self._spellings[_key(term, words)] = term
        self._lengths: dict[str, list[int]] = {}  # Of the terms that start with each word, the longest first.
        for key in sorted(self._spellings, key=len, reverse=True):
            lengths = self._lengths.setdefault(key[0], [])
            if len(key) not in lengths:
                lengths.append(len(key))

    def __bool__(self) -> bool:
        return bool(self._spellings)

    @property
    def spellings(self) -> list[str]:
        return list(self._spellings.values())

    def find(self, text: str, protected: Sequence[Protected]) -> Iterator[tuple[int, int, str]]:
        """Each longest match of whole words, with its spelling. A match may hold a protected span but not cut one."""
        if not self._spellings:
            return
        starts = [span.start for span in protected]

        def is_inside(position: int) -> bool:
            index = bisect_right(starts, position - 1) - 1
            return index >= 0 and position < protected[index].end

        words = readable_words(text)
        done = 0
        for index, (start, first_end) in enumerate(words):
            if start < done:
                continue
            for length in self._lengths.get(_fold(text[start:first_end]), ()):
                candidate = words[index : index + length]
                end = candidate[-1][1]
                spelling = self._spellings.get(_key(text, candidate))
                if spelling and not any(is_inside(edge) or _splits_word(text, edge) for edge in (start, end)):
                    yield start, end, spelling
                    done = end
                    break


def _splits_word(text: str, position: int) -> bool:
    """True within `don't`, which the models read as several words."""
    around = text[max(position - 2, 0) : position + 1].lower().replace("’", "'")
    pair = text[position - 1 : position + 1]
    is_between_letters = len(pair) == 2 and pair.isascii() and pair.isalnum()
    return position > 0 and (around == "n't" or is_between_letters)


class TypedTerms(Terms):
    """Known names, each with its entity type."""

    def __init__(self, types: Mapping[str, str] | None = None) -> None:
        self.types = dict(types or {})
        for term, kind in self.types.items():
            if not (isinstance(term, str) and isinstance(kind, str) and kind.strip()):
                raise InputError(f"terms must map each name to a type, not {term!r} to {kind!r}")
        super().__init__(self.types)


class Replacements(Terms):
    """Words and phrases, each with the text that is to take its place."""

    def __init__(self, replacements: Mapping[str, str] | None = None) -> None:
        self.replacements = dict(replacements or {})
        for phrase, new in self.replacements.items():
            if not (isinstance(phrase, str) and isinstance(new, str)) or len(new.splitlines()) > 1:
                raise InputError(f"replace must map each phrase to a text of one line, not {phrase!r} to {new!r}")
        super().__init__(self.replacements)
