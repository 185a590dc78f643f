"""Case changes that keep a text's length, so that offsets stay valid."""

import re
from collections.abc import Iterable
from functools import lru_cache

LOWER, UPPER = 0, 1


@lru_cache(maxsize=4096)
def _capital(char: str) -> str:
    """The capital of `char`, if lower-casing it gives `char` back: not so for `ß`, `ﬁ` or the micro sign."""
    capital = char.upper()
    # The title test leaves out Georgian, whose capitals never start a word.
    reversible = capital.lower() == char and char.title() == capital
    return capital if len(capital) == 1 and (reversible or char == "ς") else char


@lru_cache(maxsize=4096)
def _is_reversible_capital(char: str) -> bool:
    return char != char.lower() and char.lower().upper() == char and len(char.lower()) == 1


def has_case(char: str) -> bool:
    """Whether `char` has another case that it can be swapped for."""
    return _capital(char) != char or _is_reversible_capital(char)


def lower(text: str) -> str:
    """In lower case, at the same length."""
    if text.isascii():
        return text.lower()
    if text.islower():
        return text
    # Lower-casing the whole text, not each character, picks the right sigma. `İ` alone would lengthen it.
    lowered = text.replace("İ", "I").lower()
    lasting = "".join(char for char in set(text) if char != char.lower() and not _is_reversible_capital(char))
    if not lasting and "I\u0307" not in text:
        return lowered
    characters = list(lowered)
    for match in re.finditer("|".join([*lasting, "I(?=\u0307)"]), text):  # The last is `İ`, decomposed.
        characters[match.start()] = match[0]
    return "".join(characters)


def upper(text: str) -> str:
    """In capitals, at the same length: `ß` stays."""
    return text.upper() if text.isascii() else "".join(map(_capital, text))


def case_labels(text: str) -> list[int]:
    """UPPER or LOWER for each character. Anything without case is LOWER."""
    return [UPPER if char.isupper() else LOWER for char in text]


def apply_case(text: str, capitals: Iterable[object]) -> str:
    """`text` with a capital wherever `capitals` is true, and lower case elsewhere."""
    return "".join(_capital(char) if capital else char for char, capital in zip(lower(text), capitals, strict=True))
