"""A passage as a model is to read it, with the labels that its own punctuation and capitals give."""

import random
import re
from collections.abc import Iterator, Mapping

from ...languages.writing import writing_of
from ...models.case_counts import LOWER_WORD, TITLE_WORD, CaseCounts, word_class
from ...models.letter_case import lower
from ...models.words import word_spans
from ...runtime.identity import CASE_HEAD, MARKS_HEAD, OPENER_HEAD
from ...text.marks import COMMA, NO_MARK, WrittenWord, mark_of
from .corpus import Source
from .heads import Label, LabelledWord, any_class, one_of
from .noise import Noise, add_noise
from .passages import TrainingPassage, Word

_ABBREVIATION = re.compile(r"(?i)(?:[a-z]\.)+[a-z]|mrs?|ms|dr")
_MAY_OPEN_SENTENCE = re.compile(r"[.?!:…¿¡«„“\"]")
_ASIDE = re.compile(r"[—–()]|--| -")
# Some recognisers write the dot of `u.s.` and the dash of a broken-off word, and people often leave out a last mark.
_KEEPS_SIGNS, _LOSES_LAST_MARK = 0.3, 0.25
# In levels of `CaseCounts`: eight times as often.
_CLEAR_LEAD = 6


def _allowed_marks(word: Word, shows_marks: bool) -> int:
    """Return the label for the punctuation to add after a word. Nothing is known at the end of a heading."""
    mark = mark_of(word.written.after)
    if mark != NO_MARK:
        return one_of([NO_MARK if shows_marks else mark])
    if word.ends_paragraph:
        return any_class(MARKS_HEAD)
    may_take_comma = word.may_take_comma or (not shows_marks and _ASIDE.search(word.written.after))
    return one_of([NO_MARK, COMMA] if may_take_comma else [NO_MARK])


def _case_within_sentence(spelling: str, counts: CaseCounts) -> int:
    """Label a sentence's first word as it is written anywhere else. Its capital follows from the punctuation."""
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


def _ends_in_sign(word: WrittenWord) -> bool:
    """Whether it ends in the dot of an abbreviation, or the dash of a broken-off word."""
    return word.after == "-" or (word.after == "." and bool(_ABBREVIATION.fullmatch(word.word)))


def _kept_share(noise: Noise, rng: random.Random) -> float:
    """Draw the share of a passage's words that keep their punctuation."""
    probability = rng.random()
    if probability < noise.punctuated:
        return 1.0
    return rng.uniform(0.1, 0.6) if probability < noise.punctuated + noise.partly_punctuated else 0.0


class Labeller:
    """Gives a passage's words in lower case, most often without their punctuation, and labels them.

    Args:
        case_counts: For each language, the counts that tell how a sentence's first word is written elsewhere.
    """

    def __init__(self, noise: Noise, case_counts: Mapping[str | None, CaseCounts]) -> None:
        self.noise, self._case_counts = noise, case_counts

    def _label_word(self, word: Word, shows_marks: bool, hides_sentence_start: bool, source: Source) -> LabelledWord:
        text = "".join(word.written) if shows_marks else word.written.word
        labels: list[Label] = []
        if source.is_cased:
            labels += _case_labels(text, hides_sentence_start, self._case_counts[source.language])
        labels.append(Label(MARKS_HEAD, len(text) - 1, _allowed_marks(word, shows_marks)))
        opener = writing_of(source.language).question_opener
        if opener and not shows_marks:
            labels.append(Label(OPENER_HEAD, 0, one_of([opener in word.written.before])))
        return LabelledWord(lower(text), tuple(labels))

    def label(self, passage: TrainingPassage, rng: random.Random) -> list[LabelledWord]:
        kept_share = _kept_share(self.noise, rng)
        words = add_noise(passage.words, passage.source.language, not kept_share, self.noise, rng)
        keeps_signs = rng.random() < _KEEPS_SIGNS
        loses_marks = words[-1] if words and rng.random() < _LOSES_LAST_MARK else None

        labelled, hidden = [], ""
        for word in words:
            before, _, after = word.written
            if kept_share:
                shows_marks = rng.random() < kept_share and word is not loses_marks
            else:
                shows_marks = keeps_signs and _ends_in_sign(word.written)
            hidden += "" if shows_marks else before
            hides_start = word.opens_paragraph or bool(hidden and _MAY_OPEN_SENTENCE.search(hidden))
            labelled.append(self._label_word(word, shows_marks, hides_start, passage.source))
            hidden = "" if shows_marks else after
        return labelled
