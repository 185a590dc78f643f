"""Spellings to prefer where the context agrees."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..models.case_counts import LEVELS_PER_DOUBLING, LOWER_WORD, CaseCounts
from ..models.letter_case import lower
from ..models.words import goes_on_after, split_with_gaps, split_words
from ..runtime.backend import length_batches
from ..runtime.truecasers import CaseModel
from ..text.casings import copy_case
from ..text.edits import Edit

# A word that no model knows, so that only its context can make it a name.
_STAND_IN = "zorvex"
_OPENING = "so"
_CONTEXT_CHARACTERS, _CONTEXT_WORDS = 300, 15
_COMMON_LEVEL = 7  # Ten times.
# Of the log odds of a capital: in its place, for the stand-in, and by its counts; and a constant.
# A logistic regression on dev text, over the words that a document writes both ways.
_WEIGHTS = np.array([0.5, 0.5, -0.3, 1.0])


class Place(NamedTuple):
    text: str
    start: int
    end: int

    def around(self) -> tuple[str, str]:
        line_start = self.text.rfind("\n\n", max(self.start - _CONTEXT_CHARACTERS, 0), self.start)
        before = self.text[max(self.start - _CONTEXT_CHARACTERS, line_start, 0) : self.start]
        after = self.text[self.end : self.end + _CONTEXT_CHARACTERS].partition("\n\n")[0]
        kept = split_with_gaps(before)[-2 * _CONTEXT_WORDS :], split_with_gaps(after)[: 2 * _CONTEXT_WORDS]
        return lower("".join(kept[0])), lower("".join(kept[1]))

    @property
    def opens_sentence(self) -> bool:
        return not any(map(goes_on_after, split_words(self.around()[0])[-1:]))


def is_common(phrase: str, counts: CaseCounts) -> bool:
    """Whether each of its words is often written in lower case. Without counts, any may be."""
    return not counts.words or all(
        counts.levels_of(word)[LOWER_WORD] >= _COMMON_LEVEL for word in split_words(lower(phrase))
    )


def _prior(word: str, counts: CaseCounts) -> float:
    small, *others = counts.levels_of(word)
    return (max(others) - small) * np.log(2) / LEVELS_PER_DOUBLING


def _evidence(model: CaseModel, places: Sequence[Place]) -> np.ndarray:
    """A row for each place, in the order of `_WEIGHTS`."""
    evidence, questions = np.ones((len(places), len(_WEIGHTS))), []
    for row, place in enumerate(places):
        before, after = place.around()
        # A sentence's first word has a capital anyway, so it is read as if within one.
        before = f"{_OPENING}, " if place.opens_sentence else before
        phrase, index = lower(place.text[place.start : place.end]), len(split_words(before))
        for column, word in enumerate((phrase, _STAND_IN)):
            questions.append(((row, column), split_with_gaps(f"{before}{word}{after}"), index))
        evidence[row, 2] = _prior(split_words(phrase)[0], model.featuriser.counts)
    for batch in length_batches(questions, lambda question: len(question[1]) // 2, model.backend.batch_room):
        cells, texts, indexes = zip(*batch, strict=True)
        evidence[tuple(np.transpose(cells))] = model.capital_odds(texts, indexes)
    return evidence


def name_odds(model: CaseModel, places: Sequence[Place]) -> list[float]:
    """The log odds that a common word is a name at each place, given that it is one somewhere."""
    return (_evidence(model, places) @ _WEIGHTS).tolist()


def hinted(model: CaseModel, cased: str, found: Sequence[tuple[int, int, str]], is_prose: bool) -> Iterator[Edit]:
    """`found` has the place and spelling of each hint. One that is no common word has no rival, and always holds."""
    doubtful = []
    for start, end, spelling in found:
        edit = Edit(start, end, copy_case(spelling, cased[start:end]))
        place, is_lower = Place(cased, start, end), spelling == lower(spelling)
        if edit.text == cased[start:end] or (is_lower and (not is_prose or place.opens_sentence)):
            continue
        if is_prose and (is_lower or is_common(spelling, model.featuriser.counts)):
            doubtful.append((place, edit, is_lower))
        else:
            yield edit
    for (_, edit, is_lower), odds in zip(doubtful, name_odds(model, [entry[0] for entry in doubtful]), strict=True):
        # A hint in lower case gets the benefit of the doubt that one with a capital has in the constant.
        if odds < 2 * _WEIGHTS[-1] if is_lower else odds > 0:
            yield edit
