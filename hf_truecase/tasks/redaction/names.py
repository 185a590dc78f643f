"""Finding the user's terms and the model's names in passages, each with the tagger for its language."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ...errors import InputError
from ...languages.detection import language_stretches
from ...languages.lexicon import Lexicon
from ...models.letter_case import lower
from ...models.words import Span
from ...text.edits import EditedText, Passage, Role
from ...text.entities import PEOPLE, PLACES
from ...text.escapes import unescape
from ...text.finds import CONTACT_TYPES, ID, Find, outside
from ..tagger import Tagger
from .tagged_names import NameFinder

_KINDRED = {"PER": PEOPLE, "LOC": PLACES}
# What the tagger reads in place of a person, or of anything else, that is already redacted.
SOMEONE, SOMETHING = " someone ", " something "


def _without_english_stand_ins(text: str) -> str:
    """In another language an English word looks like a name, and so do its neighbours. The offsets stay the same."""
    return text.replace(SOMEONE, "…".center(len(SOMEONE))).replace(SOMETHING, "10".center(len(SOMETHING)))


def _wanted_types(found: Sequence[str], types: Iterable[str] | None) -> frozenset[str]:
    known = {lower(kind): kind for kind in (*found, *CONTACT_TYPES)}
    asked = list(known if types is None else types)
    choices = f"the types are {', '.join(known.values())}"
    if not asked:
        raise InputError(f"types is empty; {choices}")
    for kind in asked:
        if lower(kind) not in known:
            raise InputError(f"{kind!r} is not found by this model; {choices}")
    return frozenset(known[lower(kind)] for kind in asked)


class Names:
    """Finds the names of the wanted `types`.

    Attributes:
        main: The finder of the tagger's own model. Those for other languages are made when a text needs them.
        person_type: What the tagger calls a person, or None if people are not to be redacted.
        place_type: What a street address is redacted as.
    """

    def __init__(self, tagger: Tagger, lexicon: Lexicon, types: Iterable[str] | None) -> None:
        self.known_types = tagger.types_found
        self.types = _wanted_types(self.known_types, types)
        self.person_type = next((kind for kind in sorted(self.types) if kind in PEOPLE), None)
        self.place_type = next((kind for kind in PLACES if kind in self.types), ID)
        self.main = NameFinder(tagger, self.types, tagger.lexicon or lexicon)
        self._tagger, self._terms, self._language = tagger, tagger.terms, tagger.options.language
        self._finders: dict[str | None, NameFinder] = {}

    def forget(self) -> None:
        """Drop the texts that the finders have remembered."""
        for finder in (self.main, *self._finders.values()):
            finder.reader.forget()

    def finder_for(self, language: str | None) -> NameFinder:
        """Return the finder for a language. Its people and places have the types of the main model's."""
        tagger = self._tagger.for_language(language) or self._tagger
        if tagger is self._tagger:
            return self.main
        if language not in self._finders:
            names = {own: next((kind for kind in kinds if kind in self.types), own) for own, kinds in _KINDRED.items()}
            self._finders[language] = NameFinder(tagger, self.types, tagger.lexicon or self.main.lexicon, names)
        return self._finders[language]

    def _stretches(self, passage: Passage, view: EditedText) -> Iterator[tuple[int, int, NameFinder]]:
        """Cut the view of a passage where it needs another language's finder."""
        tagger = self._tagger
        if (
            self._language
            or not (tagger.options.accurate or len(tagger.languages) > 1)
            or passage.role is not Role.PROSE
        ):
            yield 0, len(view.text), self.finder_for(self._language if passage.role is Role.PROSE else None)
            return
        for start, end, language in language_stretches(passage.text, passage.language and passage.language.code):
            yield *view.new_span(start, end), self.finder_for(language)

    def _terms_in(self, text: str) -> tuple[list[Find], list[Span]]:
        """Return the user's terms that are to be redacted, and the places of those of other types."""
        wanted, others = [], []
        types = {lower(kind): kind for kind in self.types}
        for start, end, term in self._terms.find(text, ()):
            kind = types.get(lower(self._terms.types[term]))
            if kind:
                wanted.append(Find(start, end, kind))
            else:
                others.append((start, end))
        return wanted, others

    def find(self, readable: Sequence[tuple[Passage, EditedText]]) -> list[list[Find]]:
        """Take each passage with the view of it to read. A text that is repeated is read once."""
        places: defaultdict[NameFinder, dict[Passage, list[tuple[int, int]]]] = defaultdict(lambda: defaultdict(list))
        for index, (passage, view) in enumerate(readable):
            for start, end, finder in self._stretches(passage, view):
                text = view.text[start:end]
                if not finder.lexicon.is_english:
                    text = _without_english_stand_ins(text)
                places[finder][Passage(text, role=passage.role, label=passage.label)].append((index, start))
        results: list[list[Find]] = [[] for _ in readable]
        for finder, own in places.items():
            plain = [unescape(stretch.text) for stretch in own]
            names = finder.find([stretch._replace(text=read.text) for stretch, read in zip(own, plain, strict=True)])
            for read, finds, occurrences in zip(plain, names, own.values(), strict=True):
                terms, other_terms = self._terms_in(read.text) if self._terms else ([], [])
                for find in (*terms, *outside(finds, other_terms, read.text)):
                    start, end = read.original_span(find.start, find.end)
                    for index, offset in occurrences:
                        results[index].append(
                            find.moved(readable[index][1].original_span(start + offset, end + offset))
                        )
        return results
