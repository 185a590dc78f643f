"""Short numbers and codes. Each is redacted unless it is plainly harmless, since no list of labels is complete."""

import re
from collections.abc import Iterator

from ..languages.en import label_words as english
from ..languages.en.spoken_numbers import FILLER, NUMBER_WORD, Form, Number
from ..text.finds import ID, Find
from .dates import MONTH_NAME
from .digit_runs import Run, digits_of, is_amount_at, year_positions

_LEAST_DIGITS, _LEAST_CODE_LENGTH, _CONTEXT = 3, 4, 30
_WITHIN_GROUP = re.compile(rf"(?i)[\s,./\u2010-\u2015-]{{1,3}}(?:(?:{FILLER}|dash|slash)[\s,.]{{1,3}}){{0,2}}")
_WITHIN_TYPED_GROUP = re.compile(r"\s?[\s./\u2010-\u2015-]\s?")
_RANGE_LINK = re.compile(r"(?i) ?[-–] ?|,? (?:to|or|and) ")
_BEFORE_AMOUNT = re.compile(rf"(?i)(?:\b(?:{english.BEFORE_AMOUNT})\.?[ \n]|[~≈<>±] ?)$")
_BEFORE_IDENTIFIER = re.compile(rf"(?i)(?:\b(?:{english.BEFORE_IDENTIFIER})(?: is| was|['’]s)?[\s.:=]{{1,3}}|#) ?$")
_BEFORE_TIME = re.compile(r"(?i)\b(?:at|by|until|till|from|to|around|about|before|after|since|past)\s$")
_BEFORE_PORT = re.compile(r"(?:(?://|@)[\w.-]+|localhost):$")
_BEFORE_DAY = re.compile(rf"(?i)\b{MONTH_NAME}\.? $")
_NEXT_WORDS = re.compile(r"\+?[ \n-]([^\W\d_][\w'’-]*)(?:[ \n]([^\W\d_][\w'’-]*))?(?:[ \n]([^\W\d_][\w'’-]*))?")
_TOUCHES_LETTER = re.compile(r"(?<=[^\W\d_])|(?<=[^\W\d_][_-])")
_WELL_KNOWN_FIGURES = re.compile(r"24/7(?:/365)?|9/11|50[/-]50|80/20|20/20|360|365|911|999|112|101")

_CODE = re.compile(r"(?<![^\W_])[^\W_]{1,64}+(?:[_-][^\W_]{1,64}+){0,12}")
_HARMLESS_CODE = re.compile(
    rf"""(?ix)
    \d+ (?:-\d+)? -? (?:{english.UNITS}|st|nd|rd|th|s|[kmbxpgvwlh]|ish|bits?|kb?|er|[eº]|ème)  # `10mg`, `21st`, `1990s`
    | \d+ x \d+ (?:x\d+)? [a-z]{{0,2}} | \d\d?h\d\d | \d\d?[ap]m-\d\d?[ap]m  # Sizes and hours.
    | (?:q[1-4]|h[12]|[1-4]q|[12]h|fy|cy|f) [_-]? (?:fy)? (?:20)?\d\d (?:[_-]?(?:q[1-4]|\d\d))? [ae]?  # `Q3FY24`
    | (?:usd|eur|gbp|cad|aud|inr|jpy|chf|rmb|rs|us) \d+ (?:[kmb]n?)?  # Amounts.
    | (?:mid|pre|post|early|late|end|year)-(?:19|20)?\d\ds?
    | v\d{{1,3}}[a-z]? | (?:speaker|spk|channel|ch|user|agent|step|item|day|week|page|part)[_-]?\d\d?
    | \d{{1,3}}(?:-[^\W\d_]{{2,}})+  # `21-year-old`
    | [^\W\d_]{{3,}}(?:-[^\W\d_]{{2,}})*-\d\d?(?:-[^\W\d_]{{2,}})*  # `top-10`
    | (?:19|20)\d\d(?:-[^\W\d_]{{3,}})+ | (?:{english.WELL_KNOWN_TERMS})(?:-[^\W\d_]{{2,}})*
    """
)
_SPELLED_PART = rf"(?:[a-z](?: (?:as in|for) [a-z]{{3,12}})?(?![\w'’])|\d{{1,4}}(?![\w%])|{NUMBER_WORD})"
_SPELLED_CODE = re.compile(rf"(?i)(?<![\w'’.&/$-]){_SPELLED_PART}(?:(?:,? |-){_SPELLED_PART}){{3,40}}")
_SPELLED_LETTER = re.compile(r"(?i)(?<![\w'’])[b-hj-np-z](?![\w'’])")
_NUMBER_BEFORE = re.compile(r"(?<![\w.,:/-])(([0-9]{1,6})[A-Za-z]?) $")
_NUMBER_AFTER = re.compile(rf"(?i),? (([0-9]{{1,6}})[a-z]?)(?![.,:/-]?\w| {MONTH_NAME})")
_SAID_DIGIT = re.compile(rf"(?i)\d|\b{NUMBER_WORD}")


