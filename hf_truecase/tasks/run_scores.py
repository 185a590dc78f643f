"""A punctuator's scores for the words of whole texts."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..models.checkpoint_files import check_format_version
from ..models.words import Span, first_pieces, joined_spans, last_pieces, word_spans
from ..runtime.classifiers import Reading, ScoredText, TokenClassifier, score_words
from ..runtime.identity import CASE_HEAD, MARKS_HEAD, PUNCTUATION_SETTINGS, identity_of
from ..text.edits import Passage
from ..text.marks import MARKS, NO_MARK, mark_of_label, strip_punctuation
from ..text.pauses import FEATURES, pause_features
from ..text.speech import Run, spoken_runs

_WINDOW_WORDS = 96


class ScoredRun(NamedTuple):
    """A run of words, with a punctuator's scores for them.

    Attributes:
        passage: The index of its passage.
        marks: Each word's log probability of each mark.
        pauses: Each word's pause features.
        parts: As `ScoredText.part_scores`.
    """

    passage: int
    run: Run
    marks: np.ndarray
    pauses: np.ndarray
    parts: Mapping[str, Mapping[int, np.ndarray]]


def scored_parts(scored: ScoredRun) -> Iterator[tuple[int, Span, np.ndarray]]:
    """Give for each run of letters and digits the index of its word, its place in that word, and its case scores."""
    for index, word in enumerate(scored.run.words):
        spans = [(0, len(word.text))] if word.text.isalpha() else word_spans(word.text)
        for (start, end), scores in zip(spans, scored.parts[CASE_HEAD][index], strict=False):
            if word.text[start].isalnum():
                yield index, (start, end), scores


def fitted_numbers(model: TokenClassifier, name: str, default: Any) -> np.ndarray:
    """A setting of a punctuator's config, which must have the shape of its default."""
    settings = model.config.get(PUNCTUATION_SETTINGS) or {}
    try:
        check_format_version(settings.get("format_version", 1))
        return np.array(settings.get(name) or default, float).reshape(np.shape(default))
    except (ValueError, TypeError) as error:
        raise InputError(f"{model.name}: cannot load this checkpoint: {error}") from None


class RunScorer:
    """Reads passages with any token classifier whose labels are marks."""

    def __init__(self, model: TokenClassifier) -> None:
        self.model = model
        # Other libraries' models have not learned to read marks, and answer at a word's first piece.
        self._reads_marks = model.config.get(PUNCTUATION_SETTINGS) is not None
        window = max(int(fitted_numbers(model, "window_words", _WINDOW_WORDS)), 1)
        self._reading = Reading(window, last_pieces if self._reads_marks else first_pieces, True)
        labels = identity_of(model.config, model.name).heads[MARKS_HEAD]
        self._label_marks = np.eye(len(MARKS))[[mark_of_label(label) or 0 for label in labels]]
        self._bias = np.array([0, *fitted_numbers(model, "mark_biases", np.zeros(len(MARKS) - 1))])
        self._pause_weights = fitted_numbers(model, "pause_weights", np.zeros((FEATURES, len(MARKS))))

    def weighed(self, scored: ScoredRun) -> np.ndarray:
        """Its scores for marks, with the checkpoint's biases and the weight of pauses."""
        return scored.marks + self._bias + scored.pauses @ self._pause_weights

    def _as_input(self, number: int, run: Run) -> ScoredText:
        words = [word.text for word in run.words]
        if not self._reads_marks:
            words = list(map(strip_punctuation, words))
        text = " ".join(words)
        return ScoredText(number, text, text, joined_spans(words))

    def score(self, passages: Sequence[Passage], threads: int | None) -> Iterator[ScoredRun]:
        """In any order. A run that can take no mark is read only by a model that also gives case."""
        waiting: dict[int, tuple[int, Run, np.ndarray]] = {}
        reads_all = len(self.model.backend.heads) > 1

        def unscored() -> Iterator[ScoredText]:
            number = 0
            for index, passage in enumerate(passages):
                runs = spoken_runs(passage)
                pauses = pause_features(passage.times, [word.end for run in runs for word in run.words])
                for run in runs:
                    own_pauses, pauses = pauses[: len(run.words)], pauses[len(run.words) :]
                    if reads_all or any(word.is_open for word in run.words):
                        waiting[number] = index, run, own_pauses
                        yield self._as_input(number, run)
                        number += 1

        for text in score_words(self.model, unscored(), threads, self._reading):
            index, run, pauses = waiting.pop(text.index)
            weights = np.exp(text.scores - text.scores.max(1, keepdims=True)) @ self._label_marks
            weights[~text.is_read] = np.arange(len(MARKS)) == NO_MARK
            log_probabilities = np.log(weights / weights.sum(1, keepdims=True) + 1e-30)
            yield ScoredRun(index, run, log_probabilities, pauses, text.part_scores)
