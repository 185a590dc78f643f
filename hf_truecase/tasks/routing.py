"""Sending each text to the model that knows its language."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

from ..languages.codes import ENGLISH, XLM_R_LANGUAGES, name_of
from ..languages.detection import language_of, likeliest_language
from ..runtime.checkpoints import (
    ACCURATE_MULTILINGUAL_PUNCTUATOR,
    ACCURATE_PUNCTUATOR,
    MULTILINGUAL_LANGUAGES,
    MULTILINGUAL_PUNCTUATOR,
)
from ..runtime.classifiers import TokenClassifier
from ..runtime.identity import Kind, identity_of
from ..runtime.loading import open_classifier
from ..text.edits import Language, Passage
from .base import HubAccess, Task
from .options import Options

ACCURATE_READS_IT = "the option accurate reads it, with a larger model that it downloads"

AnyTask = TypeVar("AnyTask", bound=Task)
AnyOptions = TypeVar("AnyOptions", bound=Options)


def found_language(language: Language) -> str:
    """Return the opening of a message, which says what text is in which language."""
    subject = f"{language.place}: it" if language.place else "a text"
    return f"{subject} is in {name_of(str(language.code))}"


def way_out(language: Language) -> str:
    """Return the end of a message about a language that the small models do not know."""
    if language.code not in XLM_R_LANGUAGES:
        return ""
    return f"; {ACCURATE_READS_IT}"


class LanguageWarnings:
    """Warns once for each language in a file or column, however many texts it has."""

    def __init__(self) -> None:
        self._given: set[Language] = set()

    def warn(self, language: Language, consequence: str) -> None:
        if language not in self._given:
            self._given.add(language)
            warnings.warn(f"{found_language(language)}, {consequence}", stacklevel=2)


class Router(Generic[AnyTask]):
    """Has a task for each language, which it opens when a text first needs it.

    Args:
        open_task: Gives None for a language that no model knows.
        named: The language that the user gave.
        among: The languages of a model that the user named. Each text is then taken to be in one of them.
        caveat: Gives what the user is to be told about texts in a language, if anything.
    """

    def __init__(
        self,
        open_task: Callable[[str], AnyTask | None],
        named: str | None,
        among: Sequence[str] = (),
        caveat: Callable[[str], str] = lambda _: "",
    ) -> None:
        self._open_task, self._named, self._among, self._caveat = open_task, named, among, caveat
        self._tasks: dict[str, AnyTask | None] = {}
        self._warnings = LanguageWarnings()

    def task(self, language: str) -> AnyTask | None:
        if language not in self._tasks:
            self._tasks[language] = self._open_task(language)
        return self._tasks[language]

    def _language(self, passage: Passage) -> Language:
        if self._named:
            return Language(self._named)
        code, place = language_of(passage)
        if self._among and code not in self._among:
            code = likeliest_language(passage.text, self._among) or self._among[0]
        return Language(code or ENGLISH, place)

    def route(self, passages: Sequence[Passage], threads: int | None) -> Iterator[tuple[AnyTask, list[int]]]:
        """Give each task with the indexes of its passages. Those that no task can read are left out, with a warning."""
        rows: defaultdict[Language, list[int]] = defaultdict(list)
        for row, passage in enumerate(passages):
            rows[self._language(passage)].append(row)
        for language, own_rows in rows.items():
            task = self.task(str(language.code))
            if task is None:
                models = "no small model" if way_out(language) else "no bundled model"
                self._warnings.warn(language, f"which {models} knows, so it is left as it is{way_out(language)}")
                continue
            if caveat := self._caveat(str(language.code)):
                self._warnings.warn(language, caveat)
            task.threads = threads
            yield task, own_rows


def bundled_punctuator(language: str, accurate: bool) -> str | None:
    """Return the name of the model that punctuates and cases a language, in place of the small English ones."""
    if not accurate:
        return MULTILINGUAL_PUNCTUATOR if language in MULTILINGUAL_LANGUAGES else None
    if language == ENGLISH:
        return ACCURATE_PUNCTUATOR
    return ACCURATE_MULTILINGUAL_PUNCTUATOR if language in XLM_R_LANGUAGES else None


def bundled_router(
    english: AnyTask,
    with_model: Callable[[TokenClassifier, AnyOptions], AnyTask],
    options: AnyOptions,
    hub: HubAccess,
    caveat: Callable[[str], str] = lambda _: "",
) -> Router[AnyTask]:
    """Return the router of a task whose model the user has not named.

    Args:
        english: The task with the small English models.
        with_model: Makes the task from a punctuator, for the language in the options.
    """

    def open_task(language: str) -> AnyTask | None:
        name = bundled_punctuator(language, options.accurate)
        if name is None:
            return english if language == ENGLISH else None
        model = open_classifier(hub.other_model(name), Kind.PUNCTUATOR, options.backend, options.device)
        return with_model(model, replace(options, language=language))

    return Router(open_task, options.language, caveat=caveat)


def own_router(
    model: TokenClassifier, with_model: Callable[[TokenClassifier, AnyOptions], AnyTask], options: AnyOptions
) -> Router[AnyTask] | None:
    """Return the router for a named model that knows several languages, each of which has rules of its own."""
    languages = identity_of(model.config, model.name).languages
    if not languages or options.language:
        return None
    return Router(lambda language: with_model(model, replace(options, language=language)), None, languages)
