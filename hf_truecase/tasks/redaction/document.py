"""Redacting one file: what is found in one place is redacted in the others, and the output is searched for it."""

import re
from array import array
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import regex

from ...errors import InputError
from ...identifiers.digit_runs import LEAST_DIGITS
from ...identifiers.people import is_used_as_name
from ...languages.en.label_words import COMMON_NAMES
from ...languages.lexicon import Lexicon
from ...text.edits import Edit, EditedText, Passage, Role
from ...text.entities import NUMERIC_TYPES, PEOPLE
from ...text.escapes import unescape
from ...text.finds import CONTACT_TYPES, Find, merge_finds, outside
from ...text.values import Value, Values, key_of
from .finder import Context, Finder
from .placeholders import Numbering, placeholder_edits

_NAME_PART = regex.compile(r"\p{L}[\p{L}\p{M}]+(?:['’]\p{L}{2,})?|\p{L}['’]\p{L}{3,}")
_SHORTEST_IDENTIFIER = 5  # A shorter one, such as a card's security code, may stand elsewhere by chance.
_SHORTEST_OUTSIDE_PROSE = 3  # `Li` is a name, and `<li>` is not.
_DIGITS = re.compile(r"\d*")
_CONTROL_ESCAPE = re.compile(r"\\[nrtN]")
_BETWEEN_CELLS = re.compile(r"[,;|\t\r\n\"<>]")


@dataclass(slots=True)
class _Document:
    """A conversation, a table's row that is in none, or all of a file that is in neither.

    Attributes:
        everyday_names: Parts of its people's names that are everyday words too, such as Hope, each with its type.
    """

    values: Values = field(default_factory=Values)
    numbering: Numbering = field(default_factory=Numbering)
    everyday_names: dict[str, str] = field(default_factory=dict)


