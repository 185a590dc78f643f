"""The one-line calls. Each takes the options of its class's `from_pretrained`, and keeps its model loaded."""

from collections.abc import Iterable
from typing import TypedDict, Unpack, overload

from .runtime.checkpoints import DEFAULT_PUNCTUATOR, DEFAULT_TAGGER, DEFAULT_TRUECASER, ModelName
from .tasks.punctuator import Punctuator
from .tasks.tagger import Tagger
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
) -> str | list[str]:
    """Restore the case of a text, or of each in a list. Nothing but case changes. See `Truecaser.from_pretrained`."""
    load = Truecaser.from_pretrained
    return load(model, keep_case=keep_case, words=words, backend=backend, device=device, style=style)(text)


@overload
def tag(text: str, **options: Unpack[_Running]) -> list[Entity]: ...  # type: ignore[overload-overlap]
@overload
def tag(text: Iterable[str], **options: Unpack[_Running]) -> list[list[Entity]]: ...
def tag(
    text: str | Iterable[str], *, model: ModelName = DEFAULT_TAGGER, backend: str | None = None, device: str = "cpu"
) -> list[Entity] | list[list[Entity]]:
    """Find the entities in a text, or in each of a list. A POS model gives an entry for every word."""
    return Tagger.from_pretrained(model, backend=backend, device=device)(text)
