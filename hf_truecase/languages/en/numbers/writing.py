"""Writing a text's spoken numbers in digits."""

import re
from collections.abc import Callable, Container, Sequence
from itertools import takewhile
from typing import NamedTuple

from ....text.edits import Edit, apply_edits
from ....text.protected import without_protected
from ....text.rewording import Numbers
from ..spoken_numbers import DECADES, NUMBER_WORD, ORDINALS, Form
from .codes import CODE_CUES, PHONE_CUES
from .doubts import has_two_readings, is_filler
from .grammar import RULES
from .spelled import spelled_codes
from .terms import LARGE_SCALES, read_terms
from .utterance import Piece, Reading, Utterance

_NUMBER_WORD = re.compile(NUMBER_WORD)
_SIGN = re.compile(rf"\b(?:{NUMBER_WORD}|{'|'.join(ORDINALS)})")
_FRACTIONS = ("halves", "quarters", "thirds", "fifths", "tenths", "hundredth", "hundredths", "thousandth")
_INTERJECTIONS = ("oh", "o")
_DIGIT = re.compile(r"zero|oh|one|two|three|four|five|six|seven|eight|nine|double|triple")
_NO_LAST_WORDS = ("point", "and")
_NO_FIRST_WORDS = ("point", "percent", "per", "hundred", "thousand", *LARGE_SCALES, "dollars", "euros")
_RANGE_LINKS = ("to", "or", "through", "over")
_WORDS_AROUND = 60  # In characters.


def may_separate_numbers(text: str, word_end: int) -> bool:
    """Whether a long pause after a word may be the end of a number.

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
    if term.text in ("point", "dot"):
        return bool(text[index + 1].digits)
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


class _Run(NamedTuple):
    """The terms from `first` up to `stop`, and how they are written. A run in doubt stays in words.

    `readings` has the first and the stop of each of its numbers, between which a punctuation mark may stand.
    """

    first: int
    stop: int
    pieces: Sequence[Piece]
    is_in_doubt: bool = False
    readings: Sequence[tuple[int, int]] = ()


def _read_run(text: Utterance, first: int) -> _Run:
    """Read the numbers that follow each other from `first` on. If any is in doubt, all are."""
    pieces, readings = list[Piece](), list[tuple[int, int]]()
    index, is_in_doubt = first, _is_vague(text, first)
    while not is_in_doubt:
        if any(term.form is Form.TYPED for term in text.terms[index : text.run_end(index)]):
            break
        reading = None if has_two_readings(text, index) else _first_reading(text, index)
        if not reading:
            break
        index = reading.stop
        pieces += reading.pieces
        readings += [(reading.pieces[0].first, index)] if reading.pieces else []
        if not _goes_on(text, index):
            return _Run(first, index, pieces, reading.is_in_doubt, readings)
        is_in_doubt = not reading.is_closed
    if not text.terms[index].digits and not pieces:
        return _Run(first, index + 1, [])
    is_typed = text.terms[first].form is Form.TYPED
    index += 1
    while _goes_on(text, index) or (is_filler(text[index].text) and text[index + 1].digits):
        index += 1
    return _Run(first, index, [], is_in_doubt=not is_typed)


def _starts_number(text: Utterance, index: int) -> bool:
    term = text.terms[index]
    if term.text in _INTERJECTIONS:
        return text.run_end(index) - index >= 3 or text[index + 1].text == "point"
    return bool(term.digits) or term.text in ORDINALS or term.text == "point"


def _runs(text: Utterance) -> list[_Run]:
    """Read all runs. The two ends of a range are in doubt together, so that none is half in digits."""
    runs: list[_Run] = []
    index = 0
    while index < len(text.terms):
        if not _starts_number(text, index):
            index += 1
            continue
        run = _read_run(text, index)
        if runs and (run.is_in_doubt or runs[-1].is_in_doubt) and _are_one_range(text, runs[-1], run):
            run = _Run(runs.pop().first, run.stop, [], is_in_doubt=True)
        runs.append(run)
        index = run.stop
    return runs


def _are_one_range(text: Utterance, low: _Run, high: _Run) -> bool:
    link = text[low.stop].text if high.first == low.stop + 1 and text[high.first].digits else ""
    return link in _RANGE_LINKS or (link == "and" and text.before(low.first).text == "between")


def written_numbers(
    text: str, breaks: Container[int] = (), entity_type: Callable[[int, int], str] | None = None
) -> Numbers:
    """Return the edits that write a text's numbers, and the runs of words that punctuation must not split.

    Args:
        breaks: The ends of the words after which no number goes on, though the text shows no mark there.
        entity_type: Says what the characters between two offsets are, such as `TIME`, where the rules cannot tell.
    """
    if not _SIGN.search(text.lower()):
        return Numbers([], [])
    edits, spans = spelled_codes(text)
    rest = apply_edits(without_protected(text), [Edit(start, end, "|" * (end - start)) for start, end in spans])
    terms = read_terms(rest, breaks)
    for run in _runs(Utterance(terms, entity_type) if entity_type else Utterance(terms)):
        edits += [Edit(terms[first].start, terms[stop - 1].end, written) for first, stop, written in run.pieces]
        spans += [(terms[first].start, terms[stop - 1].end) for first, stop in run.readings or [run[:2]]]
    return Numbers(sorted(edits), sorted(spans))
