"""Restoring the case of whole texts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, Self

from ..languages.codes import ENGLISH
from ..languages.en.conventions import apply_conventions, dropped_gs
from ..languages.lexicon import Lexicon
from ..languages.typed_case import meant_capitals
from ..models.letter_case import lower
from ..models.words import word_spans
from ..runtime.backend import length_batches, run_batches
from ..runtime.checkpoints import DEFAULT_TRUECASER, ModelName
from ..runtime.classifiers import TokenClassifier
from ..runtime.identity import Kind, has_case_head, identity_of, read_config
from ..runtime.loading import open_classifier, open_truecaser
from ..runtime.progress import report_words
from ..runtime.truecasers import CaseModel
from ..text.casings import HEADLINE, PROSE, copy_case
from ..text.edits import Edit, Language, Passage, apply_edits, apply_masks, case_edits
from ..text.prose import Prose, find_prose
from ..text.protected import KINDS, protected_spans
from ..text.windows import TextWindow, text_windows
from .base import DEFAULT_ACCESS, EditingTask, HubAccess
from .case_evidence import CaseEvidence, joins_truecaser
from .case_head import CaseHead
from .hints import hinted
from .options import TruecaseOptions, load_terms, shows_options
from .routing import Router, bundled_router, own_router

WINDOW_WORDS, MARGIN_WORDS = 200, 20
_LINE = re.compile(r"[^\r\n]+")


@dataclass(repr=False, eq=False)
class Truecaser(EditingTask):
    """Restores case, and changes nothing else. Make one with `from_pretrained`, and call it on a text or a list.

    Attributes:
        tagger: Judges where a hinted name fits.
        min_odds: How many times as likely as lower case a capital must be.
        evidence: A punctuator whose case scores join the model's.
        router: Sends each text to a truecaser for its language, in place of this one.
    """

    model: CaseModel | CaseHead
    options: TruecaseOptions = field(default_factory=TruecaseOptions)
    tagger: TokenClassifier | None = None
    min_odds: float = 1.0
    router: Router[Any] | None = None
    threads: int | None = None
    evidence: CaseEvidence | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        self._words, self._hints = load_terms(self.options.words), load_terms(self.options.hints)

    @classmethod
    @shows_options(TruecaseOptions)
    def from_pretrained(
        cls,
        model: ModelName | None = None,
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
        name = hub.main_model(options.model or DEFAULT_TRUECASER)
        if options.model is not None and has_case_head(read_config(name), name):
            punctuator = open_classifier(name, Kind.PUNCTUATOR, options.backend, options.device)
            return cls.with_punctuator(punctuator, options, hub).opened_by(options, hub)
        model = open_truecaser(name, options.backend, options.device)
        return cls.with_model(model, options, hub).opened_by(options, hub)

    @classmethod
    def with_model(cls, model: CaseModel, options: TruecaseOptions, hub: HubAccess = DEFAULT_ACCESS) -> Self:
        """For a main model that is open already. Unless `options` name it, it is the bundled English one."""
        truecaser = cls(model, options)
        if options.hints and model.lexicon.is_english:  # The tagger is asked about an English name.
            tagger = hub.other_model(options.tagger)
            truecaser.tagger = open_classifier(tagger, Kind.TAGGER, options.backend, options.device)
        if options.model is not None or options.language == ENGLISH:
            return truecaser
        return replace(truecaser, router=bundled_router(truecaser, cls.with_punctuator, options))

    @classmethod
    def with_punctuator(cls, model: TokenClassifier, options: TruecaseOptions, hub: HubAccess = DEFAULT_ACCESS) -> Self:
        """For an open punctuator that gives case."""
        if joins_truecaser(model):
            truecaser = open_truecaser(DEFAULT_TRUECASER, options.backend, options.device)
            return replace(cls.with_model(truecaser, options, hub), evidence=CaseEvidence(model))
        language = options.language or identity_of(model.config, model.name).language
        return cls(CaseHead(model, language), options, router=own_router(model, cls.with_punctuator, options))

    def edits(self, passages: Sequence[Passage]) -> list[list[Edit]]:
        return [
            case_edits(passage.text, cased) for passage, cased in zip(passages, self.answers(passages), strict=True)
        ]

    def answers(self, passages: Sequence[Passage]) -> list[str]:
        if self.router:
            return self.router.run(list(map(self._routable, passages)), self.threads, Truecaser.answers, _as_typed)
        styles = list(map(self._style, passages))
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

    def finish(self, passages: Sequence[Passage], restored: Sequence[str]) -> list[str]:
        """The answers for prose whose case the model has given already."""
        pairs = zip(passages, restored, strict=True)
        return [self._follow_options(passage.text, cased, is_prose=True) for passage, cased in pairs]

    def _routable(self, passage: Passage) -> Passage:
        """Names and addresses follow the same rules wherever they come from."""
        if (passage.style or self.options.style) in (PROSE, HEADLINE):
            return passage
        return passage._replace(language=Language(ENGLISH))

    def _style(self, passage: Passage) -> str:
        """Only English gives each word of a headline a capital."""
        style, lexicon = passage.style or self.options.style, self.model.lexicon
        return PROSE if style == HEADLINE and isinstance(self.model, CaseHead) and not lexicon.is_english else style

    def _restore(self, passages: Sequence[Passage]) -> list[str]:
        """The input's own case is dropped even for a model that could read it."""
        model = self.model
        if isinstance(model, CaseHead):
            return model.restore(passages, self.threads)
        if self.evidence:
            passages = self.evidence.added(passages, self.threads)
        restored: list[list[Edit]] = [[] for _ in passages]
        proses: list[Prose] = []

        def windows() -> Iterator[tuple[int, TextWindow]]:
            for index, passage in enumerate(passages):
                prose = find_prose(passage.text, list(protected_spans(passage.text)), passage.turns)
                prose = _with_final_gs(prose, passage.text, model.lexicon)
                proses.append(prose)
                evidence = passage.case_evidence
                for start, end in prose.runs:
                    for window in text_windows(prose.text, start, end, WINDOW_WORDS, MARGIN_WORDS):
                        yield index, window._replace(evidence=evidence) if evidence else window

        def restore(batch: list[tuple[int, TextWindow]]) -> list[str]:
            model.restore([window for _, window in batch], self.min_odds)
            return ["".join(parts[kept]) for _, (parts, kept, *_) in batch]

        batches = length_batches(windows(), lambda entry: len(entry[1].parts) // 2, self.model.backend.batch_room)
        for (index, window), cased in run_batches(restore, batches, self.model.backend.threads(self.threads)):
            report_words(model.backend, (window.kept.stop - window.kept.start) // 2)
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
        elif self.options.keep_case is None and is_prose:
            meant = meant_capitals(typed, self.model.lexicon)
            cased = apply_edits(cased, [Edit(start, end, typed[start:end]) for start, end in meant])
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


def _as_typed(passage: Passage) -> str:
    return passage.text


def _with_final_gs(prose: Prose, typed: str, lexicon: Lexicon) -> Prose:
    """The model reads `talking` for `talkin'`."""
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
