"""Starting a training run from flags or from keywords."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from transformers import TrainingArguments

from ..errors import InputError
from ..runtime.checkpoints import Kind
from ..scripting import parse_arguments, parse_keywords
from .defaults import default_settings
from .punctuator.noise import SpeechNoise
from .punctuator.run import PunctuatorArguments, train_punctuator
from .runs import SavingArguments
from .tagger.arguments import TaggerDataArguments, TaggerModelArguments
from .tagger.run import train_tagger
from .truecaser.building import TruecaserArguments
from .truecaser.data import TextNoise
from .truecaser.run import train_truecaser

_SHARED = SavingArguments, TrainingArguments
# Each kind's job, and the classes of its arguments.
RUNS: dict[str, tuple[Callable[..., dict[str, float]], *tuple[type, ...]]] = {
    Kind.TRUECASER: (train_truecaser, TruecaserArguments, TextNoise, *_SHARED),
    Kind.PUNCTUATOR: (train_punctuator, PunctuatorArguments, SpeechNoise, *_SHARED),
    Kind.TAGGER: (train_tagger, TaggerDataArguments, TaggerModelArguments, *_SHARED),
}


def _defaults(kind: str, given: Mapping[str, Any]) -> dict[str, Any]:
    if not given.get("output_dir"):
        raise InputError("give output_dir, the folder for the model")
    return default_settings(Kind(kind), given)


def train_with_flags(kind: str, argv: Sequence[str]) -> dict[str, float]:
    job, *classes = RUNS[kind]
    return job(*parse_arguments(classes, argv, f"Train a {kind}.", partial(_defaults, kind)))


def _plain(value: object) -> object:
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def train_with_keywords(kind: str, options: Mapping[str, object]) -> dict[str, float]:
    if kind not in RUNS:
        raise InputError(f"kind must be one of {', '.join(RUNS)}, not {kind!r}")
    job, *classes = RUNS[kind]
    given = {name: _plain(value) for name, value in options.items()}
    return job(*parse_keywords(classes, _defaults(kind, given) | given))
