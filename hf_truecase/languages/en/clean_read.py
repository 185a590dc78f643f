"""A clean read of speech: no fillers, stutters, repeats or broken-off words. What may be meant stays."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ...text.edits import Edit, Passage
from ...text.protected import without_protected
from ..lexicon import Lexicon
from .numbers.utterance import word_set
from .spoken_numbers import NUMBER_WORD

# A word, a dash that breaks it off, and the marks after it.
_TOKEN = re.compile(r"(?<!\S)([^\W_]+(?:['’-][^\W_]+)*+)(-{1,2}|[–—])?([,.?!…]*+)(?!\S)|\S+")
_FILLER = re.compile(r"u+m+|u+h+m*|e+r+m+|er|a+h+|h+m+|m{2,}")
# With a neighbour, a filler is an answer or a cry.
_MEANT_PAIRS = {("uh", "huh"), ("uh", "oh"), ("uh", "uh"), ("mm", "hmm"), ("mm", "hm"), ("um", "hum"), ("ah", "ha")}
_NUMBER = re.compile(rf"\d|{NUMBER_WORD}")
_STUTTER = re.compile(r"((?:[a-z]{1,3}-)+)([a-z]+(?:['’][a-z]+)?)")
_ONSETS = word_set("th wh sh ch")
# No sentence has one of these twice in a row.
_NEVER_TWICE = word_set(
    """
    i the a an and but or if because we they he she our my your their its from of than when where which who these those
    i'm i've i'll i'd we're we've we'll we'd they're they've you're you've he's she's it's that's there's what's let's
    """
)
# These can be, as in `I told you you were late`, but not where a clause starts.
_NOT_TWICE_AT_START = word_set("you it this to in on for at with by as about what how there is are was were have so")
_CLAUSE_OPENERS = word_set("and but so because if when that think mean know well then or")
_SUSPENDING = word_set("and or to nor")  # As in `short- and long-term`.
_NEGATIONS = word_set("no not never non un")
_LONGEST_REPEAT = 4


@dataclass
class _Token:
    """`word` is empty for what is no plain word, which is never removed and parts the words around it."""

    start: int
    end: int
    word: str
    is_broken_off: bool
    marks: str
    follows_filler: bool = False


def _tokens(lowered: str, start: int, end: int) -> list[_Token]:
    tokens = []
    for match in _TOKEN.finditer(lowered, start, end):
        word = (match[1] or "").replace("’", "'")
        tokens.append(_Token(match.start(), match.end(), word, bool(match[2]), match[3] or ""))
    return tokens


def _is_filler(text: str, before: _Token | None, token: _Token, after: _Token | None) -> bool:
    if not _FILLER.fullmatch(token.word):
        return False
    typed = text[token.start : token.start + len(token.word)]
    if typed.isupper() and not text[max(token.start - 20, 0) : token.end + 20].isupper():  # `the ER`
        return False
    if before and not before.marks:
        is_unit = token.word in ("mm", "ah", "hm") and _NUMBER.match(before.word)
        if is_unit or (token.word == "er" and before.word in ("the", "an")):
            return False
    if after and not token.marks and (token.word, after.word) in _MEANT_PAIRS and token.word != after.word:
        return False
    return not (before and not before.marks and (before.word, token.word) in _MEANT_PAIRS and before.word != token.word)


def _is_fragment(token: _Token, after: _Token | None, lexicon: Lexicon) -> bool:
    """A word that is broken off goes if it is started again, or if it is no whole word."""
    if after is None or not after.word or _NUMBER.match(token.word):
        return False
    is_restarted = after.word.startswith(token.word)
    if not token.is_broken_off:
        return is_restarted and token.word in _ONSETS and not token.marks
    if after.word in _SUSPENDING or token.marks or (token.word in _NEGATIONS and after.word != token.word):
        return is_restarted and token.word not in _NEGATIONS
    return is_restarted or (len(token.word) < 3 and token.word != "i") or not lexicon.is_known(token.word)


def _is_repeat(kept: Sequence[_Token], upcoming: Sequence[_Token]) -> bool:
    """Whether `upcoming` only says the last of `kept` again."""
    first = kept[-len(upcoming) :]
    words = [token.word for token in upcoming]
    if [token.word for token in first] != words or not all(words):
        return False
    if any(token.marks.strip(",") for token in first) or any(map(_NUMBER.match, words)):
        return False
    before = kept[-len(upcoming) - 1] if len(kept) > len(upcoming) else None
    starts_clause = before is None or bool(before.marks) or before.word in _CLAUSE_OPENERS
    if len(words) > 1:
        # As in `on and on and on`.
        is_chain = (before is not None and before.word == words[-1]) or words[1:] in (["and"], ["or"])
        return not is_chain and (words[0] in _NEVER_TWICE or words[0] in _NOT_TWICE_AT_START or words[0] == "that")
    if words[0] in _NOT_TWICE_AT_START:
        return upcoming[0].follows_filler or (starts_clause and not (words[0] == "so" and before))
    return words[0] in _NEVER_TWICE


def _disfluent(text: str, tokens: Sequence[_Token], lexicon: Lexicon) -> list[_Token]:
    """The tokens of one turn that go."""
    removed, spoken = [], list[_Token]()
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        if not _is_filler(text, before, token, after):
            spoken.append(token)
            continue
        removed.append(token)
        if after:
            after.follows_filler = True
    whole = []
    for token, after in zip(spoken, [*spoken[1:], None], strict=False):
        if token.word and _is_fragment(token, after, lexicon):
            removed.append(token)
        else:
            whole.append(token)
    kept: list[_Token] = []
    for index, token in enumerate(whole):
        for length in range(_LONGEST_REPEAT, 0, -1):
            upcoming = whole[index : index + length]
            if len(kept) >= length == len(upcoming) and kept[-length].word == token.word and _is_repeat(kept, upcoming):
                removed += kept[-length:]
                del kept[-length:]
                break
        kept.append(token)
    return removed


def _removal(text: str, before: _Token | None, run: Sequence[_Token], after: _Token | None) -> list[Edit]:
    """Takes out tokens in a row with one of the gaps beside them, and with the marks that were only theirs."""
    start, end = run[0].start, run[-1].end
    if before is None:
        return [Edit(start, after.start if after else end, "")]
    word_end, closing = before.end - len(before.marks), run[-1].marks.lstrip(",")
    if before.word and closing not in ("", "...", "…") and before.marks in ("", ","):  # The sentence still ends here.
        return [Edit(word_end, before.end, closing), Edit(before.end, end, "")]
    if after is None or text.count("\n", end, after.start) > text.count("\n", before.end, start):
        return [Edit(before.end, end, "")]
    if before.marks == run[-1].marks == "," and _is_within_phrase(before):
        return [Edit(word_end, before.end, ""), Edit(start, after.start, "")]
    return [Edit(start, after.start, "")]


def _is_within_phrase(before: _Token) -> bool:
    """Whether a comma after it can only have been a filler's."""
    return (
        before.word in _NEVER_TWICE or before.word in _NOT_TWICE_AT_START - {"so", "you", "it"} or before.word == "that"
    )


