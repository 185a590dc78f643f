"""The object that users call."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

from ...errors import InputError
from ...languages.lexicon import Lexicon
from ...models.letter_case import lower
from ...runtime.checkpoints import DEFAULT_TAGGER, ModelName
from ...runtime.loading import open_lexicon
from ...text.edits import Edit, Passage
from ...text.finds import CONTACT_TYPES
from ..base import DEFAULT_ACCESS, EditingTask, HubAccess
from ..options import RedactOptions, TagOptions, load_terms, shows_options
from ..routing import found_language, unknown_languages
from ..tagger import Tagger
from .document import Redaction
from .finder import Finder
from .names import NameFinder


def _wanted_types(tagger: Tagger, types: Iterable[str] | None) -> frozenset[str]:
    known = {lower(kind): kind for kind in (*tagger.types_found, *CONTACT_TYPES)}
    asked = list(known if types is None else types)
    choices = f"the types are {', '.join(known.values())}"
    if not asked:
        raise InputError(f"types is empty; {choices}")
    for kind in asked:
        if lower(kind) not in known:
            raise InputError(f"{kind!r} is not found by this model; {choices}")
    return frozenset(known[lower(kind)] for kind in asked)


class Redactor(EditingTask):
    """Replaces names and identifiers with their types. Make one with `from_pretrained`.

    Call it on a text or a list. Each text of a call is a document of its own.
    """

    def __init__(self, tagger: Tagger, lexicon: Lexicon, options: RedactOptions) -> None:
        if not tagger.marks_spans:
            raise InputError(f"{tagger.model.name}: it marks no entities, so it cannot redact")
        self.tagger, self.lexicon, self.options = tagger, lexicon, options
        self._keep = load_terms(options.keep)
        wanted = _wanted_types(tagger, options.types)
        self.names = NameFinder(tagger, wanted, lexicon)
        self._finder = Finder(tagger, self.names, wanted, self._keep)
        self._needs_model = not wanted.issubset(CONTACT_TYPES)

    @classmethod
    @shows_options(RedactOptions)
    def from_pretrained(
        cls,
        model: ModelName = DEFAULT_TAGGER,
        *,
        revision: str | None = None,
        token: str | bool | None = None,
        cache_dir: ModelName | None = None,
        **options: Any,
    ) -> Self:
        """Takes the options of `redact`. `revision`, `token` and `cache_dir` are as in Transformers."""
        return cls.from_options(RedactOptions(model=model, **options), HubAccess(revision, token, cache_dir))

    @classmethod
    def from_options(cls, options: RedactOptions, hub: HubAccess = DEFAULT_ACCESS) -> Self:
        """Opens the models that `options` name."""
        tagging = TagOptions(
            model=options.model,
            truecaser=options.truecaser,
            terms=options.terms,
            backend=options.backend,
            device=options.device,
        )
        lexicon = open_lexicon(hub.other_model(options.truecaser))
        return cls(Tagger.from_options(tagging, hub), lexicon, options).opened_by(options, hub)

    def check_language(self, passages: Sequence[Passage]) -> None:
        """Refuse text in which the model would miss names."""
        model = self.tagger.model
        for language in unknown_languages(model, passages, self.options.language) if self._needs_model else ():
            raise InputError(
                f"{found_language(language)}, which {model.name} does not know, so it would miss names; "
                "name a model for that language or, if it was misjudged, the right language"
            )

    def start_file(self) -> Redaction:
        """For one file's passages."""
        return Redaction(self._finder, self.lexicon, self.options.numbered, self._keep.spellings)

    def edits(self, passages: Sequence[Passage]) -> list[list[Edit]]:
        self.check_language(passages)
        self.tagger.threads = self.threads
        try:
            return self.start_file().edits_apart(passages)
        finally:
            self.names.reader.forget()
