"""The one-line calls. Each takes the options of its class in `tasks.options`, and keeps its model loaded."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Unpack, overload

from .errors import missing_module, require_transformers
from .runtime.checkpoints import DEFAULT_TRUECASER, ModelName
from .tasks.options import (
    PunctuateKeywords,
    PunctuateOptions,
    RedactKeywords,
    RedactOptions,
    TagKeywords,
    TagOptions,
    TruecaseKeywords,
    TruecaseOptions,
    shows_options,
)
from .tasks.punctuator import Punctuator
from .tasks.tagger import Tagger
from .tasks.truecaser import Truecaser
from .text.entities import Entity

Result = Mapping[str, Any]


@overload
def punctuate(text: str, **options: Unpack[PunctuateKeywords]) -> str: ...  # type: ignore[overload-overlap]
@overload
def punctuate(text: Result, **options: Unpack[PunctuateKeywords]) -> dict[str, Any]: ...  # type: ignore[overload-overlap]
@overload
def punctuate(text: Iterable[str], **options: Unpack[PunctuateKeywords]) -> list[str]: ...
@overload
def punctuate(text: list[dict[str, Any]], **options: Unpack[PunctuateKeywords]) -> list[dict[str, Any]]: ...
@shows_options(PunctuateOptions)
def punctuate(text: Any, **options: Any) -> Any:
    """Add `,` `.` and `?` to a text, or to each in a list, and restore its case.

    A recogniser's result, given as a dict, comes back in the same shape, with its times.
    """
    chosen = PunctuateOptions(**options)
    punctuator = Punctuator.from_options(chosen)
    results = text if isinstance(text, list) else [text]
    if not results or not all(isinstance(result, Mapping) for result in results):
        return punctuator(text)
    from .documents.conversion import Rewriting  # Here, to keep the formats out of every call's start-up.
    from .documents.recognisers.results import rewrite_result

    written = [rewrite_result(result, Rewriting(punctuator.edits, chosen.case)) for result in results]
    return written if isinstance(text, list) else written[0]


@overload
def truecase(text: str, **options: Unpack[TruecaseKeywords]) -> str: ...  # type: ignore[overload-overlap]
@overload
def truecase(text: Iterable[str], **options: Unpack[TruecaseKeywords]) -> list[str]: ...
@shows_options(TruecaseOptions)
def truecase(text: str | Iterable[str], **options: Any) -> str | list[str]:
    """Restore the case of a text, or of each in a list. Nothing but case changes."""
    return Truecaser.from_options(TruecaseOptions(**options))(text)


@overload
def tag(text: str, **options: Unpack[TagKeywords]) -> list[Entity]: ...  # type: ignore[overload-overlap]
@overload
def tag(text: Iterable[str], **options: Unpack[TagKeywords]) -> list[list[Entity]]: ...
@shows_options(TagOptions)
def tag(text: str | Iterable[str], **options: Any) -> list[Entity] | list[list[Entity]]:
    """Find the entities in a text, or in each of a list. A POS model gives an entry for every word."""
    return Tagger.from_options(TagOptions(**options))(text)


@overload
def redact(text: str, **options: Unpack[RedactKeywords]) -> str: ...  # type: ignore[overload-overlap]
@overload
def redact(text: Iterable[str], **options: Unpack[RedactKeywords]) -> list[str]: ...
@shows_options(RedactOptions)
def redact(text: str | Iterable[str], **options: Any) -> str | list[str]:
    """Replace names and identifiers with `[TYPE]`, in a text or in each of a list. It can miss some."""
    from .tasks.redaction.redactor import Redactor  # Here, to keep its libraries out of every command's start-up.

    return Redactor.from_options(RedactOptions(**options))(text)


def adapt(
    files_or_texts: ModelName | Iterable[ModelName], output_dir: ModelName, *, model: ModelName = DEFAULT_TRUECASER
) -> str:
    """Write a truecaser that also knows your well-cased text, and give its folder. A lone word is a path."""
    from .training.adapting import adapt_truecaser

    if isinstance(files_or_texts, str | os.PathLike):
        files_or_texts = [files_or_texts]
    adapt_truecaser(files_or_texts, output_dir, model)
    return os.fspath(output_dir)


def train(kind: str, **options: object) -> dict[str, float]:
    """Train a `"truecaser"`, `"punctuator"` or `"tagger"`, and give its scores. The options are the command's flags."""
    require_transformers("train")
    try:
        from .training.launching import train_with_keywords
    except ModuleNotFoundError as error:
        raise missing_module(error.name, "train") from error
    return train_with_keywords(kind, options)
