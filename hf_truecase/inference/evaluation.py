"""Scoring a truecaser or a tagger on labelled files, in each casing."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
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
from ..text.transcripts import spoken_words
from .tagging import Tagger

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
        in_file = read_tagged(path, selection) if selection.task else read_cased(path, selection.text_column)
        in_file[0].starts_document = True
        for sentence in in_file:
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


def _as_transcripts(sentences: Sequence[Sentence]) -> tuple[list[Sentence], list[list[bool]]]:
    """Whole documents without punctuation, and for each of their words whether it lies within its sentence."""
    documents, are_within = list[Sentence](), list[list[bool]]()
    for sentence in sentences:
        if sentence.starts_document or not documents:
            documents.append(Sentence([], [], sentence.genre))
            are_within.append([])
        words = spoken_words(sentence.tokens)
        documents[-1].tokens += words
        are_within[-1] += (index > 0 for index in range(len(words)))
    return documents, are_within


def _case_scores(cased: Sequence[str], gold: Sequence[str], sentences: Sequence[Sentence]) -> Scores:
    by_genre = {
        name: word_scores([cased[i] for i in rows], [gold[i] for i in rows])
        for name, rows in _by_genre(sentences).items()
    }
    errors = sum(sum(map(str.__ne__, mine.split(), theirs.split())) for mine, theirs in zip(cased, gold, strict=True))
    details = {"errors": errors, "characters": character_scores(cased, gold), "by_genre": by_genre}
    return word_scores(cased, gold) | details


def evaluate_truecaser(
    truecaser: Callable[[list[str]], list[str]],
    sentences: Sequence[Sentence],
    casings: Sequence[str] = EVALUATED_CASINGS,
    unpunctuated: bool = False,
) -> Scores:
    """Word scores, with character scores beside them. Addresses and marks come out as typed, so casings can differ.

    Without punctuation, where a sentence starts is often a matter of taste. So its first word is scored apart.
    """
    units, are_within = _as_transcripts(sentences) if unpunctuated else (sentences, [])
    gold = [" ".join(unit.tokens) for unit in units]

    def within(texts: Sequence[str]) -> list[str]:
        return [" ".join(compress(text.split(), kept)) for text, kept in zip(texts, are_within, strict=True)]

    by_casing = {}
    for casing in casings:
        cased = truecaser([recase(text, casing) for text in gold])
        scores = _case_scores(cased, gold, units)
        if unpunctuated:
            scores = _case_scores(within(cased), within(gold), units) | {"with_first_words": scores}
        by_casing[casing] = scores
    return _report("truecase", "f1", sentences, by_casing)
