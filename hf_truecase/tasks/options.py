"""Each task's options, once. Calls, objects, pipelines, batch callables, commands and Ray take them from here."""

import inspect
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypedDict, TypeVar

from ..errors import InputError
from ..languages.codes import ENGLISH, checked_code
from ..runtime.checkpoints import (
    ACCURATE_MODELS,
    DEFAULT_TAGGER,
    DEFAULT_TRUECASER,
    ENTITIES_TAGGER,
    MULTILINGUAL_LANGUAGES,
    SMALL_MODELS,
    ModelName,
)
from ..storage.reading import read_lines
from ..text.casings import PROSE, STYLES
from ..text.terms import Replacements, Terms, TypedTerms

Words = Iterable[str] | os.PathLike[str] | Terms | None
KnownNames = Mapping[str, str] | os.PathLike[str] | TypedTerms | None
Spellings = Mapping[str, str] | os.PathLike[str] | Replacements | None
Types = Iterable[str] | str | None
Function = TypeVar("Function", bound=Callable[..., Any])

MODEL_HELP = "a bundled name, a folder or a Hub id"
# The `metavar` of an option that names a word list, and of one that names a model.
FILE, MODEL = "FILE", "MODEL"


def _refuse_string(value: object, wanted: str) -> None:
    """A service may pass on what its client sent, which must never name a file on the service's own disk."""
    if isinstance(value, str | bytes):
        raise InputError(f"a word list must be {wanted}, or a pathlib.Path to read it from, and not a plain string")


def load_terms(words: Words) -> Terms:
    """Return the terms of a list, or of the file at a path."""
    if isinstance(words, Terms):
        return words
    _refuse_string(words, "a list of strings")
    return Terms(read_lines(os.fspath(words)) if isinstance(words, os.PathLike) else () if words is None else words)


def _load_pairs(pairs: Mapping[str, str] | os.PathLike[str] | None, are_types: bool) -> Mapping[str, str] | None:
    _refuse_string(pairs, "a mapping")
    if isinstance(pairs, os.PathLike):
        from ..corpora import term_lists  # Here, to keep it out of every command's start-up.

        return (term_lists.read_typed_terms if are_types else term_lists.read_replacements)(os.fspath(pairs))
    if not isinstance(pairs, Mapping | None):
        wanted = "terms must map each name to a type" if are_types else "replace must map each phrase to its spelling"
        raise InputError(f"{wanted}, or be the path of a file, not a {type(pairs).__name__}")
    return pairs


def load_typed_terms(terms: KnownNames) -> TypedTerms:
    """Return names with their types, from a mapping or from the file at a path."""
    return terms if isinstance(terms, TypedTerms) else TypedTerms(_load_pairs(terms, are_types=True))


def load_replacements(pairs: Spellings) -> Replacements:
    """Return phrases with their replacements, from a mapping or from the file at a path."""
    return pairs if isinstance(pairs, Replacements) else Replacements(_load_pairs(pairs, are_types=False))


def _load_types(types: Types) -> tuple[str, ...] | None:
    if isinstance(types, str):
        types = re.findall(r"[^,;\s]+", types)
    return None if types is None else tuple(sorted(types))


def _option(default: Any, help: str, **metadata: Any) -> Any:
    """`metavar` and `choices` are those of its flag. `load` turns what the user gave into what the task uses."""
    return field(default=default, metadata={"help": help, **metadata})


def _model(default: str | None, help: str = MODEL_HELP) -> Any:
    if default is None:
        help += " (default: the bundled one for the text's language)"
    return _option(default, help, metavar=MODEL)


def _keep_case() -> Any:
    return _option(
        None, "leave words that hold a capital as they are (default: only in normally cased text)", is_switch=True
    )


def _word_list(help: str) -> Any:
    return _option(None, f"a file of {help}, one on each line", metavar=FILE, load=load_terms)


@dataclass(frozen=True, kw_only=True)
class Options:
    """What every task takes. Word lists are read as the options are made, so that a copy of them needs no file.

    Attributes:
        model: A bundled name, a folder or a Hub id.
        accurate: Whether to use the large bundled models, whose bases are downloaded on first use.
        language: A code such as `fr`. By default it is detected.
        backend: `"onnx"` or `"torch"`. By default ONNX Runtime on a CPU, if a model has an export.
        device: A torch device, such as `"cuda"`. It and `backend` hold for every model of the task.
    """

    model: ModelName | None
    accurate: bool = _option(False, "use larger models that know more languages; they are downloaded on first use")
    language: str | None = _option(None, "a code such as fr (default: detected)", metavar="L", load=checked_code)
    backend: str | None = _option(None, "what runs the model (default: onnx on a CPU)", choices=("onnx", "torch"))
    device: str = _option("cpu", "a torch device, such as cuda")

    def __post_init__(self) -> None:
        for name, option in self.__dataclass_fields__.items():
            if "load" in option.metadata:
                object.__setattr__(self, name, option.metadata["load"](getattr(self, name)))

    def models(self) -> list[ModelName]:
        """All that its task may open."""
        named = [getattr(self, name) for name in self.names_of(MODEL)]
        defaults = SMALL_MODELS if None in named else ()
        return [*filter(None, named), *defaults, *(ACCURATE_MODELS if self.accurate else ())]

    def summary(self) -> str:
        """Those that differ from their defaults, on one line. A word list is not spelled out."""
        shown = []
        for name, option in self.__dataclass_fields__.items():
            value = getattr(self, name)
            if option.metadata.get("metavar") == FILE:
                shown += [f"{name}=..."] if value else []
            elif value != option.default or (name == "model" and value):
                shown.append(f"{name}={os.fspath(value) if isinstance(value, os.PathLike) else value!r}")
        return ", ".join(shown)

    @classmethod
    @cache
    def names_of(cls, metavar: str) -> list[str]:
        """The options that name a `FILE`, or a `MODEL`."""
        return [name for name, option in cls.__dataclass_fields__.items() if option.metadata.get("metavar") == metavar]


