"""The value that a label announces: in its cell, after it in a sentence, or in the answer to a question."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..languages.en import label_words as english
from ..languages.en.spoken_numbers import FILLER, NUMBER_WORD, digit_count
from ..languages.lexicon import Lexicon
from ..text.finds import CARD, EMAIL, ID, NEW_TURN, PERSON, PHONE, REPLACED, Find
from .accounts import CODE_PART
from .dates import MONTH_NAME, ORDINAL, YEAR
from .digit_runs import LINK, is_amount_at
from .labels import Holds, label_kind, label_mentions
from .people import may_be_name, spelled_words
from .secrets import NOT_A_SECRET

_NUMBER_TYPES = {Holds.CODE: ID, Holds.PHONE: PHONE, Holds.CARD: CARD}
_WORD_KINDS = (Holds.PASSWORD, Holds.USER_NAME, Holds.NAME, Holds.EMAIL, Holds.ADDRESS)
_MOST_WORDS = {Holds.PASSWORD: 10, Holds.USER_NAME: 8, Holds.NAME: 4}
# How far after its label a value is looked for: in characters, in words of one sentence, and in later sentences.
_REACH, _WORDS_BEFORE_VALUE, _SENTENCES_BEFORE_ANSWER = 300, 6, 4

_NUMBER = re.compile(rf"(?i)(?<![\w'’]){CODE_PART}(?:{LINK}{CODE_PART}){{0,40}}")
_DATE_PART = rf"(?:\d{{1,8}}(?:st|nd|rd|th|er)?(?!\d)|{MONTH_NAME}|{ORDINAL}|{NUMBER_WORD})"
_ANY_DATE = re.compile(rf"(?i)(?<![^\W_]){_DATE_PART}(?:{LINK}(?:(?:of|the|and),? ){{0,2}}['’]?{_DATE_PART}){{0,12}}")
_HAS_MONTH = re.compile(rf"(?i)\b{MONTH_NAME}")
_SENTENCE_END = re.compile(rf"[?!]+|(?<!\b\w)(?<!\b[DMdm][rs])(?<!\b[Mm]rs)\.(?=\s|$)|[\n{NEW_TURN}]|$")
_REQUEST = re.compile(
    r"(?i)\b(?:your|what|which|who|where|when|(?:can|could|may) (?:i|you|we)|need|confirm|verify|tell me|give me|spell"
    r"|go ahead|and the|read me)\b"
)
_LEAD_IN = re.compile(
    rf"(?i)(?:[\s,.:!…-]+|(?:{english.BACKCHANNEL}|{FILLER}|oh|so|well|sorry|hi|hello|it['’]?s"
    r"|(?:it|that|this) (?:is|was)|that['’]s|(?:it|that)(?:['’]d| would| should| will) be"
    r"|i think|i believe|i['’]m|i am|you['’]re speaking (?:with|to)"
    r"|(?:my|her|his|the) (?:[\w'’]+ ){0,2}?"
    r"(?:name|word|phrase|password|username|answer|e-?mail|address)(?: is| was|['’]s)"
    r"|i live (?:at|on|in)|mr|mrs|ms|miss|dr|just|spel(?:led|t)|all lower ?case)(?![\w'’]))*+"
)
_STATED = re.compile(
    rf"(?i)[\"'*]{{0,2}}(?: ?[:=] ?|(?: (?:for|on|to) (?:\w+ ){{0,2}}?\w+)?(?: (?:is|was):?|['’]s),?\s)"
    rf"(?:(?:{FILLER}|spel(?:led|t)),? )?"
)
_VALUE_WORD = re.compile(r"[ \t]?[\"“']?((?:[^\s\"“”,;]|[,;](?=\S))+?)(?=[\"”']?[.,;?]*(?:\s|$))")
_FIELD_LINE = re.compile(
    rf"(?:^|(?<=[\n{NEW_TURN}]))[ \t>*-]*([^\W\d][^:\n{NEW_TURN}]{{0,60}}):\**[ \t]+([^\n{NEW_TURN}]+)"
)
_NAME = re.compile(r"[^\W\d_](?:[^\W\d_]|[ .,'’\u0300-\u036f-])*(?<![ ,])")


class _Stretch(NamedTuple):
    """A part of the text in which a value is looked for. `is_answer` says that it follows a question."""

    start: int
    end: int
    is_answer: bool


def _number_in(text: str, stretch: _Stretch, kind: Holds) -> Find | None:
    """Return the first number or code that is no amount. It may run on past the stretch."""
    for match in _NUMBER.finditer(text, stretch.start, stretch.end + _REACH):
        if match.start() >= stretch.end:
            break
        digits, before = digit_count(match[0]), text[stretch.start : match.start()]
        is_year = re.fullmatch(YEAR, match[0]) and re.search(r"(?i)\b(?:in|since|until|of|from|for)\s$", before)
        least = 2 if stretch.is_answer and kind is Holds.CODE else 3
        if digits >= least and not is_year and not is_amount_at(text, *match.span()):
            return Find(*match.span(), _NUMBER_TYPES[kind])
    return None


def _date_in(text: str, stretch: _Stretch, kind: Holds) -> Find | None:
    """Return the first date, which may lack its day or its year. A year alone counts only as an answer."""
    for match in _ANY_DATE.finditer(text, stretch.start, stretch.end + _REACH):
        if match.start() >= stretch.end:
            break
        value, digits = match[0], digit_count(match[0])
        has_month = _HAS_MONTH.search(value) and len(value.split()) + digits > 1
        is_year = digits == 4 and re.match(r"(?i)19|20|nineteen|twenty|two thousand", value)
        has_figures = (digits >= 3 and (stretch.is_answer or not is_year)) or re.search(r"\d[-/]\d", value)
        if (has_month or has_figures) and not is_amount_at(text, *match.span()):
            if kind is Holds.EXPIRY and digits > 6 and not stretch.is_answer:  # A whole date, as of a contract.
                return None
            return Find(*match.span(), ID)
    return None


def _words_in(text: str, stretch: _Stretch, kind: Holds, is_phrase: bool) -> tuple[int, int] | None:
    """Return the span of the words that open a stretch, up to punctuation or a word such as `and`."""
    words: list[re.Match[str]] = []
    position = stretch.start
    while len(words) < _MOST_WORDS[kind] and (word := _VALUE_WORD.match(text, position, stretch.end + 1)):
        small = word[1].lower().replace("’", "'")
        is_function_word = small in english.FUNCTION_WORDS and small not in ("one", "a", "i")
        if word.start(1) >= stretch.end:  # The full stop.
            break
        if (is_function_word and not is_phrase) or (kind is Holds.NAME and not _NAME.fullmatch(word[1])):
            break
        words.append(word)
        position = word.end()
        if kind is not Holds.NAME and len(words) == 1 and not word[1].isalpha():  # `hunter2` is all of it.
            break
    if not words:
        return None
    first = words[0][1].lower().replace("’", "'")
    is_remark = NOT_A_SECRET.fullmatch(first) and (len(words) > 1 or not stretch.is_answer) and kind is not Holds.NAME
    if (
        len(words) > 2 and not text[position : stretch.end].strip()
    ):  # As `correct horse battery` is, and `not working` is not.
        is_remark = False
    if not is_phrase and (is_remark or (first in english.FUNCTION_WORDS and len(words[0][1]) > 1) or first == "i"):
        return None
    return words[0].start(1), words[-1].end(1)


def _as_finds(span: tuple[int, int], kind: Holds) -> list[Find]:
    """A user name counts as a person's name or, where those are not asked for, as an identifier."""
    types = {Holds.NAME: [PERSON], Holds.USER_NAME: [PERSON, ID]}.get(kind, [ID])
    return [Find(*span, own) for own in types]


