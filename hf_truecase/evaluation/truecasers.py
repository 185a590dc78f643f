"""A truecaser's scores, and its commonest errors."""

from collections.abc import Callable, Sequence
from itertools import compress

from ..corpora.sentences import Sentence, split_documents
from ..text.casings import EVALUATED_CASINGS, LOWER_CASE
from ..text.marks import spoken_words
from ..text.scores import character_scores, word_scores
from .scoring import Scores, commonest_errors, make_report, recase_all, rows_by_genre


def _as_transcripts(sentences: Sequence[Sentence]) -> tuple[list[Sentence], list[list[bool]]]:
    """Whole documents without punctuation, and for each of their words whether it lies within its sentence."""
    documents, are_within = list[Sentence](), list[list[bool]]()
    for document in split_documents(sentences):
        words, is_within = [], []
        for sentence in document:
            for index, word in enumerate(spoken_words(sentence.tokens)):
                words.append(word)
                is_within.append(index > 0)
        documents.append(Sentence(words, [], document[0].genre))
        are_within.append(is_within)
    return documents, are_within


def _scores(cased: Sequence[str], gold: Sequence[str], sentences: Sequence[Sentence]) -> Scores:
    by_genre = {}
    for genre, rows in rows_by_genre(sentences).items():
        by_genre[genre] = word_scores([cased[row] for row in rows], [gold[row] for row in rows])
    errors = 0
    for mine, theirs in zip(cased, gold, strict=True):
        errors += sum(map(str.__ne__, mine.split(), theirs.split()))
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
    units, are_scored = _as_transcripts(sentences) if unpunctuated else (sentences, None)
    gold = [" ".join(unit.tokens) for unit in units]
    masks = are_scored or [[True] * len(text.split()) for text in gold]

    def scored_words(texts: Sequence[str]) -> list[str]:
        return [" ".join(compress(text.split(), mask)) for text, mask in zip(texts, masks, strict=True)]

    outputs = {casing: truecaser(recase_all(gold, casing)) for casing in casings}
    by_casing = {}
    for casing, cased in outputs.items():
        by_casing[casing] = _scores(scored_words(cased), scored_words(gold), units)
        if unpunctuated:
            by_casing[casing]["with_first_words"] = _scores(cased, gold, units)
    shown = LOWER_CASE if LOWER_CASE in outputs else casings[0]
    examples = {"casing": shown, "errors": commonest_errors(outputs[shown], gold, masks)}
    return make_report("truecase", "f1", len(sentences), by_casing, examples)
