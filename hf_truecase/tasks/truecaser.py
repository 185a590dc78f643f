"""Restoring the case of whole texts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, Self

from ..languages.en.conventions import apply_conventions
from ..models.letter_case import lower
from ..models.words import word_spans
from ..runtime.backend import length_batches, run_batches
from ..runtime.checkpoints import DEFAULT_TRUECASER, ModelName
from ..runtime.classifiers import TokenClassifier
from ..runtime.identity import Kind
from ..runtime.loading import open_classifier, open_truecaser
from ..runtime.truecasers import CaseModel
from ..text.casings import HEADLINE, PROSE, copy_case
from ..text.edits import Edit, Passage, apply_edits, apply_masks, case_edits
from ..text.prose import Prose, find_prose
from ..text.protected import KINDS, protected_spans
from ..text.windows import TextWindow, text_windows
from .base import DEFAULT_ACCESS, EditingTask, HubAccess
from .hints import hinted
from .options import TruecaseOptions, load_terms, shows_options

_WINDOW_WORDS, _MARGIN_WORDS = 200, 20
_LINE = re.compile(r"[^\r\n]+")


@dataclass
class Truecaser(EditingTask):
    """Restores case, and changes nothing else. Make one with `from_pretrained`, and call it on a text or a list.

    Attributes:
        tagger: Judges where a hinted name fits.
        min_odds: How many times as likely as lower case a capital must be.
    """

    model: CaseModel
    options: TruecaseOptions = field(default_factory=TruecaseOptions)
    tagger: TokenClassifier | None = None
    min_odds: float = 1.0
    threads: int | None = None

    def __post_init__(self) -> None:
        self._words, self._hints = load_terms(self.options.words), load_terms(self.options.hints)

    @classmethod
    @shows_options(TruecaseOptions)
    def from_pretrained(
        cls,
        model: ModelName = DEFAULT_TRUECASER,
        *,
        revision: str | None = None,
        token: str | bool | None = None,
        cache_dir: ModelName | None = None,
        **options: Any,
    ) -> Self:
        """Takes the options of `truecase`. `revision`, `token` and `cache_dir` are as in Transformers."""
        return cls.from_options(TruecaseOptions(model=model, **options), HubAccess(revision, token, cache_dir))

    @classmethod
    def from_options(cls, options: TruecaseOptions, hub: HubAccess = DEFAULT_ACCESS) -> Self:
        """Opens the models that `options` name."""
        model = open_truecaser(hub.main_model(options.model), options.backend, options.device)
        return cls.with_model(model, options, hub)

    @classmethod
    def with_model(cls, model: CaseModel, options: TruecaseOptions, hub: HubAccess = DEFAULT_ACCESS) -> Self:
        """For a main model that is open already."""
        if not (options.hints and model.lexicon.is_english):  # The tagger is asked about an English name.
            return cls(model, options)
        tagger = open_classifier(hub.other_model(options.tagger), Kind.TAGGER, options.backend, options.device)
        return cls(model, options, tagger)

    def edits(self, passages: Sequence[Passage]) -> list[list[Edit]]:
        return [
            case_edits(passage.text, cased) for passage, cased in zip(passages, self.answers(passages), strict=True)
        ]

    def answers(self, passages: Sequence[Passage]) -> list[str]:
        styles = [passage.style or self.options.style for passage in passages]
        readable = {}  # A name or an address needs no network.
        for index, (passage, style) in enumerate(zip(passages, styles, strict=True)):
            if style == PROSE:
                readable[index] = passage
            elif style == HEADLINE:
                readable[index] = _line_by_line(passage.text)
        as_prose = dict(zip(readable, self._restore(list(readable.values())), strict=True))
        answers = []
        for index, (passage, style) in enumerate(zip(passages, styles, strict=True)):
            if style == PROSE:
                cased = as_prose[index]
            else:
                cased = self._styled(passage.text, style, as_prose.get(index))
            answers.append(self._follow_options(passage.text, cased, style == PROSE))
        return answers

    def _restore(self, passages: Sequence[Passage]) -> list[str]:
        """The input's own case is dropped even for a model that could read it, so every casing gives one result."""
        restored: list[list[Edit]] = [[] for _ in passages]
        proses: list[Prose] = []

        def windows() -> Iterator[tuple[int, TextWindow]]:
            for index, passage in enumerate(passages):
                prose = find_prose(passage.text, list(protected_spans(passage.text)), passage.turns)
                proses.append(prose)
                for start, end in prose.runs:
                    for window in text_windows(prose.text, start, end, _WINDOW_WORDS, _MARGIN_WORDS):
                        yield index, window

        def restore(batch: list[tuple[int, TextWindow]]) -> list[str]:
            self.model.restore([window for _, window in batch], self.min_odds)
            return ["".join(parts[kept]) for _, (parts, kept, _) in batch]

        batches = length_batches(windows(), lambda entry: len(entry[1].parts) // 2, self.model.backend.batch_room)
        for (index, window), cased in run_batches(restore, batches, self.model.backend.threads(self.threads)):
            restored[index].append(Edit(window.start, window.start + len(cased), cased))
        results = []
        for passage, prose, edits in zip(passages, proses, restored, strict=True):
            cased = apply_conventions(apply_edits(passage.text, edits), self.model.lexicon)
            results.append(_unmask(cased, passage.text, prose))
        return results

    def _styled(self, text: str, style: str, as_prose: str | None) -> str:
        from ..languages.en.styles import apply_style, with_acronyms  # Here, to keep it out of every start-up.

        cased = apply_style(text, style, self.model.lexicon.counts)
        if as_prose is not None:
            cased = with_acronyms(cased, as_prose)
        kept = []
        for start, end, kind in protected_spans(text):
            if KINDS[kind].is_kept_in_styles:
                kept.append(Edit(start, end, text[start:end]))
        return apply_edits(cased, kept)

    def _follow_options(self, typed: str, cased: str, is_prose: bool) -> str:
        """Each step overrules those before it."""
        if self._hints:
            cased = self._with_hints(typed, cased, is_prose)
        if self.options.keep_case:
            cased = apply_edits(cased, _words_with_capitals(typed))
        if self._words:
            spellings = []
            for start, end, term in self._words.find(typed, list(protected_spans(typed))):
                spellings.append(Edit(start, end, copy_case(term, typed[start:end])))
            cased = apply_edits(cased, spellings)
        if self.options.only_caps:
            cased = apply_edits(cased, _lines_not_in_capitals(typed))
        return cased

    def _with_hints(self, typed: str, cased: str, is_prose: bool) -> str:
        protected = list(protected_spans(typed))
        found = list(self._hints.find(typed, protected))
        cased = apply_edits(cased, hinted(self.model, self.tagger, cased, found, is_prose))
        if not is_prose:
            return cased
        return apply_edits(cased, [Edit(start, end, typed[start:end]) for start, end, _ in protected])


def _unmask(cased: str, typed: str, prose: Prose) -> str:
    """Put back what the model did not read. A starred word takes the case of its stand-in's first letter."""
    starred = []
    for start, end in prose.starred:
        starred.append(Edit(start, end, copy_case(cased[start], typed[start:end])))
    return apply_masks(apply_edits(cased, starred), prose.hidden)


def _line_by_line(text: str) -> Passage:
    """In lower case, so that nothing is kept as typed."""
    return Passage(lower(text), turns=list(accumulate(map(len, text.splitlines(keepends=True)))))


def _words_with_capitals(typed: str) -> Iterator[Edit]:
    for start, end in word_spans(typed):
        word = typed[start:end]
        if word != word.lower():
            yield Edit(start, end, word)


def _lines_not_in_capitals(typed: str) -> Iterator[Edit]:
    """Tags and addresses do not count, nor the `c` of `McCARTHY`."""
    for line in _LINE.finditer(typed):
        prose = apply_edits(line[0], [Edit(start, end, "") for start, end, _ in protected_spans(line[0])])
        if not re.sub(r"\bMa?c(?=[A-Z]{2})", "", prose).isupper():
            yield Edit(line.start(), line.end(), line[0])
