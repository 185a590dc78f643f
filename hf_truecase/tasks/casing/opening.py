"""Choosing and opening the caser that goes with a model."""

from ...runtime.checkpoints import DEFAULT_TRUECASER, ModelName
from ...runtime.classifiers import TokenClassifier
from ...runtime.identity import JOINS_TRUECASER, PUNCTUATION_SETTINGS, Kind, has_case_head, identity_of, read_config
from ...runtime.loading import open_classifier, open_truecaser
from ..options import Options
from .caser import Caser
from .head_caser import HeadCaser
from .word_caser import WordCaser


def joins_truecaser(punctuator: TokenClassifier) -> bool:
    """Whether its case head was fitted beside the bundled truecaser, and not beside counts of its own."""
    settings = punctuator.config.get(PUNCTUATION_SETTINGS) or {}
    return has_case_head(punctuator.config, punctuator.name) and bool(settings.get(JOINS_TRUECASER))


def caser_of(punctuator: TokenClassifier, options: Options) -> Caser:
    """Return the caser that uses a punctuator's case head, for the language in `options` or else the model's own."""
    if joins_truecaser(punctuator):
        return WordCaser(open_truecaser(DEFAULT_TRUECASER, options.backend, options.device), punctuator)
    return HeadCaser(punctuator, options.language or identity_of(punctuator.config, punctuator.name).language)


def open_caser(name: ModelName, options: Options) -> Caser:
    """Open a truecaser, or a punctuator that has a case head."""
    if name != DEFAULT_TRUECASER and has_case_head(read_config(name), name):
        return caser_of(open_classifier(name, Kind.PUNCTUATOR, options.backend, options.device), options)
    return WordCaser(open_truecaser(name, options.backend, options.device))
