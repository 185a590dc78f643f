"""Cutting timed words into cues, by subtitlers' rules."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from ...languages.breaks import FORBIDDEN
from .timed_words import TimedWord, opens_turn, sentences

SHORTEST_CUE, _LONGEST_CUE = 0.834, 7.0  # Five sixths of a second is 20 frames of film.
MOST_CHARACTERS_A_SECOND = 20
_LONGEST_SILENCE = 1.5
_LONGEST_LEAD = 0.5  # A cue that has no other room may come on so much before its first word.
_COST_OF_A_CUE, _COST_OF_A_FLASH = 30, 200

Words = Sequence[TimedWord]


@dataclass
class Cue:
    """Each line is a list of words. `place` has all that says where it is on the screen."""

    lines: list[Words]
    begins: float
    ends: float
    place: str = ""

    @property
    def words(self) -> list[TimedWord]:
        return [word for line in self.lines for word in line]

    @property
    def reading_time(self) -> float:
        """The least that it should be shown for."""
        characters = sum(map(_length, self.lines))
        return max(SHORTEST_CUE, characters / MOST_CHARACTERS_A_SECOND)


class CueSize(NamedTuple):
    """A cue has at most two lines of `width` characters and, if it is set, at most `max_words` words."""

    width: int = 42
    max_words: int | None = None

    def takes(self, words: Words) -> bool:
        return self.max_words is None or sum(len(word.text.split()) for word in words) <= self.max_words


def _length(words: Words) -> int:
    return sum(len(word.text) + 1 for word in words) - 1


def _lines(words: Words, width: int) -> tuple[list[Words], float] | None:
    """One line or the best two, with the cost of the break. None if they do not fit."""
    total = _length(words)
    if total <= width or len(words) == 1:
        return [words], 0
    best: tuple[float, int] | None = None
    for count, upper in enumerate(accumulate(len(word.text) + 1 for word in words[:-1]), 1):
        if upper - 1 <= width and total - upper <= width:
            cost = words[count].break_cost + abs(2 * upper - total) / 2
            best = min(best or (cost, count), (cost, count))
    return best and ([words[: best[1]], words[best[1] :]], best[0])


def _split(words: Words, size: CueSize) -> Iterator[Cue]:
    """A sentence as the cues whose breaks cost least in all."""
    costs, starts, width = [0.0], [0], size.width
    for stop in range(1, len(words) + 1):
        best = math.inf, stop - 1
        for start in range(stop - 1, -1, -1):
            part = words[start:stop]
            seconds = part[-1].ends - part[0].begins
            fitted = _lines(part, width)
            if not fitted or (len(part) > 1 and (seconds > _LONGEST_CUE or not size.takes(part))):
                break
            cost = costs[start] + _COST_OF_A_CUE + fitted[1] / 2 + max(width / 2 - _length(part), 0)
            if stop < len(words):
                cost += words[stop].break_cost
                if words[stop].begins - part[0].begins < SHORTEST_CUE and not size.max_words:
                    cost += _COST_OF_A_FLASH
            best = min(best, (cost, start))
        costs.append(best[0])
        starts.append(best[1])
    edges = [len(words)]
    while edges[-1]:
        edges.append(starts[edges[-1]])
    for start, stop in pairwise(reversed(edges)):
        lines, _ = _lines(words[start:stop], width) or ([words[start:stop]], 0)
        yield Cue(lines, words[start].begins, max(word.ends for word in words[start:stop]))


def _stretches(words: Words, place_of: Callable[[TimedWord], str]) -> Iterator[Words]:
    """Sentences, cut at long silences and wherever the text moves on the screen."""
    for sentence in sentences(words):
        first = 0
        for index, (word, following) in enumerate(pairwise(sentence), 1):
            is_silent = following.begins - word.ends > _LONGEST_SILENCE
            may_break = following.break_cost < FORBIDDEN
            if (is_silent and may_break) or place_of(word) != place_of(following):
                yield sentence[first:index]
                first = index
        yield sentence[first:]


def _joined(first: Cue, second: Cue, size: CueSize) -> Cue | None:
    """Both in one cue, if they are one speaker's and fit."""
    is_near = second.begins - first.ends <= _LONGEST_SILENCE and second.ends - first.begins <= _LONGEST_CUE
    if not is_near or first.place != second.place or opens_turn(second.words[0], first.words[-1]):
        return None
    words = [*first.words, *second.words]
    fitted = _lines(words, size.width) if size.takes(words) else None
    if not fitted or fitted[1] >= FORBIDDEN:
        return None
    return Cue(fitted[0], first.begins, max(first.ends, second.ends), first.place)


def _join_short(cues: Sequence[Cue], size: CueSize) -> list[Cue]:
    """A cue that could not be read before the next comes on joins that one, or else the one before."""
    joined: list[Cue] = []
    waiting = list(reversed(cues))
    while waiting:
        cue = waiting.pop()
        if waiting and waiting[-1].begins - cue.begins < cue.reading_time:
            with_next = _joined(cue, waiting[-1], size)
            if with_next:
                waiting[-1] = with_next
                continue
            with_last = _joined(joined[-1], cue, size) if joined else None
            if with_last:
                joined[-1] = with_last
                continue
        joined.append(cue)
    return joined


def _hold(cues: Sequence[Cue]) -> None:
    """Give each cue its time to be read, from the silence after it. None overlaps, and none is too short.

    One that has no room comes on a little early, and then makes the next one wait.
    """
    earliest = 0.0
    for cue, following in zip(cues, [*cues[1:], None], strict=False):
        limit = following.begins if following else math.inf
        cue.begins = max(min(cue.begins, limit - SHORTEST_CUE), cue.begins - _LONGEST_LEAD, earliest)
        wanted = max(cue.ends, cue.begins + cue.reading_time)
        cue.ends = earliest = round(max(min(wanted, limit), cue.begins + SHORTEST_CUE), 3)


def _keep_to_speech(cues: Sequence[Cue]) -> None:
    """Cues of a few words follow the speech, however quick it is. Each stays until the next, or for a moment."""
    earliest = 0.0
    for cue, following in zip(cues, [*cues[1:], None], strict=False):
        cue.begins = max(cue.begins, earliest)
        wanted = min(max(cue.ends, cue.begins + SHORTEST_CUE), following.begins if following else math.inf)
        cue.ends = earliest = round(max(wanted, cue.begins + 0.001), 3)


def _in_order(cues: Sequence[Cue]) -> Iterator[tuple[float, Cue]]:
    """Each with the time to sort it by. Times that only slip a little do not change the order of the words."""
    moment = 0.0
    for cue in cues:
        if not moment - _LONGEST_CUE < cue.begins < moment:
            moment = cue.begins
        yield moment, cue


def cut_cues(texts: Sequence[Words], size: CueSize, place_of: Callable[[TimedWord], str]) -> list[Cue]:
    """Return the cues in order. `texts` may be the channels of one recording."""
    ordered: list[tuple[float, Cue]] = []
    for words in texts:
        own = []
        for stretch in _stretches(words, place_of):
            for cue in _split(stretch, size):
                cue.place = place_of(stretch[0])
                own.append(cue)
        ordered += _in_order(_join_short(own, size))
    cues = [cue for _, cue in sorted(ordered, key=lambda entry: entry[0])]
    by_place: dict[str, list[Cue]] = {}
    for cue in cues:
        by_place.setdefault(cue.place, []).append(cue)
    for same_place in by_place.values():
        (_keep_to_speech if size.max_words else _hold)(same_place)
    return sorted(cues, key=lambda cue: cue.begins)
