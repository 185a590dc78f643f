"""All that is to go from a passage, judged by itself."""

import re
from collections.abc import Sequence

from ...languages.en.contacts import find_contacts
from ...models.letter_case import lower
from ...models.words import Span
from ...text.edits import Edit, EditedText, Passage, Role
from ...text.entities import PEOPLE
from ...text.escapes import unescape
from ...text.finds import CONTACT_TYPES, Find, merge_finds, outside
from ...text.terms import Terms
from ..tagger import Tagger
from .names import NameFinder

_NO_NAME_ALONE = ("the", "a", "an", "of", "and", "s")
_ONE_NUMBER = re.compile(r"(?:[A-Za-z]*\d{1,2}-)?[A-Za-z]{0,8}\d+")
_USUAL_TYPES = ("PER", "PERSON", "LOC", "GPE", "ORG", "MISC", *CONTACT_TYPES)


def _stand_in(start: int, end: int, kind: str) -> Edit:
    """What is read in place of something that is already replaced."""
    return Edit(start, end, " someone " if kind in PEOPLE else " something ")


class Finder:
    """Finds identifiers by pattern, then the user's terms and the model's names in the rest."""

    def __init__(self, tagger: Tagger, names: NameFinder, types: frozenset[str], keep: Terms) -> None:
        self._tagger, self._names, self._types, self._keep = tagger, names, types, keep
        self.placeholder_types = sorted({*_USUAL_TYPES, *tagger.types_found}, key=len, reverse=True)
        kinds = "|".join(map(re.escape, self.placeholder_types))
        self._placeholder = re.compile(rf"\[({kinds})(?:_(\d{{1,6}}))?\]")
        self._key_placeholder = re.compile(rf"\[?({kinds})(?:\]|_(\d{{1,6}})(?!\d)\]?)")

    def placeholders(self, passage: Passage) -> list[re.Match[str]]:
        """Those of an earlier redaction. Their groups are the type and the number."""
        pattern = self._key_placeholder if passage.role is Role.KEY else self._placeholder
        return list(pattern.finditer(passage.text))

    def allowed(self, finds: Sequence[Find], passage: Passage) -> list[Find]:
        """Without placeholders and the user's words to keep. An identifier that holds such a word goes whole."""
        text = passage.text
        finds = outside(finds, [match.span() for match in self.placeholders(passage)], text)
        if not self._keep or not finds:
            return list(finds)
        plain = unescape(text)
        kept = [plain.original_span(start, end) for start, end, _ in self._keep.find(plain.text, ())]
        remaining = []
        for find in finds:
            parts = outside([find], kept, text) if kept else [find]
            if parts == [find] or (parts and find.type in CONTACT_TYPES):
                remaining.append(find)
            else:
                remaining += [part for part in parts if text[part.start : part.end].lower() not in _NO_NAME_ALONE]
        return remaining

    def _contacts(self, passage: Passage, masked: EditedText) -> list[Find]:
        finds = []
        for find in find_contacts(masked.text, passage.label):
            if find.is_street and self._names.place_type:
                find = find._replace(type=self._names.place_type)
            # A hash or an id such as `1089-134686-0000` ties a file to others, and is long by its nature.
            is_id = passage.role is Role.KEY and not _ONE_NUMBER.fullmatch(masked.text, find.start, find.end)
            if find.type in self._types and (find.is_sure or not is_id):
                finds.append(find._replace(is_sure=True).moved(masked.original_span(find.start, find.end)))
        return merge_finds(self.allowed(finds, passage))

    def _terms(self, text: str) -> tuple[list[Find], list[Span]]:
        """The user's terms that are to go, and the places of those of other types."""
        wanted, others = [], []
        types = {lower(kind): kind for kind in self._types}
        for start, end, term in self._tagger.terms.find(text, ()):
            kind = types.get(lower(self._tagger.terms.types[term]))
            if kind:
                wanted.append(Find(start, end, kind))
            else:
                others.append((start, end))
        return wanted, others

    def find(self, passages: Sequence[Passage]) -> list[list[Find]]:
        """Where two overlap, the first is the better reading."""
        contacts, views, readable = [], [], []
        for passage in passages:
            stand_ins = [_stand_in(*match.span(), match[1]) for match in self.placeholders(passage)]
            own = self._contacts(passage, EditedText(passage.text, stand_ins))
            masked = EditedText(passage.text, [*stand_ins, *(_stand_in(*find[:3]) for find in own)])
            plain = unescape(masked.text)
            contacts.append(own)
            views.append((masked, plain))
            readable.append(passage._replace(text=plain.text))
        results = []
        for passage, own, (masked, plain), names in zip(
            passages, contacts, views, self._names.find(readable), strict=True
        ):
            terms, other_terms = self._terms(plain.text)
            finds = []
            for find in (*terms, *outside(names, other_terms, plain.text)):
                finds.append(find.moved(masked.original_span(*plain.original_span(find.start, find.end))))
            finds = outside(finds, [(find.start, find.end) for find in own], passage.text)
            results.append([*own, *self.allowed(finds, passage)])
        return results