def _is_preceded(pattern: re.Pattern[str], text: str, position: int) -> bool:
    return bool(pattern.search(text, max(position - _CONTEXT, 0), position))


def _counts_something(text: str, end: int) -> bool:
    """Whether a plural follows, as in `350 tickets`, `120 new retail stores` or `215 of them`."""
    following = _NEXT_WORDS.match(text, end)
    for index, word in enumerate(filter(None, following.groups()) if following else ()):
        small = word.lower()
        if (index == 0 and small == "of") or small in english.IRREGULAR_PLURALS:
            return True
        if small in english.FUNCTION_WORDS or small in english.NOT_PLURALS or "'" in small or "’" in small:
            return False
        if small.endswith("s") and not small.endswith("ss") and len(small) > 3:
            return not word.istitle()
    return False


def _is_time(text: str, group: Run) -> bool:
    """`at three fifteen` and `by 0930` are times of day."""
    digits = digits_of(group)
    if len(digits) > 4 or int(digits[:-2]) > 24 or int(digits[-2:]) > 59:
        return False
    is_said_so = group[0].form is not Form.TYPED and len(group) > 1 and (len(group) == 2 or group[1].digits == "0")
    return (is_said_so or digits.endswith(("00", "15", "30", "45"))) and _is_preceded(
        _BEFORE_TIME, text, group[0].start
    )


def _is_several_small_numbers(text: str, group: Run) -> bool:
    """`10-15` is a range, `ten, twenty, thirty` a list of round numbers, and `March 3 4` a day with a count."""
    if len(group) < 2 or any(number.digits[0] == "0" for number in group):
        return False
    if all(number.digits.endswith("0") for number in group) or _is_preceded(_BEFORE_DAY, text, group[0].start):
        return True
    is_rising = len(group) == 2 and len(group[1].digits) <= 2 and int(group[0].digits) < int(group[1].digits)
    return is_rising and bool(_RANGE_LINK.fullmatch(text, group[0].end, group[1].start))


def is_harmless_number(text: str, group: Run) -> bool:
    """Whether a number is plainly an amount, a count, a measure, a time or a year."""
    start, end, digits = group[0].start, group[-1].end, digits_of(group)
    is_dictated = sum(number.form is Form.DIGITS for number in group) >= _LEAST_DIGITS
    if is_amount_at(text, start, end) or _is_preceded(_BEFORE_PORT, text, start):
        return True
    if _is_preceded(_BEFORE_IDENTIFIER, text, start):
        return False
    if len(year_positions(group)) == len(group) or _WELL_KNOWN_FIGURES.fullmatch(text, start, end):
        return True
    if len(digits) >= _LEAST_DIGITS and _is_time(text, group):
        return True
    if digits[0] == "0" or is_dictated:
        return False
    is_round = len(group) == 1 and digits.endswith("00")
    is_season = re.fullmatch(r"(?:19|20)\d\d[-–/]\d\d", text[start:end])
    if is_round or is_season or _is_several_small_numbers(text, group):
        return True
    return _counts_something(text, end) or _is_preceded(_BEFORE_AMOUNT, text, start)


