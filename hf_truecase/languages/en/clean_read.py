"""A clean read of speech: no fillers, stutters, repeats or broken-off words. What may be meant stays."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ...models.letter_case import upper
from ...text.edits import Edit, Passage
from ...text.marks import COMMA, FULL_STOP
from ...text.rewording import MarkProbabilities
from ..lexicon import Lexicon
from .english_lines import english_only
from .fillers import is_filler, is_whole_answer
from .numbers.utterance import word_set
from .spoken_tokens import NUMBER, Token, read_tokens

_STUTTER = re.compile(r"((?:[a-z']{1,7}-)+)([a-z]+(?:'[a-z]+)?)")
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
# After one of these, a main clause is still to come, which may repeat its words: `if you go you go alone`.
_SUBORDINATORS = word_set("if when once whenever whatever wherever whoever what unless since while as")
_SUBJECTS = word_set("i we you he she it they there i'm we're you're they're it's he's she's")
_LINKS = word_set("of to on upon after by within for with and or")  # As in `a friend of a friend of mine`.
_BEFORE_NUMERALS = word_set("war part phase type chapter volume act stage class level grade title henry elizabeth")
_OPENING_WORDS = word_set("well so yes yeah no okay ok now oh however actually anyway also first finally look right")
_AFTER_COMMAS = word_set("but so which because although though and or")
_SUSPENDING = word_set("and or to nor")  # As in `short- and long-term`.
_NEGATIONS = word_set("no not never non un")
_INTENSIFIED = word_set("more less again over on better worse bigger faster further")  # `and more and more`
_TWO_LETTER_WORDS = word_set("am an as at be by do go he if in is it me my no of on or so to up us we")
_LONGEST_REPEAT, _CLAUSE_WORDS = 4, 8


def _is_fragment(token: Token, after: Token | None, lexicon: Lexicon) -> bool:
    """A word that is broken off is removed if it is started again, or if it is no whole word."""
    if after is None or not after.word or NUMBER.match(token.word) or token.has_meant_capital:
        return False
    is_restarted = after.word.startswith(token.word)
    if not token.is_broken_off:
        return is_restarted and token.word in _ONSETS and not token.marks
    if after.word in _SUSPENDING or token.marks or (token.word in _NEGATIONS and after.word != token.word):
        return is_restarted and token.word not in _NEGATIONS
    is_whole_word = token.word == "i" or token.word in _TWO_LETTER_WORDS
    return is_restarted or not (is_whole_word or (len(token.word) > 2 and lexicon.is_known(token.word)))


def _is_meant_letter(kept: Sequence[Token], after: Token | None) -> bool:
    """Whether a doubled `a` or `i` is spelled: `a a r o n`, `two a a batteries` or `world war i i`."""
    before = kept[-2] if len(kept) > 1 and not kept[-2].marks else None
    if after is None or (kept[-1].word == "a" and after.has_meant_capital and len(after.word) > 3):
        return True
    if any(token and len(token.word) == 1 and token.word not in "ai" for token in (before, after)):
        return True
    return bool(before and (NUMBER.match(before.word) or before.word in _BEFORE_NUMERALS))


@dataclass
class _Turn:
    """The tokens of one speaker's turn in `text`."""

    text: str
    tokens: list[Token]
    lexicon: Lexicon
    probabilities: MarkProbabilities

    def _ends_clause(self, kept: Sequence[Token], length: int) -> bool:
        """Whether the punctuator ends a clause after the last of `kept`. It also puts commas between stumbles."""
        before = " ".join(token.word for token in kept[-2 * _CLAUSE_WORDS :])
        marks = self.probabilities(before, self.text[kept[-1].end : kept[-1].end + 200])
        clause = [token.word for token in kept[-_CLAUSE_WORDS:-length]]
        awaits_main_clause = kept[-length].word in _SUBJECTS and not _SUBORDINATORS.isdisjoint(clause)
        return marks[COMMA if awaits_main_clause else FULL_STOP :].sum() > 0.5

    def _is_repeat(self, kept: Sequence[Token], upcoming: Sequence[Token], after: Token | None) -> bool:
        """Whether `upcoming` only says the last of `kept` again."""
        first = kept[-len(upcoming) :]
        words = [token.word for token in upcoming]
        if [token.word for token in first] != words or not all(words) or any(map(NUMBER.match, words)):
            return False
        # A typed comma shows that a repeat is meant, unless it only sets off a filler.
        marks = "".join(token.marks for token in first)
        if (marks and not (marks == first[-1].marks == "," and upcoming[0].follows_filler)) or upcoming[0].opening:
            return False
        if upcoming[0].has_meant_capital and words[0] != "i" and not words[0].startswith("i'"):
            return False
        before = kept[-len(upcoming) - 1] if len(kept) > len(upcoming) else None
        if len(words) > 1:
            is_chain = (before is not None and before.word == words[-1]) or words[1:] in (["and"], ["or"])
            is_chain |= words[0] in ("a", "an", "the") and words[-1] in _LINKS
            is_chain |= words[0] == "and" and words[-1] in _INTENSIFIED
            is_whole_answer = after is None or upcoming[-1].marks.strip(",")
            may_restart = words[0] in _NEVER_TWICE or words[0] in _NOT_TWICE_AT_START or words[0] == "that"
            return may_restart and not (is_chain or is_whole_answer or self._ends_clause(kept, len(words)))
        if len(words[0]) == 1 and _is_meant_letter(kept, after):
            return False
        if words[0] in _NOT_TWICE_AT_START:
            starts_clause = before is None or bool(before.marks) or before.word in _CLAUSE_OPENERS
            return upcoming[0].follows_filler or (starts_clause and not (words[0] == "so" and before))
        return words[0] in _NEVER_TWICE

    def _without_fillers(self) -> list[Token]:
        spoken = []
        for index, token in enumerate(self.tokens):
            if not is_filler(self.tokens, index) or is_whole_answer(self.tokens, index):
                spoken.append(token)
            elif index + 1 < len(self.tokens):
                self.tokens[index + 1].follows_filler = True
        return spoken

    def kept(self) -> list[Token]:
        """Return the tokens that stay."""
        spoken, whole = self._without_fillers(), []
        for token, after in zip(spoken, [*spoken[1:], None], strict=False):
            if not (token.word and _is_fragment(token, after, self.lexicon)):
                whole.append(token)
        kept: list[Token] = []
        for index, token in enumerate(whole):
            for length in range(min(_LONGEST_REPEAT, len(kept), len(whole) - index), 0, -1):
                after = whole[index + length] if index + length < len(whole) else None
                if kept[-length].word == token.word and self._is_repeat(kept, whole[index : index + length], after):
                    del kept[-length:]
                    break
            kept.append(token)
        return kept


