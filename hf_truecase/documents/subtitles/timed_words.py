"""The words of a timed text, each with its time and its speaker, and the sentences that they make."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...languages.breaks import break_cost, is_abbreviation
from ...languages.codes import ENGLISH
from ...languages.detection import detect_language
from ...models.words import Span
from ...text.edits import Timed
from ...text.marks import FULL_STOP, mark_of
from ..blocks import Text

# A sound in brackets is one word, and so is a word with the dash that opens it, or with French spaced marks.
_WORD = re.compile(r"\[[^\[\]]{0,80}\](?!\S)|(?:(?:-|>>+|♪|«)[^\S\r\n]+)?\S+(?:[^\S\r\n][?!:;»]+[.,]?(?!\S))*")
_UNTIMED = re.compile(r"(?<!\S)\S(?:[^\n]*\S)?")
_OPENS_TURN = re.compile(r"-|>>")
_SPOKEN_CHARACTERS = 15  # In a second, for words whose times are not known.


class TimedWord(NamedTuple):
    """`start` is its offset in the text, and `segment` the index of the cue or the like that holds it.

    `break_cost` says how badly a line or a cue would start with it, and `follows_abbreviation` that a full stop
    before it ends no sentence.
    """

    text: str
    start: int
    begins: float
    ends: float
    turn: int
    speaker: str | None
    segment: int
    opens_line: bool
    break_cost: int
    follows_abbreviation: bool


def _speakers(whole: Text) -> tuple[list[int], list[str | None]]:
    """Where each speaker starts, and the name. A bare number or letter is given a word before it."""
    starts, names = [0], list[str | None]([None])
    for segment, start in zip(whole.segments, whole.starts, strict=False):
        for offset, speaker in segment.speakers:
            if speaker is not None:
                name = " ".join(str(speaker).split())
                starts.append(start + offset)
                names.append(f"Speaker {name}" if name.isdecimal() or len(name) == 1 else name)
    return starts, names


def _moment(timed: Timed, offset: int) -> float:
    """Within what has times, a word's share of the time is its share of the letters."""
    length = max(timed.end - timed.start, 1)
    ends = timed.ends
    if ends <= timed.begins and length > 1 and not timed.is_spoken:  # Its end is not known.
        ends = timed.begins + length / _SPOKEN_CHARACTERS
    return timed.begins + min(max((offset - timed.start) / length, 0), 1) * (ends - timed.begins)


def _line_times(whole: Text, line: Span, earliest: float, latest: float) -> Timed:
    """For untimed words within one segment, which lie between those two moments. They keep close to their own."""
    start, end = line
    number = bisect_right(whole.starts, start) - 1
    segment, needed = whole.segments[number], (end - start) / _SPOKEN_CHARACTERS
    opens = not whole.text[whole.starts[number] : start].strip()
    closes = not whole.text[end : whole.starts[number + 1]].strip()
    begins, ends = segment.times or (math.inf, -math.inf)
    if opens and earliest <= begins < latest:
        earliest, opens = begins, False
    if closes and earliest < ends <= latest:
        latest, closes = ends, False
    if closes or latest == math.inf:
        latest = min(earliest + needed, latest)
    elif opens:
        earliest = max(earliest, latest - needed)
    return Timed(start, end, earliest, latest)


def _gap_times(whole: Text, before: Timed, after: Timed) -> Iterator[Timed]:
    """For the untimed words between two that have times."""
    lines = [line.span() for line in _UNTIMED.finditer(whole.text, before.end, after.start)]
    earliest, latest = before.ends, max(after.begins, before.ends)
    if len(lines) > 1 and (lines[-1][1] - lines[0][0]) / _SPOKEN_CHARACTERS > latest - earliest:
        yield Timed(lines[0][0], lines[-1][1], earliest, latest)
        return
    for line in lines:
        timed = _line_times(whole, line, earliest, latest)
        earliest = timed.ends
        yield timed


def _all_times(whole: Text, times: Sequence[Timed]) -> list[Timed]:
    """The times that the file gives, and others for the words between those."""
    filled = []
    for timed in times:  # Whisper's texts open with a space, which takes no time.
        text = whole.text[timed.start : timed.end]
        filled.append(timed._replace(start=min(timed.end - len(text.lstrip()), max(timed.end - 1, timed.start))))
    end = len(whole.text)
    for before, after in pairwise([Timed(0, 0, 0.0, 0.0), *times, Timed(end, end, math.inf, math.inf)]):
        filled += _gap_times(whole, before, after)
    return sorted(filled)


def timed_words(whole: Text, language: str | None = None) -> list[TimedWord]:
    """Return the words of a text, or none if it has no times. Without `language`, it is detected."""
    passage = whole.passage
    if not passage.times:
        return []
    times = _all_times(whole, passage.times)
    starts = [timed.start for timed in times]
    speaker_starts, speakers = _speakers(whole)
    words: list[TimedWord] = []
    position, language = 0, language or detect_language(whole.text) or ENGLISH
    for match in _WORD.finditer(whole.text):
        start, end = match.span()
        first, last = times[max(bisect_right(starts, start) - 1, 0)], times[max(bisect_right(starts, end - 1) - 1, 0)]
        begins = _moment(first, start)
        before = words[-2].text if len(words) > 1 else ""
        abbreviated = bool(words) and is_abbreviation(before, words[-1].text, match[0], language)
        cost = break_cost(words[-1].text, match[0], begins - words[-1].ends, language, abbreviated) if words else 0
        word = TimedWord(
            text=" ".join(match[0].split()),
            start=start,
            begins=begins,
            ends=_moment(last, end),
            turn=bisect_right(passage.turns, end - 1),
            speaker=speakers[bisect_right(speaker_starts, end - 1) - 1],
            segment=bisect_right(whole.starts, start) - 1,
            opens_line="\n" in whole.text[position:start],
            break_cost=cost,
            follows_abbreviation=abbreviated,
        )
        words.append(word)
        position = end
    return words


def opens_turn(word: TimedWord, before: TimedWord) -> bool:
    """Another speaker, a dash, or a sound or a line of a song, which stands apart."""
    is_within_sentence = before.text[-1].isalnum() or before.text[-1] == "," or word.text[0].islower()
    is_sound = before.text[-1] in "])" or word.text[0] == "["
    stands_apart = word.opens_line and ((is_sound and not is_within_sentence) or "♪" in (before.text[-1], word.text[0]))
    return word.turn != before.turn or stands_apart or bool(_OPENS_TURN.match(word.text))


def ends_sentence(word: TimedWord, following: TimedWord) -> bool:
    """Not at an abbreviation, nor where the sentence goes on in lower case, as after `"Why not?"`."""
    closing = re.sub(r".*\w", "", word.text)
    if mark_of(closing) < FULL_STOP or following.follows_abbreviation:
        return False
    return not (following.text[0].islower() and closing not in (".", "?", "!"))


def sentences(words: Sequence[TimedWord]) -> Iterator[Sequence[TimedWord]]:
    """Another speaker ends one too."""
    first = 0
    for index, (word, following) in enumerate(pairwise(words), 1):
        if ends_sentence(word, following) or opens_turn(following, word):
            yield words[first:index]
            first = index
    if words:
        yield words[first:]
