"""Tagged sentences as a speech recogniser would write them: without marks, and perhaps with numbers as words."""

import random
import re

from num2words import num2words

from ...corpora.sentences import Sentence
from ...text.marks import written_words
from ...text.tags import OUTSIDE, continuation, to_iob2

_NUMBER = re.compile(r"([$£€]?)(\d{1,3}(?:,\d{3}){1,3}|\d{1,9})(\.\d{1,3})?(%|st|nd|rd|th)?")
_CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros"}
_SCALES = ("thousand", "million", "billion", "trillion")
_YEARS = range(1100, 2100)


def number_words(written: str, rng: random.Random | None = None) -> list[str] | None:
    """`$5.30`, `12%`, `3rd` or `1999` in English words, the unit last. With `rng`, "and" is said or not."""
    if not (number := _NUMBER.fullmatch(written)):
        return None
    currency, whole, fraction, suffix = number.groups("")
    is_year = written.isdigit() and int(whole) in _YEARS and not (rng and rng.random() < 0.2)
    form = "year" if is_year else "ordinal" if suffix.isalpha() and not fraction else "cardinal"
    digits = whole.replace(",", "")
    words = re.findall(r"\w+", num2words(digits + fraction if fraction else int(digits), to=form))
    if rng and rng.random() < 0.5:
        words = [word for word in words if word != "and"]
    return words + ["percent"] * (suffix == "%") + [_CURRENCIES[sign] for sign in currency]


def without_marks(sentence: Sentence) -> Sentence:
    pairs = zip(sentence.tokens, sentence.tags, strict=True)
    kept = [(token, tag) for token, tag in pairs if written_words(token)]
    return Sentence([token for token, _ in kept], to_iob2([tag for _, tag in kept]))


def with_numbers_as_words(sentence: Sentence, rng: random.Random) -> Sentence:
    """`$5 million` is said as "five million dollars", and all of that keeps the number's tag."""
    tokens, tags, pending = list[str](), list[str](), list(zip(sentence.tokens, sentence.tags, strict=True))[::-1]
    while pending:
        token, tag = pending.pop()
        if token in _CURRENCIES and pending and number_words(token + pending[-1][0]):
            amount, amount_tag = pending.pop()
            token, tag = token + amount, amount_tag if tag == OUTSIDE else tag
        words = number_words(token, rng) or (["percent"] if token == "%" else [token])
        if token[:1] in _CURRENCIES and len(words) > 1 and pending and pending[-1][0] in _SCALES:
            words.insert(-1, pending.pop()[0])
        tokens += words
        tags += [tag, *[continuation(tag)] * (len(words) - 1)]
    return Sentence(tokens, to_iob2(tags))
