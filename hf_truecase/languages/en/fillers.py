"""Telling a filler such as `um` from a name, a unit or an answer that is spelled the same."""

import re
from collections.abc import Sequence

from .numbers.utterance import word_set
from .spoken_tokens import Token

FILLER_WORD = re.compile(r"u+m+|u+h+m*|e+r+m+|er|a+h+|h+m+|m{2,}")
# With a neighbour, a filler is an answer or a cry.
_MEANT_PAIRS = {("uh", "huh"), ("uh", "oh"), ("mm", "hmm"), ("mm", "hm"), ("um", "hum"), ("ah", "ha")}
_UNITS = word_set("mm um ah hm")  # After a number: millimetres, micrometres, ampere-hours and hectometres.
_BEFORE_UNITS = word_set("in few of per several many some square cubic to by the a")
_BEFORE_ER = word_set("the an")
_AFTER_ER = word_set("positive negative status visit visits doctor doctors nurse nurses physician department diagram")
_LONGEST_ANSWER = 4
_HESITATION = re.compile(r"u+m+|u+h+m*|e+r+m*")


def _joined(first: Token | None, second: Token | None) -> tuple[str, str]:
    """Return two words if no punctuation stands between them."""
    return (first.word, second.word) if first and second and not first.marks else ("", "")


def is_filler(tokens: Sequence[Token], index: int) -> bool:
    """Whether a token is a filler. `Mr. Um`, `0.2 um`, `sizes in mm`, `er positive` and `uh huh` hold none."""
    token = tokens[index]
    if not FILLER_WORD.fullmatch(token.word) or token.has_meant_capital or token.follows_title:
        return False
    before, after = tokens[index - 1] if index else None, tokens[index + 1] if index + 1 < len(tokens) else None
    (previous, _), (_, following) = _joined(before, token), _joined(token, after)
    if (previous, token.word) in _MEANT_PAIRS or (token.word, following) in _MEANT_PAIRS:
        return False
    if token.word in _UNITS and before and not before.marks and before.is_number:
        return token.word == "um" and bool(after and after.is_number and not token.marks)  # `two hundred um fifty`
    if token.word == "er":
        return previous not in _BEFORE_ER and following not in _AFTER_ER
    return not (token.word == "mm" and previous in _BEFORE_UNITS)


def is_whole_answer(tokens: Sequence[Token], index: int) -> bool:
    """Whether a filler is all that its sentence says, as `Hmm.` is, or is a part of `uh uh` for no."""
    first = last = index
    while (
        first > max(index - _LONGEST_ANSWER, 0)
        and FILLER_WORD.fullmatch(tokens[first - 1].word)
        and not tokens[first - 1].marks.strip(",")
    ):
        first -= 1
    while (
        last + 1 < min(len(tokens), index + _LONGEST_ANSWER)
        and FILLER_WORD.fullmatch(tokens[last + 1].word)
        and not tokens[last].marks.strip(",")
    ):
        last += 1
    words = [token.word for token in tokens[first : last + 1]]
    opens = first == 0 or bool(tokens[first - 1].marks.strip(",") or tokens[first].opening)
    closes = last + 1 == len(tokens) or tokens[last].marks in (".", "!", "?")
    if words in (["uh", "uh"], ["mm", "mm"]) and not tokens[first].marks:
        return closes or (opens and tokens[last].marks == ",")
    return opens and closes and not all(map(_HESITATION.fullmatch, words))
