"""Metrics for the `evaluate` library that need no download. Scores are fractions."""

from typing import Any

import evaluate
from datasets import Features, List, Value

from ..text.scores import character_scores, set_scores, word_scores
from ..text.tags import is_span_scheme, mentions


class _OfflineMetric(evaluate.Metric):
    input_feature: Value | List = Value("string")

    def __init__(self, **kwargs: Any) -> None:
        # In memory, so that runs side by side do not fight over a cache file.
        kwargs.setdefault("keep_in_memory", kwargs.get("num_process", 1) == 1)
        super().__init__(**kwargs)

    def _info(self) -> evaluate.MetricInfo:
        features = Features({"predictions": self.input_feature, "references": self.input_feature})
        return evaluate.MetricInfo(description=self.__doc__, citation="", features=features)


class CharacterF1(_OfflineMetric):
    """Precision, recall and F1 of the capital letters in truecased strings.

    Args:
        predictions: Strings, given to `compute`.
        references: The right answers, in the same form.

    Returns:
        From `compute`, a dict of `precision`, `recall` and `f1`.

    Example:
        `CharacterF1().compute(predictions=["Anna berg"], references=["Anna Berg"])["recall"]` gives `0.5`.
    """

    def _compute(self, predictions: list[str], references: list[str]) -> dict[str, float]:
        return character_scores(predictions, references)


class WordF1(_OfflineMetric):
    """Precision, recall and F1 of the words that hold a capital. A word is right only if it matches exactly.

    Args:
        predictions: Strings, given to `compute`.
        references: The right answers, in the same form.

    Returns:
        From `compute`, a dict of `precision`, `recall` and `f1`.

    Example:
        `WordF1().compute(predictions=["Anna Mckay"], references=["Anna McKay"])["f1"]` gives `0.5`.
    """

    def _compute(self, predictions: list[str], references: list[str]) -> dict[str, float]:
        return word_scores(predictions, references)


class SpanF1(_OfflineMetric):
    """Precision, recall and F1 of entity spans, from tags in IOB1, IOB2, BIOES or BILOU.

    Args:
        predictions: A list of tags for each sentence, given to `compute`.
        references: The right answers, in the same form.

    Returns:
        From `compute`, a dict of `precision`, `recall` and `f1`.

    Example:
        `SpanF1().compute(predictions=[["B-PER", "O"]], references=[["B-PER", "B-LOC"]])["recall"]` gives `0.5`.
    """

    input_feature = List(Value("string"))

    def _compute(self, predictions: list[list[str]], references: list[list[str]]) -> dict[str, float]:
        if not is_span_scheme(tag for tags in (*predictions, *references) for tag in tags):
            raise ValueError("span F1 needs entity tags such as B-PER; score POS tags by accuracy")
        pairs = zip(predictions, references, strict=True)
        return set_scores((set(mentions(predicted)), set(mentions(gold))) for predicted, gold in pairs)
