"""The numbers of a punctuator that are fitted on dev text: its biases, and the weights of its case head and pauses."""

import logging
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from ...corpora.transcripts import Transcript
from ...languages.codes import ENGLISH
from ...models.case_counts import LOWER_WORD, TITLE_WORD, WORD_CLASSES, word_class
from ...models.letter_case import lower
from ...runtime.checkpoints import DEFAULT_TRUECASER
from ...runtime.identity import PUNCTUATION_SETTINGS, Kind, has_case_head
from ...runtime.loading import open_truecaser
from ...runtime.torch_backend import open_with_torch
from ...runtime.truecasers import LEAST_PROBABILITY
from ...tasks.casing.caser import CaseEvidence
from ...tasks.casing.head_caser import HeadCaser
from ...tasks.casing.opening import joins_truecaser
from ...tasks.casing.word_caser import MARGIN_WORDS, WINDOW_WORDS, WordCaser
from ...tasks.marking import MarkEvidence, choose_marks, mark_edits
from ...tasks.run_scores import RunScorer, ScoredRun, scored_parts
from ...text.edits import EditedText, Passage
from ...text.marks import COMMA, FULL_STOP, NO_MARK, QUESTION, mark_of, written_words
from ...text.windows import text_windows
from .corpus import Source
from .pauses import fit_pause_weights

logger = logging.getLogger(__name__)

# On fewer words, what is fitted is worse than the starting model's numbers, or than none.
_LEAST_WORDS = 5000
_LEAST_QUESTIONS = 20
_WORDS_IN_A_DOCUMENT = 200
_BIASES = [tenths / 10 for tenths in range(21)]
# Dev text cannot tell F1s apart that are this close.
_TIE = 0.001


class CaseRow(NamedTuple):
    """A word within a sentence: the head's scores, those that they are to join, and its true class."""

    head: Sequence[float]
    other: Sequence[float]
    case: int


