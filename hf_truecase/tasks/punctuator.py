"""Adding marks to raw speech, and then its case."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from ..errors import InputError
from ..languages.codes import ENGLISH, is_english
from ..languages.lexicon import Lexicon
from ..languages.typed_case import meant_capitals, sentence_start_odds
from ..runtime.checkpoints import DEFAULT_PUNCTUATOR, DEFAULT_TRUECASER, ModelName
from ..runtime.classifiers import TokenClassifier
from ..runtime.identity import Kind, has_case_head, identity_of
from ..runtime.loading import open_classifier, open_head_lexicon, open_lexicon
from ..text.edits import Edit, EditedText, Passage, apply_edits, case_edits, compose
from .base import DEFAULT_ACCESS, EditingTask, HubAccess
from .case_evidence import CaseEvidence, joins_truecaser
from .case_head import CaseHead, MarkedRun
from .marking import choose_marks, mark_edits
from .options import PunctuateOptions, TagOptions, TruecaseOptions, shows_options
from .routing import Router, bundled_router, own_router
from .run_scores import RunScorer
from .stream import Draft, Stream
from .tagger import Tagger
from .truecaser import Truecaser

if TYPE_CHECKING:
    from .written_form import WrittenForm

_ENGLISH_ONLY = "numbers and clean are for English only"


class _Marked(NamedTuple):
    """The marks to insert and, from a model that gives case in the same pass, its scores."""

    edits: list[Edit]
    runs: list[MarkedRun]


def _gives_case_alone(model: TokenClassifier) -> bool:
    return has_case_head(model.config, model.name) and not joins_truecaser(model)


@dataclass(repr=False, eq=False)
class Punctuator(EditingTask):
    """Adds `,` `.` and `?`, and restores case. Make one with `from_pretrained`, and call it on a text or a list.

    Attributes:
        language: Whose rules it writes by.
        lexicon: Tells which typed capitals hint at the start of a sentence. Without it, none does.
        router: Sends each text to a punctuator for its language, in place of this one.
    """

    model: TokenClassifier
    truecaser: Truecaser | None = None
    written_form: "WrittenForm | None" = None
    language: str | None = None
    lexicon: Lexicon | None = None
    router: Router[Any] | None = None
    threads: int | None = None
    _own_head: CaseHead | None = field(default=None, kw_only=True)
    _evidence: CaseEvidence | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        self.scorer = RunScorer(self.model)

    @classmethod
    @shows_options(PunctuateOptions)
    def from_pretrained(
        cls,
        model: ModelName | None = None,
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
        name = hub.main_model(options.model or DEFAULT_PUNCTUATOR)
        model = open_classifier(name, Kind.PUNCTUATOR, options.backend, options.device)
        return cls.with_model(model, options, hub).opened_by(options, hub)

    @classmethod
    def with_model(cls, model: TokenClassifier, options: PunctuateOptions, hub: HubAccess = DEFAULT_ACCESS) -> Self:
        """For a main model that is open already. Unless `options` name it, it is the bundled English one."""
        for_language = partial(cls._for_language, hub=hub)
        if options.model is not None:
            punctuator = for_language(model, options)
            punctuator.router = own_router(model, for_language, options)
            return punctuator
        english = for_language(model, replace(options, language=ENGLISH))
        caveat = f"and {_ENGLISH_ONLY}" if options.numbers or options.clean else ""
        plain = replace(options, numbers=False, clean=False)
        return replace(english, router=bundled_router(english, for_language, plain, caveat))

    @classmethod
    def _for_language(cls, model: TokenClassifier, options: PunctuateOptions, hub: HubAccess) -> Self:
        """For the language of `options`, or else the model's own."""
        known = identity_of(model.config, model.name).known_languages
        language = options.language or (known[0] if len(known) == 1 else None)
        punctuator = cls(model, language=language)
        truecaser = options.truecaser and hub.other_model(options.truecaser)
        # An English model may be named for any text, which the English truecaser must then not damage.
        text_language = options.language if language == ENGLISH else language
        casing = TruecaseOptions(
            model=truecaser,
            language=text_language,
            keep_case=options.keep_case,
            words=options.words,
            backend=options.backend,
            device=options.device,
        )
        if options.case and _gives_case_alone(model) and not truecaser:
            punctuator._own_head = CaseHead(model, language)
            punctuator.truecaser = Truecaser(punctuator._own_head, casing)
        elif options.case:
            punctuator.truecaser = Truecaser.from_options(casing)
            if joins_truecaser(model) and not truecaser:
                punctuator._evidence = CaseEvidence(model)
        if options.keep_case is not False:
            punctuator.lexicon = punctuator._open_lexicon(truecaser)
        if options.numbers or options.clean:
            punctuator.written_form = punctuator._written_form(options, hub)
        return punctuator

    def _open_lexicon(self, truecaser: ModelName | None) -> Lexicon:
        if self.truecaser and (truecaser or self.language in (None, ENGLISH)):
            return self.truecaser.model.lexicon
        if _gives_case_alone(self.model) or self.language not in (None, ENGLISH):
            return open_head_lexicon(self.model.name, self.language)
        return open_lexicon(truecaser or DEFAULT_TRUECASER)

    def _written_form(self, options: PunctuateOptions, hub: HubAccess) -> "WrittenForm":
        from .written_form import WrittenForm  # Here, to keep it out of every command's start-up.

        truecaser = hub.other_model(options.truecaser or DEFAULT_TRUECASER)
        known = identity_of(self.model.config, self.model.name).known_languages
        if known and ENGLISH not in known:
            raise InputError(f"{_ENGLISH_ONLY}, but {self.model.name} is for the language {', '.join(known)}")
        lexicon = self._open_lexicon(truecaser)
        if lexicon.language and not is_english(lexicon.language):
            raise InputError(f"{_ENGLISH_ONLY}, but {truecaser} is for the language {lexicon.language}")

        @cache
        def open_tagger() -> Tagger:
            running: dict[str, Any] = {"language": ENGLISH, "backend": options.backend, "device": options.device}
            tagging = TagOptions(model=hub.other_model(options.tagger), truecaser=truecaser, **running)
            return Tagger.from_options(tagging, hub._replace(revision=None))

        return WrittenForm(lexicon, options.clean, options.numbers, open_tagger)

    def stream(self) -> Stream:
        """For live speech, in chunks that may be cut anywhere."""
        return Stream(lambda passage, start: self._drafts([passage], start)[0])

    def edits(self, passages: Sequence[Passage]) -> list[list[Edit]]:
        if self.router:
            return self.router.run(passages, self.threads, Punctuator.edits, lambda _: [])
        drafts = self._drafts(passages)
        if self.truecaser is None:
            return [draft.edits for draft in drafts]
        self.truecaser.threads = self.threads
        written, restored = [], []
        for passage, draft in zip(passages, drafts, strict=True):
            written.append(passage._replace(times=()).edited(draft.edits)._replace(case_evidence=draft.case_evidence))
            if self._own_head and draft.runs is not None:
                restored.append(apply_edits(self._own_head.cased(passage.text, draft.runs), draft.edits))
        if restored:
            all_cased = self.truecaser.finish(written, restored)
        else:
            all_cased = self.truecaser.answers(written)
        edits = []
        for passage, draft, before, cased in zip(passages, drafts, written, all_cased, strict=True):
            edits.append(compose(passage.text, draft.edits, case_edits(before.text, draft.with_acronyms(cased))))
        return edits

    def _drafts(self, passages: Sequence[Passage], start: int = 0) -> list[Draft]:
        """Every step but the truecaser's. The text before `start` is context, and keeps its words."""
        if self.router:
            return self.router.run(passages, self.threads, lambda own, texts: own._drafts(texts, start), _no_draft)
        form = self.written_form
        if form is None:
            pairs = zip(passages, self._marked(passages), strict=True)
            return [self._draft(passage, marked.edits, marked) for passage, marked in pairs]
        cleanings = [form.clean(passage, start) for passage in passages]
        cleaned = list(map(Passage.edited, passages, cleanings))
        drafts = []
        for passage, cleaning, clean, marked in zip(passages, cleanings, cleaned, self._marked(cleaned), strict=True):
            draft = self._draft(clean, form.with_numbers(clean, marked.edits, start), marked)
            edits = compose(passage.text, cleaning, draft.edits)
            written = EditedText(passage.text, edits)
            acronyms = [written.new_span(edit.start, edit.end) for edit in cleaning if edit.text.isupper()]
            drafts.append(draft._replace(edits=edits, acronyms=acronyms, runs=None))
        return drafts

    def _draft(self, read: Passage, edits: list[Edit], marked: _Marked) -> Draft:
        """`edits` are to the passage that the model read."""
        draft = Draft(edits, self.truecaser.answers if self.truecaser else None, runs=marked.runs)
        if self._evidence is None:
            return draft
        evidence: dict[int, list[float]] = {}
        for scored, marks in marked.runs:
            evidence |= self._evidence.of_run(scored, marks)
        return draft._replace(case_evidence=Passage(read.text, case_evidence=evidence).edited(edits).case_evidence)

    def _start_odds(self, typed: str) -> dict[int, float]:
        """By a word's offset, what its typed capital says for a sentence that starts there."""
        odds = {}
        if self.lexicon:
            for start, end in meant_capitals(typed, self.lexicon):
                odds[start] = sentence_start_odds(typed[start:end], self.lexicon)
        return odds

    def _marked(self, passages: Sequence[Passage]) -> list[_Marked]:
        start_odds = [self._start_odds(passage.text) for passage in passages]
        found: list[list[Edit]] = [[] for _ in passages]
        runs: list[list[MarkedRun]] = [[] for _ in passages]
        for scored in self.scorer.score(passages, self.threads):
            marks = choose_marks(scored.run, self.scorer.weighed(scored), start_odds[scored.passage], self.language)
            found[scored.passage] += mark_edits(scored, marks, self.language)
            if self._own_head or self._evidence:
                runs[scored.passage].append((scored, marks))
        return [_Marked(sorted(edits), own) for edits, own in zip(found, runs, strict=True)]


def _no_draft(passage: Passage) -> Draft:
    return Draft([], None)