def _stutter(token: _Token) -> Edit | None:
    """The start of `th-the` or `b-b-but`. One letter alone may be a word's own, as in `t-test`."""
    match = _STUTTER.fullmatch(token.word)
    if not match:
        return None
    starts = match[1].split("-")[:-1]
    is_sure = len(starts) > 1 or starts[0] in (*_ONSETS, "i") or (len(starts[0]) == 1 and match[2] in _NEVER_TWICE)
    if is_sure and all(map(match[2].startswith, starts)) and (len(match[2]) > len(starts[0]) or match[2] == "i"):
        return Edit(token.start, token.start + len(match[1]), "")
    return None


def disfluencies(passage: Passage, lexicon: Lexicon) -> Iterator[Edit]:
    """The edits that take them out. Nothing is a repeat of what another speaker or paragraph said."""
    text = passage.text
    lowered = without_protected(text)
    paragraphs = [match.end() for match in re.finditer(r"\n[^\S\n]*\n", text)]
    for start, end in pairwise(sorted({0, *passage.turns, *paragraphs, len(text)})):
        tokens = _tokens(lowered, start, end)
        removed = {token.start for token in _disfluent(text, tokens, lexicon)}
        before, run = None, list[_Token]()
        for token in tokens:
            if token.start in removed:
                run.append(token)
                continue
            if run:
                yield from _removal(text, before, run, token)
            stutter = _stutter(token)
            if stutter:
                yield stutter
            before, run = token, []
        if run:
            yield from _removal(text, before, run, None)
