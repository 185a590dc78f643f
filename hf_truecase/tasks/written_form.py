"""The steps that change words: replacements, spoken commands, the clean read, and numbers in digits."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..languages.codes import ENGLISH
from ..languages.en.clean_read import disfluencies
from ..languages.en.commands import command_edits
from ..languages.en.numbers.spelled import spelled_codes
from ..languages.en.numbers.writing import may_separate_numbers, written_numbers
from ..languages.en.spellings import written_spellings
from ..languages.lexicon import Lexicon
from ..languages.other_numbers import other_written_numbers
from ..runtime.checkpoints import MULTILINGUAL_LANGUAGES
from ..text.edits import Edit, EditedText, Passage, compose
from ..text.marks import MARKS, NO_MARK
from ..text.replacing import replacement_edits
from ..text.rewording import Numbers, Rewording
from .base import HubAccess
from .options import PunctuateOptions, TagOptions, load_replacements
from .run_scores import RunScorer
from .stream import Draft
from .tagger import Tagger

_CONTEXT_CHARACTERS = 120
_PAUSE_BETWEEN_NUMBERS = 1.0  # In seconds.


class Reworded(NamedTuple):
    """The edits of all steps before punctuation. The other fields count in the text after them.

    Attributes:
        spellings: The spans whose case is settled.
        start: Where the context of a stream now ends.
    """

    edits: list[Edit]
    spellings: list[Edit]
    start: int


@dataclass
class WrittenForm:
    """Does what the options ask for, as far as `language` has it.

    Attributes:
        scorer: The punctuator, which is asked where a clause ends.
        open_tagger: Gives the model that tells a time from an amount. Few texts need it, so it is opened late.
    """

    scorer: RunScorer
    language: str
    lexicon: Lexicon
    options: PunctuateOptions
    open_tagger: Callable[[], Tagger]

    def _mark_probabilities(self, before: str, after: str) -> np.ndarray:
        """Return the probability of each punctuation mark between two texts."""
        before, after = before[-_CONTEXT_CHARACTERS:].rstrip(), after[:_CONTEXT_CHARACTERS].lstrip()
        for scored in self.scorer.score([Passage(f"{before} {after}")], 1):
            for word, log_probabilities in zip(scored.run.words, scored.marks, strict=True):
                if word.end == len(before):
                    return np.exp(log_probabilities)
        return np.eye(len(MARKS))[NO_MARK]

    def _replaced(self, passage: Passage) -> Rewording:
        return replacement_edits(passage, load_replacements(self.options.replace))

    def _obeyed(self, passage: Passage) -> Rewording:
        return command_edits(passage, self._mark_probabilities)

    def _respelled(self, passage: Passage) -> Rewording:
        codes = spelled_codes(passage.text).runs if self.options.numbers else []
        edits = written_spellings(passage.text, self.lexicon, codes)
        return Rewording(edits, [edit for edit in edits if edit.text.isupper()])

    def _cleaned(self, passage: Passage) -> Rewording:
        return Rewording(list(disfluencies(passage, self.lexicon, self._mark_probabilities)))

    def _steps(self) -> list[tuple[Callable[[Passage], Rewording], bool]]:
        """Return each step, and whether it also changes the earlier words that a stream gives the model."""
        steps: list[tuple[Callable[[Passage], Rewording], bool]] = []
        if self.options.replace:
            steps.append((self._replaced, True))
        if self.options.commands and self.language == ENGLISH:
            steps.append((self._obeyed, True))
        if self.options.clean and self.language == ENGLISH:
            # Letters are joined first, as two of an acronym's would pass for a stutter.
            steps += [(self._respelled, False), (self._cleaned, False)]
        return steps

    def reworded(self, passage: Passage, start: int) -> Reworded:
        """Do every step that comes before punctuation. The text before `start` is the context of a stream."""
        typed, draft = passage.text, Draft([])
        for step, changes_context in self._steps():
            found = step(passage)
            edits = [edit for edit in found.edits if edit.start >= start or (changes_context and edit.end <= start)]
            edited = EditedText(passage.text, edits)
            settled = _new_places(edited, set(found.settled).intersection(edits))
            draft = draft.moved(edited)
            draft = draft._replace(edits=compose(typed, draft.edits, edits), spellings=[*draft.spellings, *settled])
            passage, start = passage.edited(edits), edited.new_offset(start) if start else 0
        return Reworded(draft.edits, list(draft.spellings), start)

    def numbers(self, passage: Passage, start: int) -> Numbers:
        """Find the numbers, before any punctuation is chosen that could fall within one."""
        text = passage.text

        def entity_type(number_start: int, number_end: int) -> str:
            offset = max(number_start - _CONTEXT_CHARACTERS, 0)
            for entity in self.open_tagger()(text[offset : number_end + _CONTEXT_CHARACTERS]):
                if entity["start"] <= number_start - offset and number_end - offset <= entity["end"]:
                    return entity["entity_group"]
            return ""

        found = Numbers([], [])
        if self.options.numbers and self.language == ENGLISH:
            found = written_numbers(text, _breaks(passage) | {start}, entity_type)
        elif self.options.numbers and self.language in MULTILINGUAL_LANGUAGES:
            found = other_written_numbers(text, self.language, _breaks(passage) | {start})
        return found._replace(edits=[edit for edit in found.edits if edit.start >= start])

    def joined(self, typed: str, reworded: Reworded, numbers: Numbers, punctuated: Draft) -> Draft:
        """Return the draft of all steps. `punctuated` and `numbers` are both edits of the reworded text."""
        with_marks = EditedText(EditedText(typed, reworded.edits).text, punctuated.edits)
        draft = punctuated._replace(spellings=Draft([], spellings=reworded.spellings).moved(with_marks).spellings)
        digits = []
        for start, end, written in numbers.edits:
            new_start = with_marks.new_offset(start)
            new_end = new_start + end - start
            has_own_mark = with_marks.text[new_end : new_end + 1] in MARKS[1:]
            digits.append(Edit(new_start, new_end, written.removesuffix(",") if has_own_mark else written))
        final = EditedText(with_marks.text, digits)
        draft = draft.moved(final)
        codes = _new_places(final, [edit for edit in digits if edit.text != edit.text.lower()])
        edits = compose(typed, compose(typed, reworded.edits, punctuated.edits), digits)
        return draft._replace(edits=edits, spellings=[*draft.spellings, *codes])


def _new_places(edited: EditedText, edits: Iterable[Edit]) -> list[Edit]:
    """Return where the new text of some of its edits stands."""
    places = []
    for start, end, new in edits:
        new_start, _ = edited.new_span(start, end)
        places.append(Edit(new_start, new_start + len(new), new))
    return places


def _breaks(passage: Passage) -> set[int]:
    """Return the ends of the words at which a turn ends, or a long pause begins that may end a number."""
    text, breaks = passage.text, set()
    for word, following in pairwise(passage.times):
        if following.begins - word.ends >= _PAUSE_BETWEEN_NUMBERS and may_separate_numbers(text, word.end):
            breaks.add(word.end)
    for turn in passage.turns:
        while turn > 0 and text[turn - 1].isspace():
            turn -= 1
        breaks.add(turn)
    return breaks


def open_written_form(
    scorer: RunScorer, language: str, lexicon: Lexicon, options: PunctuateOptions, hub: HubAccess
) -> WrittenForm:
    """Return the steps for a punctuator's language."""

    @cache
    def open_tagger() -> Tagger:
        running: dict[str, Any] = {"language": ENGLISH, "backend": options.backend, "device": options.device}
        tagging = TagOptions(model=hub.other_model(options.tagger), **running)
        return Tagger.from_options(tagging, hub._replace(revision=None))

    return WrittenForm(scorer, language, lexicon, options, open_tagger)
