"""Tagging whole texts, with our tagger or with any token-classification model."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from ..errors import InputError
from ..models.checkpoint_files import INPUT_TRUECASER_FOLDER
from ..models.letter_case import lower
from ..models.words import Span, joined_spans
from ..runtime.backend import groups, length_batches
from ..runtime.checkpoints import DEFAULT_TAGGER, DEFAULT_TRUECASER, Kind, ModelName, pinned
from ..runtime.classifiers import ScoredText, TokenClassifier, labels_of, score_words
from ..runtime.loading import open_classifier, open_truecaser
from ..text.casings import LOWER_CASE, TEST_CASINGS, TRUECASED, replace_unreliable_case
from ..text.conventions import spelled_letters
from ..text.edits import Passage
from ..text.entities import (
    Entity,
    TaggedText,
    as_typed,
    join_letters,
    named_entities,
    shifted,
    split_at_items,
    with_terms,
    word_classes,
)
from ..text.finds import Find, merge_finds, outside
from ..text.protected import protected_spans, readable_words
from ..text.tags import OUTSIDE, continuation, is_span_scheme
from ..text.terms import TypedTerms
from .base import Task
from .truecaser import Truecaser

KnownNames = Mapping[str, str] | str | os.PathLike[str] | TypedTerms | None

# The odds at which a capital is added to a sentence that may be well cased. Chosen on CoNLL-2003 dev.
_CONFIDENT_ODDS = 10.0
# A model's weights push Python's own data out of the processor's cache, so some texts are decoded in a row.
_WORDS_DECODED_TOGETHER = 1000
_TWO_LETTERS = re.compile(r"(?<![\w'’])[A-Za-z] [A-Za-z]\b")


def _spelled_letters(text: str) -> list[Span]:
    """The bundled truecaser's counts know the acronyms. It is opened only for a text that may hold one."""
    if not _TWO_LETTERS.search(text):
        return []
    return list(spelled_letters(text, open_truecaser(DEFAULT_TRUECASER).featuriser.counts))


def _with_contacts(entities: list[Entity], passage: Passage) -> list[Entity]:
    """A contact wins over the part of an entity that it overlaps."""
    from ..languages.en.contacts import find_contacts  # Here, to keep its libraries out of every command's start-up.

    text = passage.text
    contacts = merge_finds(find_contacts(text, passage.label))
    spans = [(contact.start, contact.end) for contact in contacts]
    scored = [(contact, 1.0) for contact in contacts]
    ends = [end for _, end in spans]
    for entity in entities:
        whole = Find(entity["start"], entity["end"], entity["entity_group"])
        near = spans[bisect_left(ends, whole.start) : bisect_left(ends, whole.end) + 1]
        scored += [(part, entity["score"]) for part in outside([whole], near, text)]
    found = []
    for (start, end, kind, *_), score in sorted(scored):
        found.append(Entity(entity_group=kind, word=text[start:end], start=start, end=end, score=score))
    return found


def load_typed_terms(terms: KnownNames) -> TypedTerms:
    if isinstance(terms, str | os.PathLike):
        from ..corpora.term_lists import read_typed_terms  # Here, to keep it out of every command's start-up.

        terms = read_typed_terms(os.fspath(terms))
    if not isinstance(terms, Mapping | TypedTerms | None):
        raise InputError(f"terms must map each name to a type, or be the path of a file, not a {type(terms).__name__}")
    return terms if isinstance(terms, TypedTerms) else TypedTerms(terms)


class TaggedToken(NamedTuple):
    """The tag of a token's first word, and the chance of each of its words' tags."""

    tag: str
    chances: Sequence[float]


