"""Dictated punctuation: `dear anna comma new line thanks` gives `dear anna,` and then `Thanks` on a new line.

The same words are also ordinary nouns, as in `the trial period ended`. So each is judged by the words beside it and,
where those leave it open, by whether the punctuator would put a mark in its place.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ...models.letter_case import upper
from ...text.edits import Edit, Passage
from ...text.marks import FULL_STOP, NO_MARK
from ...text.protected import without_protected
from ...text.rewording import MarkProbabilities, Rewording, space_after, space_before
from .fillers import FILLER_WORD
from .numbers.utterance import word_set


class _Joins(Enum):
    """The side on which a sign stands against its word."""

    LEFT = auto()
    RIGHT = auto()
    BOTH = auto()


class _Command(NamedTuple):
    spoken: str
    written: str
    joins: _Joins = _Joins.LEFT


_BRACKET, _SQUARE = r"(?:round )?(?:brackets?|paren(?:s|thes[ie]s)?)", "square brackets?"
_PERIOD = _Command("period", ".")
_CLOSE_QUOTE = _Command("(?:close|end)(?: of)? quot(?:es?|ation(?: marks?)?)|un-?quote", '"')
_COMMANDS = (
    _Command("comma", ","),
    _PERIOD,
    _Command("full[ -]?stop", "."),
    _Command("question mark", "?"),
    _Command("exclamation (?:mark|point)", "!"),
    _Command("semi[ -]?colon", ";"),
    _Command("colon", ":"),
    _Command("(?:open|begin|start) quot(?:es?|ation(?: marks?)?)", '"', _Joins.RIGHT),
    _CLOSE_QUOTE,
    _Command("quote", '"', _Joins.RIGHT),
    _Command(f"(?:open|left) {_SQUARE}", "[", _Joins.RIGHT),
    _Command(f"(?:close|right) {_SQUARE}", "]"),
    _Command(f"(?:open|left) {_BRACKET}", "(", _Joins.RIGHT),
    _Command(f"(?:close|right) {_BRACKET}", ")"),
    _Command("new ?line", "\n", _Joins.BOTH),
    _Command("new paragraph", "\n\n", _Joins.BOTH),
)
# Any space in a command may be the end of a line or a cue.
_SPOKEN = "|".join(f"({command.spoken})" for command in _COMMANDS).replace(" ", r"\s")
_COMMAND = re.compile(rf"(?<![\w'’-])(?:{_SPOKEN})(?![\w'’-])")
_TYPED_MARKS = ",.?!;:"
_WORD = re.compile(r"[\w'’%-]+|[^\w\s]")
_REACH = 120  # In characters.
_NEAR, _LONGEST_QUOTATION = 500, 600

# No sentence or clause ends with one of these, so the command word after it is a noun.
_DETERMINERS = word_set("a an the my your our their its every each any per whose no another either neither")
# These may end a clause, or stand before a noun.
_WEAK_DETERMINERS = word_set("this that his her some which what one")
_BEFORE_NOUN = {
    ".": word_set(
        """
        trial grace time reporting waiting cooling notice probationary accounting billing transition recovery holding
        incubation gestation orbital menstrual same long short brief longer shorter extended entire whole given certain
        prior previous current comparable corresponding early late later earlier modern medieval colonial classical war
        post-war postwar interwar glacial year month week day hour minute quarter comment review study peak rest
        difficult critical limited fixed specified relevant following initial final historical roman victorian edo
        cretaceous jurassic triassic ago prolonged sustained lengthy forecast holiday christmas lunch free
        """
    ),
    ",": word_set("oxford serial inverted trailing decimal missing extra"),
    ":": word_set("sigmoid ascending descending transverse distal proximal irritable human"),
    "?": word_set("big huge real major large"),
    "\n": word_set("whole brand entire entirely completely exciting"),
}
_AFTER_NOUN = {
    ".": word_set("of from between ended ending ends began begins during costume costumes drama dramas piece pain"),
    ",": word_set("separated delimited splice splices"),
    ":": word_set("cancer cancers polyps surgery cleanse carcinoma"),
    "?": word_set("over hangs hanging"),
    "\n": word_set("of character characters"),
}
_OPEN_NOUN_PHRASE = word_set("a an the this that each any")
_ADJECTIVE_ENDING = re.compile(r"(?:able|ary|al|ian|ic|ive|ous|ing|ed|ant|ent)$")
_OPEN_DURATION = re.compile(r"\b(?:during|throughout|over|for an?|within|after an?) (?:\S+ ){0,3}\S+$")
# The least log odds at which `period` is a command: near other commands, and else at a short text's end or anywhere.
_AMONG_COMMANDS, _ALONE_AT_END, _ALONE_WITHIN = -2.0, 0.5, 2.0
_ALSO_IN_NAMES = (":", "\n")  # As in `New Line Cinema`.
# The least probability of a mark at which another word is a command: one of those on its own, or a likely noun.
_ALONE, _BESIDE_NOUN_CUE = 0.2, 0.9


class _Mention(NamedTuple):
    """A command's words, with the words and punctuation marks before and after them in the same turn."""

    command: _Command
    start: int
    end: int
    before: str
    after: str
    precedes_mark: bool

    @property
    def is_at_end(self) -> bool:
        """Whether nothing follows it but punctuation or another command."""
        return not self.after.strip(_TYPED_MARKS + " \r\n")


