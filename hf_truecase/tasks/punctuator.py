"""Adding punctuation to raw speech, and then its case."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from ..errors import InputError
from ..languages.codes import ENGLISH
from ..languages.edited_text import edited_sentences, lower_odds
from ..languages.lexicon import Lexicon
from ..languages.typed_case import meant_capitals, sentence_start_odds
from ..models.words import Span
from ..runtime.checkpoints import DEFAULT_PUNCTUATOR, DEFAULT_TRUECASER, ModelName
from ..runtime.classifiers import TokenClassifier
from ..runtime.identity import Kind, has_case_head, identity_of, read_config
from ..runtime.loading import open_classifier, open_head_lexicon, open_lexicon
from ..text.edits import Edit, EditedText, Passage, case_edits, compose
from ..text.marks import FULL_STOP
from .base import DEFAULT_ACCESS, EditingTask, HubAccess
from .casing.caser import CaseEvidence, WordScores
from .casing.opening import caser_of, joins_truecaser
from .marking import MarkEvidence, choose_marks, mark_edits
from .options import PunctuateOptions, TruecaseOptions, shows_options
from .routing import Router, bundled_router, own_router
from .run_scores import RunScorer
from .stream import Draft, Stream
from .truecaser import Truecaser

if TYPE_CHECKING:
    from .written_form import WrittenForm


def _open_truecaser(
    model: TokenClassifier, language: str | None, options: PunctuateOptions, hub: HubAccess
) -> Truecaser:
    """Open the truecaser that the user named, or else one that uses the model's case head, or else a bundled one."""
    casing = TruecaseOptions(
        model=options.truecaser and hub.other_model(options.truecaser),
        # An English model may be named for any text, which the English truecaser must then not damage.
        language=options.language if language == ENGLISH else language,
        keep_case=options.keep_case,
        words=options.words,
        backend=options.backend,
        device=options.device,
    )
    if options.truecaser or not has_case_head(model.config, model.name):
        return Truecaser.from_options(casing)
    caser = caser_of(model, replace(casing, language=language))
    return Truecaser.with_caser(caser, casing) if joins_truecaser(model) else Truecaser(caser, casing)


def _open_lexicon(model: TokenClassifier, language: str | None, truecaser: ModelName | None) -> Lexicon:
    """Open the counts of the text's words, which are needed also where no case is restored."""
    if truecaser and not has_case_head(read_config(truecaser), truecaser):
        return open_lexicon(truecaser)
    return open_lexicon(DEFAULT_TRUECASER) if language in (None, ENGLISH) else open_head_lexicon(model.name, language)


