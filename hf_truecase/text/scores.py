"""Precision, recall and F1 for restored case and for spans, as fractions."""

from collections.abc import Hashable, Iterable, Set


def _scores(counts: Iterable[tuple[int, int, int]]) -> dict[str, float]:
    """From how many were right, how many predicted and how many wanted, in each part."""
    right = predicted = gold = 0
    for hits, found, wanted in counts:
        right, predicted, gold = right + hits, predicted + found, gold + wanted
    f1 = 2 * right / max(predicted + gold, 1)
    return {"precision": right / max(predicted, 1), "recall": right / max(gold, 1), "f1": f1}


def set_scores(pairs: Iterable[tuple[Set[Hashable], Set[Hashable]]]) -> dict[str, float]:
    """From what was predicted and what is right, for each sentence."""
    return _scores((len(predicted & gold), len(predicted), len(gold)) for predicted, gold in pairs)


def _capital_scores(pairs: Iterable[tuple[str, str]]) -> dict[str, float]:
    """A unit is positive if it holds a capital, and right only if it matches exactly."""
    return _scores((mine == gold != gold.lower(), mine != mine.lower(), gold != gold.lower()) for mine, gold in pairs)


def character_scores(predictions: Iterable[Iterable[str]], references: Iterable[Iterable[str]]) -> dict[str, float]:
    """Precision, recall and F1 of capitals, character by character."""
    texts = zip(predictions, references, strict=True)
    return _capital_scores(pair for predicted, gold in texts for pair in zip(predicted, gold, strict=True))


def word_scores(predictions: Iterable[str], references: Iterable[str]) -> dict[str, float]:
    """Words are what white space separates."""
    return character_scores(map(str.split, predictions), map(str.split, references))
