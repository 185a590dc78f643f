"""Keeping the clean read away from lines in other languages, where `er` and `um` are words."""

import re

from ...text.edits import Edit, apply_edits
from ...text.protected import without_protected
from ..codes import ENGLISH
from ..detection import guess_language
from ..lexicon import Lexicon
from ..sentence_words import FOREIGN_WORDS, UNSHARED_ENGLISH
from .contractions import BARE_CONTRACTION
from .fillers import FILLER_WORD

_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")


def _is_english(line: str, lexicon: Lexicon) -> bool:
    """A short line gives a detector little to go on, so it is English if its words are, or if nothing denies it."""
    words = _WORD.findall(BARE_CONTRACTION.sub("", line.replace("’", "'")))  # `dont` may be French or English.
    words = [word for word in words if len(word) > 1 and not FILLER_WORD.fullmatch(word)]
    english = sum(word in UNSHARED_ENGLISH for word in words)
    foreign = sum((word in FOREIGN_WORDS and not lexicon.is_common(word)) or not word.isascii() for word in words)
    if english > foreign or (not foreign and all(map(lexicon.is_common, words))):
        return True
    is_rare = [not ("'" in word or lexicon.is_often_lower(word) or lexicon.is_proper_name(word)) for word in words]
    if not foreign and not any(is_rare):
        return True
    return guess_language(" ".join(words)) == ENGLISH


def english_only(text: str, lexicon: Lexicon) -> str:
    """Return the text in lower case, with bars over its protected spans and over each line that is not English."""
    lowered, bars = without_protected(text), []
    for line in re.finditer(r"[^\r\n]+", lowered):
        if not _is_english(line[0], lexicon):
            bars.append(Edit(*line.span(), "|" * len(line[0])))
    return apply_edits(lowered, bars)
