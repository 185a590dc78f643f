"""Tagging whole texts, with our tagger or with any token-classification model."""

import copy
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from ..errors import InputError
from ..languages.codes import ENGLISH, XLM_R_LANGUAGES
from ..languages.detection import detect_shared_language, line_language
from ..languages.en.conventions import spelled_letters
from ..languages.lexicon import Lexicon
from ..models.checkpoint_files import INPUT_TRUECASER_FOLDER
from ..models.letter_case import lower
from ..models.words import Span, joined_spans
from ..runtime.backend import groups, length_batches
from ..runtime.checkpoints import (
    DEFAULT_TAGGER,
    DEFAULT_TRUECASER,
    MULTILINGUAL_LANGUAGES,
    MULTILINGUAL_PUNCTUATOR,
    MULTILINGUAL_TAGGER,
    ModelName,
)
from ..runtime.classifiers import ScoredText, TokenClassifier, score_words
from ..runtime.identity import Kind, identity_of, labels_of
from ..runtime.loading import open_classifier, open_head_lexicon, open_lexicon, open_truecaser
from ..text.casings import LOWER_CASE, TEST_CASINGS, TRUECASED, replace_unreliable_case
from ..text.edits import Language, Passage, Role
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
from ..text.finds import PERSON, Find, merge_finds, outside
from ..text.protected import KINDS, protected_spans, readable_words
from ..text.tags import OUTSIDE, continuation, is_span_scheme
from .base import DEFAULT_ACCESS, HubAccess, Task
from .casing.caser import Caser
from .casing.opening import open_caser
from .casing.word_caser import WordCaser
from .options import TagOptions, TruecaseOptions, load_typed_terms, shows_options
from .routing import LanguageWarnings, way_out
from .truecaser import Truecaser

# The odds at which a capital is added to a sentence that may be well cased. Chosen on CoNLL-2003 dev.
_CONFIDENT_ODDS = 10.0
# A model's weights push Python's own data out of the processor's cache, so some texts are decoded in a row.
_WORDS_DECODED_TOGETHER = 1000
_IGNORING_CASE = TruecaseOptions(keep_case=False)


def _with_contacts(entities: list[Entity], passage: Passage, lexicon: Lexicon) -> list[Entity]:
    """A contact wins over the part of an entity that it overlaps."""
    from ..identifiers.finding import find_identifiers  # Here, to keep its libraries out of every command's start-up.

    text = passage.text
    contacts = merge_finds([find for find in find_identifiers(text, lexicon, passage.label) if find.type != PERSON])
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
    """The tag of a token's first word, and the probability of each of its words' tags."""

    tag: str
    probabilities: Sequence[float]


def _open_caser(model: TokenClassifier, language: str | None, options: TagOptions, hub: HubAccess) -> Caser | None:
    """Open what recases text in `language` for a model that needs that."""
    if _test_casing(model) == TRUECASED:  # It brings the truecaser that it was trained with.
        return WordCaser(open_truecaser(model.name, options.backend, options.device, INPUT_TRUECASER_FOLDER))
    if not _needs_reliable_case(model):
        return None
    if language in (None, ENGLISH) or options.truecaser != DEFAULT_TRUECASER:
        return open_caser(hub.other_model(options.truecaser), options)
    if language in MULTILINGUAL_LANGUAGES:
        return open_caser(MULTILINGUAL_PUNCTUATOR, replace(options, language=language))
    return None


