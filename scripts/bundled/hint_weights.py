"""Fitting the weights by which a tagger and a truecaser judge whether a hinted word is a name."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import MISSING, dataclass
from pathlib import Path

import numpy as np

from hf_truecase import InputError
from hf_truecase.corpora.sentences import Selection, Sentence
from hf_truecase.evaluation.scoring import read_sentences
from hf_truecase.languages.lexicon import Lexicon
from hf_truecase.models.case_counts import TITLE_WORD
from hf_truecase.models.letter_case import lower
from hf_truecase.models.words import joined_spans
from hf_truecase.runtime.checkpoints import DEFAULT_TRUECASER, locate
from hf_truecase.runtime.identity import Kind
from hf_truecase.runtime.loading import open_classifier, open_truecaser
from hf_truecase.scripting import option
from hf_truecase.tasks.casing.word_caser import WordCaser
from hf_truecase.tasks.hints import SETTINGS, HintWeights, Place, capital_odds, name_odds
from hf_truecase.text.tags import OUTSIDE, mentions
from hf_truecase.training.runs import store_settings

_NAME_LEVEL = 10  # Written with a capital some thirty times.
# A common word is mostly itself. With as many names as ordinary uses, one in six of those would get a capital on dev.
_ORDINARY_USES_PER_NAME = 3
_NEWTON_STEPS = 25


@dataclass
class HintArguments:
    files: list[str] = option(MISSING, "The dev splits of well-cased NER corpora.")
    model: str = option(MISSING, "A tagger's folder or bundled name. The weights are written into its config.")
    truecaser: str = option(DEFAULT_TRUECASER, "The truecaser that it will be asked beside.")
    seed: int = option(0, "Seed of the draws.")


def _ordinary_uses(sentences: Sequence[Sentence], lexicon: Lexicon) -> Iterator[Place]:
    """Of the common words that can also be names."""
    for sentence in sentences:
        text = lower(" ".join(sentence.tokens))
        for token, tag, span in zip(sentence.tokens, sentence.tags, joined_spans(sentence.tokens), strict=True):
            can_be_name = lexicon.counts.levels_of(token)[TITLE_WORD] >= _NAME_LEVEL
            if tag == OUTSIDE and len(token) > 3 and can_be_name and lexicon.is_common(token):
                yield Place(text, *span)


def _uses_as_names(sentences: Sequence[Sentence], words: Sequence[str], rng: random.Random) -> Iterator[Place]:
    """Each name, with one of `words` in its place."""
    for sentence in sentences:
        for _, start, end in mentions(sentence.tags):
            tokens = [*sentence.tokens[:start], rng.choice(words), *sentence.tokens[end:]]
            yield Place(lower(" ".join(tokens)), *joined_spans(tokens)[start])


def logistic_regression(features: np.ndarray, is_positive: np.ndarray) -> np.ndarray:
    """By Newton's method, with a unit Gaussian prior, which keeps the weights finite where the classes are apart."""
    weights = np.zeros(features.shape[1])
    for _ in range(_NEWTON_STEPS):
        probabilities = (1 + np.tanh(features @ weights / 2)) / 2
        gradient = features.T @ (probabilities - is_positive) + weights
        curvature = (features.T * probabilities * (1 - probabilities)) @ features + np.eye(len(weights))
        weights -= np.linalg.solve(curvature, gradient)
    return weights


def fit_hint_weights(arguments: HintArguments) -> HintWeights:
    """Fit a tagger's weights for hints on dev data, and store them in its checkpoint.

    They are to tell common words that were put in the place of names from the same words in their ordinary use.
    """
    tagger, truecaser = open_classifier(arguments.model, Kind.TAGGER), WordCaser(open_truecaser(arguments.truecaser))
    sentences, rng = read_sentences(arguments.files, Selection()), random.Random(arguments.seed)
    ordinary = list(_ordinary_uses(sentences, truecaser.lexicon))
    if not ordinary:
        raise InputError("the files hold no common word that the truecaser also knows as a name")
    names = list(_uses_as_names(sentences, sorted({place.phrase for place in ordinary}), rng))
    places = names + rng.choices(ordinary, k=_ORDINARY_USES_PER_NAME * len(names))
    features = np.column_stack([name_odds(tagger, places), capital_odds(truecaser, places), np.ones(len(places))])
    fitted = HintWeights(*logistic_regression(features, np.arange(len(places)) < len(names)).round(2).tolist())
    store_settings(Path(locate(arguments.model)), {SETTINGS: fitted._asdict()})
    print(fitted)
    return fitted
