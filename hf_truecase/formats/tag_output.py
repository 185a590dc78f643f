"""The forms in which `hf-truecase tag` writes its results."""

import json
from collections.abc import Sequence
from html import escape
from pathlib import PurePath
from typing import Any

from ..models.words import word_spans
from ..text.entities import Entity, iob2_tags
from .html_page import highlighted, page_bytes


def as_jsonl(fields: dict[str, Any], text: str, entities: Sequence[Entity]) -> str:
    """The row's fields with `text` and `entities`. A field of either name that holds something else is renamed."""
    record = dict(fields)
    for name, value in (("text", text), ("entities", entities)):
        if name in record and (name == "entities" or record[name] != value):
            spare = f"input_{name}"
            while spare in record:
                spare = f"input_{spare}"
            record[spare] = record.pop(name)
        record[name] = value
    line = json.dumps(record, ensure_ascii=False)
    # Some readers take these for line ends.
    return line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085") + "\n"


def as_conll(text: str, entities: Sequence[Entity], marks_spans: bool) -> str:
    """A word and its tag on each line, and an empty line after the text."""
    if marks_spans:
        words = word_spans(text)
        rows = list(zip((text[start:end] for start, end in words), iob2_tags(words, entities), strict=True))
    else:
        rows = [(entity["word"], entity["entity_group"]) for entity in entities]
    return "".join(f"{word}\t{tag}\n" for word, tag in rows) + "\n" * bool(rows)


def html_heading(file: str) -> bytes:
    """Without the folder, which is no business of those who get the page."""
    return page_bytes(f"<h2>{escape(PurePath(file).name)}</h2>\n")


def as_html(fields: dict[str, Any], text: str, entities: Sequence[Entity]) -> str:
    """A paragraph, which opens with its time if it is a cue."""
    spans = ((found["start"], found["end"], found["entity_group"], f"score {found['score']:.2f}") for found in entities)
    start, clock = fields.get("start_time"), ""
    if isinstance(start, int | float) and 0 <= start < 1e9:
        clock = f"<time>{start // 3600:02.0f}:{start % 3600 // 60:02.0f}:{int(start % 60):02}</time>"
    return f'<p class="text" dir="auto">{clock}{highlighted(text, spans)}</p>\n'
