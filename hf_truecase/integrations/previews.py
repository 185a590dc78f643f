"""What the demo page shows for a text or a file: each task's result, or why there is none."""

import io
import json
import re
import tempfile
import threading
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from ..documents.base import ReadOptions
from ..documents.conversion import Conversion, Rewriting
from ..documents.entity_output import JsonLinesOutput
from ..documents.redacting import Redacting
from ..documents.registry import OUTPUT_FORMATS, binary_reader, read_blocks
from ..documents.timed_output import Converting, CueSize
from ..errors import InputError, UnknownField
from ..storage.reading import Source
from ..tasks.punctuator import Punctuator
from ..tasks.redaction.redactor import Redactor
from ..tasks.routing import ACCURATE_READS_IT
from ..tasks.tagger import Tagger
from ..text.edits import Edit, Passage
from ..text.entities import Entity

Result = TypeVar("Result")

SHOWN_CHARACTERS = 10_000
CUT_NOTE = "[The preview is cut here. The download has all of it.]"
_SAMPLED_ROWS, _SAMPLED_COLUMNS = 50, 30
_ONE_AT_A_TIME = threading.Lock()  # Catching warnings changes what the whole process does with them.
_ADVICE_ON_FLAGS = re.compile(r"[;,] (?:or )?[^;,]*(?<!\S)(?:--[a-z]|-o\b)[^;]*")
_PAGE_WORDS = {
    ACCURATE_READS_IT: "tick “Accurate” to read it with a larger model, which is downloaded once",
    "ner-en": "the small model",
    "name the right one": "choose the right one under “Language”",
}


@dataclass(frozen=True)
class Choices:
    """The page's controls. `replace` has a phrase, a comma and its replacement on each line."""

    language: str = ""
    accurate: bool = False
    numbers: bool = False
    clean: bool = False
    commands: bool = False
    replace: str = ""
    max_words: int | None = None

    def _shared(self) -> dict[str, Any]:
        return {"language": self.language or None, "accurate": self.accurate}

    def punctuator(self) -> Punctuator:
        replacements = {}
        for line in filter(str.strip, self.replace.splitlines()):
            phrase, comma, spelling = line.partition(",")
            if not comma:
                raise InputError(f"the replacement “{line.strip()}” needs a comma after the words that were heard")
            replacements[phrase.strip()] = spelling.strip()
        steps: dict[str, Any] = {"numbers": self.numbers, "clean": self.clean, "commands": self.commands}
        return Punctuator.from_pretrained(**self._shared(), **steps, replace=replacements)

    def tagger(self) -> Tagger:
        return Tagger.from_pretrained(contacts=True, **self._shared())

    def redactor(self) -> Redactor:
        return Redactor.from_pretrained(**self._shared())


def _in_page_words(message: object) -> str:
    """A message of the package may advise a flag or an option, for which the page has a control or nothing."""
    text = _ADVICE_ON_FLAGS.sub("", str(message)).rstrip(".")
    for ours, theirs in _PAGE_WORDS.items():
        text = text.replace(ours, theirs)
    return f"{text}."


def shortened(text: str) -> str:
    """Cut a long text at the end of a line or a word, and say so."""
    if len(text) <= SHOWN_CHARACTERS:
        return text
    start = text[:SHOWN_CHARACTERS]
    kept = start.rpartition("\n")[0] if "\n" in start[-500:] else start.rpartition(" ")[0]
    return f"{kept or start}\n{CUT_NOTE}"


@dataclass
class Preview:
    """The results for one input.

    Attributes:
        tagged: Texts, each with its entities.
        files: The paths of the whole results.
    """

    punctuated: str = ""
    tagged: list[tuple[str, list[Entity]]] = field(default_factory=list)
    redacted: str = ""
    files: list[str] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)

    def attempt(self, failure: str, task: Callable[[], Result]) -> Result | None:
        """Run a task. Its refusal or warning becomes a message, and stops no other task."""
        result = None
        with _ONE_AT_A_TIME, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            try:
                result = task()
            except (InputError, ModuleNotFoundError) as error:
                self.messages.append(f"{failure}: {_in_page_words(error)}")
        self.messages += [f"Note: {_in_page_words(own.message)}" for own in caught if own.category is UserWarning]
        self.messages = list(dict.fromkeys(self.messages))
        return result

    def add_tagged(self, records: Sequence[tuple[str, list[Entity]]]) -> None:
        """Keep as many of the texts as a preview shows."""
        room = SHOWN_CHARACTERS
        for text, entities in records:
            if len(text) > room:
                text = text[:room].rpartition(" ")[0]
                self.tagged += [(text, [entity for entity in entities if entity["end"] <= len(text)]), (CUT_NOTE, [])]
                break
            self.tagged.append((text, entities))
            room -= len(text) + 1

    def refusal(self) -> str:
        """Return what stands in place of a redacted text that could not be made."""
        return self.messages[-1] if self.messages else ""


