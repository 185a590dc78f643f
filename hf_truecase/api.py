"""The Python calls. Models are loaded on first use, and the last few are kept."""

import os
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, overload

from .bundled import DEFAULT_TAGGER, DEFAULT_TRUECASER
from .inference.loading import weight_stamps

if TYPE_CHECKING:
    from .inference.tagging import Tagger
    from .inference.truecasing import Truecaser

ModelName = str | os.PathLike[str]
Words = Iterable[str] | str | os.PathLike[str] | None


@lru_cache(maxsize=4)
def _load(kind: Any, name: str, backend: str | None, device: str, stamps: object) -> Any:
    return kind.load(name, backend, device)


def get_truecaser(name: ModelName = DEFAULT_TRUECASER, backend: str | None = None, device: str = "cpu") -> "Truecaser":
    from .inference.truecasing import Truecaser

    return _load(Truecaser, os.fspath(name), backend, str(device), weight_stamps(name))


def get_tagger(name: ModelName = DEFAULT_TAGGER, backend: str | None = None, device: str = "cpu") -> "Tagger":
    from .inference.tagging import Tagger

    return _load(Tagger, os.fspath(name), backend, str(device), weight_stamps(name))


def as_texts(text: str | Iterable[str]) -> list[str]:
    texts = list(text) if isinstance(text, Iterable) and not isinstance(text, (str, bytes, dict)) else [text]
    for index, item in enumerate(texts):
        if not isinstance(item, str):
            raise TypeError(f"expected a string or a list of strings, but item {index} is {type(item).__name__}")
    return texts  # type: ignore[return-value]


@overload
def truecase(  # type: ignore[overload-overlap]
    text: str,
    *,
    model: ModelName = ...,
    keep_case: bool = ...,
    words: Words = ...,
    backend: str | None = ...,
    device: str = ...,
) -> str: ...
@overload
def truecase(
    text: Iterable[str],
    *,
    model: ModelName = ...,
    keep_case: bool = ...,
    words: Words = ...,
    backend: str | None = ...,
    device: str = ...,
) -> list[str]: ...
def truecase(
    text: str | Iterable[str],
    *,
    model: ModelName = DEFAULT_TRUECASER,
    keep_case: bool = False,
    words: Words = None,
    backend: str | None = None,
    device: str = "cpu",
) -> str | list[str]:
    """Restore the case of a text, or of each in a list. Nothing but case changes.

    Args:
        text: Text in any casing, of any length.
        model: A bundled name, a folder or a Hub id.
        keep_case: Leave words that already hold a capital as they are.
        words: Terms that are always spelled as given: a list, or the path of a file with one on each line.
        backend: `"onnx"` or `"torch"`. By default ONNX Runtime on a CPU, if the model has an export.
        device: A torch device, such as `"cuda"`.
    """
    from .formats.word_list import load_terms

    texts, terms = as_texts(text), load_terms(words)
    results = get_truecaser(model, backend, device)(texts, keep_case, terms)
    return results[0] if isinstance(text, str) else results


@overload
def tag(text: str, *, model: ModelName = ..., backend: str | None = ..., device: str = ...) -> list[dict[str, Any]]: ...  # type: ignore[overload-overlap]
@overload
def tag(
    text: Iterable[str], *, model: ModelName = ..., backend: str | None = ..., device: str = ...
) -> list[list[dict[str, Any]]]: ...
def tag(
    text: str | Iterable[str], *, model: ModelName = DEFAULT_TAGGER, backend: str | None = None, device: str = "cpu"
) -> list[Any]:
    """Find the entities in a text, or in each of a list. A POS model gives an entry for every word.

    Each is a dict of `entity_group`, `word`, `start`, `end` and `score`, in which `word == text[start:end]`.

    Args:
        text: Text in any casing, of any length.
        model: A bundled name, or the folder or Hub id of any token-classification model.
        backend: `"onnx"` or `"torch"`. By default ONNX Runtime on a CPU, if the model has an export.
        device: A torch device, such as `"cuda"`.
    """
    texts = as_texts(text)
    results = get_tagger(model, backend, device)(texts)
    return results[0] if isinstance(text, str) else results
