"""A passage as a model is to read it, with the labels that its own marks, capitals and tags give."""

import random
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from hf_truecase.models.case_counts import LOWER_WORD, TITLE_WORD, CaseCounts, word_class
from hf_truecase.models.letter_case import lower
from hf_truecase.models.words import word_spans
from hf_truecase.runtime.identity import CASE_HEAD, MARKS_HEAD, OPENER_HEAD
from hf_truecase.text.marks import COMMA, NO_MARK, mark_of
from hf_truecase.training.punctuator.noise import has_sign

from .heads import Label, LabelledWord, any_class, one_of
from .names import NameSwapper
from .noise import Noise, add_noise
from .passages import TrainingPassage, Word
from .tags import allowed_tags, is_name

# Making rows must keep up with a GPU, so what is worked out for a word is kept.
CACHED_WORDS = 500_000
_MAY_OPEN_SENTENCE = re.compile(r"[.?!:…¿¡«„“\"]")
_ASIDE = re.compile(r"[—–()]|--| -")
# Some recognisers write the dot of `u.s.` and the dash of a broken-off word, and people often leave out a last mark.
_KEEPS_SIGNS, _LOSES_LAST_MARK = 0.3, 0.25
# In levels of `CaseCounts`: eight times as often.
_CLEAR_LEAD = 6


def _allowed_marks(word: Word, shows_marks: bool) -> int:
    """The mark to add. Nothing is known at the end of a heading."""
    mark = mark_of(word.written.after)
    if mark != NO_MARK:
        return one_of([NO_MARK if shows_marks else mark])
    if word.ends_paragraph:
        return any_class(MARKS_HEAD)
    may_take_comma = word.may_take_comma or (not shows_marks and _ASIDE.search(word.written.after))
    return one_of([NO_MARK, COMMA] if may_take_comma else [NO_MARK])


def _case_within_sentence(spelling: str, counts: CaseCounts) -> int:
    """A sentence's first word, as it would be written anywhere else. Its capital is to follow from the marks."""
    if word_class(spelling) != TITLE_WORD:
        return one_of([word_class(spelling)])
    levels = counts.levels_of(lower(spelling))
    lead = levels[LOWER_WORD] - levels[TITLE_WORD]
    if abs(lead) < _CLEAR_LEAD:
        return one_of([LOWER_WORD, TITLE_WORD])
    return one_of([LOWER_WORD if lead > 0 else TITLE_WORD])


def _case_labels(text: str, hides_sentence_start: bool, counts: CaseCounts) -> Iterator[Label]:
    for start, end in word_spans(text):
        spelling = text[start:end]
        if spelling.lower() == spelling.upper():
            continue
        if hides_sentence_start:
            yield Label(CASE_HEAD, start, _case_within_sentence(spelling, counts))
        else:
            yield Label(CASE_HEAD, start, one_of([word_class(spelling)]))
        hides_sentence_start = False


def _tag_labels(text: str, tags: tuple[int, ...]) -> Iterator[Label]:
    for start, _ in word_spans(text) if tags else ():
        for head, allowed in allowed_tags(tags[start]).items():
            yield Label(head, start, allowed)


def _kept_share(noise: Noise, rng: random.Random) -> float:
    """How many of a passage's words keep their marks."""
    chance = rng.random()
    if chance < noise.punctuated:
        return 1.0
    return rng.uniform(0.1, 0.6) if chance < noise.punctuated + noise.partly_punctuated else 0.0


class Labeller:
    """Gives a passage's words in lower case, most often without their marks."""

    def __init__(self, noise: Noise, case_counts: Mapping[str, CaseCounts], names: NameSwapper | None = None) -> None:
        self.noise, self._case_counts, self._names = noise, case_counts, names
        self._labelled = lru_cache(CACHED_WORDS)(self._label_word)

    def _label_word(
        self, word: Word, shows_marks: bool, hides_sentence_start: bool, language: str, is_tokenised: bool
    ) -> LabelledWord:
        text, tags = ("".join(word.written), word.tags) if shows_marks else (word.written.word, word.own_tags)
        hides_sentence_start &= not (tags and is_name(word.own_tags[0]))
        labels = [*_case_labels(text, hides_sentence_start, self._case_counts[language])]
        labels.append(Label(MARKS_HEAD, len(text) - 1, _allowed_marks(word, shows_marks)))
        if is_tokenised:
            labels = [label._replace(allowed=any_class(label.head)) for label in labels]
        if language == "es" and not shows_marks:
            labels.append(Label(OPENER_HEAD, 0, one_of(["¿" in word.written.before])))
        return LabelledWord(lower(text), (*labels, *_tag_labels(text, tags)))

    def label(self, passage: TrainingPassage, rng: random.Random) -> list[LabelledWord]:
        words, source, kept_share = passage.words, passage.source, _kept_share(self.noise, rng)
        if self._names and rng.random() < self.noise.swapped_names:
            words = self._names.swap(words, rng)
        words = add_noise(words, source.language, not kept_share, self.noise, rng)
        keeps_signs = rng.random() < _KEEPS_SIGNS
        loses_marks = words[-1] if words and rng.random() < _LOSES_LAST_MARK else None

        labelled, hidden = [], ""
        for word in words:
            before, _, after = word.written
            if kept_share:
                shows_marks = rng.random() < kept_share and word is not loses_marks
            else:
                shows_marks = keeps_signs and after != "" and has_sign(word.written)
            hidden += "" if shows_marks else before
            hides_start = word.opens_paragraph or bool(hidden and _MAY_OPEN_SENTENCE.search(hidden))
            labelled.append(self._labelled(word, shows_marks, hides_start, source.language, source.is_tokenised))
            hidden = "" if shows_marks else after
        return labelled
