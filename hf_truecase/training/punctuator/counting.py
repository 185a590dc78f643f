"""Counting how a corpus writes each word within its sentences."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from ...models.words import split_words
from ...text.marks import COMMA, mark_of
from .corpus import Source

_SPACED_MARK = re.compile(r"\s+(?=[?!:;»])")
_CLOSERS = "\"'”’»)]"


def spellings_within_sentences(sources: Iterable[Source]) -> Counter[str]:
    """Count each spelling, but not where it opens a paragraph, a sentence or a quotation, or follows a colon."""
    after_sign: Counter[tuple[str, str]] = Counter()
    for source in sources:
        for line in source.lines:
            words = _SPACED_MARK.sub("", line).split()
            after_sign.update((before.rstrip(_CLOSERS)[-1:], word) for before, word in pairwise([".", *words]))
    spellings: Counter[str] = Counter()
    for (sign, written), count in after_sign.items():
        runs = split_words(written)
        if not written[0].isalnum():
            runs = runs[2:]
        elif sign == ":" or mark_of(sign) > COMMA:
            runs = runs[1:]
        for run in runs:
            if run.isalnum() and not run.isdigit():
                spellings[run] += count
    return spellings
