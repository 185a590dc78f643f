"""A tagger's answers on ready batches, and the papers' measures of them, in points."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..models.letter_case import UPPER
from ..text.scores import set_scores
from ..text.tags import mentions
from ..training.runs import moved
from .fitting import Batch


class ReadyBatch(NamedTuple):
    rows: list[dict[str, Any]]
    inputs: Batch


@dataclass
class Answer:
    """For one row: its tokens' tags, and the places of the capitals by its case vectors and in truth."""

    row: dict[str, Any]
    predicted: list[str]
    gold: list[str]
    capitals: tuple[set[int], set[int]]


def _places(marks: Tensor) -> set[int]:
    return set(marks.nonzero().flatten().tolist())


@torch.no_grad()
def answers(model: Any, batches: Sequence[ReadyBatch]) -> list[Answer]:
    labels, found = model.config.labels, []
    for rows, inputs in batches:
        output = model(**moved(inputs, model.device) | {"labels": None})
        tags = output.tags.tolist(), inputs["labels"].gather(1, inputs["word_pieces"]).tolist()
        true_case = inputs["true_case"] - 1
        case_vectors = output.case_vectors
        guessed = true_case * 0 if case_vectors is None else case_vectors.argmax(-1).cpu() * (true_case >= 0)
        for index, count in enumerate((inputs["word_lengths"] > 0).sum(1).tolist()):
            mine, theirs = ([labels[tag] for tag in side[index][:count]] for side in tags)
            capitals = _places(guessed[index] == UPPER), _places(true_case[index] == UPPER)
            found.append(Answer(rows[index], mine, theirs, capitals))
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
    return _f1([answer.capitals for answer in found])
