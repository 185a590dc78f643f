"""A punctuator's case scores as evidence for the truecaser, whose counts know rare names and mixed spellings."""

from collections.abc import Sequence

import numpy as np

from ..languages.codes import ENGLISH
from ..languages.writing import writing_of
from ..models.case_counts import LOWER_WORD, TITLE_WORD, WORD_CLASSES
from ..models.words import word_spans
from ..runtime.classifiers import TokenClassifier
from ..runtime.identity import CASE_HEAD, PUNCTUATION_SETTINGS, has_case_head
from ..text.edits import Passage
from ..text.marks import FULL_STOP, NO_MARK
from .marking import ends_sentence
from .run_scores import RunScorer, ScoredRun, fitted_numbers

JOINS_TRUECASER = "joins_truecaser"


def joins_truecaser(model: TokenClassifier) -> bool:
    """Whether its case head was fitted beside the bundled truecaser, and not beside counts of its own."""
    settings = model.config.get(PUNCTUATION_SETTINGS) or {}
    return has_case_head(model.config, model.name) and bool(settings.get(JOINS_TRUECASER))


class CaseEvidence:
    """Gives `Passage.case_evidence`, on a scale at which the truecaser's own scores count as 1."""

    def __init__(self, model: TokenClassifier) -> None:
        self._scorer, self._writing = RunScorer(model), writing_of(ENGLISH)
        self._head_weight, self._truecaser_weight = fitted_numbers(model, "case_weights", [1.0, 1.0])
        self._bias = np.array([0, *fitted_numbers(model, "case_biases", np.zeros(WORD_CLASSES - 1))])

    def of_run(self, scored: ScoredRun, marks: Sequence[int]) -> dict[int, list[float]]:
        """`marks` are those to be added. The head has not seen them, so it cannot tell a sentence's first capital."""
        offsets, rows, openers = [], [], []
        opens_sentence = True
        for index, (word, mark) in enumerate(zip(scored.run.words, marks, strict=True)):
            starts = (0,) if word.text.isalpha() else [start for start, _ in word_spans(word.text)]
            for start, row in zip(starts, scored.parts[CASE_HEAD][index], strict=False):
                if word.text[start].isalnum():
                    offsets.append(word.places[start])
                    rows.append(row)
                    openers.append(opens_sentence)
                    opens_sentence = False
            opens_sentence |= mark >= FULL_STOP and ends_sentence(word, mark, self._writing)
        evidence = (self._head_weight * np.reshape(rows, (-1, WORD_CLASSES)) + self._bias) / self._truecaser_weight
        either = np.maximum(evidence[openers, LOWER_WORD], evidence[openers, TITLE_WORD])
        evidence[openers, LOWER_WORD] = evidence[openers, TITLE_WORD] = either
        return dict(zip(offsets, evidence.tolist(), strict=True))

    def added(self, passages: Sequence[Passage], threads: int | None) -> list[Passage]:
        """For text that gets no marks."""
        found: list[dict[int, list[float]]] = [{} for _ in passages]
        for scored in self._scorer.score(passages, threads):
            found[scored.passage] |= self.of_run(scored, [NO_MARK] * len(scored.run.words))
        return [passage._replace(case_evidence=own) for passage, own in zip(passages, found, strict=True)]
