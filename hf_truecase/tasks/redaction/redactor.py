"""The object that users call to redact texts."""

from collections.abc import Callable, Sequence
from typing import Any, Self

from ...errors import InputError
from ...languages.detection import foreign_lines, language_of
from ...languages.lexicon import Lexicon
from ...runtime.checkpoints import DEFAULT_TAGGER, ModelName
from ...runtime.loading import open_lexicon
from ...text.edits import Edit, Language, Passage, Role
from ...text.finds import CONTACT_TYPES
from ..base import DEFAULT_ACCESS, EditingTask, HubAccess
from ..options import RedactOptions, TagOptions, load_terms, shows_options
from ..routing import found_language, way_out
from ..tagger import Tagger
from .document import Redaction
from .finder import Finder
from .names import Names


class Redactor(EditingTask):
    """Replaces names and identifiers with their types. Make one with `from_pretrained`.

    Call it on a text or a list. Each text of a call is a document of its own.

    Args:
        tagger: Finds the names.
        lexicon: Tells everyday English words from names.
        options: Those of `redact`.

    Example:
        `Redactor.from_pretrained(numbered=True)("call anna berg")` gives `"call [PER_1]"`.
    """

    def __init__(self, tagger: Tagger, lexicon: Lexicon, options: RedactOptions) -> None:
        if not tagger.marks_spans:
            raise InputError(f"{tagger.model.name}: it marks no entities, so it cannot redact")
        self.tagger, self.lexicon, self.options = tagger, lexicon, options
        self._keep = load_terms(options.keep)
        self.names = Names(tagger, lexicon, options.types)
        self._finder = Finder(self.names, lexicon, self._keep, options.language)
        self._needs_model = not self.names.types.issubset(CONTACT_TYPES)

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
        """Open a redactor, which keeps its options for every call.

        Args:
            model: A tagger's bundled name, folder or Hub id.
            revision: The commit or branch of a Hub model.
            token: The Hub's access token, as in Transformers.
            cache_dir: The folder for downloads.
            **options: Those of `redact`.

        Returns:
            An object to call on a text or a list of texts.

        Example:
            `Redactor.from_pretrained(types=["PER", "PHONE"])("anna is on 415 555 0192")`
        """
        return cls.from_options(RedactOptions(model=model, **options), HubAccess(revision, token, cache_dir))

    @classmethod
    def from_options(cls, options: RedactOptions, hub: HubAccess = DEFAULT_ACCESS) -> Self:
        """Opens the models that `options` name."""
        tagging = TagOptions(
            model=options.model,
            truecaser=options.truecaser,
            terms=options.terms,
            accurate=options.accurate,
            language=options.language,
            backend=options.backend,
            device=options.device,
        )
        lexicon = open_lexicon(hub.other_model(options.truecaser))
        return cls(Tagger.from_options(tagging, hub), lexicon, options).opened_by(options, hub)

    def _refusal(self, language: Language) -> InputError:
        return InputError(
            f"{found_language(language)}, which {self.tagger.model.name} does not know, so it would miss names"
            f"{way_out(language)}. If the language was misjudged, name the right one"
        )

    def check_language(self, passages: Sequence[Passage], place_of: Callable[[int, int], str] | None = None) -> None:
        """Refuse text in which the models would miss names, be it a whole file or one row or line of it.

        Args:
            place_of: Names the place of a passage, by its index and an offset in it.
        """
        if not (self._needs_model and self.tagger.languages and passages):
            return
        if self.options.language:
            if not self.tagger.reads(self.options.language):
                raise self._refusal(Language(self.options.language))
            return
        for language in dict.fromkeys(map(language_of, passages)):
            if not self.tagger.reads(language.code):
                raise self._refusal(language)
        for index, passage in enumerate(passages):
            for offset, code in (
                foreign_lines(passage.text, self.tagger.languages) if passage.role is Role.PROSE else ()
            ):
                if not self.tagger.reads(code):
                    line = passage.text.count("\n", 0, offset) + 1
                    place = place_of(index, offset) if place_of else f"line {line} of a text"
                    raise self._refusal(Language(code, place))

    def start_file(self) -> Redaction:
        """For one file's passages."""
        return Redaction(self._finder, self.lexicon, self.options.numbered, self._keep.spellings)

    def edits(self, passages: Sequence[Passage]) -> list[list[Edit]]:
        self.check_language(passages)
        self.tagger.threads = self.threads
        try:
            return self.start_file().edits_apart(passages)
        finally:
            self.names.forget()
