"""The Python calls. Models are loaded on first use, and the last few are kept."""

import os
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, overload

from .bundled import DEFAULT_TAGGER, DEFAULT_TRUECASER

if TYPE_CHECKING:
    from .inference.tagging import Tagger
    from .inference.truecasing import Truecaser

ModelName = str | os.PathLike[str]
Words = Iterable[str] | str | os.PathLike[str] | None


@lru_cache(maxsize=4)
def _load(kind: Any, name: str, stamps: object) -> Any:
    return kind.load(name)


def _cached(kind: Any, name: ModelName) -> Any:
    from .inference.loading import locate, weight_stamps

    return _load(kind, locate(name), weight_stamps(name))


def get_truecaser(name: ModelName = DEFAULT_TRUECASER) -> "Truecaser":
    from .inference.truecasing import Truecaser

    return _cached(Truecaser, name)


def get_tagger(name: ModelName = DEFAULT_TAGGER) -> "Tagger":
    from .inference.tagging import Tagger

    return _cached(Tagger, name)


def as_texts(text: str | Iterable[str]) -> list[str]:
    texts = list(text) if isinstance(text, Iterable) and not isinstance(text, (str, bytes, dict)) else [text]
    for index, item in enumerate(texts):
        if not isinstance(item, str):
            raise TypeError(f"expected a string or a list of strings, but item {index} is {type(item).__name__}")
    return texts  # type: ignore[return-value]


@overload
def truecase(text: str, *, model: ModelName = ..., keep_case: bool = ..., words: Words = ...) -> str: ...  # type: ignore[overload-overlap]
@overload
def truecase(
    text: Iterable[str], *, model: ModelName = ..., keep_case: bool = ..., words: Words = ...
) -> list[str]: ...
def truecase(
    text: str | Iterable[str], *, model: ModelName = DEFAULT_TRUECASER, keep_case: bool = False, words: Words = None
) -> str | list[str]:
    """Restore the case of a text, or of each in a list. Nothing but case changes.

    Args:
        text: Text in any casing, of any length.
        model: A bundled name, a folder or a Hub id.
        keep_case: Leave words that already hold a capital as they are.
        words: Terms that are always spelled as given: a list, or the path of a file with one on each line.
    """
    from .formats.word_list import load_terms

    texts, terms = as_texts(text), load_terms(words)
    results = get_truecaser(model)(texts, keep_case, terms)
    return results[0] if isinstance(text, str) else results


@overload
def tag(text: str, *, model: ModelName = ...) -> list[dict[str, Any]]: ...  # type: ignore[overload-overlap]
@overload
def tag(text: Iterable[str], *, model: ModelName = ...) -> list[list[dict[str, Any]]]: ...
def tag(text: str | Iterable[str], *, model: ModelName = DEFAULT_TAGGER) -> list[Any]:
    """Find the entities in a text, or in each of a list. A POS model gives an entry for every word.

    Each is a dict of `entity_group`, `word`, `start`, `end` and `score`, in which `word == text[start:end]`.

    Args:
        text: Text in any casing, of any length.
        model: A bundled name, or the folder or Hub id of any token-classification model.
    """
    texts = as_texts(text)
    results = get_tagger(model)(texts)
    return results[0] if isinstance(text, str) else results
