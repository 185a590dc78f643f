"""The casings that text is trained and tested in, and telling well-cased sentences from the rest."""

import random

import regex

from ..models.case_counts import MIXED_WORD, word_class
from ..models.letter_case import apply_case, lower, upper

AS_WRITTEN = "as_written"
LOWER_CASE = "lower"
TRUECASED = "truecased"
CASINGS = (LOWER_CASE, "upper", "title", "random")
PROSE, HEADLINE = "prose", "title"
STYLES = (PROSE, "name", "address", HEADLINE)
EVALUATED_CASINGS = (AS_WRITTEN, LOWER_CASE, "upper", "title")
# The scenarios of Mayhew et al. (2019), with what each does to test input.
TEST_CASINGS = {"cased": AS_WRITTEN, "uncased": LOWER_CASE, "concat": AS_WRITTEN, "mixed": AS_WRITTEN}
TEST_CASINGS |= {"truecase_test": TRUECASED, "truecase_all": TRUECASED}

_TITLE_START = regex.compile(r"(?<![\p{L}\p{N}\p{M}]|[\p{L}\p{N}]['’])\p{L}")
_CHUNK = regex.compile(r"\S+")
# Found in the truecased text, where a sentence starts with a capital. An initial's full stop ends none.
_SENTENCE = regex.compile(r"(?s).+?(?:(?<!\b\p{L})\p{Sentence_Terminal}\s++(?!\p{Ll})|\n[^\S\n]*+\n|\Z)")
_WORD = regex.compile(r"\p{Cased}[\p{L}\p{M}]*+(?:['’]\p{L}++)?")
# Whole words and acronyms in a row, as in OpenAI, after any short prefix, as in iPad or DeLuca; or an acronym's plural.
_REGULAR_MIXED = regex.compile(r"(?:\p{Ll}|Mc|D[aeiu]|L[ae])?(?:\p{Lu}\p{Ll}{2,}+|\p{Lu}{2,}s?(?!\p{Ll}))++")
_STRAY_SHARE = 0.3
_STRAY_WORDS = 3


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
    """Whether it is a letter that has another case."""
    return char.isalpha() and char.lower() != char.upper()


def is_regular_spelling(spelling: str) -> bool:
    """False for a mixed spelling of no usual shape, such as `ConlL`."""
    return not spelling.isalpha() or word_class(spelling) != MIXED_WORD or bool(_REGULAR_MIXED.fullmatch(spelling))


def _reliable_case(typed: str, truecased: str, sure: str) -> str:
    if typed.isupper() or typed.islower():
        return truecased
    words = [(match[0], truecased[match.start() : match.end()]) for match in _WORD.finditer(typed)]
    # Phones and recognisers give the first word and `I` a capital, and nothing else; but so does a sentence without
    # names. Only capitals that the truecaser is sure of tell the two apart.
    if all(word.islower() or word[:2] in ("I", "I'", "I’") for word, _ in words[1:]):
        return "".join(mine if mine.isupper() else theirs for mine, theirs in zip(typed, sure, strict=True))
    strays = sum(word != restored and restored.islower() for word, restored in words)
    odd = sum(word != restored and word[0].islower() and not word.islower() for word, restored in words)
    is_title = strays > 1 and not any(word.islower() for word, _ in words)
    is_random = strays + odd >= _STRAY_WORDS and strays + odd > _STRAY_SHARE * len(words)
    return truecased if is_title or is_random else typed


def replace_unreliable_case(typed: str, truecased: str, sure: str) -> str:
    """`typed`, with the truecaser's casing in sentences that are in lower, UPPER, Title or random case.

    `sure` has only those capitals of `truecased` that the truecaser is confident of.
    """
    sentences = (slice(*match.span()) for match in _SENTENCE.finditer(truecased))
    return "".join(_reliable_case(typed[part], truecased[part], sure[part]) for part in sentences)
