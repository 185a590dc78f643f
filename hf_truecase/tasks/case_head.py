"""Case from a punctuator's own scores, joined with counts of how each word is spelled."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..languages.writing import writing_of
from ..models.case_counts import LEVELS_PER_DOUBLING, LOWER_WORD, MIXED_WORD, UPPER_WORD, WORD_CLASSES
from ..models.letter_case import lower, upper
from ..models.words import Span, word_spans
from ..runtime.classifiers import TokenClassifier
from ..runtime.identity import CASE_HEAD
from ..runtime.loading import open_head_lexicon
from ..text.casings import copy_case
from ..text.edits import Edit, Passage, apply_edits
from ..text.marks import NO_MARK
from ..text.protected import protected_spans
from .marking import ends_sentence
from .run_scores import RunScorer, ScoredRun, fitted_numbers

# Added to each count, so that a spelling that was never seen stays possible.
_UNSEEN_COUNT = 0.3
_CLOSING_QUOTES = "\"'»«”“’)"

# A run, with the mark that is added after each of its words.
MarkedRun = tuple[ScoredRun, Sequence[int]]


def scored_parts(scored: ScoredRun) -> Iterator[tuple[int, Span, np.ndarray]]:
    """Each run of letters and digits: the index of its word, its place in that word, and the head's scores."""
    for index, word in enumerate(scored.run.words):
        for (start, end), scores in zip(word_spans(word.text), scored.parts[CASE_HEAD][index], strict=False):
            if word.text[start].isalnum():
                yield index, (start, end), scores


class CaseHead:
    """For one language. The head gives a word's case as within a sentence. A first capital follows from the marks."""

    def __init__(self, model: TokenClassifier, language: str | None) -> None:
        self.backend, self.scorer = model.backend, RunScorer(model)
        self.lexicon = open_head_lexicon(model.name, language)
        self._writing = writing_of(language)
        self._head_weight, self._count_weight = fitted_numbers(model, "case_weights", [1.0, 0.0])
        self._bias = np.array([0, *fitted_numbers(model, "case_biases", np.zeros(WORD_CLASSES - 1))])

    def log_counts(self, words: Sequence[str]) -> np.ndarray:
        """For each lower-case word, the log of how often it was seen in each case."""
        levels = [self.lexicon.counts.levels_of(unicodedata.normalize("NFC", word)) for word in words]
        return np.log(2 ** (np.reshape(levels, (-1, WORD_CLASSES)) / LEVELS_PER_DOUBLING) - 1 + _UNSEEN_COUNT)

    def _joined(self, words: Sequence[str], scores: Sequence[np.ndarray]) -> np.ndarray:
        own = np.reshape(scores, (-1, WORD_CLASSES))
        return self._head_weight * own + self._count_weight * self.log_counts(words) + self._bias

    def _spell(self, word: str, case: int, opens_sentence: bool) -> str:
        if case == UPPER_WORD:
            return upper(word)
        mixed = case == MIXED_WORD and self.lexicon.counts.mixed_spellings.get(unicodedata.normalize("NFC", word))
        if mixed:
            return copy_case(mixed, word)
        return word if case == LOWER_WORD and not opens_sentence else upper(word[0]) + word[1:]

    def _opens_sentence(self, scored: ScoredRun, marks: Sequence[int], indexes: range) -> bool:
        """Whether a sentence ends with those words. After a quotation, as in `„Wo?“ fragte er`, the head decides."""
        words = scored.run.words
        if words[indexes[-1]].text[-1] in _CLOSING_QUOTES and marks[indexes[-1]] == NO_MARK:
            return False
        return any(ends_sentence(words[index], marks[index], self._writing) for index in indexes)

    def _capitals(self, scored: ScoredRun, marks: Sequence[int]) -> Iterator[int]:
        """Their offsets in the passage."""
        words, parts = scored.run.words, list(scored_parts(scored))
        texts = [words[index].text[start:end] for index, (start, end), _ in parts]
        cases = self._joined(texts, [scores for *_, scores in parts]).argmax(1).tolist()
        last = None
        for (index, (start, _), _), text, case in zip(parts, texts, cases, strict=True):
            opens = last is None or (index > last and self._opens_sentence(scored, marks, range(last, index)))
            last = index
            for offset, character in enumerate(self._spell(text, case, opens), start):
                if character.isupper():
                    yield words[index].places[offset]

    def cased(self, typed: str, runs: Iterable[MarkedRun]) -> str:
        """The text in the case that its runs' scores give. Protected spans stay as typed."""
        characters = list(lower(typed))
        for scored, marks in runs:
            for place in self._capitals(scored, marks):
                characters[place] = upper(characters[place])
        kept = [Edit(start, end, typed[start:end]) for start, end, _ in protected_spans(typed)]
        return apply_edits(self._writing.respell("".join(characters)), kept)

    def restore(self, passages: Sequence[Passage], threads: int | None) -> list[str]:
        """For text that gets no marks."""
        runs: list[list[MarkedRun]] = [[] for _ in passages]
        for scored in self.scorer.score(passages, threads):
            runs[scored.passage].append((scored, [NO_MARK] * len(scored.run.words)))
        return [self.cased(passage.text, own) for passage, own in zip(passages, runs, strict=True)]

    def capital_odds(self, texts: Sequence[list[str]], words: Sequence[int]) -> np.ndarray:
        """As `CaseModel.capital_odds`."""
        odds = np.zeros(len(texts))
        starts = [sum(map(len, parts[: 2 * word + 1])) for parts, word in zip(texts, words, strict=True)]
        for scored in self.scorer.score([Passage("".join(parts)) for parts in texts], 1):
            for index, (start, end), scores in scored_parts(scored):
                word = scored.run.words[index]
                if word.places[start] == starts[scored.passage]:
                    small, *others = self._joined([word.text[start:end]], [scores])[0]
                    odds[scored.passage] = np.logaddexp.reduce(others) - small
        return odds
