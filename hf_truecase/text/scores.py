"""Precision, recall and F1 for restored case and for spans, as fractions."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any


@dataclass
class Tally:
    right: int = 0
    predicted: int = 0
    gold: int = 0

    def scores(self) -> dict[str, float]:
        return {
            "precision": self.right / max(self.predicted, 1),
            "recall": self.right / max(self.gold, 1),
            "f1": 2 * self.right / max(self.predicted + self.gold, 1),
        }


def set_scores(pairs: Iterable[tuple[set[Any], set[Any]]]) -> dict[str, float]:
    """From what was predicted and what is right, for each sentence."""
    tally = Tally()
    for predicted, gold in pairs:
        tally.right += len(predicted & gold)
        tally.predicted += len(predicted)
        tally.gold += len(gold)
    return tally.scores()


def _capital_scores(pairs: Iterable[tuple[str, str]]) -> dict[str, float]:
    """A unit is positive if it holds a capital, and right only if it matches exactly."""
    tally = Tally()
    for predicted, gold in pairs:
        is_positive = predicted != predicted.lower()
        tally.predicted += is_positive
        tally.gold += gold != gold.lower()
        tally.right += is_positive and predicted == gold
    return tally.scores()


def character_scores(predictions: Iterable[str], references: Iterable[str]) -> dict[str, float]:
    texts = zip(predictions, references, strict=True)
    return _capital_scores(pair for predicted, gold in texts for pair in zip(predicted, gold, strict=True))


def word_scores(predictions: Iterable[str], references: Iterable[str]) -> dict[str, float]:
    """Words are what white space separates."""
    texts = zip(predictions, references, strict=True)
    return _capital_scores(
        pair for predicted, gold in texts for pair in zip(predicted.split(), gold.split(), strict=True)
    )
