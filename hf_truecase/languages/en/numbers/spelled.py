"""Numbers that are said with letters or signs: `AB34XZ9`, `COVID-19`, `10.0.1.12` and `120 over 80`."""

import re

from ....text.edits import Edit, apply_edits
from ....text.protected import without_protected
from ....text.rewording import Numbers
from ..spoken_numbers import NUMBER_WORD, Form, read_numbers
from .utterance import Piece, Reading, Utterance, is_digit, one_piece, word_set

_CHARACTER = rf"(?:[a-z](?![\w'’&*/]|[.-]\w)|(?!hundred|thousand|\w+illion){NUMBER_WORD})"
_SPELLED = re.compile(rf"(?<![\w'’&.-]){_CHARACTER}(?:[ \n]{_CHARACTER}){{2,40}}")
_CODE_CUE = re.compile(
    r"\b(?:code|postcode|number|reference|plate|id|serial|model|flight|password|ticket|booking|confirmation)\b"
    r"(?:\W+\w+){0,3}\W+$"
)
_HALF_OF_DAY = re.compile(r"\b[ap] m\b")
_PERIOD = re.compile(r"(?:a )?(?:q|h|f y) (?![a-z] )")
_GOES_ON = re.compile(r"\s(?:hundred|thousand|\w+illion|point|dot|percent|dollars?|euros?)\b")
_VERSIONS = word_set("version release build update section address ip")
_COVID = re.compile(r"\bcovid[\s-]nineteen\b(?![\s-](?:hundred|thousand|\w+illion|percent|point|\w+ty\b))")


def _written_code(spoken: str) -> str:
    edits = [Edit(number.start, number.end, number.digits) for number in read_numbers(spoken)]
    return "".join(apply_edits(spoken, edits).split()).upper()


def spelled_codes(text: str) -> Numbers:
    """Find codes of letters and digits. One stays in words if an `a`, `i` or `oh` in it could be read in two ways."""
    lowered = without_protected(text)
    edits = [Edit(*match.span(), "COVID-19") for match in _COVID.finditer(lowered)]
    runs = [(edit.start, edit.end) for edit in edits]
    for match in _SPELLED.finditer(lowered):
        words = match[0].split()
        letters = [word for word in words if len(word) == 1 and word not in "aio"]
        is_taken = any(start < match.end() and match.start() < end for start, end in runs[:1] + runs[-1:])
        if not letters or all(len(word) == 1 for word in words) or is_taken:
            continue
        if _HALF_OF_DAY.search(match[0]) or _PERIOD.search(match[0]) or _GOES_ON.match(lowered, match.end()):
            continue
        has_cue = bool(_CODE_CUE.search(lowered, max(match.start() - 60, 0), match.start()))
        if not has_cue and (len(letters) < 2 or len(words) < 5):
            continue
        runs.append(match.span())
        is_followed = lowered[match.end() : match.end() + 2].strip().isalpha()
        has_word_at_edge = (words[-1] in "ai" and is_followed) or (words[0] in "ai" and not has_cue)
        if not (has_word_at_edge or {"o", "oh"}.intersection(words)):
            edits.append(Edit(*match.span(), _written_code(match[0])))
    return Numbers(sorted(edits), sorted(runs))


def _group(text: Utterance, index: int) -> tuple[int, str] | None:
    """Read the digits between two dots: `twelve`, `one nine two` or `one sixty eight`."""
    stop = text.run_end(index)
    run = text.terms[index:stop]
    is_one_number = len(run) == 1 or (is_digit(run[0]) and all(term.form is not Form.CARDINAL for term in run))
    digits = "".join(term.digits for term in run)
    return (stop, digits) if run[0].digits and is_one_number and (len(run) == 1 or len(digits) <= 3) else None


def dotted(text: Utterance, index: int) -> Reading | None:
    """Read a version or an IP address: `four dot twelve dot three` gives `4.12.3`."""
    groups, links, start = list[str](), list[str](), index
    while found := _group(text, start):
        stop, digits = found
        groups.append(digits)
        if text[stop].text not in ("dot", "point") or not text[stop + 1].digits:
            is_dotted = "dot" in links or (
                len(links) > 1 and not text.has_unit(stop) and text.is_near(index, _VERSIONS)
            )
            return one_piece(index, stop, ".".join(groups)) if is_dotted else None
        links.append(text[stop].text)
        start = stop + 1
    return None


def blood_pressure(text: Utterance, index: int) -> Reading | None:
    """Read `one twenty over eighty` as `120 over 80`."""
    upper = _group(text, index)
    if not upper or upper[0] == index + 1 or text[upper[0]].text != "over" or not text[upper[0] + 1].digits:
        return None
    lower = _group(text, upper[0] + 1)
    if not lower or not 30 <= int(lower[1]) < int(upper[1]) < 300 or text.counts_things(lower[0]):
        return None
    return Reading(lower[0], [Piece(index, upper[0], upper[1]), Piece(upper[0] + 1, lower[0], lower[1])])
