"""The rule for digits in a row: rooms, flights, codes and phone numbers."""

from itertools import pairwise

from ..spoken_numbers import Form
from .utterance import Reading, Utterance, one_piece, word_set

PHONE_CUES = word_set("call calling phone dial dialing number text cell mobile telephone reach fax")
CODE_CUES = word_set(
    """
    room flight extension code pin zip postcode number gate route highway interstate suite apartment unit page channel
    order ticket account reference id serial model version boeing airbus dial
    """
)
_IDIOMS = {"247": "24/7", "5050": "50-50"}


def _as_phone_number(digits: str, has_cue: bool) -> str:
    if len(digits) == 11 and digits[0] == "1":
        return f"1-{_as_phone_number(digits[1:], has_cue)}"
    if len(digits) == 10 and digits[0] not in "01":
        return f"{digits[:3]}-{digits[3:6]}-{digits[6:]}"
    if len(digits) == 7 and has_cue:
        return f"{digits[:3]}-{digits[3:]}"
    return digits


def code(text: Utterance, index: int) -> Reading | None:
    """Digits or pairs in a row, as in a room, a flight or a phone number."""
    stop = text.run_end(index)
    run = text.terms[index:stop]
    if not run[0].digits or len(run) < 2 or text.has_unit(stop) or text[stop].text == "point":
        return None
    if any(term.text.startswith(("hundred", "thousand")) for term in run):
        return None
    digits = "".join(term.digits for term in run)
    if digits in _IDIOMS and run[0].form is Form.PAIR and len(run) == 2:
        return one_piece(index, stop, _IDIOMS[digits])
    has_cue = text.is_near(index, CODE_CUES) and not text.is_near(index, ("of",))
    if text.is_near(index, ("zip",)) and len(digits) in (6, 7, 8):  # The next sentence may start with `one` or `oh`.
        return None
    single_digits = sum(term.form is Form.DIGITS for term in run)
    is_dictated = single_digits == len(run) or single_digits >= 7
    steps = {int(second) - int(first) for first, second in pairwise(digits)}
    is_counting = len(steps) == 1 and abs(steps.pop()) <= 1  # Or a stutter.
    if len(digits) >= 7 and (is_dictated or text.is_near(index, PHONE_CUES)):
        if is_counting and not has_cue:
            return None
        if has_cue and not text.is_near(index, PHONE_CUES):
            return one_piece(index, stop, digits)
        return one_piece(index, stop, _as_phone_number(digits, text.is_near(index, PHONE_CUES)))
    if any(term.form is Form.CARDINAL for term in run) or len(digits) < 3:
        return None
    if has_cue or (is_dictated and not is_counting and (len(digits) > 3 or "0" in digits[1:])):
        return one_piece(index, stop, digits)
    return None