@dataclass(repr=False, eq=False)
class Tagger(Task[list[Entity]]):
    """Finds entities, or parts of speech. Make one with `from_pretrained`, and call it on a text or a list.

    Args:
        model: Scores each tag for each word.
        options: Those of `tag`.
        lexicon: Tells which runs of spelled letters are acronyms.
        caser: Recases the text for a model that needs that.
        threads: How many batches may run at once. By default there is one on each core.
        hub: How to reach the models for other languages.

    Example:
        `Tagger.from_pretrained()("anna lives in oslo")[0]["word"]` gives `"anna"`.
    """

    model: TokenClassifier
    options: TagOptions = field(default_factory=TagOptions)
    lexicon: Lexicon | None = None
    caser: Caser | None = None
    threads: int | None = None
    hub: HubAccess = DEFAULT_ACCESS

    def __post_init__(self) -> None:
        self.terms = load_typed_terms(self.options.terms)
        self._warnings = LanguageWarnings()
        self._by_language: dict[str, Tagger | None] = {}
        self.languages = identity_of(self.model.config, self.model.name).known_languages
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
        """Open a tagger, which keeps its options for every call.

        Args:
            model: A bundled name, a folder or a Hub id.
            revision: The commit or branch of a Hub model.
            token: The Hub's access token, as in Transformers.
            cache_dir: The folder for downloads.
            **options: Those of `tag`.

        Returns:
            An object to call on a text or a list of texts.

        Example:
            `Tagger.from_pretrained("entities-en")("we paid ten dollars on monday")`
        """
        return cls.from_options(TagOptions(model=model, **options), HubAccess(revision, token, cache_dir))

    @classmethod
    def from_options(cls, options: TagOptions, hub: HubAccess = DEFAULT_ACCESS) -> Self:
        """Open the models that `options` name."""
        model = open_classifier(hub.main_model(options.model), Kind.TAGGER, options.backend, options.device)
        return cls.with_model(model, options, hub).opened_by(options, hub)

    @classmethod
    def with_model(cls, model: TokenClassifier, options: TagOptions, hub: HubAccess = DEFAULT_ACCESS) -> Self:
        """Make one with a model that is open already."""
        language = options.language or identity_of(model.config, model.name).language
        lexicon = open_lexicon(hub.other_model(options.truecaser))
        if language not in (None, ENGLISH) and lexicon.is_english:
            lexicon = open_head_lexicon(MULTILINGUAL_PUNCTUATOR, language)
        return cls(model, options, lexicon, _open_caser(model, language, options, hub), hub=hub)

    def reads(self, language: str | None) -> bool:
        """Whether its own model or, with `accurate`, the multilingual one knows a language. Neither is opened."""
        is_known = language is None or not self.languages or language in self.languages
        return is_known or (self.options.accurate and self.marks_spans and language in XLM_R_LANGUAGES)

    def for_language(self, language: str | None) -> "Tagger | None":
        """Return the tagger for text in a language, which may be this one, or None if no model knows it."""
        if language is None or not self.languages or self.languages == (language,):
            return self
        if language not in self._by_language and self.reads(language):
            model, options = self.model, replace(self.options, language=language)
            if language not in self.languages:
                name = self.hub.other_model(MULTILINGUAL_TAGGER)
                model = open_classifier(name, Kind.TAGGER, options.backend, options.device)
            self._by_language[language] = Tagger.with_model(model, options, self.hub)
        tagger = self._by_language.get(language)
        if tagger:
            tagger.threads = self.threads
        return tagger

    def _language(self, passage: Passage) -> Language:
        """A row that is plainly in another language than its file counts for itself."""
        if self.options.language or not self.languages:
            return Language(self.options.language)
        if passage.language is None:
            return Language(line_language(passage.text))
        own = line_language(passage.text) if passage.role is Role.PROSE else None
        return passage.language._replace(code=own or passage.language.code)

    def answers(self, passages: Sequence[Passage]) -> list[list[Entity]]:
        """Each speaker's turn is read apart, so that no entity runs over two."""
        turns: defaultdict[Tagger | None, list[tuple[int, int, str]]] = defaultdict(list)
        for index, passage in enumerate(passages):
            language = self._language(passage)
            tagger = self.for_language(language.code)
            if tagger is None:
                cause = f"which {self.model.name} does not know, so it is not tagged{way_out(language)}"
                self._warnings.warn(language, cause)
            for start, end in pairwise([0, *passage.turns, len(passage.text)]):
                turns[tagger].append((index, start, passage.text[start:end]))
        results: list[list[Entity]] = [[] for _ in passages]
        for tagger, own in turns.items():
            found = tagger._entities([text for *_, text in own]) if tagger else [[] for _ in own]
            for (index, start, text), entities in zip(own, found, strict=True):
                if not passages[index].times:
                    entities = split_at_items(entities, text)
                if self.terms:
                    entities = with_terms(entities, list(self._terms_in(text)))
                results[index] += [shifted(entity, start) for entity in entities]
        if self.options.contacts:
            lexicon = self.lexicon or open_lexicon(self.options.truecaser)
            return [_with_contacts(own, passage, lexicon) for own, passage in zip(results, passages, strict=True)]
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
        tagger = self
        if self.options.accurate or len(self.languages) > 1:
            tagger = self.for_language(self.options.language or detect_shared_language(texts)) or self
        for index, tagged in tagger.tag_words(texts, robust, cased):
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
        for scored, best, probabilities in self.decode(texts, robust, originals):
            yield scored.index, self._label(texts[scored.index], scored, best, probabilities)

    def decode(
        self, texts: Sequence[str], robust: bool, originals: Sequence[str] = ()
    ) -> Iterator[tuple[ScoredText, np.ndarray, np.ndarray]]:
        """As `tag_words`, with the best tag of each word that was read, and its probability of every tag.

        One path is decoded over a whole text, so no window cuts an entity.
        """
        pairs = enumerate(zip(self.recase(texts, robust), originals or texts, strict=True))
        unscored = (ScoredText(index, text, original, readable_words(text)) for index, (text, original) in pairs)
        scored = score_words(self.model, unscored, self.threads)
        for group in groups(scored, lambda text: len(text.words), _WORDS_DECODED_TOGETHER):
            for batch in length_batches(group, lambda text: len(text.words), 4 * _WORDS_DECODED_TOGETHER):
                decoded = self.model.decode([text.scores[text.is_read] for text in batch])
                for text, (best, probabilities) in zip(batch, decoded, strict=True):
                    yield text, best, probabilities

    def recase(self, texts: Sequence[str], robust: bool) -> Sequence[str]:
        """Texts in the casing that the model is given. `robust` mends unreliable case if the model leans on it."""
        casing = _test_casing(self.model)
        if casing == LOWER_CASE:
            return list(map(lower, texts))
        if self.caser is None:
            if not (robust and _needs_reliable_case(self.model)):
                return texts
            # No truecaser knows the language, and lower case misleads a model less than wrong capitals do.
            return [replace_unreliable_case(text, lower(text), text) for text in texts]
        truecase = Truecaser(self.caser, _IGNORING_CASE, threads=self.threads)
        if casing == TRUECASED:
            return truecase(map(lower, texts))
        if not robust:
            return texts
        wary = copy.copy(self.caser)
        wary.min_odds = _CONFIDENT_ODDS
        # Only a text in mixed case can hold a sentence whose case may be right.
        mixed = Truecaser(wary, _IGNORING_CASE, threads=self.threads)("" if own.islower() else own for own in texts)
        sure = [own or text for own, text in zip(mixed, texts, strict=True)]
        return list(map(replace_unreliable_case, texts, truecase(texts), sure))

    def _label(self, text: str, scored: ScoredText, best: np.ndarray, probabilities: np.ndarray) -> TaggedText:
        # The last digits of a double depend on the other texts of the batch.
        answers = zip(best.tolist(), probabilities[np.arange(len(best)), best].astype(np.float32).tolist(), strict=True)
        kept, tags, confidences = list[Span](), list[str](), list[float]()
        for word, was_read in zip(scored.words, scored.is_read.tolist(), strict=True):
            if was_read:
                tag, probability = next(answers)
                label = self.labels[tag]
            elif kept and kept[-1][1] == word[0]:  # Another model's piece can run over several of our words.
                label = continuation(tags[-1])
            else:
                continue
            kept.append(word)
            tags.append(label)
            confidences.append(probability)
        return TaggedText(text, kept, tags, confidences)
