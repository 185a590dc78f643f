"""Adding marks to raw speech, and then its case."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..errors import InputError
from ..models.checkpoint_files import check_format_version
from ..models.words import first_pieces, joined_spans, last_pieces
from ..runtime.checkpoints import DEFAULT_PUNCTUATOR, DEFAULT_TRUECASER, PUNCTUATION_SETTINGS, Kind, ModelName, pinned
from ..runtime.classifiers import Reading, ScoredText, TokenClassifier, labels_of, score_words
from ..runtime.loading import open_classifier
from ..text.edits import Edit, Passage, apply_edits, combine_edits
from ..text.marks import FULL_STOP, MARKS, NO_MARK, QUESTION, mark_of_label, strip_punctuation
from ..text.pauses import FEATURES, pause_features
from ..text.speech import Run, spoken_runs
from .base import EditingTask
from .stream import Stream
from .truecaser import Truecaser, Words

_WINDOW_WORDS = 96


@dataclass
class Punctuator(EditingTask):
    """Adds `,` `.` and `?`, and restores case. Make one with `from_pretrained`, and call it on a text or a list."""

    model: TokenClassifier
    truecaser: Truecaser | None = None
    threads: int | None = None

    def __post_init__(self) -> None:
        # Other libraries' models have not learned to read marks, and answer at a word's first piece.
        settings = self.model.config.get(PUNCTUATION_SETTINGS)
        self._reads_marks, settings = settings is not None, settings or {}
        self._reading = Reading(_WINDOW_WORDS, last_pieces if self._reads_marks else first_pieces, True)
        self._label_marks = np.eye(len(MARKS))[[mark_of_label(label) or 0 for label in labels_of(self.model.config)]]
        try:
            check_format_version(settings.get("format_version", 1))
            self._bias = np.array([0, *settings.get("mark_biases", (0, 0, 0))], float).reshape(len(MARKS))
            self._pause_weights = np.reshape(
                settings.get("pause_weights") or [[0] * len(MARKS)] * FEATURES, (FEATURES, len(MARKS))
            )
        except (ValueError, TypeError) as error:
            raise InputError(f"{self.model.name}: cannot load this checkpoint: {error}") from None

    @classmethod
    def from_pretrained(
        cls,
        model: ModelName = DEFAULT_PUNCTUATOR,
        *,
        truecaser: ModelName = DEFAULT_TRUECASER,
        case: bool = True,
        words: Words = None,
        backend: str | None = None,
        device: str = "cpu",
        revision: str | None = None,
        token: str | bool | None = None,
        cache_dir: ModelName | None = None,
    ) -> Self:
        """
        Args:
            model: A bundled name, or the folder or Hub id of any token-classification model whose labels are marks.
            truecaser: The model that restores case, from the punctuated text.
            case: False leaves case alone.
            words: As in `Truecaser.from_pretrained`, as are the rest. `revision` is that of `model` alone.
        """
        classifier = open_classifier(pinned(model, revision, token, cache_dir), Kind.PUNCTUATOR, backend, device)
        if not case:
            return cls(classifier)
        truecaser = pinned(truecaser, None, token, cache_dir)
        return cls(classifier, Truecaser.from_pretrained(truecaser, words=words, backend=backend, device=device))

    def stream(self) -> Stream:
        """For live speech, in chunks that may be cut anywhere."""
        return Stream(lambda passage: self.marks([passage])[0], self.truecaser)

    def edits(self, passages: Sequence[Passage]) -> list[list[Edit]]:
        marks = self.marks(passages)
        if self.truecaser is None:
            return marks
        self.truecaser.threads = self.threads
        cased = self.truecaser.answers(list(map(_with_marks, passages, marks)))
        return [combine_edits(_without_marks(text, added), added) for text, added in zip(cased, marks, strict=True)]

    def marks(self, passages: Sequence[Passage]) -> list[list[Edit]]:
        found: list[list[Edit]] = [[] for _ in passages]
        for index, run, scores, pauses in self.score_runs(passages):
            scores = scores + self._bias + pauses @ self._pause_weights
            if run.ends_sentence:
                scores[-1, :FULL_STOP] = -np.inf
            elif scores[-1].argmax() != QUESTION:
                scores[-1, NO_MARK] = np.inf
            chosen = zip(run.words, scores.argmax(1).tolist(), strict=True)
            found[index] += [Edit(word.end, word.end, MARKS[mark]) for word, mark in chosen if mark and word.is_open]
        return list(map(sorted, found))

    def score_runs(self, passages: Sequence[Passage]) -> Iterator[tuple[int, Run, np.ndarray, np.ndarray]]:
        """Each run with its passage's index, its words' log chances of each mark, and their pause features."""
        waiting: dict[int, tuple[int, Run, np.ndarray]] = {}

        def unscored() -> Iterator[ScoredText]:
            number = 0
            for index, passage in enumerate(passages):
                runs = spoken_runs(passage)
                pauses = pause_features(passage.times, [word.end for run in runs for word in run.words])
                for run in runs:
                    waiting[number], pauses = (index, run, pauses[: len(run.words)]), pauses[len(run.words) :]
                    words = [word.text if self._reads_marks else strip_punctuation(word.text) for word in run.words]
                    yield ScoredText(number, text := " ".join(words), text, joined_spans(words))
                    number += 1

        for text in score_words(self.model, unscored(), self.threads, self._reading):
            index, run, pauses = waiting.pop(text.index)
            weights = np.exp(text.scores - text.scores.max(1, keepdims=True)) @ self._label_marks
            weights[~text.is_read] = np.arange(len(MARKS)) == NO_MARK
            yield index, run, np.log(weights / weights.sum(1, keepdims=True) + 1e-30), pauses


def _with_marks(passage: Passage, marks: Sequence[Edit]) -> Passage:
    turns = [turn + bisect_right(marks, turn, key=lambda mark: mark.start) for turn in passage.turns]
    return Passage(apply_edits(passage.text, marks), turns)


def _without_marks(text: str, marks: Sequence[Edit]) -> str:
    return apply_edits(text, [Edit(at + count, at + count + 1, "") for count, (at, _, _) in enumerate(marks)])
