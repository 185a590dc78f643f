"""The object that users call."""

import re
from collections.abc import Iterable, Sequence
from typing import Self

from ...errors import InputError
from ...models.case_counts import CaseCounts
from ...models.letter_case import lower
from ...runtime.checkpoints import DEFAULT_TAGGER, DEFAULT_TRUECASER, ModelName
from ...runtime.loading import open_truecaser
from ...text.edits import Edit, Passage
from ...text.finds import CONTACT_TYPES
from ..base import EditingTask
from ..tagger import KnownNames, Tagger
from ..truecaser import Words, load_terms
from .document import Redaction
from .finder import Finder
from .names import NameFinder

Types = Iterable[str] | str | None


def _wanted_types(tagger: Tagger, types: Types) -> frozenset[str]:
    known = {lower(kind): kind for kind in (*tagger.types_found, *CONTACT_TYPES)}
    if isinstance(types, str):
        types = re.findall(r"[^,;\s]+", types)
    asked = list(known if types is None else types)
    unknown = [kind for kind in asked if lower(kind) not in known]
    if unknown or not asked:
        cause = f"{unknown[0]!r} is not found by this model" if unknown else "types is empty"
        raise InputError(f"{cause}; the types are {', '.join(known.values())}")
    return frozenset(known[lower(kind)] for kind in asked)


class Redactor(EditingTask):
    """Replaces names and identifiers with their types. Make one with `from_pretrained`.

    Call it on a text or a list. Each text of a call is a document of its own.
    """

    def __init__(
        self, tagger: Tagger, counts: CaseCounts, types: Types = None, keep: Words = None, numbered: bool = False
    ) -> None:
        if not tagger.marks_spans:
            raise InputError(f"{tagger.model.name}: it marks no entities, so it cannot redact")
        self.tagger, self.counts, self.numbered = tagger, counts, numbered
        self.keep = load_terms(keep)
        wanted = _wanted_types(tagger, types)
        self.names = NameFinder(tagger, wanted, counts)
        self._finder = Finder(tagger, self.names, wanted, self.keep)

    @classmethod
    def from_pretrained(
        cls,
        model: ModelName = DEFAULT_TAGGER,
        *,
        types: Types = None,
        terms: KnownNames = None,
        keep: Words = None,
        numbered: bool = False,
        backend: str | None = None,
        device: str = "cpu",
        revision: str | None = None,
        token: str | bool | None = None,
        cache_dir: ModelName | None = None,
    ) -> Self:
        """
        Args:
            types: Those to replace. By default the model's, those of `terms`, and EMAIL, PHONE, CARD and ID.
            keep: Words and names that always stay: a list, or the path of a file with one on each line.
            numbered: Write `[PER_1]`, with one number for all mentions of a person in a document.
                The other options are those of `Tagger.from_pretrained`.
        """
        tagger = Tagger.from_pretrained(
            model, backend=backend, device=device, terms=terms, revision=revision, token=token, cache_dir=cache_dir
        )
        return cls(tagger, open_truecaser(DEFAULT_TRUECASER).featuriser.counts, types, keep, numbered)

    def start_file(self) -> Redaction:
        """For one file's passages."""
        return Redaction(self._finder, self.counts, self.numbered, self.keep.spellings)

    def edits(self, passages: Sequence[Passage]) -> list[list[Edit]]:
        self.tagger.threads = self.threads
        try:
            return self.start_file().edits_apart(passages)
        finally:
            self.names.reader.forget()
