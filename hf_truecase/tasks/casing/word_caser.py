"""Case from a truecaser, whose counts know rare names and mixed spellings. A punctuator's case head may join it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...languages.codes import ENGLISH
from ...languages.en.conventions import apply_conventions, dropped_gs
from ...languages.lexicon import Lexicon
from ...languages.writing import writing_of
from ...models.case_counts import LOWER_WORD, TITLE_WORD, WORD_CLASSES
from ...runtime.backend import length_batches, run_batches
from ...runtime.classifiers import TokenClassifier
from ...runtime.progress import report_words
from ...runtime.truecasers import CaseModel
from ...text.casings import copy_case
from ...text.edits import Edit, Passage, apply_edits, apply_masks
from ...text.marks import FULL_STOP, NO_MARK
from ...text.prose import Prose, find_prose
from ...text.protected import protected_spans
from ...text.windows import TextWindow, text_windows
from ..marking import ends_sentence
from ..run_scores import RunScorer, ScoredRun, fitted_numbers, scored_parts
from .caser import CaseEvidence, WordScores

WINDOW_WORDS, MARGIN_WORDS = 200, 20


@dataclass
class WordCaser:
    """A `Caser` whose `punctuator`, if it has one, adds its case scores to the log probabilities of `model`."""

    model: CaseModel
    punctuator: TokenClassifier | None = None
    min_odds: float = 1.0

    def __post_init__(self) -> None:
        self.backend, self.lexicon = self.model.backend, self.model.lexicon
        if self.punctuator:
            self._scorer = RunScorer(self.punctuator)
            self._head_weight, self._own_weight = fitted_numbers(self.punctuator, "case_weights", [1.0, 1.0])
            self._bias = np.array([0, *fitted_numbers(self.punctuator, "case_biases", np.zeros(WORD_CLASSES - 1))])

    def word_scores(self, scored: ScoredRun, marks: Sequence[int]) -> WordScores:
        """The head has not seen `marks`, so it gets no say in whether a sentence's first word has a capital."""
        if self.punctuator is None:
            return {}
        words, writing = scored.run.words, writing_of(ENGLISH)
        offsets, rows, openers, last = list[int](), [], [], 0
        for index, (start, _), row in scored_parts(scored):
            stops = [before for before in range(last, index) if marks[before] >= FULL_STOP]
            openers.append(not offsets or any(ends_sentence(words[at], marks[at], writing) for at in stops))
            offsets.append(words[index].places[start])
            rows.append(row)
            last = index
        scores = (self._head_weight * np.reshape(rows, (-1, WORD_CLASSES)) + self._bias) / self._own_weight
        either = np.maximum(scores[openers, LOWER_WORD], scores[openers, TITLE_WORD])
        scores[openers, LOWER_WORD] = scores[openers, TITLE_WORD] = either
        return dict(zip(offsets, scores.tolist(), strict=True))

    def _added_scores(
        self, passages: Sequence[Passage], evidence: Sequence[CaseEvidence], threads: int | None
    ) -> list[WordScores]:
        """Return all that is added to the model's log probabilities, for each passage."""
        added = [dict(own.scores or {}) for own in evidence]
        unscored = [index for index, own in enumerate(evidence) if own.scores is None] if self.punctuator else []
        if unscored:
            for scored in self._scorer.score([passages[index] for index in unscored], threads):
                added[unscored[scored.passage]] |= self.word_scores(scored, [NO_MARK] * len(scored.run.words))
        for scores, own in zip(added, evidence, strict=True):
            for offset, odds in own.lower_odds.items():
                small, *others = scores.get(offset) or [0.0] * WORD_CLASSES
                scores[offset] = [small + odds, *others]
        return added

    def restore(self, passages: Sequence[Passage], evidence: Sequence[CaseEvidence], threads: int | None) -> list[str]:
        added = self._added_scores(passages, evidence, threads)
        restored: list[list[Edit]] = [[] for _ in passages]
        proses: list[Prose] = []

        def windows() -> Iterator[tuple[int, TextWindow]]:
            for index, passage in enumerate(passages):
                prose = find_prose(passage.text, list(protected_spans(passage.text)), passage.turns)
                prose = _with_final_gs(prose, passage.text, self.lexicon)
                proses.append(prose)
                for start, end in prose.runs:
                    for window in text_windows(prose.text, start, end, WINDOW_WORDS, MARGIN_WORDS):
                        yield index, window._replace(evidence=added[index]) if added[index] else window

        def restore(batch: list[tuple[int, TextWindow]]) -> list[str]:
            self.model.restore([window for _, window in batch], self.min_odds)
            return ["".join(parts[kept]) for _, (parts, kept, *_) in batch]

        batches = length_batches(windows(), lambda entry: len(entry[1].parts) // 2, self.backend.batch_room)
        for (index, window), cased in run_batches(restore, batches, self.backend.threads(threads)):
            report_words(self.backend, (window.kept.stop - window.kept.start) // 2)
            restored[index].append(Edit(window.start, window.start + len(cased), cased))
        results = []
        for passage, prose, edits in zip(passages, proses, restored, strict=True):
            cased = apply_conventions(apply_edits(passage.text, edits), self.lexicon)
            results.append(_unmask(cased, passage.text, prose))
        return results

    def capital_odds(self, texts: Sequence[list[str]], words: Sequence[int]) -> np.ndarray:
        return self.model.capital_odds(texts, words)


def _with_final_gs(prose: Prose, typed: str, lexicon: Lexicon) -> Prose:
    """Let the model read `talking` for `talkin'`."""
    places = list(dropped_gs(prose.text, lexicon))
    if not places:
        return prose
    text = apply_edits(prose.text, [Edit(place, place + 1, "g") for place in places])
    return prose._replace(text=text, hidden=[*prose.hidden, *(Edit(at, at + 1, typed[at]) for at in places)])


def _unmask(cased: str, typed: str, prose: Prose) -> str:
    """Put back what the model did not read. A starred word takes the case of its stand-in's first letter."""
    starred = []
    for start, end in prose.starred:
        starred.append(Edit(start, end, copy_case(cased[start], typed[start:end])))
    return apply_masks(apply_edits(cased, starred), prose.hidden)