def _stated_words(text: str, stretch: _Stretch, kind: Holds, is_phrase: bool, lexicon: Lexicon) -> list[Find]:
    """Return the value that opens a stretch, for the kinds that are made of words."""
    value = text[stretch.start : stretch.end]
    if kind is Holds.EMAIL:
        is_address = stretch.is_answer and re.search(r"(?i)\S\sat\s.*\sdot\s", value) and len(value.split()) <= 30
        ending = re.search(r"(?i).*\sdot\s+\w+", value)
        return [Find(stretch.start, stretch.start + ending.end(), EMAIL)] if is_address and ending else []
    for (start, end), _, _ in spelled_words(text[stretch.start : stretch.start + _REACH]):
        if start == 0:
            return _as_finds((stretch.start, stretch.start + end), kind)
    span = _words_in(text, stretch, kind, is_phrase)
    if span and kind is Holds.NAME:
        words = list(re.finditer(r"\S+", text[span[0] : span[1]]))
        is_all = text[span[1] : stretch.end].strip(" .!") == "" and len(words) == 1
        names = 0
        while names < len(words) and may_be_name(words[names][0], lexicon):
            names += 1
        if not names and not (is_all and not NOT_A_SECRET.fullmatch(words[0][0])):
            return []
        span = span[0], span[0] + words[max(names, 1) - 1].end()
    return _as_finds(span, kind) if span else []


def _sentence_end(text: str, position: int) -> re.Match[str]:
    end = _SENTENCE_END.search(text, position, position + _REACH)
    assert end  # The pattern matches at the end of what is searched.
    return end


def _is_question(text: str, mention: re.Match[str], end: re.Match[str]) -> bool:
    """Without a question mark, a request counts if the turn or sentence ends soon after its label."""
    if "?" in end[0] or text[mention.end() : end.start()].strip() == ":":
        return True
    before = re.split(rf"[.?!\n{NEW_TURN}]", text[max(mention.start() - 60, 0) : mention.end()])[-1]
    return bool(_REQUEST.search(before)) and len(text[mention.end() : end.start()].split()) <= 2 * _WORDS_BEFORE_VALUE


