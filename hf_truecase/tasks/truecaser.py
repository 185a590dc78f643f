"""Restoring the case of whole texts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from typing import Any, Self

from ..languages.codes import ENGLISH
from ..languages.edited_text import edited_sentences, lower_odds
from ..languages.typed_case import meant_capitals
from ..models.letter_case import lower
from ..models.words import word_spans
from ..runtime.checkpoints import DEFAULT_TRUECASER, ModelName
from ..runtime.classifiers import TokenClassifier
from ..runtime.identity import Kind
from ..runtime.loading import open_classifier
from ..text.casings import HEADLINE, PROSE, copy_case
from ..text.edits import Edit, Language, Passage, apply_edits, case_edits
from ..text.protected import KINDS, protected_spans
from .base import DEFAULT_ACCESS, EditingTask, HubAccess
from .casing.caser import CaseEvidence, Caser
from .casing.head_caser import HeadCaser
from .casing.opening import caser_of, open_caser
from .hints import hinted
from .options import TruecaseOptions, load_terms, shows_options
from .routing import Router, bundled_router, own_router

_LINE = re.compile(r"[^\r\n]+")
_NO_EVIDENCE = CaseEvidence()


@dataclass(repr=False, eq=False)
class Truecaser(EditingTask):
    """Restores case, and changes nothing else. Make one with `from_pretrained`, and call it on a text or a list.

    Args:
        caser: The model that decides each word's case.
        options: Those of `truecase`.
        tagger: Judges where a hinted name fits.
        router: Sends each text to a truecaser for its language, in place of this one.
        threads: How many batches may run at once. By default there is one on each core.

    Example:
        `Truecaser.from_pretrained(words=["spaCy"])("anna uses spacy")` gives `"Anna uses spaCy"`.
    """

    caser: Caser
    options: TruecaseOptions = field(default_factory=TruecaseOptions)
    tagger: TokenClassifier | None = None
    router: Router["Truecaser"] | None = None
    threads: int | None = None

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
        """Open a truecaser, which keeps its options for every call.

        Args:
            model: A bundled name, a folder or a Hub id. By default each text's language chooses a bundled model.
            revision: The commit or branch of a Hub model.
            token: The Hub's access token, as in Transformers.
            cache_dir: The folder for downloads.
            **options: Those of `truecase`.

        Returns:
            An object to call on a text or a list of texts.

        Example:
            `Truecaser.from_pretrained(style="name")("MARY O'NEIL")`
        """
        return cls.from_options(TruecaseOptions(model=model, **options), HubAccess(revision, token, cache_dir))

    @classmethod
    def from_options(cls, options: TruecaseOptions, hub: HubAccess = DEFAULT_ACCESS) -> Self:
        """Open the models that `options` name."""
        caser = open_caser(hub.main_model(options.model or DEFAULT_TRUECASER), options)
        return cls.with_caser(caser, options, hub).opened_by(options, hub)

    @classmethod
    def with_caser(cls, caser: Caser, options: TruecaseOptions, hub: HubAccess = DEFAULT_ACCESS) -> Self:
        """Make one with a caser that is open already. Unless `options` name its model, it is the small English one."""
        truecaser, for_language = cls._unrouted(caser, options, hub), partial(cls._with_case_head, hub=hub)
        if isinstance(caser, HeadCaser):
            return replace(truecaser, router=own_router(caser.punctuator, for_language, options))
        if options.model is not None or (options.language == ENGLISH and not options.accurate):
            return truecaser
        return replace(truecaser, router=bundled_router(truecaser, for_language, options, hub))

    @classmethod
    def _with_case_head(cls, punctuator: TokenClassifier, options: TruecaseOptions, hub: HubAccess) -> Self:
        return cls._unrouted(caser_of(punctuator, options), options, hub)

    @classmethod
    def _unrouted(cls, caser: Caser, options: TruecaseOptions, hub: HubAccess) -> Self:
        if not (options.hints and caser.lexicon.is_english):  # The tagger is asked about an English name.
            return cls(caser, options)
        tagger = open_classifier(hub.other_model(options.tagger), Kind.TAGGER, options.backend, options.device)
        return cls(caser, options, tagger)

    def edits(self, passages: Sequence[Passage]) -> list[list[Edit]]:
        return [
            case_edits(passage.text, cased) for passage, cased in zip(passages, self.answers(passages), strict=True)
        ]

    def answers(self, passages: Sequence[Passage]) -> list[str]:
        return self.cased(passages, None)

    def cased(self, passages: Sequence[Passage], evidence: Sequence[CaseEvidence] | None) -> list[str]:
        """Return each passage's text with its case. A punctuator gives the `evidence` of the text before its edits."""
        if self.router:
            return self._routed(self.router, passages, evidence)
        styles = list(map(self._style, passages))
        readable, known = {}, []  # A name or an address needs no network.
        for index, (passage, style) in enumerate(zip(passages, styles, strict=True)):
            if style == PROSE:
                readable[index] = passage
                known.append(evidence[index] if evidence else self._typed_evidence(passage.text))
            elif style == HEADLINE:
                readable[index] = _line_by_line(passage.text)
                known.append(_NO_EVIDENCE)
        as_prose = dict(zip(readable, self.caser.restore(list(readable.values()), known, self.threads), strict=True))
        answers = []
        for index, (passage, style) in enumerate(zip(passages, styles, strict=True)):
            if style == PROSE:
                cased = as_prose[index]
            else:
                cased = self._styled(passage.text, style, as_prose.get(index))
            answers.append(self._follow_options(passage.text, cased, style == PROSE))
        return answers

    def _routed(
        self, router: Router["Truecaser"], passages: Sequence[Passage], evidence: Sequence[CaseEvidence] | None
    ) -> list[str]:
        answers = [passage.text for passage in passages]
        for truecaser, rows in router.route(list(map(self._routable, passages)), self.threads):
            own = evidence and [evidence[row] for row in rows]
            if own and truecaser.caser is not self.caser:  # The scores are on the scale of this one's caser.
                own = [known._replace(scores=None) for known in own]
            for row, cased in zip(rows, truecaser.cased([passages[row] for row in rows], own), strict=True):
                answers[row] = cased
        return answers

    def _typed_evidence(self, typed: str) -> CaseEvidence:
        if self.options.keep_case is False or typed.islower():
            return _NO_EVIDENCE
        return CaseEvidence(lower_odds=lower_odds(list(edited_sentences(typed, self.caser.lexicon))))

    def _routable(self, passage: Passage) -> Passage:
        """Names and addresses follow the same rules wherever they come from."""
        if (passage.style or self.options.style) in (PROSE, HEADLINE):
            return passage
        return passage._replace(language=Language(ENGLISH))

    def _style(self, passage: Passage) -> str:
        """Only English gives each word of a headline a capital."""
        style, lexicon = passage.style or self.options.style, self.caser.lexicon
        return PROSE if style == HEADLINE and isinstance(self.caser, HeadCaser) and not lexicon.is_english else style

    def _styled(self, text: str, style: str, as_prose: str | None) -> str:
        from ..languages.en.styles import apply_style, with_acronyms  # Here, to keep it out of every start-up.

        cased = apply_style(text, style, self.caser.lexicon.counts)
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
        elif self.options.keep_case is None and is_prose and not typed.islower():
            meant, capitals = meant_capitals(typed, self.caser.lexicon), []
            cased = apply_edits(cased, [Edit(start, end, typed[start:end]) for start, end in meant])
            for sentence in edited_sentences(typed, self.caser.lexicon):
                typed_so = [word for word in sentence.words if not word[0].islower()]
                capitals += [Edit(word.start(), word.end(), word[0]) for word in typed_so]
            cased = apply_edits(cased, capitals)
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
        cased = apply_edits(cased, hinted(self.caser, self.tagger, cased, found, is_prose))
        if not is_prose:
            return cased
        return apply_edits(cased, [Edit(start, end, typed[start:end]) for start, end, _ in protected])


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
