"""Telling well-cased sentences from those whose case says nothing about names."""

import regex

# Found in the truecased text, where a sentence starts with a capital. An initial's full stop ends none.
_SENTENCE = regex.compile(r"(?s).+?(?:(?<!\b\p{L})\p{Sentence_Terminal}\s++(?!\p{Ll})|\n[^\S\n]*+\n|\Z)")
_WORD = regex.compile(r"\p{Cased}[\p{L}\p{M}]*+(?:['’]\p{L}++)?")
_STRAY_SHARE = 0.3
_STRAY_WORDS = 3


def _settle(typed: str, truecased: str, sure: str) -> str:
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


def settle_doubtful(typed: str, truecased: str, sure: str) -> str:
    """`typed`, with the truecaser's casing in sentences that are in lower, UPPER, Title or random case.

    `sure` has only those capitals of `truecased` that the truecaser has little doubt of.
    """
    sentences = (slice(*match.span()) for match in _SENTENCE.finditer(truecased))
    return "".join(_settle(typed[part], truecased[part], sure[part]) for part in sentences)
