"""The words of a transcript as the clean read sees them, each with the punctuation that is typed around it."""

import re
from dataclasses import dataclass

from .spoken_numbers import NUMBER_WORD

NUMBER = re.compile(rf"\d|{NUMBER_WORD}")
_TOKEN = re.compile(
    r"""(?mx)
    (?<!\S) (?P<opening>^[-–—][ ]?["“]? | ["“‘(]?)
    (?P<word>[^\W_]+(?:['’-][^\W_]+)*+) (?P<dash>-{1,2}|[–—])? (?P<marks>[,.?!…]*+) (?P<closing>["”)]?) (?!\S)
    | \S+
    """
)
_TITLES = ("mr", "mrs", "ms", "miss", "dr", "doctor", "prof", "professor", "mister", "madam")


@dataclass(eq=False)
class Token:
    """A word in lower case. It is empty for what is no plain word, which is never removed.

    Attributes:
        start: Where the word starts, after any `opening` quotation mark, bracket or dialogue dash.
        end: Where its `marks` end, before any `closing` quotation mark or bracket.
        is_broken_off: Whether it ends in a dash.
        opens_clause: Whether it starts its turn or line, or follows punctuation.
        has_meant_capital: Whether it has a capital that neither its place nor a text in capitals explains.
    """

    start: int
    end: int
    word: str = ""
    opening: str = ""
    marks: str = ""
    closing: str = ""
    is_broken_off: bool = False
    is_dash: bool = False
    is_number: bool = False
    opens_clause: bool = False
    has_meant_capital: bool = False
    follows_title: bool = False
    follows_filler: bool = False

    @property
    def outer_start(self) -> int:
        return self.start - len(self.opening)

    @property
    def outer_end(self) -> int:
        return self.end + len(self.closing)


def read_tokens(text: str, lowered: str, start: int, end: int) -> list[Token]:
    """Read one turn. `lowered` is `text` in lower case, with bars over all that must not change."""
    tokens: list[Token] = []
    for match in _TOKEN.finditer(lowered, start, end):
        if not match["word"]:
            tokens.append(
                Token(*match.span(), is_dash=match[0] in ("-", "--", "–", "—"), is_number=match[0][-1].isdigit())
            )
            continue
        word = match["word"].replace("’", "'")
        token = Token(match.start("word"), match.end("marks"), word, match["opening"], match["marks"], match["closing"])
        token.is_broken_off, token.is_number = bool(match["dash"]), bool(NUMBER.match(word))
        before = tokens[-1] if tokens else None
        token.follows_title = bool(before and before.word in _TITLES and before.marks in ("", "."))
        opens_line = before is None or not before.word or bool(token.opening) or "\n" in text[before.end : token.start]
        opens_sentence = opens_line or (bool(before and before.marks.strip(",")) and not token.follows_title)
        token.opens_clause = opens_sentence or bool(before and before.marks)
        typed, around = text[token.start : match.end("word")], text[max(token.start - 20, 0) : token.end + 20]
        if not (typed.islower() or around.isupper() or (around.istitle() and len(around.split()) > 3)):
            token.has_meant_capital = not opens_sentence or (len(typed) > 1 and typed.isupper())
        tokens.append(token)
    return tokens
