"""Spellings to prefer where the context agrees."""

from collections.abc import Iterator, Sequence
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..languages.en.conventions import AMBIGUOUS_NAME, SENTENCE_OPENING
from ..languages.lexicon import Lexicon
from ..models.letter_case import lower
from ..models.words import goes_on_after, split_with_gaps, split_words, word_spans
from ..runtime.backend import length_batches
from ..runtime.classifiers import ScoredText, TokenClassifier, score_words
from ..runtime.identity import labels_of
from ..text.casings import copy_case
from ..text.edits import Edit
from ..text.tags import OUTSIDE
from .casing.caser import Caser

SETTINGS = "hints"  # The key of `HintWeights` in a tagger's config.
_CONTEXT_CHARACTERS, _CONTEXT_WORDS = 300, 15
# The truecaser's own log odds of a capital, above which a hint tips it.
_LEAST_CAPITAL_ODDS = -1.0


class HintWeights(NamedTuple):
    """A logistic regression for whether a common word is a name. Without fitted weights, the tagger decides alone.

    Attributes:
        tagger: Of the tagger's log odds that an ambiguous name in the word's place is a name.
        truecaser: Of the truecaser's log odds of a capital.
    """

    tagger: float = 1.0
    truecaser: float = 0.0
    constant: float = 0.0

    @classmethod
    def of_checkpoint(cls, tagger: TokenClassifier) -> "HintWeights":
        try:
            return cls._make(map(float, cls(**tagger.config.get(SETTINGS, {}))))
        except (TypeError, ValueError):
            raise InputError(
                f"{tagger.name}: cannot load this checkpoint: its {SETTINGS} weights are not valid"
            ) from None


class Place(NamedTuple):
    """Where a hint stands in a text."""

    text: str
    start: int
    end: int

    def around(self) -> tuple[str, str]:
        """The words before and after it within its paragraph, in lower case."""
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


def _is_common(phrase: str, lexicon: Lexicon) -> bool:
    """Whether each of its words is often written in lower case. Without counts, any may be."""
    return not lexicon.counts.words or all(map(lexicon.is_often_lower, split_words(phrase)))


def capital_odds(model: Caser, places: Sequence[Place]) -> np.ndarray:
    """The truecaser's log odds of a capital at each place."""
    odds, questions = np.zeros(len(places)), []
    for row, place in enumerate(places):
        before, after = place.around()
        if place.opens_sentence:  # There it has a capital anyway.
            before = SENTENCE_OPENING
        questions.append((row, split_with_gaps(f"{before}{place.phrase}{after}"), len(split_words(before))))
    for batch in length_batches(questions, lambda question: len(question[1]) // 2, model.backend.batch_room):
        rows, texts, indexes = zip(*batch, strict=True)
        odds[list(rows)] = model.capital_odds(texts, indexes)
    return odds


def name_odds(tagger: TokenClassifier, places: Sequence[Place]) -> np.ndarray:
    """The tagger's log odds that an ambiguous name at each place is a name."""
    labels = labels_of(tagger.config)
    if OUTSIDE not in labels:
        raise InputError(f"{tagger.name}: it marks no entities, so it cannot judge hints")
    texts: list[ScoredText] = []
    indexes = []
    for before, after in map(Place.around, places):
        text = f"{before}{AMBIGUOUS_NAME}{after}"
        texts.append(ScoredText(len(texts), text, text, word_spans(text)))
        indexes.append(len(split_words(before)))
    no_name = np.ones(len(texts))
    for scored in score_words(tagger, texts, None):
        ((_, probabilities),) = tagger.decode([np.nan_to_num(scored.scores)])
        no_name[scored.index] = probabilities[indexes[scored.index], labels.index(OUTSIDE)]
    no_name = no_name.clip(1e-6, 1 - 1e-6)
    return np.log((1 - no_name) / no_name)


def _weighed_odds(tagger: TokenClassifier, places: Sequence[Place], capitals: np.ndarray) -> np.ndarray:
    weights = HintWeights.of_checkpoint(tagger)
    # A truecaser takes a doubled word, as in `will will come`, for a stumble, and cases both alike.
    capitals = np.where([place.is_doubled for place in places], 0, capitals)
    return weights.tagger * name_odds(tagger, places) + weights.truecaser * capitals + weights.constant


def _take_capitals(model: Caser, tagger: TokenClassifier | None, places: Sequence[Place]) -> np.ndarray:
    """Whether each place takes its hint. A tagger knows better than the truecaser where a name fits."""
    capitals = capital_odds(model, places)
    agrees = capitals > _LEAST_CAPITAL_ODDS
    if tagger is None or agrees.all():
        return agrees
    odds = np.zeros(len(places))
    odds[~agrees] = _weighed_odds(tagger, list(compress(places, ~agrees)), capitals[~agrees])
    for row, (first, second) in enumerate(pairwise(places)):
        if second.start == first.end + 1 and first.is_doubled:  # Only the likelier is the name.
            less_likely = row + 1 if odds[row] > odds[row + 1] else row
            odds[less_likely] = 0
    return agrees | (odds > 0)


def hinted(
    model: Caser,
    tagger: TokenClassifier | None,
    cased: str,
    found: Sequence[tuple[int, int, str]],
    is_prose: bool,
) -> Iterator[Edit]:
    """`found` has the place and spelling of each hint. One that is no common word has no rival, and always holds."""
    raising: dict[Place, Edit] = {}
    lowering: dict[Place, Edit] = {}
    for start, end, spelling in found:
        edit = Edit(start, end, copy_case(spelling, cased[start:end]))
        place, is_lower = Place(cased, start, end), spelling == lower(spelling)
        if edit.text == cased[start:end] or (is_lower and (not is_prose or place.opens_sentence)):
            continue
        if not is_prose or not _is_common(spelling, model.lexicon):
            yield edit
        elif is_lower:
            lowering[place] = edit
        else:
            raising[place] = edit
    yield from compress(raising.values(), _take_capitals(model, tagger, list(raising)))
    yield from compress(lowering.values(), capital_odds(model, list(lowering)) < -_LEAST_CAPITAL_ODDS)