@dataclass
class Tagger(Task[list[Entity]]):
    """Finds entities, or parts of speech. Make one with `from_pretrained`, and call it on a text or a list."""

    model: TokenClassifier
    threads: int | None = None
    terms: TypedTerms = field(default_factory=TypedTerms)
    contacts: bool = False

    def __post_init__(self) -> None:
        self.labels = labels_of(self.model.config)
        self.marks_spans = OUTSIDE in self.labels or is_span_scheme(self.labels)
        if (self.terms or self.contacts) and not self.marks_spans:
            raise InputError(f"{self.model.name}: it marks no entities, so it takes no terms or contacts")
        # A term's type is spelled as the model spells it.
        own = [re.sub("^[BIESLU]-", "", label) for label in self.labels if label != OUTSIDE]
        self._types = {lower(kind): kind for kind in (*own, *self.terms.types.values(), *own)}

    @property
    def types_found(self) -> list[str]:
        return list(self._types.values())

    @classmethod
    def from_pretrained(
        cls,
        model: ModelName = DEFAULT_TAGGER,
        *,
        backend: str | None = None,
        device: str = "cpu",
        terms: KnownNames = None,
        contacts: bool = False,
        revision: str | None = None,
        token: str | bool | None = None,
        cache_dir: ModelName | None = None,
    ) -> Self:
        """
        Args:
            model: Any token-classification model, or a PEFT adapter for one.
            terms: Names to find in any casing: a mapping to their types, or the path of a file with both.
            contacts: Also give the EMAIL, PHONE, CARD and ID spans that `redact` replaces.
                The other options are those of `Truecaser.from_pretrained`.
        """
        known = load_typed_terms(terms)
        classifier = open_classifier(pinned(model, revision, token, cache_dir), Kind.TAGGER, backend, device)
        return cls(classifier, terms=known, contacts=contacts)

    def answers(self, passages: Sequence[Passage]) -> list[list[Entity]]:
        """Each speaker's turn is read apart, so that no entity runs over two."""
        turns = [
            (index, start, passage.text[start:end])
            for index, passage in enumerate(passages)
            for start, end in pairwise([0, *passage.turns, len(passage.text)])
        ]
        texts = [text for *_, text in turns]
        letters = [_spelled_letters(text) if self.marks_spans else [] for text in texts]
        group = named_entities if self.marks_spans else word_classes
        tagged = self.tag_words(list(map(join_letters, texts, letters)), robust=True)
        found = {number: as_typed(group(words), texts[number], letters[number]) for number, words in tagged}
        results: list[list[Entity]] = [[] for _ in passages]
        for number, (index, start, _) in enumerate(turns):
            own = found.get(number, [])
            own = own if passages[index].times else split_at_items(own, texts[number])
            own = with_terms(own, list(self._terms_in(texts[number]))) if self.terms else own
            results[index] += (shifted(entity, start) for entity in own)
        if self.contacts:
            return list(map(_with_contacts, results, passages))
        return results

    def _terms_in(self, text: str) -> Iterator[Entity]:
        for start, end, term in self.terms.find(
            text, [span for span in protected_spans(text) if not span.may_hold_entities]
        ):
            kind = self._types[lower(self.terms.types[term])]
            yield Entity(entity_group=kind, word=text[start:end], start=start, end=end, score=1.0)

    def tag_tokens(
        self, sentences: Sequence[Sequence[str]], robust: bool, originals: Sequence[Sequence[str]] = ()
    ) -> list[list[TaggedToken]]:
        """For a corpus's own tokens."""
        texts, cased = ([" ".join(tokens) for tokens in rows] for rows in (sentences, originals))
        results = [[TaggedToken(OUTSIDE, ())] * len(tokens) for tokens in sentences]
        for index, tagged in self.tag_words(texts, robust, cased):
            starts = [start for start, _ in tagged.words]
            for position, span in enumerate(joined_spans(sentences[index])):
                first, end = (bisect_left(starts, offset) for offset in span)
                if first < end:
                    results[index][position] = TaggedToken(tagged.tags[first], tagged.scores[first:end])
        return results

    def tag_words(
        self, texts: Sequence[str], robust: bool, originals: Sequence[str] = ()
    ) -> Iterator[tuple[int, TaggedText]]:
        """Each text that has words, with its index, in any order. `originals` feed gold case vectors."""
        for scored, best, chances in self.decode(texts, robust, originals):
            yield scored.index, self._label(texts[scored.index], scored, best, chances)

    def decode(
        self, texts: Sequence[str], robust: bool, originals: Sequence[str] = ()
    ) -> Iterator[tuple[ScoredText, np.ndarray, np.ndarray]]:
        """As `tag_words`, with the best tag of each word that was read, and its chance of every tag.

        One path is decoded over a whole text, so no window cuts an entity.
        """
        pairs = enumerate(zip(self.recase(texts, robust), originals or texts, strict=True))
        unscored = (ScoredText(index, text, original, readable_words(text)) for index, (text, original) in pairs)
        scored = score_words(self.model, unscored, self.threads)
        for group in groups(scored, lambda text: len(text.words), _WORDS_DECODED_TOGETHER):
            for batch in length_batches(group, lambda text: len(text.words), 4 * _WORDS_DECODED_TOGETHER):
                decoded = self.model.decode([text.scores[text.is_read] for text in batch])
                for text, (best, chances) in zip(batch, decoded, strict=True):
                    yield text, best, chances

    def recase(self, texts: Sequence[str], robust: bool) -> Sequence[str]:
        """Texts in the casing that the model is given. `robust` mends unreliable case if the model leans on it."""
        scenario = self.model.config.get("casing_scenario", "cased")
        if TEST_CASINGS.get(scenario) == LOWER_CASE or self.model.lowercases:
            return list(map(lower, texts))
        if TEST_CASINGS.get(scenario) == TRUECASED:
            own = open_truecaser(self.model.name, subfolder=INPUT_TRUECASER_FOLDER)
            return Truecaser(own, threads=self.threads)(map(lower, texts))
        if robust and scenario == "cased" and self.model.leans_on_case:
            bundled = open_truecaser(DEFAULT_TRUECASER)
            cased = (Truecaser(bundled, min_odds=odds, threads=self.threads)(texts) for odds in (1, _CONFIDENT_ODDS))
            return list(map(replace_unreliable_case, texts, *cased))
        return texts

    def _label(self, text: str, scored: ScoredText, best: np.ndarray, chances: np.ndarray) -> TaggedText:
        # The last digits of a double depend on the other texts of the batch.
        answers = zip(best.tolist(), chances[np.arange(len(best)), best].astype(np.float32).tolist(), strict=True)
        kept, tags, confidences = list[Span](), list[str](), list[float]()
        for word, was_read in zip(scored.words, scored.is_read.tolist(), strict=True):
            if was_read:
                tag, chance = next(answers)
                label = self.labels[tag]
            elif kept and kept[-1][1] == word[0]:  # Another model's piece can run over several of our words.
                label = continuation(tags[-1])
            else:
                continue
            kept.append(word)
            tags.append(label)
            confidences.append(chance)
        return TaggedText(text, kept, tags, confidences)
