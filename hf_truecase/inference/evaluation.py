"""Scoring a truecaser or a tagger on labelled files, in each casing."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from ..errors import InputError
from ..formats.sentences import Selection, Sentence
from ..formats.tagged import read_cased, read_tagged
from ..models.words import joined_spans
from ..text.casings import EVALUATED_CASINGS, recase
from ..text.scores import Tally, character_scores, word_scores
from ..text.tags import Mention, mentions
from .tagging import Tagger
from .truecasing import Truecaser

Scores = dict[str, Any]


@dataclass
class TypeRules:
    """Types to rename on both sides, and then the only ones to score. By default, those that the files mark."""

    renamed: Mapping[str, str] = field(default_factory=dict)
    kept: Sequence[str] = ()


def read_sentences(paths: Sequence[str], selection: Selection) -> list[Sentence]:
    """Where a file names no genre, its name up to the first dot stands in."""
    sentences = []
    for path in paths:
        for sentence in read_tagged(path, selection) if selection.task else read_cased(path, selection.text_column):
            sentence.genre = sentence.genre or Path(path).name.split(".")[0]
            sentences.append(sentence)
    return sentences


def _recased_tokens(tokens: Sequence[str], casing: str) -> list[str]:
    text = recase(" ".join(tokens), casing)
    return [text[start:end] for start, end in joined_spans(tokens)]


def _by_genre(sentences: Sequence[Sentence]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for index, sentence in enumerate(sentences):
        groups[sentence.genre].append(index)
    return dict(sorted(groups.items()))


def _match(pairs: Sequence[tuple[set[Any], set[Any]]]) -> dict[str, float]:
    right = sum(len(predicted & gold) for predicted, gold in pairs)
    return Tally(right, sum(len(predicted) for predicted, _ in pairs), sum(len(gold) for _, gold in pairs)).scores()


def _mention_sets(tags: Sequence[Sequence[str]], rules: TypeRules) -> list[set[Mention]]:
    return [{found._replace(type=rules.renamed.get(found.type, found.type)) for found in mentions(row)} for row in tags]


def _span_scores(predictions: Sequence[Sequence[str]], sentences: Sequence[Sentence], rules: TypeRules) -> Scores:
    predicted, gold = _mention_sets(predictions, rules), _mention_sets([sentence.tags for sentence in sentences], rules)
    types = sorted(rules.kept or {mention.type for row in gold for mention in row})

    def only(kept: Sequence[str]) -> list[tuple[set[Mention], set[Mention]]]:
        return [
            (
                {mention for mention in mine if mention.type in kept},
                {mention for mention in theirs if mention.type in kept},
            )
            for mine, theirs in zip(predicted, gold, strict=True)
        ]

    pairs = only(types)
    # Where the model's types and the file's have other names, detection is all that can be scored.
    shares_types = rules.kept or any(mine for mine, _ in pairs)
    untyped = pairs if shares_types else zip(predicted, gold, strict=True)
    return _match(pairs) | {
        "untyped": _match(
            [({found[1:] for found in mine}, {found[1:] for found in theirs}) for mine, theirs in untyped]
        ),
        "by_type": {name: _match(only([name])) for name in types},
        "by_genre": {name: _match([pairs[i] for i in rows]) for name, rows in _by_genre(sentences).items()},
    }


def _accuracy_scores(predictions: Sequence[Sequence[str]], sentences: Sequence[Sentence]) -> Scores:
    by_type, by_genre = defaultdict(list), defaultdict(list)
    for predicted, sentence in zip(predictions, sentences, strict=True):
        for mine, gold in zip(predicted, sentence.tags, strict=True):
            by_type[gold].append(mine == gold)
            by_genre[sentence.genre].append(mine == gold)
    return {
        "accuracy": fmean(hit for hits in by_type.values() for hit in hits),
        "by_type": {name: {"accuracy": fmean(hits)} for name, hits in sorted(by_type.items())},
        "by_genre": {name: {"accuracy": fmean(hits)} for name, hits in sorted(by_genre.items())},
    }


def _report(task: str, metric: str, sentences: Sequence[Sentence], by_casing: dict[str, Scores]) -> Scores:
    average = fmean(scores[metric] for scores in by_casing.values())
    return {"task": task, "metric": metric, "sentences": len(sentences), "casings": by_casing, "average": average}


def evaluate_tagger(
    tagger: Tagger,
    sentences: Sequence[Sentence],
    task: str,
    rules: TypeRules,
    robust: bool,
    casings: Sequence[str] = EVALUATED_CASINGS,
) -> Scores:
    if tagger.marks_spans != (task == "ner"):
        raise InputError(f"the model's tags ({', '.join(tagger.labels[:4])}, ...) are not for the task {task}")
    originals = [sentence.tokens for sentence in sentences]
    by_casing = {}
    for casing in casings:
        tags = tagger.tag_tokens([_recased_tokens(tokens, casing) for tokens in originals], robust, originals)
        by_casing[casing] = _span_scores(tags, sentences, rules) if task == "ner" else _accuracy_scores(tags, sentences)
    return _report(task, "f1" if task == "ner" else "accuracy", sentences, by_casing)


def evaluate_truecaser(
    truecaser: Truecaser, sentences: Sequence[Sentence], casings: Sequence[str] = EVALUATED_CASINGS
) -> Scores:
    """Word scores, with character scores beside them. Addresses and marks come out as typed, so casings can differ."""
    gold = [" ".join(sentence.tokens) for sentence in sentences]
    by_casing = {}
    for casing in casings:
        cased = truecaser([recase(text, casing) for text in gold])
        by_genre = {
            name: word_scores([cased[i] for i in rows], [gold[i] for i in rows])
            for name, rows in _by_genre(sentences).items()
        }
        by_casing[casing] = word_scores(cased, gold) | {
            "characters": character_scores(cased, gold),
            "by_genre": by_genre,
        }
    return _report("truecase", "f1", sentences, by_casing)
