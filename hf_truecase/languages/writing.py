"""How a language writes its questions and capitals, where that is a rule and needs no model."""

from dataclasses import dataclass

import regex

from ..models.letter_case import upper
from ..text.edits import Edit, apply_edits

_DOTTED = regex.compile(r"\p{L}(?:\.\p{L})*")  # An initial, or letters as in `z.B`.
_ORDINAL = regex.compile(r"\d{1,3}")
_DUTCH_IJ = regex.compile(r"\bIj")
_DUTCH_ARTICLE = regex.compile(r"(?<![\w'’])(['’]?[Ss](?=-\p{L}{4})|['’][SsTtNnKk](?=[ -]\p{L}))([ -])(\p{L})")


@dataclass(frozen=True)
class Writing:
    """The rules of one language. The defaults suit one of which nothing is known.

    Attributes:
        question_mark: With any space that stands before it.
        question_opener: What stands at the start of a question.
        abbreviations: Words whose full stop ends no sentence.
        has_ordinal_stops: Whether `3.` may mean third.
    """

    question_mark: str = "?"
    question_opener: str = ""
    abbreviations: str = ""
    has_ordinal_stops: bool = False

    def owns_its_stop(self, word: str) -> bool:
        """Whether a full stop after this lower-case word may be the word's own."""
        if self.has_ordinal_stops and _ORDINAL.fullmatch(word):
            return True
        return bool(_DOTTED.fullmatch(word)) or f" {word} " in f" {self.abbreviations} etc "

    def respell(self, cased: str) -> str:
        """The last word on capitals."""
        return cased


class _Dutch(Writing):
    def respell(self, cased: str) -> str:
        """`IJ` is one letter. The capital of `'s-Hertogenbosch` and `'t Is` goes to the whole word."""
        edits = []
        for match in _DUTCH_ARTICLE.finditer(cased):
            article, gap, letter = match.groups()
            if gap == "-" or not article.islower():
                edits.append(Edit(match.start(), match.end(), article.lower() + gap + upper(letter)))
        return _DUTCH_IJ.sub("IJ", apply_edits(cased, edits))


_WRITING = {
    "de": Writing(abbreviations="abs bzw ca dr evtl ggf inkl mio mrd nr prof sog st usw vgl", has_ordinal_stops=True),
    "es": Writing(question_opener="¿", abbreviations="aprox art av dr dra ee núm pág sr sra sres ud uds uu"),
    "fr": Writing(question_mark=" ?", abbreviations="apr art av cf dr env ex mm"),
    "it": Writing(abbreviations="art avv dott ecc es ing on pag prof sig"),
    "nl": _Dutch(abbreviations="art bijv bv ca dhr dr enz ir mevr mr nr prof"),
    "pt": Writing(abbreviations="art av dr dra ex prof sr sra sras srs"),
}


def writing_of(language: str | None) -> Writing:
    """For a code such as `fr`."""
    return _WRITING.get(language or "", Writing())