def running_texts(source: Source, words: int) -> list[str]:
    """Return about so many words of a source, from all over it, with each document's lines run together."""
    documents = [document.split() for document in source.text.split("\n\n") if document.strip()]
    step = min(len(documents) * _WORDS_IN_A_DOCUMENT // words, source.word_count // words)
    documents = documents[:: max(step, 1)]
    share = min(words / sum(map(len, documents)), 1)
    return [" ".join(document[: int(share * len(document)) + 1]) for document in documents]


def _rows_beside_counts(head: HeadCaser, scored: ScoredRun, text: str, marks: Sequence[int]) -> Iterator[CaseRow]:
    """Give a row for each word that opens no sentence. `marks` are the true ones."""
    for index, (start, end), scores in scored_parts(scored):
        word = scored.run.words[index]
        if index and marks[index - 1] < FULL_STOP and word.text[start:end].islower():
            spelling = "".join(text[place] for place in word.places[start:end])
            yield CaseRow(scores.tolist(), head.log_counts([word.text[start:end]])[0].tolist(), word_class(spelling))


def _rows_beside_truecaser(scorer: RunScorer, scored: ScoredRun, text: str, marks: Sequence[int]) -> Iterator[CaseRow]:
    """The truecaser reads the punctuation that the model gives, as it will in use. `marks` are the true ones.

    A word after a sentence's end that the model missed gives no row, as its capital is not the case head's to foresee.
    """
    truecaser: Any = open_truecaser(DEFAULT_TRUECASER)
    given = choose_marks(scored.run, scorer.weighed(scored), MarkEvidence(), ENGLISH)
    evidence = CaseEvidence(WordCaser(truecaser, scorer.model).word_scores(scored, list(map(max, given, marks))))
    written = EditedText(text, mark_edits(scored, given, ENGLISH))
    text, by_offset = written.text, evidence.moved(written).scores or {}
    for window in text_windows(lower(text), min(by_offset, default=0), len(text), WINDOW_WORDS, MARGIN_WORDS):
        if window.start > max(by_offset, default=0):
            break
        log_probabilities = np.log(truecaser.classes([window.parts])[0][0].clip(LEAST_PROBABILITY))
        for word, offset in window.kept_words():
            scores, small = by_offset.get(offset), window.parts[2 * word + 1]
            is_within_sentence = scores and scores[LOWER_WORD] != scores[TITLE_WORD]
            if scores and is_within_sentence and small.islower():
                yield CaseRow(scores, log_probabilities[word].tolist(), word_class(text[offset : offset + len(small)]))


def _case_rows(scorer: RunScorer, scored: ScoredRun, text: str, marks: Sequence[int], source: Source) -> list[CaseRow]:
    model = scorer.model
    if not (source.is_cased and has_case_head(model.config, model.name)):
        return []
    if joins_truecaser(model):
        return list(_rows_beside_truecaser(scorer, scored, text, marks))
    return list(_rows_beside_counts(HeadCaser(model, source.language), scored, text, marks))


def _fit_on_text(scorer: RunScorer, sources: Sequence[Source], words: int) -> dict[str, Any]:
    """The case head is fitted on raw speech and, as it also serves `truecase`, on text that has its punctuation."""
    mark_scores, true_marks, case_rows = [], [], list[CaseRow]()
    for source in sources:
        documents = list(map(Transcript.from_text, running_texts(source, words)))
        passages = [document.passage() for document in documents]
        marks_by_offset = [document.marks_by_offset() for document in documents]
        for scored in scorer.score(passages, None):
            marks = [marks_by_offset[scored.passage].get(word.end, NO_MARK) for word in scored.run.words]
            mark_scores += list(scored.marks[:-1])
            true_marks += marks[:-1]
            case_rows += _case_rows(scorer, scored, passages[scored.passage].text, marks, source)
        prose = running_texts(source, max(words // 2, 1))
        for scored in scorer.score(list(map(Passage, prose)), None):
            typed = [written_words(word.text) for word in scored.run.words]
            marks = [mark_of(word[0].after) if word else NO_MARK for word in typed]
            case_rows += _case_rows(scorer, scored, prose[scored.passage], marks, source)
    fitted: dict[str, Any] = {"mark_biases": fit_mark_biases(np.array(mark_scores), np.array(true_marks))}
    if case_rows:
        fitted |= fit_case_weights(*map(np.array, zip(*case_rows, strict=True)))
    return fitted


def fit_settings(
    folder: Path, dev: Sequence[Source], timed: Sequence[Transcript], words: int, device: str
) -> dict[str, Any]:
    """Fit the numbers of the punctuator in `folder`, on so many words of each dev source and on timed words."""
    has_enough = sum(min(source.word_count, words) for source in dev) >= _LEAST_WORDS
    if not has_enough:
        logger.info("With under %s words of dev text, the biases and case weights stay as they were", _LEAST_WORDS)
    if not (has_enough or timed):
        return {}
    model: Any = open_with_torch(folder, Kind.PUNCTUATOR, device)
    for name in ("case_weights", "case_biases"):  # The new ones are fitted on the head's own scores.
        model.config[PUNCTUATION_SETTINGS].pop(name, None)
    scorer = RunScorer(model)
    fitted = _fit_on_text(scorer, dev, words) if has_enough else {}
    if timed:
        fitted["pause_weights"] = fit_pause_weights(scorer, timed)
    return fitted


def fit_mark_biases(scores: np.ndarray, marks: np.ndarray) -> list[float]:
    """Return the biases that give the best F1. Questions are too few to sway that, so theirs is chosen by their own.

    Of a tie the largest are taken, as a model is less sure of text of another kind, and gives it too few marks.
    """

    def f1(biases: Sequence[float], counted: Sequence[int]) -> float:
        best = (scores + np.array([0, *biases])).argmax(1)
        given, wanted = np.isin(best, counted), np.isin(marks, counted)
        return 2 * np.sum(wanted & (best == marks)) / max(given.sum() + wanted.sum(), 1)

    by_pair = {pair: f1([*pair, pair[1]], [COMMA, FULL_STOP, QUESTION]) for pair in product(_BIASES, _BIASES)}
    least = max(by_pair.values()) - _TIE
    comma, stop = max((pair for pair in by_pair if by_pair[pair] >= least), key=sum)
    if np.sum(marks == QUESTION) < _LEAST_QUESTIONS:
        return [comma, stop, stop]
    question = max(_BIASES, key=lambda bias: f1([comma, stop, bias], [QUESTION]))
    return [comma, stop, question]


def fit_case_weights(scores: np.ndarray, others: np.ndarray, cases: np.ndarray) -> dict[str, list[float]]:
    """Fit a logistic regression that weighs the case head's scores against the others."""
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
