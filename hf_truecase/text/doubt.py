"""Telling well-cased sentences from those whose case says nothing about names."""

import regex

_SENTENCE = regex.compile(r"(?s).+?(?:\p{Sentence_Terminal}\s++|\n[^\S\n]*+\n|\Z)")
_WORD = regex.compile(r"\p{Cased}[\p{L}\p{M}]*+(?:['’]\p{L}++)?")
_STRAY_SHARE = 0.3
_STRAY_WORDS = 3


def _settle(typed: str, truecased: str) -> str:
    if typed.isupper():
        return truecased
    words = [(match[0], truecased[match.start() : match.end()]) for match in _WORD.finditer(typed)]
    # Phones and recognisers give the first word and `I` a capital, and nothing else. Those stay.
    if not any(len(word) > 1 and word[1].isalpha() and not word.islower() for word, _ in words[1:]):
        return "".join(mine if mine.isupper() else theirs for mine, theirs in zip(typed, truecased, strict=True))
    strays = sum(word != restored and restored.islower() for word, restored in words)
    odd = sum(word != restored and word[0].islower() and not word.islower() for word, restored in words)
    is_title = strays > 1 and not any(word.islower() for word, _ in words)
    is_random = strays + odd >= _STRAY_WORDS and strays + odd > _STRAY_SHARE * len(words)
    return truecased if is_title or is_random else typed


def settle_doubtful(typed: str, truecased: str) -> str:
    """`typed`, with the truecaser's casing in sentences that are in lower, UPPER, Title or random case."""
    return "".join(_settle(match[0], truecased[match.start() : match.end()]) for match in _SENTENCE.finditer(typed))
