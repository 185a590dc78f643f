"""Starting a training run from flags or from keywords."""

import os
import sys
from argparse import SUPPRESS
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from transformers import TrainingArguments

from ..errors import InputError
from ..runtime.identity import Kind
from ..scripting import make_parser, parse_flags, parse_keywords, set_defaults
from .defaults import default_settings
from .help import short_help
from .punctuator.arguments import PunctuatorArguments
from .punctuator.noise import Noise
from .punctuator.run import train_punctuator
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
    Kind.PUNCTUATOR: (train_punctuator, PunctuatorArguments, Noise, *_SHARED),
    Kind.TAGGER: (train_tagger, TaggerDataArguments, TaggerModelArguments, *_SHARED),
}


def _defaults(kind: str, given: Mapping[str, Any]) -> dict[str, Any]:
    if not given.get("output_dir"):
        raise InputError("give output_dir (-o), the folder for the model")
    return default_settings(Kind(kind), given)


def read_flags(kind: str, argv: Sequence[str]) -> tuple[Any, ...]:
    """The arguments of a run, with our defaults for what the flags and their recipe leave out."""
    _, *classes = RUNS[kind]
    parser = make_parser(classes, f"Train a {kind}. A JSON recipe may come first, and flags then override it.")
    parser.prog = f"hf-truecase train {kind}"
    parser.add_argument("-o", dest="output_dir", default=SUPPRESS, metavar="DIR", help="The same as --output_dir.")
    if {"-h", "--help", "--help-all"}.intersection(argv):
        set_defaults(parser, default_settings(Kind(kind), {}))
        print(parser.format_help() if "--help-all" in argv else short_help(Kind(kind), parser), end="")
        sys.exit(0)
    return parse_flags(parser, argv, partial(_defaults, kind))


def train_with_flags(kind: str, argv: Sequence[str]) -> dict[str, float]:
    """What the command and the run scripts do. Gives the run's scores."""
    return RUNS[kind][0](*read_flags(kind, argv))


def _plain(value: object) -> object:
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def train_with_keywords(kind: str, options: Mapping[str, object]) -> dict[str, float]:
    """What `hf_truecase.train` does."""
    if kind not in RUNS:
        raise InputError(f"kind must be one of {', '.join(RUNS)}, not {kind!r}")
    job, *classes = RUNS[kind]
    given = {name: _plain(value) for name, value in options.items()}
    return job(*parse_keywords(classes, _defaults(kind, given) | given))
