"""The one-line calls. Each takes the options of its class's `from_pretrained`, and keeps its model loaded."""

import os
from collections.abc import Iterable
from typing import TypedDict, Unpack, overload

from .errors import missing_module, require_transformers
from .runtime.checkpoints import DEFAULT_PUNCTUATOR, DEFAULT_TAGGER, DEFAULT_TRUECASER, ModelName
from .tasks.punctuator import Punctuator
from .tasks.tagger import KnownNames, Tagger
from .tasks.truecaser import Truecaser, Words
from .text.casings import PROSE
from .text.entities import Entity


class _Running(TypedDict, total=False):
    model: ModelName
    backend: str | None
    device: str


class _Truecasing(_Running, total=False):
    keep_case: bool
    style: str
    words: Words
    hints: Words


class _Tagging(_Running, total=False):
    terms: KnownNames
    contacts: bool


class _Redacting(_Running, total=False):
    types: Iterable[str] | None
    terms: KnownNames
    keep: Words
    numbered: bool


class _Punctuating(_Running, total=False):
    truecaser: ModelName
    case: bool
    words: Words


@overload
def punctuate(text: str, **options: Unpack[_Punctuating]) -> str: ...  # type: ignore[overload-overlap]
@overload
def punctuate(text: Iterable[str], **options: Unpack[_Punctuating]) -> list[str]: ...
def punctuate(
    text: str | Iterable[str],
    *,
    model: ModelName = DEFAULT_PUNCTUATOR,
    truecaser: ModelName = DEFAULT_TRUECASER,
    case: bool = True,
    words: Words = None,
    backend: str | None = None,
    device: str = "cpu",
) -> str | list[str]:
    """Add `,` `.` and `?` to a text, or to each in a list, and restore its case. See `Punctuator.from_pretrained`."""
    load = Punctuator.from_pretrained
    return load(model, truecaser=truecaser, case=case, words=words, backend=backend, device=device)(text)


@overload
def truecase(text: str, **options: Unpack[_Truecasing]) -> str: ...  # type: ignore[overload-overlap]
@overload
def truecase(text: Iterable[str], **options: Unpack[_Truecasing]) -> list[str]: ...
def truecase(
    text: str | Iterable[str],
    *,
    model: ModelName = DEFAULT_TRUECASER,
    keep_case: bool = False,
    words: Words = None,
    backend: str | None = None,
    device: str = "cpu",
    style: str = PROSE,
    hints: Words = None,
) -> str | list[str]:
    """Restore the case of a text, or of each in a list. Nothing but case changes. See `Truecaser.from_pretrained`."""
    load = Truecaser.from_pretrained
    return load(model, keep_case=keep_case, words=words, backend=backend, device=device, style=style, hints=hints)(text)


@overload
def tag(text: str, **options: Unpack[_Tagging]) -> list[Entity]: ...  # type: ignore[overload-overlap]
@overload
def tag(text: Iterable[str], **options: Unpack[_Tagging]) -> list[list[Entity]]: ...
def tag(
    text: str | Iterable[str],
    *,
    model: ModelName = DEFAULT_TAGGER,
    backend: str | None = None,
    device: str = "cpu",
    terms: KnownNames = None,
    contacts: bool = False,
) -> list[Entity] | list[list[Entity]]:
    """Find the entities in a text, or in each of a list. A POS model gives an entry for every word."""
    return Tagger.from_pretrained(model, backend=backend, device=device, terms=terms, contacts=contacts)(text)


@overload
def redact(text: str, **options: Unpack[_Redacting]) -> str: ...  # type: ignore[overload-overlap]
@overload
def redact(text: Iterable[str], **options: Unpack[_Redacting]) -> list[str]: ...
def redact(
    text: str | Iterable[str],
    *,
    model: ModelName = DEFAULT_TAGGER,
    types: Iterable[str] | None = None,
    terms: KnownNames = None,
    keep: Words = None,
    numbered: bool = False,
    backend: str | None = None,
    device: str = "cpu",
) -> str | list[str]:
    """Replace names and identifiers with `[TYPE]`. It can miss some. See `Redactor.from_pretrained`."""
    from .tasks.redaction.redactor import Redactor  # Here, to keep its libraries out of every command's start-up.

    load = Redactor.from_pretrained
    return load(model, types=types, terms=terms, keep=keep, numbered=numbered, backend=backend, device=device)(text)


def adapt(
    files_or_texts: ModelName | Iterable[ModelName], output_dir: ModelName, *, model: ModelName = DEFAULT_TRUECASER
) -> str:
    """Write a truecaser that also knows your well-cased text, and give its folder. A lone word is a path."""
    from .training.adapting import adapt_truecaser

    adapt_truecaser(
        [files_or_texts] if isinstance(files_or_texts, str | os.PathLike) else files_or_texts, output_dir, model
    )
    return os.fspath(output_dir)


def train(kind: str, **options: object) -> dict[str, float]:
    """Train a `"truecaser"`, `"punctuator"` or `"tagger"`, and give its scores. The options are the command's flags."""
    require_transformers("train")
    try:
        from .training.launching import train_with_keywords
    except ModuleNotFoundError as error:
        raise missing_module(error.name, "train") from error
    return train_with_keywords(kind, options)
