"""Every key and value of JSON rows, each with its label and the conversation that it belongs to."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from ...identifiers.labels import names_conversation
from ...text.edits import Role
from ..base import ReadOptions, field_path, unknown_field
from ..blocks import Block, Text, hold_own_spaces
from ..json_strings import JsonValue, is_piece, join_values, json_contents
from ..strings import string_text
from .grid import are_turns, cell_text, is_id, label_beside


def _path_in_row(value: JsonValue) -> tuple[str, ...]:
    return value.path[1:] if value.path[:1] == ("[]",) else value.path


def _are_pieces(values: Sequence[JsonValue]) -> bool:
    """Whether the strings at one path are the words or tokens of one text, and not whole messages."""
    texts = [value.slot.text for value in values]
    is_list = is_piece(values[0]) or ("[]" in values[0].path[1:] and hold_own_spaces(texts))
    return is_list and all(len(text.split()) <= 1 for text in texts)


class JsonCells:
    """Reads rows, and keeps count of them and of the fields that they have."""

    def __init__(self, options: ReadOptions) -> None:
        self._paths = {field: (tuple(field_path(field)), (field,)) for field in options.fields}
        self._group_by = options.group_by
        self._unseen = [*options.fields, *filter(None, [options.group_by])]
        self._names: dict[str, None] = {}
        self.count = 0

    def _note(self, field: str) -> None:
        self._unseen = [other for other in self._unseen if other != field]

    def _is_left_out(self, value: JsonValue) -> bool:
        path, is_named = _path_in_row(value), False
        for field, readings in self._paths.items():
            if any(path[: len(steps)] == steps for steps in readings):
                is_named = True
                self._note(field)
        return bool(self._paths) and not is_named

    def _group_value(self, values: Sequence[JsonValue]) -> JsonValue | None:
        """Return the value that holds the id of a row's conversation, if there is one."""
        for value in values:
            path = _path_in_row(value)
            if value.kind == "key" or "[]" in path:
                continue
            if self._group_by and self._group_by.casefold() == ".".join(path).casefold():
                self._note(self._group_by)
                return value
            if not self._group_by and names_conversation(" ".join(path[-2:])) and is_id(value.slot.text):
                return value
        return None

    def _row_texts(self, source: str, values: Sequence[JsonValue], number: int) -> list[Text]:
        names = [value.slot.text for value in values if value.kind == "key" and len(_path_in_row(value)) == 1]
        self._names.update(dict.fromkeys(names))
        group = self._group_value(values)
        document: int | str = group.slot.text if group else "" if are_turns(names) else number
        by_path: defaultdict[tuple[str, ...], list[JsonValue]] = defaultdict(list)
        for value in values:
            if value.kind == "string" and "[]" in value.path[1:] and not self._is_left_out(value):
                by_path[value.path].append(value)
        pieces = {path: own for path, own in by_path.items() if _are_pieces(own)}
        texts = [Text([join_values(source, own)], series=path) for path, own in pieces.items()]
        last_string = ""
        for value in values:
            is_left_out = self._is_left_out(value)
            if value.kind == "key":
                texts.append(string_text(value.slot, Role.KEY))
            elif value.kind == "number" or value.path not in pieces:
                text = cell_text(value.slot, is_left_out, value is group)
                if text:
                    text.label = label_beside(value.label, last_string)
                    text.column = value.column if text.label == value.label else text.label
                    # The rows of one list run on, unless ids sort them into conversations.
                    text.series = text.column if value.path[:1] == ("[]",) and not group else (document, text.column)
                    texts.append(text)
                last_string = value.slot.text
        for text in texts:
            text.document = document
        return texts

    def block(self, source: str) -> Block:
        """Read one row, or all the rows of a list."""
        contents = json_contents(source)
        texts = []
        for _, values in groupby(contents.values, lambda value: value.item):
            self.count += 1
            texts += self._row_texts(source, list(values), self.count)
        return Block(source, texts, contents.token_ids)

    def check_fields(self) -> None:
        if self._unseen and self._names:
            raise unknown_field(self._unseen[0], self._names)
