"""The few numbers of a punctuator that are fitted on dev text: its marks' biases, and the weight of its case head."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import torch

from hf_truecase.corpora.transcripts import Transcript
from hf_truecase.languages.codes import ENGLISH
from hf_truecase.models.case_counts import LOWER_WORD, TITLE_WORD, WORD_CLASSES, word_class
from hf_truecase.models.letter_case import lower
from hf_truecase.runtime.truecasers import LEAST_CHANCE, WordModel
from hf_truecase.tasks.case_evidence import CaseEvidence
from hf_truecase.tasks.case_head import CaseHead, scored_parts
from hf_truecase.tasks.marking import choose_marks, mark_edits
from hf_truecase.tasks.run_scores import RunScorer, ScoredRun
from hf_truecase.tasks.truecaser import MARGIN_WORDS, WINDOW_WORDS
from hf_truecase.text.edits import Passage
from hf_truecase.text.marks import COMMA, FULL_STOP, NO_MARK, QUESTION
from hf_truecase.text.windows import text_windows

_BIASES = [tenths / 10 for tenths in range(21)]
# Dev text cannot tell F1s apart that are this close.
_TIE = 0.001


class CaseRow(NamedTuple):
    """A word within a sentence: the head's scores, those that they are to join, and its true class."""

    head: Sequence[float]
    other: Sequence[float]
    case: int


def true_marks(scored: ScoredRun, document: Transcript) -> list[int]:
    by_offset = document.marks_by_offset()
    return [by_offset.get(word.end, NO_MARK) for word in scored.run.words]


def rows_beside_counts(head: CaseHead, scored: ScoredRun, document: Transcript) -> Iterator[CaseRow]:
    text, marks = document.passage().text, true_marks(scored, document)
    for index, (start, end), scores in scored_parts(scored):
        word = scored.run.words[index]
        if index and marks[index - 1] < FULL_STOP and word.text[start:end].islower():
            spelling = "".join(text[place] for place in word.places[start:end])
            yield CaseRow(scores.tolist(), head.log_counts([word.text[start:end]])[0].tolist(), word_class(spelling))


def rows_beside_truecaser(
    truecaser: WordModel, scorer: RunScorer, scored: ScoredRun, passage: Passage, hidden_marks: Sequence[int]
) -> Iterator[CaseRow]:
    """The truecaser reads the marks that the model gives, as it will in use. The model has no fitted weights yet.

    A word after a sentence's end that the model missed gives no row: its capital is not the case head's to foresee.
    """
    marks = choose_marks(scored.run, scorer.weighed(scored), {}, ENGLISH)
    evidence = CaseEvidence(scorer.model).of_run(scored, list(map(max, marks, hidden_marks)))
    written = passage._replace(case_evidence=evidence).edited(list(mark_edits(scored, marks, ENGLISH)))
    text, by_offset = written.text, written.case_evidence or {}
    for window in text_windows(lower(text), 0, len(text), WINDOW_WORDS, MARGIN_WORDS):
        log_chances = np.log(truecaser.classes([window.parts])[0][0].clip(LEAST_CHANCE))
        for word, offset in window.kept_words():
            scores, small = by_offset.get(offset), window.parts[2 * word + 1]
            is_within_sentence = scores and scores[LOWER_WORD] != scores[TITLE_WORD]
            if scores and is_within_sentence and small.islower():
                yield CaseRow(scores, log_chances[word].tolist(), word_class(text[offset : offset + len(small)]))


def fit_mark_biases(scores: np.ndarray, marks: np.ndarray) -> list[float]:
    """Those that give the best F1. Questions are too few to sway that, so theirs goes by their own F1.

    Of a tie the largest are taken, as a model is less sure of text of another kind, and gives it too few marks.
    """

    def f1(biases: Sequence[float], counted: Sequence[int]) -> float:
        best = (scores + np.array([0, *biases])).argmax(1)
        given, wanted = np.isin(best, counted), np.isin(marks, counted)
        return 2 * np.sum(wanted & (best == marks)) / max(given.sum() + wanted.sum(), 1)

    by_pair = {pair: f1([*pair, pair[1]], [COMMA, FULL_STOP, QUESTION]) for pair in product(_BIASES, _BIASES)}
    least = max(by_pair.values()) - _TIE
    comma, stop = max((pair for pair in by_pair if by_pair[pair] >= least), key=sum)
    question = max(_BIASES, key=lambda bias: f1([comma, stop, bias], [QUESTION]))
    return [comma, stop, question]


def fit_case_weights(scores: np.ndarray, others: np.ndarray, cases: np.ndarray) -> dict[str, list[float]]:
    """A logistic regression over the head's scores and the others."""
    own, other, gold = torch.tensor(scores).double(), torch.tensor(others), torch.tensor(cases)
    weights = torch.tensor([1.0, 0.0], dtype=torch.float64, requires_grad=True)
    biases = torch.zeros(WORD_CLASSES, dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS([weights, biases], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        joined = weights[0] * own + weights[1] * other + biases
        total = torch.nn.functional.cross_entropy(joined, gold) + biases.square().sum() / len(gold)
        total.backward()
        return total

    optimiser.step(loss)
    relative = biases[1:] - biases[0]
    return {"case_weights": weights.round(decimals=2).tolist(), "case_biases": relative.round(decimals=2).tolist()}
