"""Writing a text's spoken numbers in digits."""

import re
from collections.abc import Callable, Container, Iterator
from itertools import takewhile

from ....text.edits import Edit
from ....text.protected import without_protected
from ..spoken_numbers import DECADES, NUMBER_WORD, ORDINALS, Form
from .codes import CODE_CUES, PHONE_CUES
from .grammar import RULES
from .terms import LARGE_SCALES, read_terms
from .utterance import Piece, Reading, Utterance

_NUMBER_WORD = re.compile(NUMBER_WORD)
_SIGN = re.compile(rf"\b(?:{NUMBER_WORD}|{'|'.join(ORDINALS)})")
_FRACTIONS = ("halves", "quarters", "thirds", "fifths", "tenths", "hundredth", "hundredths", "thousandth")
_INTERJECTIONS = ("oh", "o")
_DIGIT = re.compile(r"zero|oh|one|two|three|four|five|six|seven|eight|nine|double|triple")
_NO_LAST_WORDS = ("point", "and")
_NO_FIRST_WORDS = ("point", "percent", "per", "hundred", "thousand", *LARGE_SCALES, "dollars", "euros")
_WORDS_AROUND = 60  # In characters.


def may_part_numbers(text: str, word_end: int) -> bool:
    """Whether a pause there, or a mark that a model put there, may be the end of a number.

    People pause before a scale, and between the groups of a phone number.
    """
    before = re.findall(r"\w+", text[max(word_end - _WORDS_AROUND, 0) : word_end].lower())
    after = re.findall(r"\w+", text[word_end : word_end + _WORDS_AROUND].lower())
    if not before or not after:
        return True
    if before[-1] in _NO_LAST_WORDS or after[0] in _NO_FIRST_WORDS:
        return False
    said = len(list(takewhile(_DIGIT.fullmatch, reversed(before))))
    to_come = len(list(takewhile(_DIGIT.fullmatch, after)))
    has_cue = not (CODE_CUES | PHONE_CUES).isdisjoint(before[-said - 3 :])
    return not (said and to_come > 1 and (has_cue or said + to_come > 3))


def _goes_on(text: Utterance, index: int) -> bool:
    """Whether the term there belongs to the number before it."""
    term = text[index]
    if term.digits:
        return term.text not in _INTERJECTIONS or bool(text[index + 1].digits)
    if term.text == "point":
        return bool(text[index + 1].digits) and (text.before(index - 1).text, text[index - 1].text) != ("at", "one")
    stem = re.sub("['’]s$", "", term.text)
    is_plural = term.text in DECADES or term.text in ("thousands", "millions", "billions")
    return is_plural or term.text in (*_FRACTIONS, *LARGE_SCALES) or bool(_NUMBER_WORD.fullmatch(stem))


def _is_vague(text: Utterance, index: int) -> bool:
    """Whether it is the end of `a few hundred and fifty`, of `half a hundred` or of a typed number's decimals."""
    before = text.before(index)
    earlier = text.before(index - 1) if before.text else before
    if before.text == "and":
        return earlier.digits.startswith("00")
    if before.text == "point":
        return earlier.form is Form.TYPED
    return text.terms[index].text.startswith("a ") and (before.text == "half" or earlier.text in ("quarter", "third"))


def _first_reading(text: Utterance, index: int) -> Reading | None:
    for rule in RULES:
        reading = rule.read(text, index)
        if reading:
            return reading
    return None


def _read_run(text: Utterance, index: int) -> tuple[int, list[Piece]]:
    """Where the numbers that start at `index` end, and how they are written. In any doubt, not at all."""
    pieces: list[Piece] = []
    is_in_doubt = _is_vague(text, index)
    while not is_in_doubt:
        if any(term.form is Form.TYPED for term in text.terms[index : text.run_end(index)]):
            break
        reading = _first_reading(text, index)
        if not reading:
            break
        index = reading.stop
        pieces += reading.pieces
        if not _goes_on(text, index):
            return index, pieces
        is_in_doubt = not reading.is_closed
    if not text.terms[index].digits and not pieces:
        return index + 1, []
    index += 1
    while _goes_on(text, index):
        index += 1
    return index, []


def written_numbers(
    text: str, breaks: Container[int] = (), entity_type: Callable[[int, int], str] | None = None
) -> Iterator[Edit]:
    """The edits that write its numbers, in order.

    Args:
        breaks: The ends of the words after which no number goes on, though the text shows no mark there.
        entity_type: Says what the characters between two offsets are, such as `TIME`, where the rules cannot tell.
    """
    if not _SIGN.search(text.lower()):
        return
    terms = read_terms(without_protected(text), breaks)
    sentence = Utterance(terms, entity_type) if entity_type else Utterance(terms)
    index = 0
    while index < len(terms):
        term = terms[index]
        is_interjection = term.text in _INTERJECTIONS and sentence.run_end(index) - index < 3
        if not (term.digits or term.text in ORDINALS or term.text == "point") or (
            is_interjection and sentence[index + 1].text != "point"
        ):
            index += 1
            continue
        index, pieces = _read_run(sentence, index)
        for first, stop, written in pieces:
            yield Edit(terms[first].start, terms[stop - 1].end, written)
