"""Every string of a JSON file, for redaction: a recogniser's output whole, or rows that are each a document."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...errors import LineError
from ...text.edits import Role
from ..base import Document, field_path, join_rows, unknown_field
from ..blocks import Block, Copy, Text
from ..json_strings import JsonValue, is_piece, join_values, json_contents
from ..located_json import parse_values
from ..plain import read_plain
from ..recognisers.registry import find_recogniser
from ..recognisers.whisper import OWN_TOKENS
from ..strings import SPEAKER, cell_texts, string_text
from .json_rows import first_row, is_meant_as_json, top_level_items

# A recogniser's times and scores, where it stores them as strings.
_MEASURE = re.compile(r"[\d.:,\[\] -]*s?|P[\dTHMS.]+")
_MEASURE_KEY = re.compile(r"(?i)time|start|end|offset|duration|conf|score|prob|seconds|nanos")


def _is_measure(value: JsonValue) -> bool:
    return value.kind == "number" or bool(_MEASURE_KEY.search(value.label) and _MEASURE.fullmatch(value.slot.text))


def _transcript_block(source: str, texts: Sequence[Text]) -> Block:
    """To the text that a recogniser's reader found, it adds all else that the service stored."""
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
        elif not _is_measure(value) or "phone" in value.label.lower():
            label = SPEAKER if "speaker_info" in value.path and value.label != "id" else value.label
            others.append(string_text(value.slot, label=label))
    running = [join_values(source, values) for values in pieces.values()]
    if texts and texts[0].segments:
        whole = range(len(texts[0].segments))
        excerpts = [Copy(segment, whole, is_excerpt=True) for segment in running]
        texts = [replace(texts[0], copies=[*texts[0].copies, *excerpts]), *texts[1:]]
    else:
        others += [Text([segment]) for segment in running]
    # Whisper's readers know which segment each list of ids belongs to.
    return Block(source, [*texts, *others], [] if any(known_ids) else contents.token_ids)


class Rows:
    """Reads rows, and keeps count of them and of the fields that they have."""

    def __init__(self, fields: Sequence[str]) -> None:
        self._paths = {field: (tuple(field_path(field)), (field,)) for field in fields}
        self._unseen = list(fields)
        self._names: dict[str, None] = {}
        self._count = 0

    def _is_left_out(self, value: JsonValue) -> bool:
        path = value.path[1:] if value.path[:1] == ("[]",) else value.path
        self._names.update(dict.fromkeys(path[:1]))
        is_named = False
        for field, readings in self._paths.items():
            if any(path[: len(steps)] == steps for steps in readings):
                is_named = True
                if field in self._unseen:
                    self._unseen.remove(field)
        return bool(self._paths) and not is_named

    def block(self, source: str) -> Block:
        contents = json_contents(source)
        texts = []
        pieces: dict[tuple[int, tuple[str, ...]], list[JsonValue]] = {}
        for value in contents.values:
            row = self._count + value.item
            is_left_out = self._is_left_out(value)
            if value.kind == "key":
                texts.append(string_text(value.slot, Role.KEY, row=row))
            elif is_piece(value) and not is_left_out and len(value.slot.text.split()) <= 1:
                pieces.setdefault((row, value.path), []).append(value)
            else:
                texts += cell_texts(value.slot, value.label, row, is_left_out)
        for (row, _), values in pieces.items():
            texts.append(Text([join_values(source, values)], row=row))
        if contents.values:
            self._count += contents.values[-1].item
        return Block(source, texts, contents.token_ids)

    def check_fields(self) -> None:
        if self._unseen and self._names:
            raise unknown_field(self._unseen[0], self._names)


def _line_blocks(document: Document) -> Iterator[Block]:
    rows = Rows(document.options.fields)
    for number, line in enumerate(document, 1):
        list(parse_values(line, number))  # It refuses what is not valid.
        yield rows.block(line)
    rows.check_fields()


def read_all_lines(document: Document) -> Iterator[Block]:
    """Every string of a JSONL file."""
    return join_rows(_line_blocks(document), document.options)


def read_all(document: Document) -> Iterator[Block]:
    """Every string of a JSON file."""
    has_fields = bool(document.options.fields)
    row = first_row(document)
    if isinstance(row, dict) and not find_recogniser([row], has_fields):
        yield from read_all_lines(document)
        return
    lines = document.whole()
    source = "".join(lines)
    try:
        items = top_level_items(list(parse_values(source)))
    except LineError:
        if is_meant_as_json(document):
            raise
        yield from read_plain(lines, document.options)
        return
    recogniser = find_recogniser(items, has_fields)
    are_bare_texts = row is not None and all(isinstance(item, dict) and [*item] == ["text"] for item in items)
    if recogniser and not are_bare_texts:
        yield _transcript_block(source, recogniser.read(items))
        return
    rows = Rows(document.options.fields)
    block = rows.block(source)
    rows.check_fields()
    yield block