class Redaction:
    """One file. All its passages go through `read`, and then in the same order through `edits`.

    Attributes:
        left_out_fields: Those that the user left out, and that hold something that was replaced.
    """

    def __init__(self, finder: Finder, lexicon: Lexicon, numbered: bool, kept: Iterable[str] = ()) -> None:
        self._finder, self._lexicon, self._numbered = finder, lexicon, numbered
        self.left_out_fields: dict[str, None] = {}
        self._context = Context()
        self._hashes = array("q")  # Of each passage's text, to see that the file does not change between its passes.
        self._finds: dict[int, list[Find]] = {}  # By the number of the passage.
        self._passages_edited = 0
        self._everywhere = Values()  # What may stand nowhere in the file.
        self._documents: dict[Hashable, _Document] = {None: _Document()}  # A row's lasts only as long as its batch.
        self._markup = {*finder.placeholder_types, *kept}
        self._exempt: set[str] | None = None

    def _find_apart(self, passages: Sequence[Passage]) -> list[Sequence[Find]]:
        """Read each passage without the others, but with what is known of its column."""
        context = Context()
        context.columns = self._context.columns
        found = self._finder.find(
            [own._replace(document=row, series=(row,)) for row, own in enumerate(passages)], context
        )
        return [found.get(row, ()) for row in range(len(passages))]

    def read(self, passages: Sequence[Passage]) -> None:
        first = self._context.passages_read
        for number, finds in self._finder.find(passages, self._context).items():
            self._finds[number] = [*finds, *self._finds.get(number, [])]
        for number, passage in enumerate(passages, first):
            self._hashes.append(hash(passage.text))
            if passage.role is Role.MARKUP:
                self._markup.add(passage.text)
                continue
            finds = self._finds.get(number, [])
            if not isinstance(passage.document, int) and (finds or "_" in passage.text):
                self._learn(self._documents.setdefault(passage.document, _Document()), passage, finds)
            for text, kind, is_unique in self._values_to_spread(passage, finds):
                if is_unique or passage.document is None:
                    self._everywhere.add(text, kind)

    def _values_to_spread(self, passage: Passage, finds: Sequence[Find]) -> Iterator[tuple[str, str, bool]]:
        """Each with its type, and whether it is so much one person's own that it is redacted in other rows."""
        for find in finds:
            text = unescape(find.whole or passage.text[find.start : find.end]).text
            parts = _NAME_PART.findall(text)
            # Also `U.S.`, which would be found again as `us`.
            if not find.is_sure or find.type in NUMERIC_TYPES or self._lexicon.is_common(key_of(text)):
                continue
            if find.type in CONTACT_TYPES or find.is_street:
                numbered_parts = [part for part in text.split(",") if find.is_street and re.search(r"\d", part)]
                for value in dict.fromkeys([text, *numbered_parts]):
                    if len(key_of(value)) >= _SHORTEST_IDENTIFIER:
                        yield value, find.type, len(key_of(value)) >= LEAST_DIGITS
            elif find.type in PEOPLE:
                yield from self._forms_of_name(text, parts, find.type)
            elif parts:
                yield text, find.type, False

    def _forms_of_name(self, name: str, parts: Sequence[str], kind: str) -> Iterator[tuple[str, str, bool]]:
        rare_parts = [part for part in parts if not self._lexicon.is_common(part)]
        if parts or (len(key_of(name)) > 2 and not name.isascii()):
            yield name, kind, len(parts) > 1 and bool(rare_parts)
        for part in rare_parts:
            yield part, kind, False
        if len(parts) > 1 and rare_parts:  # As user names have it.
            first, last = parts[0], parts[-1]
            for glued in (first + last, last + first, first[0] + last):
                if len(glued) > 5 and not self._lexicon.is_known(glued):
                    yield glued, kind, False

    def _learn(self, document: _Document, passage: Passage, finds: Sequence[Find]) -> None:
        for text, kind, _ in self._values_to_spread(passage, finds):
            document.values.add(text, kind)
        for find in finds:
            name = find.whole or passage.text[find.start : find.end]
            if find.type in PEOPLE:
                document.everyday_names |= dict.fromkeys(COMMON_NAMES.intersection(name.lower().split()), find.type)
                if self._numbered:
                    document.numbering.add_full_name(name)
        for match in self._finder.placeholders(passage):
            document.numbering.reserve(match[1], int(match[2] or 0))

    def _repeats(self, passage: Passage, document: _Document) -> Iterator[tuple[Find, Value]]:
        plain = unescape(passage.text)
        shortest = 0 if passage.role is Role.PROSE else _SHORTEST_OUTSIDE_PROSE
        for values in [document.values] if passage.document is None else [document.values, self._everywhere]:
            for start, end, value in values.find(plain.text):
                if len(value.key) >= shortest:
                    yield Find(*plain.original_span(start, end), value.type), value

    def _exempt_keys(self) -> set[str]:
        """Values that the output may hold all the same, as the format's own words or the user's."""
        if self._exempt is None:
            self._exempt = set()
            for text in self._markup:
                for _, _, value in self._everywhere.find(text):
                    is_personal = value.type in CONTACT_TYPES or (value.type in PEOPLE and value.words > 1)
                    if not is_personal:
                        self._exempt.add(value.key)
        return self._exempt

    def _with_repeats(self, passage: Passage, finds: Sequence[Find], document: _Document) -> list[Find]:
        if passage.role is Role.MARKUP:
            return []
        repeats = list(self._repeats(passage, document))
        if passage.role is Role.LEFT_OUT:
            for _, value in repeats:
                self.left_out_fields[passage.label] = None
                self._exempt_keys().add(value.key)
            return []
        identifiers = [find for find in finds if find.type in CONTACT_TYPES]
        found_again = [find for find, _ in repeats]
        for word in _NAME_PART.finditer(passage.text) if document.everyday_names and passage.role is Role.PROSE else ():
            kind = document.everyday_names.get(word[0].lower())
            if kind and is_used_as_name(passage.text, *word.span()):
                found_again.append(Find(word.start(), word.end(), kind))
        # A name has one type throughout its document.
        return merge_finds([*identifiers, *self._finder.allowed(found_again, passage), *finds])

    def _settle(self, passages: Sequence[Passage], finds: list[list[Find]]) -> None:
        """Read each redacted text again until nothing more is found, so that redacting twice changes nothing."""
        unsettled = [index for index, own in enumerate(finds) if own]
        while unsettled:
            redacted, rewritten = [], []
            for index in unsettled:
                text = passages[index].text
                edits = [edit for find in finds[index] for edit in placeholder_edits(text, find, f"[{find.type}]")]
                redacted.append(EditedText(text, edits))
                rewritten.append(passages[index]._replace(times=()).edited(edits))
            again = self._find_apart(rewritten)
            changed = []
            for index, new, more in zip(unsettled, redacted, again, strict=True):
                moved = [find.moved(new.original_span(find.start, find.end)) for find in more]
                added = outside(moved, [(find.start, find.end) for find in finds[index]], passages[index].text)
                if added:
                    finds[index] = merge_finds([*finds[index], *added])
                    changed.append(index)
            unsettled = changed

    def _edits_of(self, passage: Passage, finds: Sequence[Find], document: _Document) -> list[Edit]:
        edits: list[Edit] = []
        for find, following in zip(finds, [*finds[1:], None], strict=False):
            if passage.role is Role.KEY:  # Keys that differ must still differ, in the same way throughout the file.
                limit = following.start if following else len(passage.text)
                find = find._replace(end=_DIGITS.match(passage.text, find.end, limit).end())  # type: ignore[union-attr]
                number = self._documents[None].numbering.number_of(
                    find.type, f"key {passage.text[find.start : find.end]}"
                )
                placeholder = f"{find.type}_{number}"
            elif self._numbered:
                number = document.numbering.number_of_mention(
                    find.type, find.whole or passage.text[find.start : find.end]
                )
                placeholder = f"[{find.type}_{number}]"
            else:
                placeholder = f"[{find.type}]"
            edits += placeholder_edits(passage.text, find, placeholder)
        return edits

    def _finish(
        self, passages: Sequence[Passage], own_finds: Sequence[Sequence[Find]], documents: Sequence[_Document]
    ) -> list[list[Edit]]:
        finds = list(map(self._with_repeats, passages, own_finds, documents))
        self._settle(passages, finds)
        return list(map(self._edits_of, passages, finds, documents))

    def edits(self, passages: Sequence[Passage]) -> list[list[Edit]]:
        """All of a row's passages must come in one call."""
        rows: dict[Hashable, _Document] = {}
        own_finds, documents = [], []
        for number, passage in enumerate(passages, self._passages_edited):
            if number >= len(self._hashes) or self._hashes[number] != hash(passage.text):
                raise InputError("it changed while it was read")
            own_finds.append(self._finds.pop(number, []))
            is_row = isinstance(passage.document, int)
            holder = rows if is_row else self._documents
            if passage.document not in holder:
                holder[passage.document] = _Document()
            documents.append(holder[passage.document])
            if is_row:
                self._learn(documents[-1], passage, own_finds[-1])
        self._passages_edited += len(passages)
        return self._finish(passages, own_finds, documents)

    def edits_apart(self, passages: Sequence[Passage]) -> list[list[Edit]]:
        """In place of `read` and `edits`, for texts that have nothing to do with each other."""
        own_finds = self._find_apart(passages)
        documents = [_Document() for _ in passages]
        for document, passage, finds in zip(documents, passages, own_finds, strict=True):
            self._learn(document, passage, finds)
        return self._finish(passages, own_finds, documents)

    def find_leak(self, output: str) -> tuple[int, str] | None:
        """The place and type of anything that was replaced and still stands in a stretch of output, in any format."""
        if not self._everywhere:
            return None
        plain = unescape(output)
        # An escaped line end may stand straight before a name.
        line_ends = [Edit(*match.span(), " ") for match in _CONTROL_ESCAPE.finditer(plain.text)]
        views = [plain, EditedText(plain, line_ends)] if line_ends else [plain]
        for view in views:
            for start, end, value in self._everywhere.find(view.text):
                shortest = LEAST_DIGITS if value.key.isdecimal() else _SHORTEST_OUTSIDE_PROSE
                # Two lines or cells are two texts. The rare words of a name are values of their own.
                is_by_probability = _BETWEEN_CELLS.search(view.text, start, end)
                if len(value.key) >= shortest and not is_by_probability and value.key not in self._exempt_keys():
                    return view.original_span(start, end)[0], value.type
        return None
