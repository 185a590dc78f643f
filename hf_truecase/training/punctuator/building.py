"""Setting up a punctuator to train: its heads, its settings and its counts of each word's casings."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch

from ...languages.codes import ENGLISH
from ...languages.writing import writing_of
from ...models.case_counts import CaseCounts
from ...models.checkpoint_files import CASE_COUNTS_FILE, FORMAT_VERSION
from ...runtime.checkpoints import DEFAULT_PUNCTUATOR, DEFAULT_TRUECASER, MULTILINGUAL_PUNCTUATOR
from ...runtime.identity import (
    CASE_HEAD,
    COUNTS_FROM,
    IDENTITY,
    JOINS_TRUECASER,
    MARKS_HEAD,
    OPENER_HEAD,
    PUNCTUATION_SETTINGS,
    Identity,
    Kind,
    identity_of,
    read_config,
)
from ...runtime.loading import open_head_lexicon, open_lexicon
from ..initialising import load_stock_start
from .arguments import PunctuatorArguments
from .corpus import Source
from .counting import spellings_within_sentences
from .heads import CLASSES

# A stock pipeline takes the best of all labels. The other heads are set so far below that it is always punctuation.
_BELOW_THE_MARKS = 20.0
_LEAST_COUNT = 2

Counts = dict[str | None, CaseCounts]


def languages_of(sources: Sequence[Source]) -> list[str]:
    """Return the codes of the sources' languages, in order."""
    return sorted({source.language for source in sources if source.language})


def starting_model(arguments: PunctuatorArguments, sources: Sequence[Source]) -> str:
    """Return the encoder that the user named, or else the bundled punctuator for the text's language."""
    if arguments.encoder:
        return arguments.encoder
    return DEFAULT_PUNCTUATOR if languages_of(sources) in ([], [ENGLISH]) else MULTILINGUAL_PUNCTUATOR


def _identity(start: Identity, sources: Sequence[Source]) -> Identity:
    """The model keeps every head that it has, and gains those that the text can teach."""
    languages = languages_of(sources) or list(start.known_languages)
    wanted = {MARKS_HEAD, *start.heads}
    if any(source.is_cased and source.language for source in sources):
        wanted.add(CASE_HEAD)
    if any(writing_of(language).question_opener for language in languages):
        wanted.add(OPENER_HEAD)
    heads = {head: labels for head, labels in CLASSES.items() if head in wanted}
    if len(languages) == 1:
        return Identity(Kind.PUNCTUATOR, languages[0], heads)
    return Identity(Kind.PUNCTUATOR, None, heads, tuple(languages))


def _settings(inherited: Mapping[str, Any], identity: Identity) -> dict[str, Any]:
    """An English case head is weighed against the bundled truecaser, and any other against counts of its own."""
    settings = {**inherited, "format_version": FORMAT_VERSION}
    settings.pop(COUNTS_FROM, None)
    joins_truecaser = CASE_HEAD in identity.heads and identity.language == ENGLISH
    if joins_truecaser != settings.pop(JOINS_TRUECASER, False):
        settings.pop("case_weights", None)
        settings.pop("case_biases", None)
    if joins_truecaser:
        settings[JOINS_TRUECASER] = True
    return settings


def build_punctuator(start: str, sources: Sequence[Source], dropout: float | None) -> tuple[Any, Any]:
    """Load `start` as a stock token classifier with all of a punctuator's heads, and load its tokenizer."""
    stored = read_config(start)
    old = identity_of(stored, start)
    identity = _identity(old, sources)
    labels = [label for own in identity.heads.values() for label in own]
    model, tokenizer = load_stock_start(start, labels, dropout)
    with torch.no_grad():
        for head in identity.heads.keys() - {MARKS_HEAD, *old.heads}:
            model.classifier.bias[list(map(labels.index, CLASSES[head]))] -= _BELOW_THE_MARKS
    settings = _settings(stored.get(PUNCTUATION_SETTINGS) or {}, identity)
    model.config.update({IDENTITY: identity.to_dict(), PUNCTUATION_SETTINGS: settings})
    return model, tokenizer


def case_counts(start: str, sources: Sequence[Source]) -> Counts:
    """Return each language's counts: those that the starting model was fitted with, or else those of the text."""
    counts: Counts = {}
    for language in dict.fromkeys(source.language for source in sources):
        if language == ENGLISH:
            counts[language] = open_lexicon(DEFAULT_TRUECASER).counts
        else:
            counts[language] = open_head_lexicon(start, language).counts
        if not counts[language].words:
            own = [source for source in sources if source.language == language and source.is_cased]
            counts[language] = CaseCounts.from_spellings(spellings_within_sentences(own), _LEAST_COUNT)
    return counts


def save_case_counts(counts: Counts, config: Any, folder: Path) -> None:
    """Write the counts that the case head is joined with in use. A head that joins the truecaser needs none."""
    if getattr(config, PUNCTUATION_SETTINGS).get(JOINS_TRUECASER):
        return
    for language, own in counts.items():
        if language and own.words:
            stored = json.dumps(own.to_dict(), ensure_ascii=False)
            (folder / CASE_COUNTS_FILE.format(language=language)).write_text(stored, encoding="utf-8")
