"""How a language writes its questions, capitals and abbreviations, where that is a rule and needs no model."""

from dataclasses import dataclass
from functools import lru_cache

import regex

from ..models.letter_case import lower, upper
from ..text.edits import Edit, apply_edits
from .sentence_words import FOREIGN_WORDS, SENTENCE_WORDS

_DOTTED = regex.compile(r"\p{L}(?:\.\p{L}{1,2})*|\p{L}{1,2}(?:\.\p{L})+")  # An initial, or letters as in `z.B`.
_ORDINAL = regex.compile(r"\d{1,3}|(?=[ivx]{2})x{0,3}(?:ix|iv|v?i{0,3})")
_DUTCH_IJ = regex.compile(r"\bIj")
_DUTCH_ARTICLE = regex.compile(r"(?<![\w'’])(['’]?[Ss](?=-\p{L}{4})|['’][SsTtNnKk](?=[ -]\p{L}))([ -])(\p{L})")
_LONGEST_ABBREVIATION = 8
# The languages for which sentencex has a list of its own. For the others it would fall back on the English one.
_LISTED_BY_SENTENCEX = frozenset(["bg", "da", "de", "el", "es", "fi", "fr", "it", "kk", "nl", "pl", "pt", "ru", "sk"])


@lru_cache(maxsize=4096)
def _is_listed(word: str, language: str) -> bool:
    """Whether the sentence splitter takes the word for an abbreviation. It has no other way to ask for its lists."""
    from sentencex import segment  # Here, to keep it out of every command's start-up.

    return len(segment(language, f"Xx yy {word}. Zzzz qq.")) == 1


@dataclass(frozen=True)
class Writing:
    """The rules of one language. The defaults suit one of which nothing is known.

    Attributes:
        question_mark: With any space that stands before it.
        question_opener: What stands at the start of a question.
        exclamation_opener: What stands at the start of an exclamation.
        abbreviations: Those that the sentence splitter's list lacks.
        titles: A pattern for the abbreviations that a person's name follows.
        before_ordinals: In a language that writes `3.` for third, the words that show a number to be an ordinal.
        after_counts: In such a language, words that follow no ordinal, and so start a new sentence after a number.
    """

    language: str = ""
    question_mark: str = "?"
    question_opener: str = ""
    exclamation_opener: str = ""
    abbreviations: str = ""
    titles: str = ""
    has_ordinal_stops: bool = False
    before_ordinals: str = ""
    after_counts: str = ""

    def _is_ordinal(self, word: str, before: str, after: str) -> bool:
        """`am 14. Oktober` and `Ludwig XIV. war` hold ordinals, and `Ich bin 40. Das ist gut` does not."""
        if not (self.has_ordinal_stops and _ORDINAL.fullmatch(word)):
            return False
        return before in self.before_ordinals.split() or not word.isdecimal() or after not in self.after_counts.split()

    def owns_its_stop(self, word: str, before: str = "", after: str = "") -> bool:
        """Whether a full stop after this lower-case word may be the word's own. The words around it may be given."""
        if (
            self._is_ordinal(word, before, after)
            or _DOTTED.fullmatch(word)
            or f" {word} " in f" {self.abbreviations} etc "
        ):
            return True
        if self.language not in _LISTED_BY_SENTENCEX or len(word) > _LONGEST_ABBREVIATION or not word[:1].isalpha():
            return False
        # The lists also hold words that more often end a sentence, such as the Spanish `no`.
        return word not in SENTENCE_WORDS.get(self.language, ()) and _is_listed(word, self.language)

    def lower(self, text: str) -> str:
        """Return the text in lower case, at the same length."""
        return lower(text)

    def upper(self, text: str) -> str:
        """Return the text in capitals, at the same length."""
        return upper(text)

    def respell(self, cased: str) -> str:
        """Apply the language's own rules about capitals to a text that a model has cased."""
        if not self.titles:
            return cased
        names = regex.finditer(rf"(?<![\w.])(?i:{self.titles})\.?(?<=\.\p{{L}}*) (\p{{Ll}}\p{{L}}++)(?![.'’]\w)", cased)
        unlisted = (name for name in names if name[1] not in FOREIGN_WORDS and not self.owns_its_stop(name[1]))
        return apply_edits(cased, [Edit(name.start(1), name.start(1) + 1, upper(name[1][0])) for name in unlisted])


