"""Tagging whole texts, with our tagger or with any token-classification model."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from ..errors import InputError
from ..languages.en.conventions import spelled_letters
from ..languages.lexicon import Lexicon
from ..models.checkpoint_files import INPUT_TRUECASER_FOLDER
from ..models.letter_case import lower
from ..models.words import Span, joined_spans
from ..runtime.backend import groups, length_batches
from ..runtime.checkpoints import DEFAULT_TAGGER, ModelName
from ..runtime.classifiers import ScoredText, TokenClassifier, score_words
from ..runtime.identity import Kind, labels_of
from ..runtime.loading import open_classifier, open_lexicon, open_truecaser
from ..runtime.truecasers import CaseModel
from ..text.casings import LOWER_CASE, TEST_CASINGS, TRUECASED, replace_unreliable_case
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
from ..text.protected import KINDS, protected_spans, readable_words
from ..text.tags import OUTSIDE, continuation, is_span_scheme
from .base import DEFAULT_ACCESS, HubAccess, Task
from .options import TagOptions, TruecaseOptions, load_typed_terms, shows_options
from .routing import LanguageWarnings, unknown_languages
from .truecaser import Truecaser

# The odds at which a capital is added to a sentence that may be well cased. Chosen on CoNLL-2003 dev.
_CONFIDENT_ODDS = 10.0
# A model's weights push Python's own data out of the processor's cache, so some texts are decoded in a row.
_WORDS_DECODED_TOGETHER = 1000
_IGNORING_CASE = TruecaseOptions(keep_case=False)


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


def _test_casing(model: TokenClassifier) -> str | None:
    """The casing in which a model is to be given text, by the scenario that it was trained in."""
    if model.lowercases:
        return LOWER_CASE
    return TEST_CASINGS.get(model.config.get("casing_scenario", "cased"))


def _needs_reliable_case(model: TokenClassifier) -> bool:
    is_cased = model.config.get("casing_scenario", "cased") == "cased"
    return is_cased and not model.lowercases and model.leans_on_case


class TaggedToken(NamedTuple):
    """The tag of a token's first word, and the chance of each of its words' tags."""

    tag: str
    chances: Sequence[float]


@dataclass(repr=False, eq=False)
class Tagger(Task[list[Entity]]):
    """Finds entities, or parts of speech. Make one with `from_pretrained`, and call it on a text or a list.

    Attributes:
        lexicon: Tells which runs of spelled letters are acronyms.
        truecaser: Recases the text for a model that needs that.
    """

    model: TokenClassifier
    options: TagOptions = field(default_factory=TagOptions)
    lexicon: Lexicon | None = None
    truecaser: CaseModel | None = None
    threads: int | None = None

    def __post_init__(self) -> None:
        self.terms = load_typed_terms(self.options.terms)
        self._warnings = LanguageWarnings()
        self.labels = labels_of(self.model.config)
        self.marks_spans = OUTSIDE in self.labels or is_span_scheme(self.labels)
        if (self.terms or self.options.contacts) and not self.marks_spans:
            raise InputError(f"{self.model.name}: it marks no entities, so it takes no terms or contacts")
        # A term's type is spelled as the model spells it.
        own = [re.sub("^[BIESLU]-", "", label) for label in self.labels if label != OUTSIDE]
        self._types = {lower(kind): kind for kind in (*own, *self.terms.types.values(), *own)}

    @property
    def types_found(self) -> list[str]:
        """The model's entity types, and those of the user's terms."""
        return list(self._types.values())

    @classmethod
    @shows_options(TagOptions)
    def from_pretrained(
        cls,
        model: ModelName = DEFAULT_TAGGER,
        *,
        revision: str | None = None,
        token: str | bool | None = None,
        cache_dir: ModelName | None = None,
        **options: Any,
    ) -> Self:
        """Takes the options of `tag`. `revision`, `token` and `cache_dir` are as in Transformers."""
        return cls.from_options(TagOptions(model=model, **options), HubAccess(revision, token, cache_dir))

    @classmethod
    def from_options(cls, options: TagOptions, hub: HubAccess = DEFAULT_ACCESS) -> Self:
        """Opens the models that `options` name."""
        model = open_classifier(hub.main_model(options.model), Kind.TAGGER, options.backend, options.device)
        return cls.with_model(model, options, hub).opened_by(options, hub)

    @classmethod
    def with_model(cls, model: TokenClassifier, options: TagOptions, hub: HubAccess = DEFAULT_ACCESS) -> Self:
        """For a main model that is open already."""
        named, truecaser = hub.other_model(options.truecaser), None
        if _test_casing(model) == TRUECASED:  # It brings the truecaser that it was trained with.
            truecaser = open_truecaser(model.name, options.backend, options.device, INPUT_TRUECASER_FOLDER)
        elif _needs_reliable_case(model):
            truecaser = open_truecaser(named, options.backend, options.device)
        return cls(model, options, open_lexicon(named), truecaser)

    def answers(self, passages: Sequence[Passage]) -> list[list[Entity]]:
        """Each speaker's turn is read apart, so that no entity runs over two."""
        for language in unknown_languages(self.model, passages, self.options.language):
            self._warnings.warn(language, f"which {self.model.name} does not know, so its tags will often be wrong")
        turns, texts = [], []
        for index, passage in enumerate(passages):
            for start, end in pairwise([0, *passage.turns, len(passage.text)]):
                turns.append((index, start))
                texts.append(passage.text[start:end])
        results: list[list[Entity]] = [[] for _ in passages]
        for (index, start), text, entities in zip(turns, texts, self._entities(texts), strict=True):
            if not passages[index].times:
                entities = split_at_items(entities, text)
            if self.terms:
                entities = with_terms(entities, list(self._terms_in(text)))
            results[index] += [shifted(entity, start) for entity in entities]
        if self.options.contacts:
            return list(map(_with_contacts, results, passages))
        return results

    def _entities(self, texts: Sequence[str]) -> list[list[Entity]]:
        """The model's own, for which spelled letters are joined into a word."""
        letters = list(map(self._spelled_letters, texts))
        group = named_entities if self.marks_spans else word_classes
        found: list[list[Entity]] = [[] for _ in texts]
        for index, words in self.tag_words(list(map(join_letters, texts, letters)), robust=True):
            found[index] = as_typed(group(words), texts[index], letters[index])
        return found

    def _spelled_letters(self, text: str) -> list[Span]:
        if self.lexicon and self.marks_spans:
            return list(spelled_letters(text, self.lexicon))
        return []

    def _terms_in(self, text: str) -> Iterator[Entity]:
        closed = [span for span in protected_spans(text) if not KINDS[span.kind].may_hold_entities]
        for start, end, term in self.terms.find(text, closed):
            kind = self._types[lower(self.terms.types[term])]
            yield Entity(entity_group=kind, word=text[start:end], start=start, end=end, score=1.0)

    def tag_tokens(
        self, sentences: Sequence[Sequence[str]], robust: bool, originals: Sequence[Sequence[str]] = ()
    ) -> list[list[TaggedToken]]:
        """For a corpus's own tokens."""
        texts, cased = list(map(" ".join, sentences)), list(map(" ".join, originals))
        results = [[TaggedToken(OUTSIDE, ())] * len(tokens) for tokens in sentences]
        for index, tagged in self.tag_words(texts, robust, cased):
            starts = [start for start, _ in tagged.words]
            for position, (token_start, token_end) in enumerate(joined_spans(sentences[index])):
                first, end = bisect_left(starts, token_start), bisect_left(starts, token_end)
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
        casing = _test_casing(self.model)
        if casing == LOWER_CASE:
            return list(map(lower, texts))
        if self.truecaser is None:
            return texts
        truecase = Truecaser(self.truecaser, _IGNORING_CASE, threads=self.threads)
        if casing == TRUECASED:
            return truecase(map(lower, texts))
        if robust:
            truecase_if_sure = Truecaser(self.truecaser, _IGNORING_CASE, min_odds=_CONFIDENT_ODDS, threads=self.threads)
            return list(map(replace_unreliable_case, texts, truecase(texts), truecase_if_sure(texts)))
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
