"""What the demo page shows for a text or a file: each task's result, or why there is none."""

import io
import json
import tempfile
import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from ..documents.base import ReadOptions
from ..documents.conversion import Conversion, Rewriting
from ..documents.entity_output import JsonLinesOutput
from ..documents.redacting import Redacting
from ..documents.registry import binary_reader, read_blocks
from ..errors import InputError
from ..storage.reading import Source
from ..tasks.punctuator import Punctuator
from ..tasks.redaction.redactor import Redactor
from ..tasks.tagger import Tagger
from ..text.entities import Entity

Result = TypeVar("Result")

SHOWN_CHARACTERS = 20_000
_ONE_AT_A_TIME = threading.Lock()  # Catching warnings changes what the whole process does with them.


@dataclass
class Preview:
    """`tagged` has stretches of text, each with its entity type or None."""

    punctuated: str = ""
    tagged: list[tuple[str, str | None]] = field(default_factory=list)
    redacted: str = ""
    files: list[str] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)

    def attempt(self, task: Callable[[], Result]) -> Result | None:
        """One task's refusal or warning becomes a message, and stops no other task."""
        result = None
        with _ONE_AT_A_TIME, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            try:
                result = task()
            except (InputError, ModuleNotFoundError) as error:
                self.messages.append(str(error))
        self.messages += [str(warning.message) for warning in caught if warning.category is UserWarning]
        self.messages = list(dict.fromkeys(self.messages))
        return result

    def add_tagged(self, text: str, entities: list[Entity]) -> None:
        position = 0
        for entity in entities:
            if entity["start"] < SHOWN_CHARACTERS:
                self.tagged += [(text[position : entity["start"]], None), (entity["word"], entity["entity_group"])]
                position = entity["end"]
        self.tagged.append((text[position:SHOWN_CHARACTERS], None))


def preview_text(text: str) -> Preview:
    """The names are found in the punctuated text."""
    preview = Preview()
    preview.punctuated = preview.attempt(lambda: Punctuator.from_pretrained()(text)) or text
    entities = preview.attempt(lambda: Tagger.from_pretrained(contacts=True)(preview.punctuated))
    preview.add_tagged(preview.punctuated, entities or [])
    preview.redacted = preview.attempt(lambda: Redactor.from_pretrained()(preview.punctuated)) or ""
    return preview


def _converted(content: bytes, name: str, conversion: Conversion, options: ReadOptions) -> bytes:
    output = io.BytesIO()
    conversion.run(Source(io.BytesIO(content), name), options, output, lambda _: None)
    return output.getvalue()


def _shown(content: bytes, name: str, options: ReadOptions) -> str:
    """The start of a file or, if it is binary, of its texts."""
    source = Source(io.BytesIO(content), name)
    is_binary, shown = binary_reader(source, options), ""
    for block in read_blocks(source, options):
        shown += "".join(f"{text.text}\n" for text in block.texts) if is_binary else block.source
        if len(shown) > SHOWN_CHARACTERS:
            break
    return shown[:SHOWN_CHARACTERS]


def preview_file(path: str, text_field: str, folder: str) -> Preview:
    """The whole results are written under `folder`. Redaction reads every field, whichever one is named."""
    preview, name, content = Preview(), Path(path).name, Path(path).read_bytes()
    options, results = ReadOptions((text_field,) if text_field else ()), Path(tempfile.mkdtemp(dir=folder))

    def keep(result: bytes, prefix: str, reading: ReadOptions) -> str:
        preview.files.append(str(results / f"{prefix}-{name}"))
        Path(preview.files[-1]).write_bytes(result)
        return preview.attempt(lambda: _shown(result, name, reading)) or ""

    punctuating = Rewriting(Punctuator.from_pretrained().edits, recases=True)
    punctuated = preview.attempt(lambda: _converted(content, name, punctuating, options))
    if punctuated is not None:
        preview.punctuated, content = keep(punctuated, "punctuated", options), punctuated
    tagging = JsonLinesOutput(Tagger.from_pretrained(contacts=True).answers)
    shown = 0
    for line in (preview.attempt(lambda: _converted(content, name, tagging, options)) or b"").splitlines():
        row = json.loads(line)
        preview.add_tagged(f"{row['text']}\n", row["entities"])
        shown += len(row["text"]) + 1
        if shown > SHOWN_CHARACTERS:
            break
    redactor = Redactor.from_pretrained()
    redacting = Redacting(redactor.start_file, redactor.check_language)
    redacted = preview.attempt(lambda: _converted(content, name, redacting, ReadOptions()))
    if redacted is not None:
        preview.redacted = keep(redacted, "redacted", options if punctuated else ReadOptions(every_string=True))
    return preview
