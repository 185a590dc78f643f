"""Written text made to look like a speech recogniser's output."""

from collections.abc import Sequence

import regex

_OUTER_PUNCTUATION = regex.compile(r"(?<![\p{L}\p{N}\p{M}])\p{P}+|\p{P}+(?![\p{L}\p{N}])")


def strip_punctuation(text: str) -> str:
    """Marks within a word stay, as in `don't` and `3.5`."""
    return " ".join(_OUTER_PUNCTUATION.sub("", text).split())


def spoken_words(tokens: Sequence[str]) -> list[str]:
    """A sentence's words. A corpus's own tokens, such as `'s`, stay whole; a lone token is taken as running text."""
    if len(tokens) == 1:
        return strip_punctuation(tokens[0]).split()
    return [word for token in tokens for word in token.split() if any(map(str.isalnum, word))]