def _check_accurate(options: Options) -> None:
    if options.accurate and options.model not in (None, *ACCURATE_MODELS):
        raise InputError("accurate chooses a bundled model for each language, so leave out either it or model")


@dataclass(frozen=True, kw_only=True)
class TruecaseOptions(Options):
    """The options of `truecase`. A word list is an iterable, or the `Path` of a file with an entry on each line."""

    model: ModelName | None = _model(None)
    keep_case: bool | None = _keep_case()
    only_caps: bool = _option(False, "change only the lines that are wholly in capitals")
    style: str = _option(PROSE, "the kind of text", choices=STYLES)
    words: Words = _word_list("terms that are always spelled as given")
    hints: Words = _word_list("spellings to prefer where the context agrees")
    tagger: ModelName = _model(DEFAULT_TAGGER, "with hints, the model that judges where a name fits")

    def __post_init__(self) -> None:
        if self.style not in STYLES:
            raise InputError(f"style must be one of {', '.join(STYLES)}, not {self.style!r}")
        _check_accurate(self)
        super().__post_init__()


@dataclass(frozen=True, kw_only=True)
class PunctuateOptions(Options):
    """The options of `punctuate`. `model` may be any token classifier whose labels are marks."""

    model: ModelName | None = _model(None)
    truecaser: ModelName | None = _model(None, "the model that restores case")
    case: bool = _option(True, "restore case")
    keep_case: bool | None = _keep_case()
    words: Words = _word_list("terms that are always spelled as given")
    numbers: bool = _option(False, "write spoken numbers in digits")
    clean: bool = _option(False, "remove fillers, stutters and repeats, and join spelled letters and addresses")
    commands: bool = _option(False, "turn spoken punctuation, such as comma and new line, into punctuation marks")
    replace: Spellings = _option(
        None, "a file of lines such as: cooper netties,Kubernetes", metavar=FILE, load=load_replacements
    )
    tagger: ModelName = _model(ENTITIES_TAGGER, "with numbers, the model that tells a time from an amount")

    def __post_init__(self) -> None:
        _check_accurate(self)
        super().__post_init__()

    @property
    def changes_words(self) -> bool:
        """Whether any option is on that does more than add punctuation and restore case."""
        return bool(self.numbers or self.clean or self.commands or self.replace)

    def unavailable_in(self, language: str) -> str:
        """Say which of the options that are on a language lacks. The answer is empty if it has them all."""
        if language != ENGLISH and (self.clean or self.commands):
            return f"{'clean' if self.clean else 'commands'} is for English only"
        if self.numbers and language not in (ENGLISH, *MULTILINGUAL_LANGUAGES):
            return f"numbers is only for the languages {', '.join((ENGLISH, *MULTILINGUAL_LANGUAGES))}"
        return ""

    def caveat_for(self, language: str) -> str:
        """Return the end of a warning about text that was found to be in a language."""
        return self.unavailable_in(language) and f"and {self.unavailable_in(language)}"


@dataclass(frozen=True, kw_only=True)
class EntityOptions(Options):
    """What `tag` and `redact` share. `model` may be any token classifier, or a PEFT adapter for one."""

    model: ModelName = _model(DEFAULT_TAGGER)
    truecaser: ModelName = _model(
        DEFAULT_TRUECASER, "the model that knows common words, and restores case for a tagger that needs it"
    )
    terms: KnownNames = _option(
        None, "a file of names with their types, such as: zyrtec,PRODUCT", metavar=FILE, load=load_typed_terms
    )


@dataclass(frozen=True, kw_only=True)
class TagOptions(EntityOptions):
    """The options of `tag`."""

    contacts: bool = _option(False, "also give EMAIL, PHONE, CARD, ID and DATE, as redact finds them")


@dataclass(frozen=True, kw_only=True)
class RedactOptions(EntityOptions):
    """The options of `redact`."""

    types: Types = _option(
        None, "the types to redact, such as PER,PHONE (default: all)", metavar="A,B", load=_load_types
    )
    keep: Words = _word_list("words and names that are never redacted")
    numbered: bool = _option(False, "write [PER_1], with one number for each person in a document")


def shows_options(options: type[Options]) -> Callable[[Function], Function]:
    """Spell out a function's `**options` in its signature, for `help` and a notebook's completion."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        *named, _ = signature.parameters.values()
        for name, parameter in inspect.signature(options).parameters.items():
            if name not in signature.parameters:
                named.append(parameter)
        function.__signature__ = signature.replace(parameters=named)  # type: ignore[attr-defined]
        return function

    return decorate


# Type checkers take keywords only from a TypedDict. A test keeps these in step with the classes above.
class _Keywords(TypedDict, total=False):
    accurate: bool
    language: str | None
    backend: str | None
    device: str


class TruecaseKeywords(_Keywords, total=False):
    model: ModelName | None
    keep_case: bool | None
    only_caps: bool
    style: str
    words: Words
    hints: Words
    tagger: ModelName


class PunctuateKeywords(_Keywords, total=False):
    model: ModelName | None
    truecaser: ModelName | None
    case: bool
    keep_case: bool | None
    words: Words
    numbers: bool
    clean: bool
    commands: bool
    replace: Spellings
    tagger: ModelName


class _EntityKeywords(_Keywords, total=False):
    model: ModelName
    truecaser: ModelName
    terms: KnownNames


class TagKeywords(_EntityKeywords, total=False):
    contacts: bool


class RedactKeywords(_EntityKeywords, total=False):
    types: Types
    keep: Words
    numbered: bool