@dataclass(repr=False, eq=False)
class Punctuator(EditingTask):
    """Adds `,` `.` and `?`, and restores case. Make one with `from_pretrained`, and call it on a text or a list.

    Args:
        model: Scores each punctuation mark after each word.
        truecaser: Restores case once the punctuation is in place.
        written_form: Changes words: it writes numbers, removes fillers, obeys commands and makes replacements.
        language: The language whose rules it writes by.
        lexicon: Tells ordinary capitals from those of a text in Title Case. Without it, typed case is not read.
        router: Sends each text to a punctuator for its language, in place of this one.
        threads: How many batches may run at once. By default there is one on each core.

    Example:
        `Punctuator.from_pretrained(numbers=True)("we sold twenty five cars")` gives `"We sold 25 cars."`.
    """

    model: TokenClassifier
    truecaser: Truecaser | None = None
    written_form: "WrittenForm | None" = None
    language: str | None = None
    lexicon: Lexicon | None = None
    router: Router["Punctuator"] | None = None
    threads: int | None = None

    def __post_init__(self) -> None:
        self.scorer = RunScorer(self.model)
        # A truecaser that uses this model's case head can take its scores from the pass that scores punctuation.
        self._shares_scores = bool(self.truecaser and self.truecaser.caser.punctuator is self.model)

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
        """Open a punctuator, which keeps its options for every call.

        Args:
            model: A bundled name, a folder or a Hub id. By default each text's language chooses a bundled model.
            revision: The commit or branch of a Hub model.
            token: The Hub's access token, as in Transformers.
            cache_dir: The folder for downloads.
            **options: Those of `punctuate`.

        Returns:
            An object to call on a text or a list of texts.

        Example:
            `Punctuator.from_pretrained(clean=True)("um where are you")`
        """
        return cls.from_options(PunctuateOptions(model=model, **options), HubAccess(revision, token, cache_dir))

    @classmethod
    def from_options(cls, options: PunctuateOptions, hub: HubAccess = DEFAULT_ACCESS) -> Self:
        """Open the models that `options` name."""
        name = hub.main_model(options.model or DEFAULT_PUNCTUATOR)
        model = open_classifier(name, Kind.PUNCTUATOR, options.backend, options.device)
        return cls.with_model(model, options, hub).opened_by(options, hub)

    @classmethod
    def with_model(cls, model: TokenClassifier, options: PunctuateOptions, hub: HubAccess = DEFAULT_ACCESS) -> Self:
        """Make one with a model that is open already. Unless `options` name it, it is the small English one."""
        for_language = partial(cls._for_language, hub=hub)
        if options.language and (unavailable := options.unavailable_in(options.language)):
            raise InputError(f"{unavailable}, but the language is {options.language}")
        if options.model is None:
            english = for_language(model, replace(options, language=ENGLISH))
            return replace(english, router=bundled_router(english, for_language, options, hub, options.caveat_for))
        known = identity_of(model.config, model.name).known_languages
        if known and all(map(options.unavailable_in, known)):
            raise InputError(f"{options.unavailable_in(known[0])}, but {model.name} is for {', '.join(known)}")
        router: Router[Any] | None = own_router(model, for_language, options)
        return replace(for_language(model, options), router=router)

    @classmethod
    def _for_language(cls, model: TokenClassifier, options: PunctuateOptions, hub: HubAccess) -> Self:
        """Make one without a router, for the language of `options` or else the model's own."""
        language = options.language or identity_of(model.config, model.name).language
        truecaser = _open_truecaser(model, language, options, hub) if options.case else None
        if truecaser and (options.truecaser or language in (None, ENGLISH)):
            lexicon = truecaser.caser.lexicon
        else:
            lexicon = _open_lexicon(model, language, options.truecaser and hub.other_model(options.truecaser))
        written_form = None
        if options.changes_words:
            from .written_form import open_written_form  # Here, to keep it out of every command's start-up.

            written_form = open_written_form(RunScorer(model), language or ENGLISH, lexicon, options, hub)
        return cls(model, truecaser, written_form, language, None if options.keep_case is False else lexicon)

    def stream(self) -> Stream:
        """Start to punctuate live speech.

        Returns:
            An object whose `feed` takes chunks that may be cut anywhere, and whose `finish` gives the rest.

        Example:
            `stream = punctuator.stream()`, then `stream.feed("where did ") + stream.feed("you go") + stream.finish()`
        """
        return Stream(lambda passage, start: self._drafts([passage], start)[0])

    def edits(self, passages: Sequence[Passage]) -> list[list[Edit]]:
        if self.router:
            edits: list[list[Edit]] = [[] for _ in passages]
            for punctuator, rows in self.router.route(passages, self.threads):
                for row, own in zip(rows, punctuator.edits([passages[row] for row in rows]), strict=True):
                    edits[row] = own
            return edits
        drafts = self._drafts(passages)
        if self.truecaser is None:
            return [draft.edits for draft in drafts]
        self.truecaser.threads = self.threads
        written = [own._replace(times=()).edited(draft.edits) for own, draft in zip(passages, drafts, strict=True)]
        all_cased = self.truecaser.cased(written, [draft.evidence for draft in drafts])
        edits = []
        for passage, draft, before, cased in zip(passages, drafts, written, all_cased, strict=True):
            edits.append(compose(passage.text, draft.edits, case_edits(before.text, draft.spelled(cased))))
        return edits

    def _drafts(self, passages: Sequence[Passage], start: int = 0) -> list[Draft]:
        """Do every step but the truecaser's. The text before `start` is the context of a stream."""
        if self.router:
            drafts = [Draft([]) for _ in passages]
            for punctuator, rows in self.router.route(passages, self.threads):
                for row, draft in zip(rows, punctuator._drafts([passages[row] for row in rows], start), strict=True):
                    drafts[row] = draft
            return drafts
        form = self.written_form
        if form is None:
            return self._punctuated(passages, [()] * len(passages))
        reworded = [form.reworded(passage, start) for passage in passages]
        spoken = [passage.edited(own.edits) for passage, own in zip(passages, reworded, strict=True)]
        numbers = [form.numbers(passage, own.start) for passage, own in zip(spoken, reworded, strict=True)]
        drafts = []
        for index, draft in enumerate(self._punctuated(spoken, [own.runs for own in numbers])):
            drafts.append(form.joined(passages[index].text, reworded[index], numbers[index], draft))
        return drafts

    def _typed_evidence(self, typed: str, unbroken: Sequence[Span]) -> tuple[MarkEvidence, dict[int, float]]:
        """Return what the writer's own capitals and punctuation say about marks, and the odds for lower case."""
        if self.lexicon is None or typed.islower():
            return MarkEvidence(unbroken=unbroken), {}
        start_odds = {}
        for start, end in meant_capitals(typed, self.lexicon):
            start_odds[start] = sentence_start_odds(typed[start:end], self.lexicon)
        edited = list(edited_sentences(typed, self.lexicon))
        for sentence in edited:
            for word in sentence.words:  # There, a capital within a sentence is a name's or a title's.
                start_odds.pop(word.start(), None)
        return MarkEvidence(start_odds, [sentence[:2] for sentence in edited], unbroken), lower_odds(edited)

    def _punctuated(self, passages: Sequence[Passage], unbroken: Sequence[Sequence[Span]]) -> list[Draft]:
        """Choose each passage's punctuation. None is added within its `unbroken` spans."""
        typed = [self._typed_evidence(passage.text, spans) for passage, spans in zip(passages, unbroken, strict=True)]
        edits: list[list[Edit]] = [[] for _ in passages]
        scores: list[WordScores] = [{} for _ in passages]
        for scored in self.scorer.score(passages, self.threads):
            evidence, odds = typed[scored.passage]
            marks = choose_marks(scored.run, self.scorer.weighed(scored), evidence, self.language)
            edits[scored.passage] += mark_edits(scored, marks, self.language)
            for mark, following in zip(marks, scored.run.words[1:], strict=False) if odds else ():
                if mark >= FULL_STOP:  # The writer did not mean it to start a sentence.
                    odds.pop(following.places[0], None)
            if self.truecaser and self._shares_scores:
                scores[scored.passage] |= self.truecaser.caser.word_scores(scored, marks)
        drafts = []
        for passage, own_edits, own_scores, (_, odds) in zip(passages, edits, scores, typed, strict=True):
            known = CaseEvidence(own_scores if self._shares_scores else None, odds)
            drafts.append(Draft(sorted(own_edits), self.truecaser, known.moved(EditedText(passage.text, own_edits))))
        return drafts
