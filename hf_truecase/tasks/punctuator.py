"""Adding marks to raw speech, and then its case."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..errors import InputError
from ..languages.lexicon import Lexicon, is_english
from ..models.checkpoint_files import check_format_version
from ..models.words import first_pieces, joined_spans, last_pieces
from ..runtime.checkpoints import DEFAULT_PUNCTUATOR, ModelName
from ..runtime.classifiers import Reading, ScoredText, TokenClassifier, score_words
from ..runtime.identity import PUNCTUATION_SETTINGS, Kind, identity_of, labels_of
from ..runtime.loading import open_classifier, open_lexicon
from ..text.edits import Edit, EditedText, Passage, case_edits, compose
from ..text.marks import FULL_STOP, MARKS, NO_MARK, QUESTION, mark_of_label, strip_punctuation
from ..text.pauses import FEATURES, pause_features
from ..text.speech import Run, spoken_runs
from .base import DEFAULT_ACCESS, EditingTask, HubAccess
from .options import PunctuateOptions, TagOptions, TruecaseOptions, shows_options
from .stream import Draft, Stream
from .tagger import Tagger
from .truecaser import Truecaser

if TYPE_CHECKING:
    from .written_form import WrittenForm

_WINDOW_WORDS = 96


@dataclass
class Punctuator(EditingTask):
    """Adds `,` `.` and `?`, and restores case. Make one with `from_pretrained`, and call it on a text or a list."""

    model: TokenClassifier
    truecaser: Truecaser | None = None
    written_form: "WrittenForm | None" = None
    threads: int | None = None

    def __post_init__(self) -> None:
        # Other libraries' models have not learned to read marks, and answer at a word's first piece.
        settings = self.model.config.get(PUNCTUATION_SETTINGS)
        self._reads_marks = settings is not None
        settings = settings or {}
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
    @shows_options(PunctuateOptions)
    def from_pretrained(
        cls,
        model: ModelName = DEFAULT_PUNCTUATOR,
        *,
        revision: str | None = None,
        token: str | bool | None = None,
        cache_dir: ModelName | None = None,
        **options: Any,
    ) -> Self:
        """Takes the options of `punctuate`. `revision`, `token` and `cache_dir` are as in Transformers."""
        return cls.from_options(PunctuateOptions(model=model, **options), HubAccess(revision, token, cache_dir))

    @classmethod
    def from_options(cls, options: PunctuateOptions, hub: HubAccess = DEFAULT_ACCESS) -> Self:
        """Opens the models that `options` name."""
        model = open_classifier(hub.main_model(options.model), Kind.PUNCTUATOR, options.backend, options.device)
        return cls.with_model(model, options, hub)

    @classmethod
    def with_model(cls, model: TokenClassifier, options: PunctuateOptions, hub: HubAccess = DEFAULT_ACCESS) -> Self:
        """For a main model that is open already."""
        punctuator = cls(model)
        running: dict[str, Any] = {"backend": options.backend, "device": options.device}
        if options.case:
            casing = TruecaseOptions(model=hub.other_model(options.truecaser), words=options.words, **running)
            punctuator.truecaser = Truecaser.from_options(casing)
        if options.numbers or options.clean:
            from .written_form import WrittenForm  # Here, to keep it out of every command's start-up.

            lexicon = punctuator._english_lexicon(hub.other_model(options.truecaser))

            @cache
            def open_tagger() -> Tagger:
                tagging = TagOptions(model=hub.other_model(options.tagger), truecaser=options.truecaser, **running)
                return Tagger.from_options(tagging, hub._replace(revision=None))

            punctuator.written_form = WrittenForm(lexicon, options.clean, options.numbers, open_tagger)
        return punctuator

    def _english_lexicon(self, truecaser: ModelName) -> Lexicon:
        lexicon = self.truecaser.model.lexicon if self.truecaser else open_lexicon(truecaser)
        own = identity_of(self.model.config, self.model.name).language
        for name, language in ((self.model.name, own), (truecaser, lexicon.language)):
            if language and not is_english(language):
                raise InputError(f"numbers and clean are for English only, but {name} is for the language {language}")
        return lexicon

    def stream(self) -> Stream:
        """For live speech, in chunks that may be cut anywhere."""
        return Stream(lambda passage, start: self._drafts([passage], start)[0], self.truecaser)

    def edits(self, passages: Sequence[Passage]) -> list[list[Edit]]:
        drafts = self._drafts(passages)
        if self.truecaser is None:
            return [draft.edits for draft in drafts]
        self.truecaser.threads = self.threads
        written = [
            passage._replace(times=()).edited(draft.edits) for passage, draft in zip(passages, drafts, strict=True)
        ]
        edits = []
        for passage, draft, before, cased in zip(
            passages, drafts, written, self.truecaser.answers(written), strict=True
        ):
            edits.append(compose(passage.text, draft.edits, case_edits(before.text, draft.with_acronyms(cased))))
        return edits

    def _drafts(self, passages: Sequence[Passage], start: int = 0) -> list[Draft]:
        """Every step but case. The text before `start` is context, and keeps its words."""
        form = self.written_form
        if form is None:
            return [Draft(marks) for marks in self.marks(passages)]
        cleanings = [form.clean(passage, start) for passage in passages]
        cleaned = list(map(Passage.edited, passages, cleanings))
        drafts = []
        for passage, cleaning, clean, marks in zip(passages, cleanings, cleaned, self.marks(cleaned), strict=True):
            edits = compose(passage.text, cleaning, form.with_numbers(clean, marks, start))
            written = EditedText(passage.text, edits)
            acronyms = [written.new_span(edit.start, edit.end) for edit in cleaning if edit.text.isupper()]
            drafts.append(Draft(edits, acronyms))
        return drafts

    def marks(self, passages: Sequence[Passage]) -> list[list[Edit]]:
        """For each passage, the marks to insert."""
        found: list[list[Edit]] = [[] for _ in passages]
        for index, run, scores, pauses in self.score_runs(passages):
            scores = scores + self._bias + pauses @ self._pause_weights
            if run.ends_sentence:
                scores[-1, :FULL_STOP] = -np.inf
            elif scores[-1].argmax() != QUESTION:
                scores[-1, NO_MARK] = np.inf
            for word, mark in zip(run.words, scores.argmax(1).tolist(), strict=True):
                if mark != NO_MARK and word.is_open:
                    found[index].append(Edit(word.end, word.end, MARKS[mark]))
        return list(map(sorted, found))

    def _as_input(self, number: int, run: Run) -> ScoredText:
        words = [word.text for word in run.words]
        if not self._reads_marks:
            words = list(map(strip_punctuation, words))
        text = " ".join(words)
        return ScoredText(number, text, text, joined_spans(words))

    def score_runs(self, passages: Sequence[Passage]) -> Iterator[tuple[int, Run, np.ndarray, np.ndarray]]:
        """Each run with its passage's index, its words' log chances of each mark, and their pause features."""
        waiting: dict[int, tuple[int, Run, np.ndarray]] = {}

        def unscored() -> Iterator[ScoredText]:
            number = 0
            for index, passage in enumerate(passages):
                runs = spoken_runs(passage)
                pauses = pause_features(passage.times, [word.end for run in runs for word in run.words])
                for run in runs:
                    waiting[number] = index, run, pauses[: len(run.words)]
                    pauses = pauses[len(run.words) :]
                    yield self._as_input(number, run)
                    number += 1

        for text in score_words(self.model, unscored(), self.threads, self._reading):
            index, run, pauses = waiting.pop(text.index)
            weights = np.exp(text.scores - text.scores.max(1, keepdims=True)) @ self._label_marks
            weights[~text.is_read] = np.arange(len(MARKS)) == NO_MARK
            yield index, run, np.log(weights / weights.sum(1, keepdims=True) + 1e-30), pauses
