"""All that a recogniser stored beside the text that its reader knows, for redaction."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...text.edits import Role
from ..blocks import Block, Copy, Text
from ..json_strings import JsonValue, is_piece, join_values, json_contents
from ..strings import SPEAKER, string_text
from .whisper import OWN_TOKENS

# A recogniser's times and scores, where it stores them as strings.
_MEASURE = re.compile(r"[\d.:,\[\] -]*s?|P[\dTHMS.]+")
_MEASURE_KEY = re.compile(r"(?i)time|start|end|offset|duration|conf|score|prob|seconds|nanos")


def _is_measure(value: JsonValue) -> bool:
    return value.kind == "number" or bool(_MEASURE_KEY.search(value.key) and _MEASURE.fullmatch(value.slot.text))


def _string(value: JsonValue) -> Text:
    """The strings at one path of a list are also read as running text, as they may be another copy of the speech."""
    text = string_text(value.slot, label=SPEAKER if "speaker_info" in value.path and value.key != "id" else value.label)
    if "[]" in value.path and not value.key.lower().endswith("id"):
        text.column = text.series = value.column
    return text


def with_other_strings(source: str, texts: Sequence[Text]) -> Block:
    """Return the file as a block with `texts`, which its reader found, and every other key and string."""
    read = {slot.start for text in texts for slot in text.slots()}
    known_ids = {segment.token_ids for text in texts for segment in text.segments}
    contents = json_contents(source)
    others = []
    pieces: dict[tuple[str, ...], list[JsonValue]] = {}
    for value in contents.values:
        if value.kind == "key":
            others.append(string_text(value.slot, Role.KEY))
        elif value.slot.start in read or value.slot.text.startswith(OWN_TOKENS):
            continue
        elif is_piece(value):
            pieces.setdefault(value.path, []).append(value)
        elif not _is_measure(value) or "phone" in value.key.lower():
            others.append(_string(value))
    running = [join_values(source, values) for values in pieces.values()]
    if texts and texts[0].segments:
        whole = range(len(texts[0].segments))
        excerpts = [Copy(segment, whole, is_excerpt=True) for segment in running]
        texts = [replace(texts[0], copies=[*texts[0].copies, *excerpts]), *texts[1:]]
    else:
        others += [Text([segment]) for segment in running]
    # Whisper's readers know which segment each list of ids belongs to.
    return Block(source, [*texts, *others], [] if any(known_ids) else contents.token_ids)
