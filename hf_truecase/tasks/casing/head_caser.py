"""Case from a punctuator's case head, joined with counts of how each word is spelled."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...languages.writing import writing_of
from ...models.case_counts import LEVELS_PER_DOUBLING, LOWER_WORD, MIXED_WORD, UPPER_WORD, WORD_CLASSES
from ...models.letter_case import upper
from ...models.words import word_spans
from ...runtime.classifiers import TokenClassifier
from ...runtime.loading import open_head_lexicon
from ...text.casings import copy_case
from ...text.edits import Edit, Passage, apply_edits
from ...text.marks import NO_MARK, trailing_punctuation
from ...text.protected import protected_spans
from ...text.speech import SpokenWord, spoken_runs
from ..marking import ends_sentence
from ..run_scores import RunScorer, ScoredRun, fitted_numbers, scored_parts
from .caser import CaseEvidence, WordScores

# Added to each count, so that a spelling that was never seen stays possible.
_UNSEEN_COUNT = 0.3
_CLOSING_QUOTES = "\"'»«”“’)"
_SURELY_LOWER = [20.0, 0.0, 0.0, 0.0]  # For what the head has not read, such as a number that is now in digits.


class _Part(NamedTuple):
    """A run of letters and digits in lower case, with the offset of each of its characters."""

    text: str
    places: Sequence[int]
    opens_sentence: bool


@dataclass
class HeadCaser:
    """A `Caser` whose head gives each word's case as within a sentence. A first capital follows from punctuation."""

    punctuator: TokenClassifier
    language: str | None
    min_odds: float = 1.0

    def __post_init__(self) -> None:
        self.backend, self._scorer = self.punctuator.backend, RunScorer(self.punctuator)
        self.lexicon = open_head_lexicon(self.punctuator.name, self.language)
        self._writing = writing_of(self.language)
        self._head_weight, self._count_weight = fitted_numbers(self.punctuator, "case_weights", [1.0, 0.0])
        self._bias = np.array([0, *fitted_numbers(self.punctuator, "case_biases", np.zeros(WORD_CLASSES - 1))])

    def log_counts(self, words: Sequence[str]) -> np.ndarray:
        """Return for each lower-case word the log of how often it was seen in each case."""
        levels = [self.lexicon.counts.levels_of(unicodedata.normalize("NFC", word)) for word in words]
        return np.log(2 ** (np.reshape(levels, (-1, WORD_CLASSES)) / LEVELS_PER_DOUBLING) - 1 + _UNSEEN_COUNT)

    def _joined(self, words: Sequence[str], scores: Sequence[Sequence[float]]) -> np.ndarray:
        own = np.array(scores, float).reshape(-1, WORD_CLASSES)
        if self._count_weight and not self.lexicon.counts.words:  # The weights were fitted beside counts.
            return own
        return self._head_weight * own + self._count_weight * self.log_counts(words) + self._bias

    def _spell(self, word: str, case: int, opens_sentence: bool) -> str:
        if case == UPPER_WORD:
            return upper(word)
        mixed = case == MIXED_WORD and self.lexicon.counts.mixed_spellings.get(unicodedata.normalize("NFC", word))
        if mixed:
            return copy_case(mixed, word)
        return word if case == LOWER_WORD and not opens_sentence else upper(word[0]) + word[1:]

    def _ends_sentence(self, words: Sequence[SpokenWord], indexes: range) -> bool:
        """Whether a sentence ends with those words. After a quotation, as in `„Wo?“, fragte er`, the head decides."""
        closing = trailing_punctuation(words[indexes[-1]].text)
        if closing.endswith((*_CLOSING_QUOTES, ",")):
            return False
        for index in indexes:
            before, after = words[index - 1].text if index else "", words[indexes[-1] + 1].text
            if ends_sentence(words[index], NO_MARK, self._writing, before, after):
                return True
        return False

    def _parts(self, words: Sequence[SpokenWord]) -> Iterator[_Part]:
        last = None
        for index, word in enumerate(words):
            for start, end in [(0, len(word.text))] if word.text.isalpha() else word_spans(word.text):
                if word.text[start].isalnum():
                    opens = last is None or (index > last and self._ends_sentence(words, range(last, index)))
                    yield _Part(word.text[start:end], word.places[start:end], opens)
                    last = index

    def _cased(self, passage: Passage, scores: WordScores, evidence: CaseEvidence) -> str:
        parts = [part for run in spoken_runs(passage) for part in self._parts(run.words)]
        texts = [part.text for part in parts]
        joined = self._joined(texts, [scores.get(part.places[0], _SURELY_LOWER) for part in parts])
        joined[:, LOWER_WORD] += [evidence.lower_odds.get(part.places[0], 0.0) for part in parts]
        joined[:, LOWER_WORD] += math.log(self.min_odds)
        characters = list(self._writing.lower(passage.text))
        for number, (part, case) in enumerate(zip(parts, joined.argmax(1).tolist(), strict=True)):
            opens = part.opens_sentence
            if opens and number and part.places[0] in evidence.lower_odds:
                # The writer went on in lower case, so the stop is an abbreviation's, unless the word is a common one.
                opens = len(texts[number - 1]) > 4 and self.lexicon.is_common(texts[number - 1])
            for place, character in zip(part.places, self._spell(part.text, case, opens), strict=True):
                if character.isupper():
                    characters[place] = self._writing.upper(characters[place])
        kept = [Edit(start, end, passage.text[start:end]) for start, end, _ in protected_spans(passage.text)]
        return apply_edits(self._writing.respell("".join(characters)), kept)

    def word_scores(self, scored: ScoredRun, marks: Sequence[int]) -> WordScores:
        words = scored.run.words
        return {words[index].places[start]: row.tolist() for index, (start, _), row in scored_parts(scored)}

    def restore(self, passages: Sequence[Passage], evidence: Sequence[CaseEvidence], threads: int | None) -> list[str]:
        scores = [own.scores or {} for own in evidence]
        unscored = [index for index, own in enumerate(evidence) if own.scores is None]
        for scored in self._scorer.score([passages[index] for index in unscored], threads):
            scores[unscored[scored.passage]] |= self.word_scores(scored, ())
        return list(map(self._cased, passages, scores, evidence))

    def capital_odds(self, texts: Sequence[list[str]], words: Sequence[int]) -> np.ndarray:
        odds = np.zeros(len(texts))
        starts = [sum(map(len, parts[: 2 * word + 1])) for parts, word in zip(texts, words, strict=True)]
        for scored in self._scorer.score([Passage("".join(parts)) for parts in texts], 1):
            for index, (start, end), scores in scored_parts(scored):
                word = scored.run.words[index]
                if word.places[start] == starts[scored.passage]:
                    small, *others = self._joined([word.text[start:end]], [scores.tolist()])[0]
                    odds[scored.passage] = np.logaddexp.reduce(others) - small
        return odds