def _keeps_one_comma(before: Token, after: Token) -> bool:
    """Whether a comma belongs between two words without their filler, as in `Well, um, I` and not `I bought, um, a`."""
    if before.word in _OPENING_WORDS and before.opens_clause:
        return True
    if before.word in _NEVER_TWICE or before.word in _NOT_TWICE_AT_START - {"so", "you", "it"} or before.word == "that":
        return False
    return before.opens_clause or after.word in _AFTER_COMMAS or after.word in _SUBJECTS


def _removal(text: str, before: Token | None, run: Sequence[Token], after: Token | None) -> list[Edit]:
    """Take out tokens in a row with one of the gaps beside them, and with the punctuation that was only theirs."""
    start, end = run[0].start, run[-1].end
    is_alone_on_line = after is None or "\n" in text[end : after.outer_start]
    if run[0].opening and not is_alone_on_line and not run[-1].closing:  # The quotation mark or dash stays.
        return [_up_to_next_word(text, run, after)]
    start, end = run[0].outer_start, end + len(run[-1].closing) * bool(run[0].opening)
    if before is None:
        return [_up_to_next_word(text, run, after)._replace(start=start) if after else Edit(start, end, "")]
    word_end, closing = before.end - len(before.marks), run[-1].marks.lstrip(",")
    if before.word and closing not in ("", "...", "…") and before.marks in ("", ","):  # The sentence still ends here.
        return [Edit(word_end, before.end, closing), Edit(before.outer_end, end, "")]
    if after is None or run[-1].closing or text.count("\n", end, after.start) > text.count("\n", before.end, start):
        return [Edit(before.outer_end, end, "")]
    removal = _up_to_next_word(text, run, after)._replace(start=start)
    if before.marks == run[-1].marks == "," and not _keeps_one_comma(before, after):
        return [Edit(word_end, before.end, ""), removal]
    if before.is_dash and after.is_dash:  # `we — um — left`
        return [Edit(before.start, after.end + 1, "")]
    return [removal]


