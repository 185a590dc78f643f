"""Spellings to prefer where the context agrees."""

from collections.abc import Iterator, Sequence
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from ..models.case_counts import LOWER_WORD, CaseCounts
from ..models.letter_case import lower
from ..models.words import goes_on_after, split_with_gaps, split_words, word_spans
from ..runtime.backend import length_batches
from ..runtime.checkpoints import DEFAULT_TAGGER, Kind
from ..runtime.classifiers import ScoredText, labels_of, score_words
from ..runtime.loading import open_classifier
from ..runtime.truecasers import CaseModel
from ..text.casings import copy_case
from ..text.conventions import knows_english
from ..text.edits import Edit
from ..text.tags import OUTSIDE

# A name, a noun and a verb, so that only its context can decide.
_STAND_IN = "rose"
_OPENING = "so"
_CONTEXT_CHARACTERS, _CONTEXT_WORDS = 300, 15
_COMMON_LEVEL = 7  # Ten times.
# Of the tagger's log odds that the stand-in is a name, and the truecaser's of a capital. They are a logistic regression
# on dev text, between common words put in place of its names and the same words in their ordinary use.
_TAGGER_WEIGHT, _TRUECASER_WEIGHT, _CONSTANT = 0.66, 0.36, 0.36
# The truecaser's own log odds of a capital, above which a hint tips it.
_LEAST_CAPITAL_ODDS = -1.0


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
    def phrase(self) -> str:
        return lower(self.text[self.start : self.end])

    @property
    def is_doubled(self) -> bool:
        before, after = self.around()
        return self.phrase in (*split_words(before)[-1:], *split_words(after)[:1])

    @property
    def opens_sentence(self) -> bool:
        return not any(map(goes_on_after, split_words(self.around()[0])[-1:]))


def is_common(phrase: str, counts: CaseCounts) -> bool:
    """Whether each of its words is often written in lower case. Without counts, any may be."""
    return not counts.words or all(
        counts.levels_of(word)[LOWER_WORD] >= _COMMON_LEVEL for word in split_words(lower(phrase))
    )


def _capital_odds(model: CaseModel, places: Sequence[Place]) -> np.ndarray:
    odds, questions = np.zeros(len(places)), []
    for row, place in enumerate(places):
        before, after = place.around()
        # A sentence's first word has a capital anyway, so it is read as if within one.
        before = f"{_OPENING}, " if place.opens_sentence else before
        questions.append((row, split_with_gaps(f"{before}{place.phrase}{after}"), len(split_words(before))))
    for batch in length_batches(questions, lambda question: len(question[1]) // 2, model.backend.batch_room):
        rows, texts, indexes = zip(*batch, strict=True)
        odds[list(rows)] = model.capital_odds(texts, indexes)
    return odds


def _stand_in_odds(places: Sequence[Place]) -> np.ndarray:
    tagger, texts, indexes = open_classifier(DEFAULT_TAGGER, Kind.TAGGER), list[ScoredText](), []
    for before, after in map(Place.around, places):
        text = f"{before}{_STAND_IN}{after}"
        texts.append(ScoredText(len(texts), text, text, word_spans(text)))
        indexes.append(len(split_words(before)))
    outside, chances = labels_of(tagger.config).index(OUTSIDE), np.ones(len(texts))
    for scored in score_words(tagger, texts, None):
        chances[scored.index] = tagger.decode([np.nan_to_num(scored.scores)])[0][1][indexes[scored.index], outside]
    chances = chances.clip(1e-6, 1 - 1e-6)
    return np.log((1 - chances) / chances)


def _weighed_with_tagger(places: Sequence[Place], capital_odds: np.ndarray) -> np.ndarray:
    if not places:
        return np.zeros(0)
    # A truecaser takes a doubled word, as in `will will come`, for a stumble, and cases both alike.
    own = capital_odds * [not place.is_doubled for place in places]
    return _TAGGER_WEIGHT * _stand_in_odds(places) + _TRUECASER_WEIGHT * own + _CONSTANT


def _take_capitals(model: CaseModel, places: Sequence[Place]) -> np.ndarray:
    """The tagger knows better than the truecaser where a name fits, but it reads only English."""
    capital_odds = _capital_odds(model, places)
    agrees = capital_odds > _LEAST_CAPITAL_ODDS
    if knows_english(model.featuriser.counts):
        odds = np.zeros(len(places))
        odds[~agrees] = _weighed_with_tagger(list(compress(places, ~agrees)), capital_odds[~agrees])
        for row, (first, second) in enumerate(pairwise(places)):
            if second.start == first.end + 1 and first.is_doubled:  # Only the likelier is the name.
                odds[row + (odds[row] > odds[row + 1])] = 0
        agrees |= odds > 0
    return agrees


def hinted(model: CaseModel, cased: str, found: Sequence[tuple[int, int, str]], is_prose: bool) -> Iterator[Edit]:
    """`found` has the place and spelling of each hint. One that is no common word has no rival, and always holds."""
    raising, lowering = dict[Place, Edit](), dict[Place, Edit]()
    for start, end, spelling in found:
        edit = Edit(start, end, copy_case(spelling, cased[start:end]))
        place, is_lower = Place(cased, start, end), spelling == lower(spelling)
        if edit.text == cased[start:end] or (is_lower and (not is_prose or place.opens_sentence)):
            continue
        if is_prose and is_common(spelling, model.featuriser.counts):
            (lowering if is_lower else raising)[place] = edit
        else:
            yield edit
    yield from compress(raising.values(), _take_capitals(model, list(raising)))
    yield from compress(lowering.values(), _capital_odds(model, list(lowering)) < -_LEAST_CAPITAL_ODDS)
