"""The interface through which every task restores case, whichever kind of model does the work."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ...languages.lexicon import Lexicon
from ...runtime.backend import Backend
from ...runtime.classifiers import TokenClassifier
from ...text.edits import EditedText, Passage
from ..run_scores import ScoredRun

# By a word's offset in its text, a score for each case: lower, Title, UPPER and mixed.
WordScores = dict[int, list[float]]


class CaseEvidence(NamedTuple):
    """What a task knows about the case of a passage's words before a caser reads it.

    Attributes:
        scores: What `Caser.word_scores` made of a punctuator's pass over the text, which then need not be run again.
        lower_odds: By a word's offset, the log odds for lower case that come from its writer having typed it so.
    """

    scores: WordScores | None = None
    lower_odds: Mapping[int, float] = {}

    def moved(self, edited: EditedText) -> "CaseEvidence":
        """Return the evidence for the text after some edits."""
        scores = self.scores and {edited.new_offset(offset): own for offset, own in self.scores.items()}
        return CaseEvidence(scores, {edited.new_offset(offset): odds for offset, odds in self.lower_odds.items()})


class Caser(Protocol):
    """Decides the case of the words of one language.

    Attributes:
        punctuator: The model whose case head it uses, if any.
        min_odds: How many times as probable as lower case a capital must be.
    """

    backend: Backend
    lexicon: Lexicon
    min_odds: float

    @property
    def punctuator(self) -> TokenClassifier | None: ...

    def word_scores(self, scored: ScoredRun, marks: Sequence[int]) -> WordScores:
        """Take what is of use from a punctuator's scores for a run, whose words are about to get `marks`."""

    def restore(self, passages: Sequence[Passage], evidence: Sequence[CaseEvidence], threads: int | None) -> list[str]:
        """Return each passage's text in the case that the model gives it. Its typed case is not read."""

    def capital_odds(self, texts: Sequence[list[str]], words: Sequence[int]) -> np.ndarray:
        """Return the log odds of a capital in one word of each lower-case text, which `split_with_gaps` has split."""
