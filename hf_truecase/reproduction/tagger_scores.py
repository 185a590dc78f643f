"""A tagger's answers on ready batches, and the papers' measures of them, in points."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch

from ..models.layers import IGNORED
from ..models.letter_case import UPPER, case_labels
from ..models.words import split_words
from ..text.scores import set_scores
from ..text.tags import mentions
from .fitting import Batch


class ReadyBatch(NamedTuple):
    rows: list[dict[str, Any]]
    inputs: Batch


@dataclass
class Answer:
    """For one row: its tokens' tags, and for each character of its words whether the case vector says capital."""

    row: dict[str, Any]
    predicted: list[str]
    gold: list[str]
    capitals: list[bool]


@torch.no_grad()
def answers(model: Any, batches: Sequence[ReadyBatch]) -> list[Answer]:
    labels, found = model.config.labels, []
    for rows, inputs in batches:
        output = model(**{name: values for name, values in inputs.items() if name != "labels"})
        gold = inputs["labels"].gather(1, inputs["word_pieces"])
        starts_token = (gold != IGNORED) & (inputs["word_lengths"] > 0)
        for index, row in enumerate(rows):
            mine, theirs = (
                [labels[tag] for tag in tags[index, starts_token[index]].tolist()] for tags in (output.tags, gold)
            )
            vectors = output.case_vectors
            found.append(
                Answer(row, mine, theirs, [] if vectors is None else (vectors[index, :, UPPER] > 0.5).tolist())
            )
    return found


def _f1(pairs: Sequence[tuple[set[Any], set[Any]]]) -> float:
    return 100 * set_scores(pairs)["f1"]


def tag_score(found: Sequence[Answer], task: str) -> float:
    """Span F1, or accuracy for POS."""
    if task == "ner":
        return _f1([(set(mentions(answer.predicted)), set(mentions(answer.gold))) for answer in found])
    right = sum(sum(map(str.__eq__, answer.predicted, answer.gold)) for answer in found)
    return 100 * right / sum(len(answer.gold) for answer in found)


def detection_score(found: Sequence[Answer]) -> float:
    """The 2019 paper's measure for tweets: MISC is dropped, and the other types count as one."""

    def spans(tags: Sequence[str]) -> set[tuple[int, int]]:
        return {(start, end) for kind, start, end in mentions(tags) if kind != "MISC"}

    return _f1([(spans(answer.predicted), spans(answer.gold)) for answer in found])


def case_score(found: Sequence[Answer]) -> float:
    """Character F1 of the case vectors."""
    pairs = []
    for answer in found:
        gold = case_labels(" ".join(split_words(" ".join(answer.row["original_tokens"]))))
        mine, theirs = ({at for at, mark in enumerate(marks[: len(gold)]) if mark} for marks in (answer.capitals, gold))
        pairs.append((mine, theirs))
    return _f1(pairs)
