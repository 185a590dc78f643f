"""A tagger's scores, how far its own scores can be trusted, and the sentences whose tags change with their casing."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

from ..corpora.sentences import Sentence
from ..errors import InputError
from ..models.words import joined_spans
from ..tasks.tagger import TaggedToken, Tagger
from ..text.casings import EVALUATED_CASINGS
from ..text.scores import set_scores
from ..text.tags import UNKNOWN_TYPE, Mention, mentions
from .scoring import Scores, make_report, recase_all, rows_by_genre

_SCORE_EDGES = (0, 0.65, 0.75, 0.85, 0.95, 1)
_SENTENCES_SHOWN = 50


@dataclass
class TypeRules:
    """Types to rename on both sides, and then the only ones to score. By default, those that the files mark."""

    renamed: Mapping[str, str] = field(default_factory=dict)
    kept: Sequence[str] = ()


def _recased(sentences: Sequence[Sequence[str]], casing: str) -> list[list[str]]:
    texts = recase_all(map(" ".join, sentences), casing)
    return [[text[slice(*span)] for span in joined_spans(row)] for text, row in zip(texts, sentences, strict=True)]


def _mention_sets(tags: Sequence[Sequence[str]], rules: TypeRules) -> list[set[Mention]]:
    return [{found._replace(type=rules.renamed.get(found.type, found.type)) for found in mentions(row)} for row in tags]


def _drop_unjudged(predicted: set[Mention], gold: set[Mention]) -> None:
    """Words of an unknown type count neither for nor against a model."""
    for unknown in [mention for mention in gold if mention.type == UNKNOWN_TYPE]:
        gold.remove(unknown)
        predicted -= {found for found in predicted if found.start < unknown.end and unknown.start < found.end}


def _span_scores(
    predictions: Sequence[Sequence[TaggedToken]], sentences: Sequence[Sentence], rules: TypeRules
) -> Scores:
    predicted = _mention_sets([[token.tag for token in row] for row in predictions], rules)
    gold = _mention_sets([sentence.tags for sentence in sentences], rules)
    for mine, theirs in zip(predicted, gold, strict=True):
        _drop_unjudged(mine, theirs)
    types = sorted(rules.kept or {mention.type for row in gold for mention in row})

    def only(kept: Sequence[str]) -> list[tuple[set[Mention], set[Mention]]]:
        sides = ([{mention for mention in row if mention.type in kept} for row in side] for side in (predicted, gold))
        return list(zip(*sides, strict=True))

    pairs = only(types)
    # Where the model's types and the file's have other names, detection is all that can be scored.
    shares_types = rules.kept or any(mine for mine, _ in pairs)
    untyped = pairs if shares_types else zip(predicted, gold, strict=True)
    edges = [({found[1:] for found in mine}, {found[1:] for found in theirs}) for mine, theirs in untyped]
    return set_scores(pairs) | {
        "untyped": set_scores(edges),
        "by_type": {name: set_scores(only([name])) for name in types},
        "by_genre": {name: set_scores([pairs[i] for i in rows]) for name, rows in rows_by_genre(sentences).items()},
        "by_score": _by_score(pairs, predictions),
    }


def _accuracy_scores(predictions: Sequence[Sequence[TaggedToken]], sentences: Sequence[Sentence]) -> Scores:
    by_type, by_genre = defaultdict(list), defaultdict(list)
    for predicted, sentence in zip(predictions, sentences, strict=True):
        for (mine, _), gold in zip(predicted, sentence.tags, strict=True):
            by_type[gold].append(mine == gold)
            by_genre[sentence.genre].append(mine == gold)
    return {
        "accuracy": fmean(hit for hits in by_type.values() for hit in hits),
        "by_type": {name: {"accuracy": fmean(hits)} for name, hits in sorted(by_type.items())},
        "by_genre": {name: {"accuracy": fmean(hits)} for name, hits in sorted(by_genre.items())},
    }


def _by_score(
    pairs: Sequence[tuple[set[Mention], set[Mention]]], predictions: Sequence[Sequence[TaggedToken]]
) -> Scores:
    """How often the entities in each band of scores are right, in type and edges."""
    judged = [
        (min(fmean(chance for token in row[found.start : found.end] for chance in token.chances), 1), found in gold)
        for (predicted, gold), row in zip(pairs, predictions, strict=True)
        for found in predicted
    ]
    bands = {}
    for low, high in pairwise(_SCORE_EDGES):
        hits = [is_right for score, is_right in judged if low < score <= high]
        bands[f"{low} to {high}"] = {"entities": len(hits), "precision": fmean(hits) if hits else None}
    return bands


def _in_text(tokens: Sequence[str], found: Sequence[Mention]) -> tuple[str, list[tuple[int, int, str, None]]]:
    places = joined_spans(tokens)
    return " ".join(tokens), [(places[start][0], places[end - 1][1], label, None) for label, start, end in found]


def _changed_sentences(
    inputs: Mapping[str, Sequence[Sequence[str]]], outputs: Mapping[str, Sequence[Sequence[TaggedToken]]], task: str
) -> Scores:
    changed = []
    for index, rows in enumerate(zip(*outputs.values(), strict=True)):
        versions = [[token.tag for token in row] for row in rows]
        if task == "ner":
            marked = list(map(mentions, versions))
        else:  # Only the words that are in dispute.
            disputed = [at for at, tags in enumerate(zip(*versions, strict=True)) if len(set(tags)) > 1]
            marked = [[Mention(tags[at], at, at + 1) for at in disputed] for tags in versions]
        if any(found != marked[0] for found in marked):
            changed.append(
                {name: _in_text(inputs[name][index], found) for name, found in zip(outputs, marked, strict=True)}
            )
    return {"changed": len(changed), "sentences": changed[:_SENTENCES_SHOWN]}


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
    inputs = {casing: _recased(originals, casing) for casing in casings}
    outputs = {casing: tagger.tag_tokens(rows, robust, originals) for casing, rows in inputs.items()}
    by_casing = {
        casing: _span_scores(rows, sentences, rules) if task == "ner" else _accuracy_scores(rows, sentences)
        for casing, rows in outputs.items()
    }
    metric = "f1" if task == "ner" else "accuracy"
    return make_report(task, metric, len(sentences), by_casing, _changed_sentences(inputs, outputs, task))
