"""Replacing entities and contact details with their types."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..models.letter_case import lower
from ..models.words import split_words
from ..runtime.checkpoints import DEFAULT_TRUECASER
from ..runtime.classifiers import ScoredText
from ..runtime.loading import open_truecaser
from ..text.contacts import CONTACT_TYPES, find_contacts
from ..text.edits import Edit, Passage
from ..text.entities import NUMERIC_TYPES, PEOPLE, Entity, TaggedText
from ..text.protected import protected_spans
from ..text.terms import Terms
from .base import EditingTask
from .hints import Place, is_common, name_odds
from .tagger import Tagger

# A word goes if it has this chance of being in a wanted entity; a common word needs more. Chosen on EWT dev.
_LEAST_CHANCE, _LEAST_PLAIN_CHANCE = 0.03, 0.3
# A common word that was a name once goes wherever it has these log odds of being that name again.
_LEAST_NAME_ODDS = -1.0
_FORM_KINDS = ("markup", "placeholder", "timestamp")
_NAME_PART = re.compile(r"[^\W\d_]{2,}(?:['’][^\W\d_]{2,})?")
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")


class _Found(NamedTuple):
    start: int
    end: int
    type: str


@dataclass
class _EagerTagger(Tagger):
    """Tags a word with one of `types` wherever that is at all likely."""

    types: frozenset[str] = frozenset()

    def _label(self, text: str, scored: ScoredText, best: np.ndarray, chances: np.ndarray) -> TaggedText:
        is_wanted = np.array([label[2:] in self.types or label in self.types for label in self.labels])
        wanted = chances * is_wanted
        is_added = ~is_wanted[best] & (wanted.sum(1) >= _LEAST_CHANCE)
        words = [word for word, is_read in zip(scored.words, scored.is_read, strict=True) if is_read]
        for index in np.flatnonzero(is_added & (wanted.sum(1) < _LEAST_PLAIN_CHANCE)):
            is_added[index] = not _is_plain_word(lower(scored.text[slice(*words[index])]))
        return super()._label(text, scored, np.where(is_added, wanted.argmax(1), best), chances)


def _joined(found: Iterable[_Found]) -> Iterator[_Found]:
    """Those that overlap become one, of the type of the longest."""
    group: list[_Found] = []
    end = 0
    for entry in (*sorted(found), None):
        if group and (entry is None or entry.start >= end):
            yield _Found(group[0].start, end, max(group, key=lambda part: part.end - part.start).type)
            group = []
        if entry:
            group.append(entry)
            end = max(end, entry.end)


@dataclass
class Redaction:
    """One document. All its passages go through `read`, and then in the same order through `edits`."""

    tagger: _EagerTagger
    _found: deque[list[_Found]] = field(default_factory=deque)
    _types_of_names: dict[str, str] = field(default_factory=dict)
    _names: Terms | None = None

    def read(self, passages: Sequence[Passage]) -> None:
        for passage, entities in zip(passages, self.tagger.answers(passages), strict=True):
            self.add(passage.text, entities)

    def add(self, text: str, entities: Iterable[Entity]) -> None:
        wanted = (entity for entity in entities if entity["entity_group"] in self.tagger.types)
        found = [_Found(entity["start"], entity["end"], entity["entity_group"]) for entity in wanted]
        for start, end, kind in found:
            name = lower(text[start:end])
            if kind not in NUMERIC_TYPES and _NAME_PART.search(name):
                for form in (name, *(_NAME_PART.findall(name) if kind in PEOPLE else ())):
                    self._types_of_names.setdefault(form, kind)
        contacts = find_contacts(text) if self.tagger.types & {*CONTACT_TYPES} else ()
        self._found.append([*(_Found(*contact) for contact in contacts if contact.type in self.tagger.types), *found])

    def _repeats(self, text: str) -> Iterator[_Found]:
        """A name that is also one common word, such as Will, goes only where it may be the name."""
        self._names = self._names or Terms(self._types_of_names)
        form = [span for span in protected_spans(text) if span.kind in _FORM_KINDS]
        doubtful = []
        for start, end, name in self._names.find(text, form):
            repeat = _Found(start, end, self._types_of_names[name])
            if _is_plain_word(name):
                doubtful.append(repeat)
            else:
                yield repeat
        odds = name_odds(open_truecaser(DEFAULT_TRUECASER), [Place(text, start, end) for start, end, _ in doubtful])
        yield from (repeat for repeat, own in zip(doubtful, odds, strict=True) if own > _LEAST_NAME_ODDS)

    def edits(self, passages: Sequence[Passage]) -> list[list[Edit]]:
        """Each line of an entity gets the type, so that no cue is left empty."""
        return [
            [
                Edit(*line.span(), f"[{kind}]")
                for start, end, kind in _joined([*self._found.popleft(), *self._repeats(passage.text)])
                for line in _LINE.finditer(passage.text, start, end)
            ]
            for passage in passages
        ]

    def names_left(self, output: str) -> bool:
        """Whether a finished file still holds a name, outside the text that was read."""
        kinds = {lower(kind) for kind in self.tagger.types}
        found = self._names.find(output, ()) if self._names else ()
        return any(len(name) > 2 and name not in kinds and not _is_plain_word(name) for *_, name in found)


def _is_plain_word(name: str) -> bool:
    counts = open_truecaser(DEFAULT_TRUECASER).featuriser.counts
    return len(split_words(name)) == 1 and is_common(name, counts) and counts.is_mostly_lower(name)


class Redactor(EditingTask):
    """Each text of a call is a document of its own."""

    def __init__(self, tagger: Tagger, types: Iterable[str] | str | None = None) -> None:
        if not tagger.marks_spans:
            raise InputError(f"{tagger.model.name}: it marks no entities, so it cannot redact")
        known = {lower(kind): kind for kind in (*tagger.types_found, *CONTACT_TYPES)}
        asked = re.findall(r"[^,;\s]+", types) if isinstance(types, str) else list(known if types is None else types)
        if not asked or (unknown := [kind for kind in asked if lower(kind) not in known]):
            cause = f"{unknown[0]!r} is not found by this model" if asked else "types is empty"
            raise InputError(f"{cause}; the types are {', '.join(known.values())}")
        wanted = frozenset(known[lower(kind)] for kind in asked)
        self.tagger = _EagerTagger(tagger.model, tagger.threads, tagger.terms, wanted)

    def document(self) -> Redaction:
        return Redaction(self.tagger)

    def edits(self, passages: Sequence[Passage]) -> list[list[Edit]]:
        results = []
        for passage, entities in zip(passages, self.tagger.answers(passages), strict=True):
            document = self.document()
            document.add(passage.text, entities)
            results += document.edits([passage])
        return results