def _up_to_next_word(text: str, run: Sequence[Token], after: Token | None) -> Edit:
    """The word after a removed one that opened a sentence with a capital takes that capital."""
    if after is None:
        return Edit(run[0].start, run[-1].end, "")
    has_capital = text[run[0].start].isupper() and run[0].opens_clause and not run[0].word.startswith("i")
    if has_capital and after.word and not after.opening and text[after.start].islower() and not _stutter(after):
        return Edit(run[0].start, after.start + 1, upper(text[after.start]))
    return Edit(run[0].start, after.outer_start, "")


def _stutter(token: Token) -> Edit | None:
    """Find the start of `th-the`, `b-b-but` or `my-my-my`. One letter alone may be a word's own, as in `t-test`."""
    match = _STUTTER.fullmatch(token.word)
    if not match:
        return None
    starts, word = match[1].split("-")[:-1], match[2]
    if all(start == word for start in starts):
        is_stutter = word in _NEVER_TWICE - {"a"} or word in _NOT_TWICE_AT_START - {"so"}
    else:
        is_sure = len(starts) > 1 or starts[0] in (*_ONSETS, "i") or (len(starts[0]) == 1 and word in _NEVER_TWICE)
        is_stutter = is_sure and all(word.startswith(start) and len(start) < 4 for start in starts)
    return Edit(token.start, token.start + len(match[1]), "") if is_stutter else None


def _lone_dialogue_dash(text: str, tokens: Sequence[Token], kept: Sequence[Token]) -> Token | None:
    """Return the dash of a dialogue of two lines, if the other line has been removed."""
    dashed = [token for token in tokens if token.opening.strip() in ("-", "–", "—")]
    remaining = [token for token in dashed if _line_has_words(text, token, kept)] if len(dashed) == 2 else []
    return remaining[0] if len(remaining) == 1 and dashed[0] is tokens[0] and remaining[0] in kept else None


def _line_has_words(text: str, first: Token, kept: Sequence[Token]) -> bool:
    following = next((token for token in kept if token.start >= first.start), None)
    return following is not None and "\n" not in text[first.start : following.start]


def _turn_edits(turn: _Turn) -> Iterator[Edit]:
    kept = turn.kept()
    starts = {token.start for token in kept}
    lone_dash = _lone_dialogue_dash(turn.text, turn.tokens, kept)
    before, run = None, list[Token]()
    for token in turn.tokens:
        if token.start not in starts:
            run.append(token)
            continue
        if run:
            yield from _removal(turn.text, before, run, token)
        if token is lone_dash:
            yield Edit(token.outer_start, token.start, "")
        if stutter := _stutter(token):
            yield stutter
        before, run = token, []
    if run:
        yield from _removal(turn.text, before, run, None)


def disfluencies(passage: Passage, lexicon: Lexicon, probabilities: MarkProbabilities) -> Iterator[Edit]:
    """Give the edits that take them out. Nothing is a repeat of what another speaker or paragraph said."""
    text, position = passage.text, 0
    lowered = english_only(text, lexicon)
    paragraphs = [match.end() for match in re.finditer(r"\n[^\S\n]*\n", text)]
    for start, end in pairwise(sorted({0, *passage.turns, *paragraphs, len(text)})):
        for edit in _turn_edits(_Turn(text, read_tokens(text, lowered, start, end), lexicon, probabilities)):
            if edit.start >= position:  # Two removals may both want the dash between them.
                position = edit.end
                yield edit