def preview_text(text: str, choices: Choices) -> Preview:
    """Punctuate a text, and then tag and redact the result."""
    preview = Preview()
    punctuated = preview.attempt("Not punctuated", lambda: choices.punctuator()(text))
    preview.punctuated, text = punctuated or "", punctuated or text
    preview.tagged = [(text, preview.attempt("Not tagged", lambda: choices.tagger()(text)) or [])]
    redacted = preview.attempt("Not redacted", lambda: choices.redactor()(text))
    preview.redacted = preview.refusal() if redacted is None else redacted
    return preview


def _source(content: bytes, name: str) -> Source:
    return Source(io.BytesIO(content), name)


def _converted(content: bytes, name: str, conversion: Conversion, options: ReadOptions) -> bytes:
    output = io.BytesIO()
    conversion.run(_source(content, name), options, output, lambda _: None)
    return output.getvalue()


def _no_edits(passages: Sequence[Passage]) -> list[list[Edit]]:
    return [[] for _ in passages]


def _timed_form(content: bytes, name: str, form: str, options: ReadOptions, choices: Choices) -> bytes | None:
    """Return a file as subtitles or as a transcript, or None if it has no times."""
    size = CueSize(max_words=choices.max_words or None)
    converting = Converting(_no_edits, False, form, bool(size.max_words), size, choices.language or None)
    try:
        return _converted(content, name, converting, options)
    except InputError:
        return None


def _readable(content: bytes, name: str, options: ReadOptions, choices: Choices) -> str:
    """Return the start of a file as a person would read it. A recogniser's JSON gives its transcript."""
    if content.lstrip()[:1] in (b"{", b"[") and (transcript := _timed_form(content, name, "text", options, choices)):
        return shortened(transcript.decode())
    source = _source(content, name)
    is_binary, shown = binary_reader(source, options), ""
    for block in read_blocks(source, options):
        shown += "".join(f"{text.text}\n" for text in block.texts) if is_binary else block.source
        if len(shown) > SHOWN_CHARACTERS:
            break
    return shortened(shown)


def _word_count(content: bytes, name: str, column: str) -> int:
    count = 0
    with suppress(InputError):
        for block in islice(read_blocks(_source(content, name), ReadOptions((column,))), _SAMPLED_ROWS):
            count += sum(len(re.findall(r"\b[^\W\d]+\b", text.text)) for text in block.texts)
    return count


def table_columns(path: str) -> tuple[list[str], str | None]:
    """Return a table's columns, and the one whose first rows hold the most words. Any other file has none."""
    name, content = Path(path).name, Path(path).read_bytes()
    try:
        list(islice(read_blocks(_source(content, name), ReadOptions()), _SAMPLED_ROWS))
    except UnknownField as error:
        columns = list(filter(None, error.names))
        return columns, max(columns[:_SAMPLED_COLUMNS], key=lambda own: _word_count(content, name, own), default=None)
    except (InputError, ModuleNotFoundError):  # The preview will report it.
        pass
    return [], None


def preview_file(path: str, column: str | None, folder: str, choices: Choices) -> Preview:
    """Do the same for a file, and write the whole results under `folder`. Redaction reads every column."""
    preview, name, content = Preview(), Path(path).name, Path(path).read_bytes()
    options, results = ReadOptions((column,) if column else ()), Path(tempfile.mkdtemp(dir=folder))

    def offer(result: bytes | None, file_name: str) -> None:
        if result:
            (results / file_name).write_bytes(result)
            preview.files = list(dict.fromkeys([*preview.files, str(results / file_name)]))

    def punctuate() -> bytes:
        written = _converted(content, name, Rewriting(choices.punctuator().edits, recases=True), options)
        preview.punctuated = _readable(written, name, options, choices)
        offer(written, f"punctuated-{name}")
        for form, suffix in OUTPUT_FORMATS.items():
            offer(_timed_form(written, name, form, options, choices), f"punctuated-{Path(name).stem}{suffix}")
        return written

    def tag() -> None:
        rows = map(
            json.loads, _converted(content, name, JsonLinesOutput(choices.tagger().answers), options).splitlines()
        )
        preview.add_tagged([(row["text"], row["entities"]) for row in rows])

    def redact() -> str:
        redactor = choices.redactor()
        written = _converted(content, name, Redacting(redactor.start_file, redactor.check_language), ReadOptions())
        offer(written, f"redacted-{name}")
        return _readable(written, name, options if preview.punctuated else ReadOptions(every_string=True), choices)

    content = preview.attempt("Not punctuated", punctuate) or content
    preview.attempt("Not tagged", tag)
    redacted = preview.attempt("Not redacted", redact)
    preview.redacted = preview.refusal() if redacted is None else redacted
    return preview
