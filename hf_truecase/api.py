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
    """Add commas, full stops and question marks to a text, and restore its case.

    Args:
        text: A string, a list of strings, or a speech recogniser's result as a dict.
        **options: Those in the signature, such as `accurate`, `numbers` and `clean`. See docs/reference.md.

    Returns:
        The text, or a list of texts. A recogniser's result comes back in the same shape, with its times.

    Example:
        `punctuate("how are you today")` gives `"How are you today?"`.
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
    """Restore the case of a text, and change nothing else.

    Args:
        text: A string or a list of strings.
        **options: Those in the signature, such as `accurate`, `style` and `words`. See docs/reference.md.

    Returns:
        The text, or a list of texts.

    Example:
        `truecase("anna lives in oslo.")` gives `"Anna lives in Oslo."`.
    """
    return Truecaser.from_options(TruecaseOptions(**options))(text)


@overload
def tag(text: str, **options: Unpack[TagKeywords]) -> list[Entity]: ...  # type: ignore[overload-overlap]
@overload
def tag(text: Iterable[str], **options: Unpack[TagKeywords]) -> list[list[Entity]]: ...
@shows_options(TagOptions)
def tag(text: str | Iterable[str], **options: Any) -> list[Entity] | list[list[Entity]]:
    """Find the named entities in a text, in any casing. A part-of-speech model gives an entry for every word.

    Args:
        text: A string or a list of strings.
        **options: Those in the signature, such as `model`, `terms` and `contacts`. See docs/reference.md.

    Returns:
        For each text, a list of dicts with the keys `entity_group`, `word`, `start`, `end` and `score`.

    Example:
        `[entity["word"] for entity in tag("anna lives in oslo")]` gives `["anna", "oslo"]`.
    """
    return Tagger.from_options(TagOptions(**options))(text)


@overload
def redact(text: str, **options: Unpack[RedactKeywords]) -> str: ...  # type: ignore[overload-overlap]
@overload
def redact(text: Iterable[str], **options: Unpack[RedactKeywords]) -> list[str]: ...
@shows_options(RedactOptions)
def redact(text: str | Iterable[str], **options: Any) -> str | list[str]:
    """Replace names, numbers and other identifiers with placeholders. It can miss some, so check the result.

    Args:
        text: A string or a list of strings, each of which is one document.
        **options: Those in the signature, such as `types`, `keep` and `numbered`. See docs/reference.md.

    Returns:
        The text, or a list of texts.

    Example:
        `redact("anna lives in oslo")` gives `"[PER] lives in [LOC]"`.
    """
    from .tasks.redaction.redactor import Redactor  # Here, to keep its libraries out of every command's start-up.

    return Redactor.from_options(RedactOptions(**options))(text)


def adapt(
    files_or_texts: ModelName | Iterable[ModelName], output_dir: ModelName, *, model: ModelName = DEFAULT_TRUECASER
) -> str:
    """Write a truecaser that also knows the spellings in your own well-cased text. No training is needed.

    Args:
        files_or_texts: Paths of files, or the texts themselves. A string without spaces is taken for a path.
        output_dir: The folder to write.
        model: The truecaser to start from.

    Returns:
        The folder, which any call takes as `model`.

    Example:
        `truecase("we use kubeflow", model=adapt("notes.txt", "my-truecaser"))`
    """
    from .training.adapting import adapt_truecaser

    if isinstance(files_or_texts, str | os.PathLike):
        files_or_texts = [files_or_texts]
    adapt_truecaser(files_or_texts, output_dir, model)
    return os.fspath(output_dir)


def train(kind: str, **options: object) -> dict[str, float]:
    """Train a model, and save it in `output_dir`.

    Args:
        kind: `"truecaser"`, `"punctuator"` or `"tagger"`.
        **options: The flags of `hf-truecase train`, without their dashes.

    Returns:
        The scores on held-out data, as the `Trainer` names them.

    Example:
        `train("tagger", train_files=["labelled.jsonl"], output_dir="my-tagger")`
    """
    require_transformers("train")
    try:
        from .training.launching import train_with_keywords
    except ModuleNotFoundError as error:
        raise missing_module(error.name, "train") from error
    return train_with_keywords(kind, options)
