"""A tagger's scores, how far its own scores can be trusted, and the sentences whose tags change with their casing."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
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

_Pair = tuple[set[Mention], set[Mention]]  # A sentence's predicted mentions, and its gold ones.


@dataclass
class TypeRules:
    """Types to rename on both sides, and then the only ones to score. By default, those that the files mark."""

    renamed: Mapping[str, str] = field(default_factory=dict)
    kept: Sequence[str] = ()


def _recased(sentences: Sequence[Sequence[str]], casing: str) -> list[list[str]]:
    recased = []
    for tokens, text in zip(sentences, recase_all(map(" ".join, sentences), casing), strict=True):
        recased.append([text[start:end] for start, end in joined_spans(tokens)])
    return recased


def _renamed_mentions(tags: Sequence[str], rules: TypeRules) -> set[Mention]:
    return {found._replace(type=rules.renamed.get(found.type, found.type)) for found in mentions(tags)}


def _of_types(pairs: Sequence[_Pair], types: Container[str]) -> list[_Pair]:
    def kept(found: set[Mention]) -> set[Mention]:
        return {mention for mention in found if mention.type in types}

    return [(kept(predicted), kept(gold)) for predicted, gold in pairs]


def _untyped(found: set[Mention]) -> set[tuple[int, int]]:
    return {(mention.start, mention.end) for mention in found}


def _drop_unjudged(predicted: set[Mention], gold: set[Mention]) -> None:
    """Words of an unknown type count neither for nor against a model."""
    for unknown in [mention for mention in gold if mention.type == UNKNOWN_TYPE]:
        gold.remove(unknown)
        predicted -= {found for found in predicted if found.start < unknown.end and unknown.start < found.end}


def _span_scores(
    predictions: Sequence[Sequence[TaggedToken]], sentences: Sequence[Sentence], rules: TypeRules
) -> Scores:
    all_pairs = []
    gold_types: set[str] = set()
    for tagged, sentence in zip(predictions, sentences, strict=True):
        predicted = _renamed_mentions([token.tag for token in tagged], rules)
        gold = _renamed_mentions(sentence.tags, rules)
        _drop_unjudged(predicted, gold)
        all_pairs.append((predicted, gold))
        gold_types.update(mention.type for mention in gold)
    types = sorted(rules.kept or gold_types)
    pairs = _of_types(all_pairs, types)
    # Where the model's types and the file's have other names, detection is all that can be scored.
    shares_types = rules.kept or any(predicted for predicted, _ in pairs)
    detected = pairs if shares_types else all_pairs
    by_genre = {}
    for genre, rows in rows_by_genre(sentences).items():
        by_genre[genre] = set_scores(pairs[row] for row in rows)
    return set_scores(pairs) | {
        "untyped": set_scores((_untyped(predicted), _untyped(gold)) for predicted, gold in detected),
        "by_type": {name: set_scores(_of_types(pairs, [name])) for name in types},
        "by_genre": by_genre,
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


def _by_score(pairs: Sequence[_Pair], predictions: Sequence[Sequence[TaggedToken]]) -> Scores:
    """How often the entities in each band of scores are right, in type and edges."""
    judged = []
    for (predicted, gold), tagged in zip(pairs, predictions, strict=True):
        for mention in predicted:
            probabilities: list[float] = []
            for token in tagged[mention.start : mention.end]:
                probabilities += token.probabilities
            judged.append((min(fmean(probabilities), 1), mention in gold))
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
    """On a corpus's own tokens, in each casing."""
    if tagger.marks_spans != (task == "ner"):
        raise InputError(f"the model's tags ({', '.join(tagger.labels[:4])}, ...) are not for the task {task}")
    originals = [sentence.tokens for sentence in sentences]
    inputs, outputs, by_casing = {}, {}, {}
    for casing in casings:
        inputs[casing] = _recased(originals, casing)
        outputs[casing] = tagger.tag_tokens(inputs[casing], robust, originals)
        if task == "ner":
            by_casing[casing] = _span_scores(outputs[casing], sentences, rules)
        else:
            by_casing[casing] = _accuracy_scores(outputs[casing], sentences)
    metric = "f1" if task == "ner" else "accuracy"
    return make_report(task, metric, len(sentences), by_casing, _changed_sentences(inputs, outputs, task))
