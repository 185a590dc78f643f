"""From a run's scores to the marks that are inserted, as its language writes them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ..languages.codes import ENGLISH
from ..languages.edited_text import WEIGHTS
from ..languages.en.unbroken import unbroken_words
from ..languages.writing import Writing, writing_of
from ..models.words import Span
from ..runtime.identity import OPENER_HEAD
from ..text.edits import Edit
from ..text.marks import COMMA, FULL_STOP, MARKS, NO_MARK, QUESTION, mark_of, trailing_punctuation
from ..text.prose import LETTER_OR_DIGIT
from ..text.speech import Run, SpokenWord
from .run_scores import ScoredRun


class MarkEvidence(NamedTuple):
    """What a text itself says about its punctuation, beside the model's scores.

    Attributes:
        start_odds: By a word's offset, the log odds for a new sentence that its typed capital gives.
        edited: The sentences that the writer has punctuated, in order. They get a mark only if the model is sure.
        unbroken: The spans that get no mark inside, such as numbers, in order.
    """

    start_odds: Mapping[int, float] = {}
    edited: Sequence[Span] = ()
    unbroken: Sequence[Span] = ()


def choose_marks(run: Run, scores: np.ndarray, evidence: MarkEvidence, language: str | None) -> list[int]:
    """Return the punctuation mark to add after each word."""
    scores = scores.copy()
    if evidence.start_odds:
        for index, following in enumerate(run.words[1:]):
            scores[index, FULL_STOP:] += evidence.start_odds.get(following.places[0], 0.0)
    ends = [word.end for word in run.words] if evidence.edited or evidence.unbroken else []
    for spans, odds in ((evidence.edited, WEIGHTS.no_mark), (evidence.unbroken, np.inf)):
        first = bisect_right(spans, run.words[0].places[0], key=itemgetter(1))
        for start, end in spans[first : bisect_left(spans, run.words[-1].end, key=itemgetter(0))]:
            scores[bisect_right(ends, start) : bisect_left(ends, end), NO_MARK] += odds
    if run.ends_sentence:
        scores[-1, :FULL_STOP] = -np.inf
    elif scores[-1].argmax() != QUESTION:
        scores[-1, NO_MARK] = np.inf
    if language in (None, ENGLISH):
        scores[unbroken_words([word.text for word in run.words]), NO_MARK] = np.inf
    chosen = scores.argmax(1).tolist()
    return [mark if word.is_open else NO_MARK for word, mark in zip(run.words, chosen, strict=True)]


def ends_sentence(word: SpokenWord, added: int, writing: Writing, before: str = "", after: str = "") -> bool:
    """Whether a word's punctuation, with the mark that it gets, ends a sentence. An abbreviation's stop may not.

    Args:
        before: The word before it, which like the one `after` it helps to tell an ordinal.
    """
    typed = trailing_punctuation(word.text)
    punctuation = typed + MARKS[added]
    if "?" in punctuation or "!" in punctuation or writing.question_mark in punctuation:
        return True
    if "." not in punctuation or ".." in punctuation or mark_of(punctuation) != FULL_STOP:
        return False
    return not writing.owns_its_stop(word.text.removesuffix(typed).lstrip("(¿¡\"'«„“"), before, after.rstrip(","))


def _sentences(words: Sequence[SpokenWord], marks: Sequence[int], writing: Writing) -> Iterator[range]:
    first = 0
    for index, (word, mark) in enumerate(zip(words, marks, strict=True)):
        if ends_sentence(word, mark, writing) or index == len(words) - 1:
            yield range(first, index + 1)
            first = index + 1


def _question_start(scored: ScoredRun, marks: Sequence[int], sentence: range) -> int | None:
    """The offset of the sentence's first letter or, as in `Y tú, ¿qué dices?`, of the first after a comma."""
    words, scores = scored.run.words, scored.parts.get(OPENER_HEAD)
    odds: dict[int, float] = {}
    for index in sentence:
        letter = LETTER_OR_DIGIT.search(words[index].text)
        follows_comma = index > sentence.start and COMMA in (marks[index - 1], mark_of(words[index - 1].text[-1]))
        if letter and (follows_comma or not odds):
            odds[words[index].places[letter.start()]] = scores[index][0, 1] - scores[index][0, 0] if scores else 0.0
    return max(odds, key=odds.__getitem__, default=None)


def mark_edits(scored: ScoredRun, marks: Sequence[int], language: str | None) -> Iterator[Edit]:
    """Give the insertions. In Spanish each question is opened, and a typed `¿` or `¡` is closed."""
    words, marks, writing = scored.run.words, list(marks), writing_of(language)
    exclamations = set()
    for sentence in _sentences(words, marks, writing) if writing.question_opener else ():
        last = sentence[-1]
        typed = [words[index].text for index in sentence]
        if sentence.start == 0:
            typed.append(scored.run.opening)
        if any(writing.question_opener in text for text in typed):
            marks[last] = QUESTION if marks[last] == FULL_STOP else marks[last]
        elif any(writing.exclamation_opener in text for text in typed) and marks[last] >= FULL_STOP:
            exclamations.add(last)
        elif marks[last] == QUESTION or "?" in trailing_punctuation(words[last].text):
            start = _question_start(scored, marks, sentence)
            if start is not None:
                yield Edit(start, start, writing.question_opener)
    for index, (word, mark) in enumerate(zip(words, marks, strict=True)):
        if index in exclamations:
            yield Edit(word.end, word.end, "!")
        elif mark != NO_MARK:
            yield Edit(word.end, word.end, writing.question_mark if mark == QUESTION else MARKS[mark])