class _Dutch(Writing):
    def respell(self, cased: str) -> str:
        """`IJ` is one letter. The capital of `'s-Hertogenbosch` and `'t Is` goes to the whole word."""
        edits = []
        for match in _DUTCH_ARTICLE.finditer(cased):
            article, gap, letter = match.groups()
            if gap == "-" or not article.islower():
                edits.append(Edit(match.start(), match.end(), article.lower() + gap + upper(letter)))
        return _DUTCH_IJ.sub("IJ", super().respell(apply_edits(cased, edits)))


class _Spanish(Writing):
    def respell(self, cased: str) -> str:
        """The plural of an abbreviated name doubles its capitals, as in `EE. UU.` and `RR. HH.`."""
        return regex.sub(r"(?i)\b(\p{L})\1\. ?(\p{L})\2\.", lambda match: upper(match[0]), super().respell(cased))


class _German(Writing):
    def respell(self, cased: str) -> str:
        """In `„Wo?“, fragte sie.`, the last word is "she", and not the polite `Sie`."""
        return regex.sub(r"(?<=[“”«\"],? \p{Ll}+ )Sie(?=[.,])", "sie", super().respell(cased))


class _French(Writing):
    def respell(self, cased: str) -> str:
        """`M.` and `MM.` are titles unless they follow a number, and a name follows them."""
        titles = r"(?<![\w'’.-]|\d\s)(?i:(m{1,2}\.\s))(?!(?:le|la|les|de|du|des|et|d)\b)(\p{L})"
        return regex.sub(titles, lambda match: upper(match[0]), cased)


class _Turkish(Writing):
    """The capital of `i` is `İ`, and that of `ı` is `I`."""

    def lower(self, text: str) -> str:
        return lower(text.replace("İ", "i").replace("I", "ı"))

    def upper(self, text: str) -> str:
        return upper(text.replace("i", "İ").replace("ı", "I"))


_GERMAN = _German(
    "de",
    abbreviations="abs bzw ca dr evtl ggf inkl mio mrd nr prof sog st usw vgl",
    titles="dr|prof",
    has_ordinal_stops=True,
    before_ordinals="der die das dem den des am im vom zum zur beim ab bis seit",
    after_counts="das der die ich du er sie es wir ihr man aber dann da was wie wo wer warum ja nein mein meine wenn",
)
_WRITINGS = (
    _GERMAN,
    _Spanish("es", "?", "¿", "¡", "aprox art av dr dra ee hh núm pág rr sr sra sres ud uds uu", "sra?|srta|dra?"),
    _French("fr", " ?", abbreviations="apr art av cf dr env ex mm"),
    Writing(
        "it",
        abbreviations="art avv dott dott.ssa ecc es ing on pag prof prof.ssa sig sig.ra",
        titles=r"(?:dott|prof)(?:\.ssa)?|sig(?:\.ra)?|avv",
    ),
    _Dutch("nl", abbreviations="art bijv bv ca dhr dr enz evt ir mevr mr nr prof", titles="dhr|mevr"),
    Writing("pt", abbreviations="aprox art av dr dra ex prof sr sra sras srs", titles="sra?|dra?"),
    Writing("el", question_mark=";"),
    *(_Turkish(code, has_ordinal_stops=True) for code in ("tr", "az")),
    *(Writing(code, has_ordinal_stops=True) for code in "bs cs da et fi hr hu is lv nb nn no pl sk sl sr".split()),  # noqa: SIM905
)
_BY_LANGUAGE = {writing.language: writing for writing in _WRITINGS}


def writing_of(language: str | None) -> Writing:
    """Return the rules for a code such as `fr`."""
    return _BY_LANGUAGE.get(language or "") or Writing(language or "")
