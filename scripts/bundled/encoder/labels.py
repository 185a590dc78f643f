"""A passage as a model is to read it, with the labels that its own marks and capitals give."""

import random
import re
from collections.abc import Mapping
from dataclasses import dataclass

from num2words import num2words

from hf_truecase.models.case_counts import LOWER_WORD, TITLE_WORD, CaseCounts, word_class
from hf_truecase.models.letter_case import lower
from hf_truecase.models.words import word_spans
from hf_truecase.runtime.identity import CASE_HEAD, MARKS_HEAD, OPENER_HEAD
from hf_truecase.scripting import option
from hf_truecase.text.marks import COMMA, NO_MARK, mark_of

from .heads import Label, LabelledWord, one_of
from .passages import TrainingPassage, Word

_MAY_OPEN_SENTENCE = re.compile(r"[.?!:…¿¡«„“\"]")
_ASIDE = re.compile(r"[—–()]|--| -")
_NUMBER = re.compile(r"[1-9][0-9]{0,6}")
# In levels of `CaseCounts`: eight times as often.
_CLEAR_LEAD = 6
# Chances for each word of a misheard passage.
_DROPPED, _SWAPPED = 0.03, 0.04


@dataclass
class Noise:
    """How often a passage is changed in each way. Those that are not punctuated, wholly or partly, are raw speech."""

    punctuated: float = option(0.14, "Share of passages that keep all their marks.")
    partly_punctuated: float = option(0.05, "Share of passages that keep some of their marks.")
    spelled_numbers: float = option(0.15, "Share of the raw passages with numbers as words.")
    unhyphenated: float = option(0.1, "Share of the raw passages with spaces for hyphens.")
    misheard: float = option(0.06, "Share of the raw passages with dropped and swapped words.")


RAW_WITHOUT_NOISE = Noise(0, 0, 0, 0, 0)


def _allowed_marks(word: Word) -> int | None:
    """None where nothing is known, as at the end of a heading."""
    mark = mark_of(word.written.after)
    if mark != NO_MARK:
        return one_of([mark])
    if word.ends_paragraph:
        return None
    return one_of([NO_MARK, COMMA] if _ASIDE.search(word.written.after) else [NO_MARK])


def _case_within_sentence(spelling: str, counts: CaseCounts) -> int:
    """A sentence's first word, as it would be written anywhere else. Its capital is to follow from the marks."""
    if word_class(spelling) != TITLE_WORD:
        return one_of([word_class(spelling)])
    levels = counts.levels_of(lower(spelling))
    lead = levels[LOWER_WORD] - levels[TITLE_WORD]
    if abs(lead) < _CLEAR_LEAD:
        return one_of([LOWER_WORD, TITLE_WORD])
    return one_of([LOWER_WORD if lead > 0 else TITLE_WORD])


def _case_labels(text: str, hides_sentence_start: bool, counts: CaseCounts) -> list[Label]:
    labels: list[Label] = []
    for start, end in word_spans(text):
        spelling = text[start:end]
        if spelling.lower() == spelling.upper():
            continue
        if hides_sentence_start and not labels:
            labels.append(Label(CASE_HEAD, start, _case_within_sentence(spelling, counts)))
        else:
            labels.append(Label(CASE_HEAD, start, one_of([word_class(spelling)])))
    return labels


def _as_spoken(word: Word, language: str, spells_numbers: bool, splits_hyphens: bool) -> str:
    text = word.written.word
    if spells_numbers and _NUMBER.fullmatch(text):
        text = num2words(int(text), lang=language).replace(",", "").lower()
    if splits_hyphens:
        text = text.replace("-", " ")
    return text


def _mishear(words: list[Word], rng: random.Random) -> list[Word]:
    """Only words without a mark are dropped, so that no label is lost."""
    heard = words[:1]
    for word in words[1:]:
        chance = rng.random()
        if chance < _SWAPPED and word.written.word.islower():
            other = rng.choice(words).written.word
            heard.append(word._replace(written=word.written._replace(word=other)) if other.islower() else word)
        elif chance > _SWAPPED + _DROPPED or word.written.after or word.ends_paragraph:
            heard.append(word)
    return heard


def label_passage(
    passage: TrainingPassage, noise: Noise, case_counts: Mapping[str, CaseCounts], rng: random.Random
) -> list[LabelledWord]:
    """Its words in lower case, most often without their marks."""
    kind, kept_share = rng.random(), 0.0
    if kind < noise.punctuated:
        kept_share = 1.0
    elif kind < noise.punctuated + noise.partly_punctuated:
        kept_share = rng.uniform(0.1, 0.6)
    is_raw = not kept_share
    spells_numbers = is_raw and rng.random() < noise.spelled_numbers
    splits_hyphens = is_raw and rng.random() < noise.unhyphenated
    words = _mishear(passage.words, rng) if is_raw and rng.random() < noise.misheard else passage.words

    labelled = []
    shows_mark_before = False
    for word in words:
        shows_marks = rng.random() < kept_share
        if shows_marks:
            text = "".join(word.written)
        else:
            text = _as_spoken(word, passage.language, spells_numbers, splits_hyphens)
        hidden = ("" if shows_mark_before else word.follows) + ("" if shows_marks else word.written.before)
        hides_sentence_start = word.opens_paragraph or bool(_MAY_OPEN_SENTENCE.search(hidden))
        labels = _case_labels(text, hides_sentence_start, case_counts[passage.language])
        marks = _allowed_marks(word)
        if marks is not None and not (shows_marks and word.written.after):
            labels.append(Label(MARKS_HEAD, len(text) - 1, marks))
        if passage.language == "es" and not shows_marks:
            labels.append(Label(OPENER_HEAD, 0, one_of(["¿" in word.written.before])))
        labelled.append(LabelledWord(lower(text), labels))
        shows_mark_before = shows_marks
    return labelled