def _noun_cues(mention: _Mention) -> tuple[bool, bool]:
    """Whether the word before it and the word after it suggest a noun, as in `trial period` and `colon cancer`."""
    last = "".join(_WORD.findall(mention.before)[-1:])
    before, after = (own.get(mention.command.written, frozenset()) for own in (_BEFORE_NOUN, _AFTER_NOUN))
    return last.split("-")[-1] in before or last in before, not after.isdisjoint(_WORD.findall(mention.after)[:1])


def _log_odds(probability: float) -> float:
    probability = min(max(probability, 0.001), 0.999)
    return math.log(probability / (1 - probability))


def _period_odds(mention: _Mention, probabilities: MarkProbabilities) -> float:
    """Return the log odds that `period` is a command. The weights are a logistic regression's, on training text."""
    words = [word for word in _WORD.findall(mention.before) if not FILLER_WORD.fullmatch(word)] or [""]
    has_cue_before, has_cue_after = _noun_cues(mention._replace(before=words[-1]))
    odds = 6.06 - 2.29 * (has_cue_before or words[-1] in _WEAK_DETERMINERS) - 0.89 * has_cue_after
    if not _OPEN_NOUN_PHRASE.isdisjoint(words[-4:-1]):
        odds -= 0.81 + 1.05 * bool(_ADJECTIVE_ENDING.search(words[-1]))
    odds -= 1.89 * bool(_OPEN_DURATION.search(" ".join(words[-6:])))
    # The punctuator sets the word off with a comma where the clause before it is whole, as in `we won, period`.
    odds += 0.82 * _log_odds(1 - probabilities(" ".join(words), f"period {mention.after}")[NO_MARK])
    if mention.is_at_end:
        return odds + 1.17
    return odds + 0.64 * _log_odds(probabilities(" ".join(words), mention.after)[FULL_STOP:].sum())


def _is_command(mention: _Mention, probabilities: MarkProbabilities, among_commands: bool) -> bool:
    last = "".join(_WORD.findall(mention.before)[-1:])
    if mention.command.joins is _Joins.RIGHT:
        return last not in _DETERMINERS or mention.command.spoken != "quote"
    if last in _DETERMINERS:
        return False
    is_suspect = any(_noun_cues(mention))
    if not last[-1:].isalnum():  # It opens the text, or follows punctuation.
        may_open_text = mention.command.written == "\n\n" or (mention.command.joins is _Joins.BOTH and among_commands)
        return not is_suspect and bool(last or may_open_text)
    if mention.command is _PERIOD:
        if mention.precedes_mark and is_suspect:  # As in `the grace period comma`.
            return False
        # Whoever dictates a long sentence is likely to say some other command too.
        ends_short_text = mention.is_at_end and len(mention.before) < _REACH
        least = _AMONG_COMMANDS if among_commands else _ALONE_AT_END if ends_short_text else _ALONE_WITHIN
        return _period_odds(mention, probabilities) >= least
    is_suspect |= last in _WEAK_DETERMINERS and not among_commands
    is_plain = among_commands or mention.command.written not in _ALSO_IN_NAMES
    if mention.is_at_end or (is_plain and not is_suspect):
        return among_commands or not is_suspect
    probability = 1 - probabilities(mention.before, mention.after)[NO_MARK]
    return probability >= (_BESIDE_NOUN_CUE if is_suspect else _ALONE)


def _commands(mentions: Sequence[_Mention], probabilities: MarkProbabilities) -> list[_Mention]:
    """Return the mentions that are commands. One that is plainly so shows that its neighbours are dictated too."""
    plain = [own.start for own in mentions if _is_command(own, probabilities, among_commands=False)]
    commands = []
    for mention in mentions:
        near = plain[bisect_left(plain, mention.start - _NEAR) : bisect_right(plain, mention.start + _NEAR)]
        if mention.start in near or (near and _is_command(mention, probabilities, among_commands=True)):
            commands.append(mention)
    return commands


