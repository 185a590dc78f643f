"""What the scoring of every kind of model shares."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress
from pathlib import Path
from statistics import fmean
from typing import Any

from ..corpora.sentences import Selection, Sentence
from ..corpora.tagged import read_cased, read_tagged
from ..text.casings import recase

Scores = dict[str, Any]

_ERRORS_SHOWN, _CONTEXTS_SHOWN, _CONTEXT_WORDS = 30, 2, 6


def read_sentences(paths: Sequence[str], selection: Selection) -> list[Sentence]:
    """Where a file names no genre, its name up to the first dot stands in."""
    sentences = []
    for path in paths:
        in_file = read_tagged(path, selection) if selection.task else read_cased(path, selection.text_column)
        in_file[0].starts_document = True
        for sentence in in_file:
            sentence.genre = sentence.genre or Path(path).name.split(".")[0]
            sentences.append(sentence)
    return sentences


def recase_all(texts: Iterable[str], casing: str) -> list[str]:
    """Random casing differs from text to text, and is the same in every run."""
    rng = random.Random(0)
    return [recase(text, casing, rng) for text in texts]


def rows_by_genre(sentences: Sequence[Sentence]) -> dict[str, list[int]]:
    """The indexes of each genre's sentences."""
    groups = defaultdict(list)
    for index, sentence in enumerate(sentences):
        groups[sentence.genre].append(index)
    return dict(sorted(groups.items()))


def make_report(task: str, metric: str, sentences: int, by_casing: dict[str, Scores], examples: Scores) -> Scores:
    """The scores in each casing, with the average of `metric`."""
    average = fmean(scores[metric] for scores in by_casing.values())
    report = {"task": task, "metric": metric, "sentences": sentences, "casings": by_casing}
    return report | {"average": average, "examples": examples}


def commonest_errors(outputs: Sequence[str], gold: Sequence[str], are_scored: Sequence[Sequence[bool]]) -> list[Scores]:
    """The words that were written wrongly most often, with some of their contexts."""
    places = defaultdict(list)
    for mine, theirs, is_scored in zip(map(str.split, outputs), map(str.split, gold), are_scored, strict=True):
        for index, (written, right) in compress(enumerate(zip(mine, theirs, strict=True)), is_scored):
            if written != right:
                before, after = mine[max(index - _CONTEXT_WORDS, 0) : index], mine[index + 1 :][:_CONTEXT_WORDS]
                places[right, written].append((" ".join(before), written, " ".join(after)))
    commonest = sorted(places.items(), key=lambda entry: -len(entry[1]))[:_ERRORS_SHOWN]
    return [
        {"right": right, "written": written, "count": len(contexts), "contexts": contexts[:_CONTEXTS_SHOWN]}
        for (right, written), contexts in commonest
    ]