def _answers(text: str, position: int) -> Iterator[_Stretch]:
    """Give the sentences after a question, without their lead-ins such as `sure, it's`.

    Where another speaker's turn follows soon, the rest of the asker's own turn comes last.
    """
    next_turn = text.find(NEW_TURN, position, position + _REACH)
    for first in dict.fromkeys([max(next_turn, position), position]):
        for _ in range(_SENTENCES_BEFORE_ANSWER):
            lead_in = _LEAD_IN.match(text, first, first + _REACH)
            start = lead_in.end() if lead_in else first
            end = _sentence_end(text, start)
            if start >= len(text):
                break
            asks_again = "?" in end[0] and len(text[start : end.start()].split()) > 3
            if asks_again and any(label_mentions(text[start : end.start()])):
                break
            if not asks_again:
                yield _Stretch(start, end.start(), True)
            first = end.end()


def _stretches(text: str, kind: Holds, mention: re.Match[str]) -> Iterator[_Stretch]:
    """Give the places where a label's value may stand: later in its sentence, and then in the answer."""
    end = _sentence_end(text, mention.end())
    if kind in _WORD_KINDS:
        stated = _STATED.match(text, mention.end())
        if stated:
            yield _Stretch(stated.end(), _sentence_end(text, stated.end()).start(), False)
    else:
        near = re.compile(rf"(?:\s*+\S++){{0,{_WORDS_BEFORE_VALUE}}}").match(text, mention.end(), end.start())
        yield _Stretch(mention.end(), near.end() if near else end.start(), False)
    if _is_question(text, mention, end):
        yield from _answers(text, end.end())


def _value_in(text: str, stretch: _Stretch, kind: Holds, label: str, lexicon: Lexicon) -> list[Find]:
    if kind in _WORD_KINDS:
        return _stated_words(text, stretch, kind, "phrase" in label.lower(), lexicon)
    found = _number_in(text, stretch, kind) if kind in _NUMBER_TYPES else _date_in(text, stretch, kind)
    return [found] if found else []


def address_starts(text: str) -> Iterator[int]:
    """Give the places at which a label or a question says that a street address starts."""
    for kind, mention in label_mentions(text):
        if kind is Holds.ADDRESS:
            yield from (stretch.start for stretch in _stretches(text, kind, mention))


def announced_values(text: str, lexicon: Lexicon) -> Iterator[Find]:
    """Find the value of each label in a running text, and of each line such as `From: Hope Long`."""
    for kind, mention in label_mentions(text):
        for stretch in _stretches(text, kind, mention) if kind is not Holds.ADDRESS else ():
            replaced = text.find(REPLACED, stretch.start, stretch.end)
            if replaced >= 0:  # The value is gone already, and what follows it is not another.
                stretch = stretch._replace(end=replaced)
            finds = _value_in(text, stretch, kind, mention[0], lexicon)
            if finds or replaced >= 0:
                yield from finds
                break
    for line in _FIELD_LINE.finditer(text):
        field = label_kind(line[1])
        if field and field in (Holds.ANY_NAME, Holds.ADDRESS) and len(line[1].split()) <= 3:
            value = re.split(rf"[<(\[{REPLACED}]", line[2])[0]
            for find in value_finds(value, field, lexicon) if field is Holds.ADDRESS or value.istitle() else ():
                yield find.moved((line.start(2) + find.start, line.start(2) + find.end))


def value_finds(value: str, kind: Holds, lexicon: Lexicon) -> list[Find]:
    """Return what to redact of a value that stands alone under a label, as a table's cell does."""
    span = len(value) - len(value.lstrip()), len(value.rstrip())
    words = len(value.split())
    if not any(map(str.isalnum, value)) or value.strip().lower() in ("yes", "no", "unknown"):
        return []
    if kind in (Holds.PASSWORD, Holds.USER_NAME):
        is_role = kind is Holds.USER_NAME and value.strip().lower() in english.ROLES
        return _as_finds(span, kind) if words <= _MOST_WORDS[kind] and not is_role else []
    if kind is Holds.ADDRESS:
        return [Find(*span, ID, is_street=True)] if words <= 30 and "@" not in value else []
    if kind is Holds.NAME:
        return [Find(*span, PERSON)] if words <= 8 and any(map(str.isalpha, value)) else []
    if kind is Holds.SPEAKER:
        return [Find(*span, PERSON)] if may_be_name(value, lexicon) else []
    if kind is Holds.ANY_NAME:
        is_name = _NAME.fullmatch(value.strip()) and may_be_name(value, lexicon)
        return [Find(*span, PERSON, is_sure=False)] if is_name else []
    if kind in (Holds.BIRTH_DATE, Holds.EXPIRY, Holds.CODE) and words <= 4 and re.search(r"\d", value):
        return [Find(*span, ID)]
    if kind in (Holds.BIRTH_DATE, Holds.EXPIRY, *_NUMBER_TYPES):
        return _value_in(value, _Stretch(0, len(value), True), kind, "", lexicon)
    return []
