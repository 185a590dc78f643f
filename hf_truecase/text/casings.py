"""The casings that text is trained and tested in. Each keeps the text's length."""

import random

import regex

from ..models.letter_case import apply_case, lower, upper

AS_WRITTEN = "as_written"
LOWER_CASE = "lower"
TRUECASED = "truecased"
CASINGS = (LOWER_CASE, "upper", "title", "random")
EVALUATED_CASINGS = (AS_WRITTEN, LOWER_CASE, "upper", "title")
# The scenarios of Mayhew et al. (2019), with what each does to test input.
TEST_CASINGS = {
    "cased": AS_WRITTEN,
    "uncased": LOWER_CASE,
    "concat": AS_WRITTEN,
    "mixed": AS_WRITTEN,
    "truecase_test": TRUECASED,
    "truecase_all": TRUECASED,
}

_TITLE_START = regex.compile(r"(?<![\p{L}\p{N}\p{M}]|[\p{L}\p{N}]['’])\p{L}")
_CHUNK = regex.compile(r"\S+")


def title(text: str) -> str:
    """Unlike `str.title`, it leaves `don't` and `1st` without an inner capital."""
    return _TITLE_START.sub(lambda match: upper(match[0]), lower(text))


def _scramble(word: str, rng: random.Random) -> str:
    style = rng.choice((lower, upper, title, None))
    return style(word) if style else apply_case(word, [rng.random() < 0.5 for _ in word])


def recase(text: str, casing: str, rng: random.Random | None = None) -> str:
    """`text` in one of `CASINGS`, or as written. `random` gives each word lower, UPPER, Title or a coin per letter."""
    if casing == "random":
        source = rng or random.Random(0)
        return _CHUNK.sub(lambda match: _scramble(match[0], source), text)
    return text if casing == AS_WRITTEN else {LOWER_CASE: lower, "upper": upper, "title": title}[casing](text)


def copy_case(model: str, text: str) -> str:
    """`text` with its letters cased like those of `model`. The two may differ in spacing, marks and accents."""
    capitals = (char.isupper() for char in model if is_cased(char))
    return apply_case(text, [is_cased(char) and next(capitals, False) for char in text])


def is_cased(char: str) -> bool:
    return char.isalpha() and char.lower() != char.upper()