def _command_of(match: re.Match[str]) -> _Command:
    return _COMMANDS[int(match.lastindex or 0) - 1]


def _mentions(lowered: str, turns: Sequence[int]) -> Iterator[_Mention]:
    """The text around each is given without other commands' words, which the punctuator would take for speech."""
    matches = list(_COMMAND.finditer(lowered))
    for number, match in enumerate(matches):
        command = _command_of(match)
        if match[0] == "quote":  # It opens a quotation only if one is closed further on.
            near = [
                own[0] for own in matches[number + 1 : number + 12] if own.start() < match.end() + _LONGEST_QUOTATION
            ]
            closing = next((own for own in near if "quot" in own), "")
            is_idiom = lowered[match.end() : match.end() + _REACH].lstrip(" ,-").startswith(closing)
            if is_idiom or not re.fullmatch(_CLOSE_QUOTE.spoken, closing):
                continue
        if match[0] == "unquote" and lowered[max(match.start() - _REACH, 0) : match.start()].rstrip(" ,-").endswith(
            "quote"
        ):
            continue
        turn = bisect_right(turns, match.start())
        low = max(match.start() - _REACH, turns[turn - 1] if turn else 0)
        high = min(match.end() + _REACH, turns[turn] if turn < len(turns) else len(lowered))
        before, after = lowered[low : match.start()], lowered[match.end() : high]
        following = _COMMAND.match(after.lstrip())  # As in `period new paragraph`.
        precedes_mark = following is not None and _command_of(following).written in _TYPED_MARKS
        yield _Mention(command, *match.span(), before, "" if following else _COMMAND.sub("", after), precedes_mark)


def _groups(text: str, mentions: Sequence[_Mention]) -> Iterator[list[_Mention]]:
    """Give commands that follow each other together. A recogniser's own punctuation may stand between them."""
    group: list[_Mention] = []
    for mention in mentions:
        if group and text[group[-1].end : mention.start].strip(_TYPED_MARKS + " \r\n"):
            yield group
            group = []
        group.append(mention)
    if group:
        yield group


def _group_edits(text: str, group: Sequence[_Mention], has_lines: bool) -> Iterator[Edit]:
    """Give the edits for commands in a row. What joins the word before is inserted there, so it keeps that time."""
    signs = {side: "".join(own.command.written for own in group if own.command.joins is side) for side in _Joins}
    closing, opening, line_break = signs[_Joins.LEFT], signs[_Joins.RIGHT], signs[_Joins.BOTH][:2]
    closing = re.sub(r"([,.?!;:])\1+", r"\1", closing)
    word_end, end = space_before(text, group[0].start), group[-1].end
    typed_start = len(text[max(word_end - 3, 0) : word_end].rstrip(_TYPED_MARKS)) + max(word_end - 3, 0)
    while text[end : end + 1] and text[end] in _TYPED_MARKS and (closing.strip('")]') or not closing):
        end += 1
    if line_break == "\n\n" and word_end and text[word_end - 1].isalnum() and not closing:
        closing = "."
    if closing:
        yield Edit(typed_start if closing[0] in _TYPED_MARKS else word_end, word_end, closing)
    following = space_after(text, end)
    if line_break and has_lines:
        yield Edit(word_end, following, line_break)
    elif opening or not word_end:
        yield Edit(group[0].start, following, "")
    else:
        yield Edit(word_end, end, "")
    first = text[following : following + 1]
    if opening or line_break:
        yield Edit(following, following + len(first), opening + (upper(first) if line_break else first))


def command_edits(passage: Passage, probabilities: MarkProbabilities) -> Rewording:
    """Return the edits that obey a text's commands. A timed text keeps its own lines, which belong to its cues."""
    text, edits, settled = passage.text, list[Edit](), []
    mentions = _commands(list(_mentions(without_protected(text), passage.turns)), probabilities)
    for group in _groups(text, mentions):
        own = list(_group_edits(text, group, has_lines=not passage.times))
        if edits and own[0].start < edits[-1].end:  # Only one letter stands between two commands.
            edits[-1] = Edit(edits[-1].start, own[0].start, edits[-1].text[:-1])
        edits += own
        if any(mention.command.joins is _Joins.BOTH for mention in group):
            settled.append(own[-1])
    return Rewording(edits, settled)
