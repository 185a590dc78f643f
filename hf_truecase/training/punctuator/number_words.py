"""Numbers in English words, as a speech recogniser would write them."""

import random
import re

from num2words import num2words

_NUMBER = re.compile(r"([$£€]?)(\d{1,3}(?:,\d{3}){1,3}|\d{1,9})(\.\d{1,3})?(%|st|nd|rd|th)?")
CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros"}
SCALES = ("thousand", "million", "billion", "trillion")
_YEARS = range(1100, 2100)


def number_words(written: str, rng: random.Random | None = None) -> list[str] | None:
    """`$5.30`, `12%`, `3rd` or `1999` in English words, the unit last. With `rng`, "and" is said or not."""
    number = _NUMBER.fullmatch(written)
    if not number:
        return None
    currency, whole, fraction, suffix = number.groups("")
    is_year = written.isdigit() and int(whole) in _YEARS and not (rng and rng.random() < 0.2)
    form = "cardinal"
    if is_year:
        form = "year"
    elif suffix.isalpha() and not fraction:
        form = "ordinal"
    digits = whole.replace(",", "")
    words = re.findall(r"\w+", num2words(digits + fraction if fraction else int(digits), to=form))
    if rng and rng.random() < 0.5:
        words = [word for word in words if word != "and"]
    if suffix == "%":
        words.append("percent")
    if currency:
        words.append(CURRENCIES[currency])
    return words
