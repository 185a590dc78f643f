"""Sending each text to the model that knows its language."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

from ..languages.codes import ENGLISH, name_of
from ..languages.detection import language_of, likeliest_language
from ..runtime.checkpoints import MULTILINGUAL_LANGUAGES, MULTILINGUAL_PUNCTUATOR
from ..runtime.classifiers import TokenClassifier
from ..runtime.identity import Kind, identity_of
from ..runtime.loading import open_classifier
from ..text.edits import Language, Passage
from .base import Task
from .options import Options

AnyTask = TypeVar("AnyTask", bound=Task)
AnyOptions = TypeVar("AnyOptions", bound=Options)
Answer = TypeVar("Answer")


def found_language(language: Language) -> str:
    """How a message opens."""
    subject = f"{language.place}: it" if language.place else "a text"
    return f"{subject} is in {name_of(str(language.code))}"


class LanguageWarnings:
    """One for each language in a file or column, however many texts it has."""

    def __init__(self) -> None:
        self._given: set[Language] = set()

    def warn(self, language: Language, consequence: str) -> None:
        if language not in self._given:
            self._given.add(language)
            warnings.warn(f"{found_language(language)}, {consequence}", stacklevel=2)


def unknown_languages(model: TokenClassifier, passages: Sequence[Passage], named: str | None) -> list[Language]:
    """Those of `passages` that the model does not know. One that does not state its languages may know any."""
    known = identity_of(model.config, model.name).known_languages
    if not known:
        return []
    languages = [Language(named)] if named and passages else map(language_of, passages)
    return [language for language in dict.fromkeys(languages) if language.code and language.code not in known]


class Router(Generic[AnyTask]):
    """Has a task for each language, which it opens when a text first needs it.

    Args:
        open_task: Gives None for a language that no model knows.
        named: The language that the user gave.
        among: The languages of a model that the user named. Each text is then taken to be in one of them.
        caveat: What the user is to be told of a text that is not English.
    """

    def __init__(
        self, open_task: Callable[[str], AnyTask | None], named: str | None, among: Sequence[str] = (), caveat: str = ""
    ) -> None:
        self._open_task, self._named, self._among, self._caveat = open_task, named, among, caveat
        self._tasks: dict[str, AnyTask | None] = {}
        self._warnings = LanguageWarnings()

    def _task(self, language: str) -> AnyTask | None:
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

    def run(
        self,
        passages: Sequence[Passage],
        threads: int | None,
        answer: Callable[[AnyTask, Sequence[Passage]], Sequence[Answer]],
        leave: Callable[[Passage], Answer],
    ) -> list[Answer]:
        """`leave` gives the answer that changes nothing."""
        rows: defaultdict[Language, list[int]] = defaultdict(list)
        for row, passage in enumerate(passages):
            rows[self._language(passage)].append(row)
        answers: dict[int, Answer] = {}
        for language, own_rows in rows.items():
            task, own = self._task(str(language.code)), [passages[row] for row in own_rows]
            if task is None:
                self._warnings.warn(language, "which no bundled model knows, so it is left as it is")
                answers.update(zip(own_rows, map(leave, own), strict=True))
                continue
            if self._caveat and language.code != ENGLISH:
                self._warnings.warn(language, self._caveat)
            task.threads = threads
            answers.update(zip(own_rows, answer(task, own), strict=True))
        return [answers[row] for row in range(len(passages))]


def bundled_router(
    english: AnyTask,
    with_model: Callable[[TokenClassifier, AnyOptions], AnyTask],
    options: AnyOptions,
    caveat: str = "",
) -> Router[AnyTask]:
    """For a task whose model the user has not named. `with_model` makes it for the language in the options."""

    def open_task(language: str) -> AnyTask | None:
        if language == ENGLISH:
            return english
        if language not in MULTILINGUAL_LANGUAGES:
            return None
        model = open_classifier(MULTILINGUAL_PUNCTUATOR, Kind.PUNCTUATOR, options.backend, options.device)
        return with_model(model, replace(options, language=language))

    return Router(open_task, options.language, caveat=caveat)


def own_router(
    model: TokenClassifier, with_model: Callable[[TokenClassifier, AnyOptions], AnyTask], options: AnyOptions
) -> Router[AnyTask] | None:
    """For a named model that knows several languages, each of which has rules of its own."""
    languages = identity_of(model.config, model.name).languages
    if not languages or options.language:
        return None
    return Router(lambda language: with_model(model, replace(options, language=language)), None, languages)