def _groups(text: str, run: Run) -> list[list[Number]]:
    """Split a run wherever its numbers are separate ones: at a word, or at a comma between two that are typed."""
    groups = [[run[0]]]
    for number in run[1:]:
        last = groups[-1][-1]
        are_typed = last.form is number.form is Form.TYPED and len(last.digits + number.digits) > 2
        link = _WITHIN_TYPED_GROUP if are_typed else _WITHIN_GROUP
        is_after_year = len(groups[-1]) == 1 and year_positions([last]) and text[last.end].isspace()
        if link.fullmatch(text, last.end, number.start) and not is_after_year:
            groups[-1].append(number)
        else:
            groups.append([number])
    return groups


def short_numbers(text: str, run: Run) -> Iterator[Find]:
    """Find the numbers of three digits or more in a run that are not plainly harmless."""
    following: Run = ()  # The next number, if it is harmless. In `from 120 to 150 stores`, so is the first.
    for group in reversed(_groups(text, run)):
        start, end, digits = group[0].start, group[-1].end, digits_of(group)
        opens_range = bool(following) and bool(_RANGE_LINK.fullmatch(text, end, following[0].start))
        is_harmless = is_harmless_number(text, group) or (opens_range and not year_positions(following))
        following = group if is_harmless else ()
        is_in_code = _TOUCHES_LETTER.match(text, start) or text[end : end + 1].isalpha()
        is_interjection = not digits.strip("0") and group[0].form is Form.DIGITS  # `oh, oh, oh`
        is_fraction = re.search(r"(?i)\bpoint\s$", text[max(start - 6, 0) : start])
        if len(digits) >= _LEAST_DIGITS and not (is_harmless or is_in_code or is_interjection or is_fraction):
            yield Find(start, end, ID, is_sure=False)


def is_code(token: str) -> bool:
    """Whether a token mixes letters and digits, and is neither a measure nor a well-known term."""
    has_both = any(map(str.isdecimal, token)) and any(map(str.isalpha, token))
    return has_both and sum(map(str.isalnum, token)) >= _LEAST_CODE_LENGTH and not _HARMLESS_CODE.fullmatch(token)


def codes(text: str) -> Iterator[Find]:
    """Find codes of letters and digits, typed as `7ABC123` or spelled as `a b three four x`."""
    if not _SAID_DIGIT.search(text):
        return
    for match in _CODE.finditer(text):
        is_after_point = re.fullmatch(r"\d[.,:]", text[max(match.start() - 2, 0) : match.start()])  # `2.5bn`, `10:30Z`
        if is_code(match[0]) and not (is_after_point and match[0][0].isdecimal() and len(match[0]) < 8):
            yield Find(*match.span(), ID, is_sure=False)
    for match in _SPELLED_CODE.finditer(text):
        is_sum = re.fullmatch(r"(?i)[\dx ,]+", match[0])
        has_both = _SPELLED_LETTER.search(match[0]) and len(_SAID_DIGIT.findall(match[0])) > 1
        if has_both and not is_sum and not is_amount_at(text, *match.span()):
            yield Find(*match.span(), ID, is_sure=False)


def number_beside(text: str, start: int, end: int) -> tuple[int, int]:
    """Widen the span of a place over a number right before or after it, unless that is plainly harmless."""
    before, after = _NUMBER_BEFORE.search(text, max(start - 12, 0), start), _NUMBER_AFTER.match(text, end)
    if before and not is_harmless_number(text, [Number(*before.span(1), before[2], Form.TYPED)]):
        is_day = _is_preceded(_BEFORE_DAY, text, before.start())
        start = start if is_day else before.start()
    if after and not is_harmless_number(text, [Number(*after.span(1), after[2], Form.TYPED)]):
        end = after.end()
    return start, end
