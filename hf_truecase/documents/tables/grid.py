"""What a table says of its cells, in any format: the label of each, and the conversation that each row belongs to."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...errors import InputError
from ...identifiers.labels import PERSONAL, Holds, label_kind, label_words, names_conversation
from ...languages.en.label_words import ANSWER_FIELD, SPEECH_FIELD, TURN_FIELD
from ...text.edits import Role
from ..base import HEADER_ROWS, find_columns, is_value_marker, unknown_field
from ..blocks import Slot, Text
from ..strings import is_phrase, string_text

Cells = Mapping[int, str]  # A row's texts by their column.

_COLUMN_NAME = re.compile(r"(?!.*\d{5})[^\W\d][\w./#%()?:-]*(?: [\w./#%()?:-]+){0,2}(?<!\.)")
_DATA = re.compile(r"@|\d{5}|\d[-/.]\d\d?[-/.]\d")
_CODE = re.compile(r"[^\W\d_]+\d\d+")
_WORD = re.compile(r"\W*(?:[^\W\d_]{3,}|[^\W\x00-\x7f]{2})(?:['’-][^\W\d_]+)*\W*")
# People are called this too, so a cell that is spelled just so is read.
_NAMES_LIKE_MARKERS = ("Na", "Nan", "Nat", "nat")
_LONGEST_LABEL = 5


def _filled(row: Cells) -> dict[int, str]:
    return {column: text.strip() for column, text in row.items() if text.strip()}


def kind_of_label(cell: str) -> Holds | None:
    """Return what a cell announces, if it is a label or a question and not a sentence that mentions one."""
    is_short = len(cell.split()) <= _LONGEST_LABEL and not re.search(r"\d\d| is ", cell)
    return label_kind(cell.strip()) if is_short or cell.rstrip().endswith(("?", ":")) else None


def is_form(rows: Sequence[Cells]) -> bool:
    """Whether the labels run down the first column, as in a form, and not along the first row."""
    filled = [list(_filled(row).values()) for row in rows[: HEADER_ROWS + 1] if len(_filled(row)) > 1]
    down = {kind_of_label(cells[0]) for cells in filled} & PERSONAL
    along = {kind_of_label(cell) for cell in filled[0][1:]} - {None} if filled else set()
    return len(down) > 1 and not along


def is_header(row: Cells, below: Sequence[Cells]) -> bool:
    """Whether a row holds the columns' names, of any length, and no data."""
    cells = _filled(row)
    if not cells or any(map(_DATA.search, cells.values())) or is_form([row, *below]):
        return False
    for column, cell in cells.items():  # `tulip47` above `maple19` is data, though it could be a name.
        if _CODE.fullmatch(cell) and any(_CODE.fullmatch(other.get(column, "").strip()) for other in below):
            return False
    if any(kind_of_label(cell) for cell in cells.values() if len(cell.split()) <= _LONGEST_LABEL):
        return True
    for column, cell in cells.items():  # A long label stands above short values, and a sentence above others.
        values = [_filled(other).get(column, "") for other in below]
        if label_kind(cell) and any(values) and all(2 * len(value.split()) < len(cell.split()) for value in values):
            return not re.search(r"\d\d", cell)
    return all(_COLUMN_NAME.fullmatch(cell) or cell.endswith("?") for cell in cells.values())


def find_header(rows: Sequence[Cells]) -> int | None:
    """Return the index of the header: the first of the widest rows near the top, if it holds names."""
    top = rows[: HEADER_ROWS + 1]
    widest = max(range(len(top)), key=lambda index: len(_filled(top[index])), default=0)
    return widest if len(rows) > widest + 1 and is_header(top[widest], top[widest + 1 :]) else None


def header_text(slot: Slot) -> Text:
    """Return a header's cell as a text. A short one is a key, which must stay valid and distinct."""
    return string_text(slot, Role.KEY if _COLUMN_NAME.fullmatch(slot.text.strip()) else Role.PROSE, "header")


def is_id(value: str) -> bool:
    """Whether a value could be a conversation's id, and is not the text of one."""
    return len(value.split()) <= 2 and len(value) <= 80


def are_turns(names: Sequence[str]) -> bool:
    """Whether rows with these fields are the turns of a conversation: they have a speaker or a time, and speech."""
    words = list(map(label_words, names))
    return all(any(re.fullmatch(pattern, name) for name in words) for pattern in (TURN_FIELD, SPEECH_FIELD))


def label_beside(own_label: str, left: str) -> str:
    """Return a value's label: the cell or string before it, where its own label says only that it is a value."""
    if re.fullmatch(ANSWER_FIELD, label_words(own_label.rpartition(".")[2])) and kind_of_label(left) in PERSONAL:
        return left.strip()
    return own_label


def cell_text(slot: Slot, is_left_out: bool = False, is_group: bool = False) -> Text | None:
    """Return a cell as a text, unless it holds nothing. A lone word is prose too, but a code or a number is not.

    A conversation's id is a key, so that ids that differ still differ once they are redacted.
    """
    if not slot.text.strip() or (is_value_marker(slot.text) and slot.text not in _NAMES_LIKE_MARKERS):
        return None
    if is_left_out or is_group:
        return string_text(slot, Role.LEFT_OUT if is_left_out else Role.KEY)
    is_prose = _WORD.fullmatch(slot.text) or " " in slot.text.strip() or is_phrase(slot.text)
    return string_text(slot, Role.PROSE if is_prose else Role.DATA)


class Grid:
    """Places the cells of one table.

    Args:
        key: Sets this table's columns apart from those of others in its file.
        names: Each column's header, if there is one.
        rows: The first rows below the header.
        group_by: The column that holds a conversation's id. By default it is found by its name.
    """

    def __init__(self, key: str, names: Cells, rows: Sequence[Cells], group_by: str | None = None) -> None:
        self._key, self._names, self._is_form = key, names, not names and is_form(rows)
        self._are_turns = are_turns(list(names.values()))
        self.group_column: int | None = None
        for column, name in reversed(list(names.items())):
            if (group_by and find_columns([name], [group_by])) or (
                not group_by and names_conversation(name) and all(is_id(row.get(column, "")) for row in rows)
            ):
                self.group_column = column

    def require_group(self, group_by: str | None) -> None:
        if group_by and self.group_column is None:
            if not self._names:
                raise InputError(f"it has no header, so no field is named {group_by!r}")
            raise unknown_field(group_by, self._names.values())

    def _document(self, number: int, row: Cells) -> int | str:
        group = "" if self.group_column is None else row.get(self.group_column, "").strip()
        if group:
            return group
        return self._key if self._is_form or self._are_turns else number

    def place(self, text: Text, number: int, row: Cells, column: int) -> Text:
        """Return a cell's text with its label, its column and its document. `number` is that of its row."""
        name = self._names.get(column, "")
        label = label_beside(name, row.get(column - 1, ""))
        if self._is_form and not label and not kind_of_label(row.get(column, "")):
            first = next(iter(_filled(row)), column)
            label = row[first].strip() if first < column else ""
        key, document = f"{self._key}:{column if label == name else label}", self._document(number, row)
        series = None if isinstance(document, int) else (document, key)
        return replace(text, label=label, column=key, document=document, series=series, place=f"row {number}")

    def texts(self, number: int, slots: Mapping[int, Slot], chosen: Sequence[int] | None = None) -> list[Text]:
        """Return the texts of a row. With `chosen`, the other columns are left out."""
        row, texts = {column: slot.text for column, slot in slots.items()}, []
        for column, slot in slots.items():
            text = cell_text(slot, chosen is not None and column not in chosen, column == self.group_column)
            if text:
                texts.append(self.place(text, number, row, column))
        return texts


def label_cells(key: str, rows: Sequence[Sequence[Sequence[Text]]]) -> None:
    """Label the texts of a table within a page, which are given by row and by cell. The page stays one document."""
    contents = [dict(enumerate(" ".join(text.text for text in cell) for cell in row)) for row in rows]
    header = find_header(contents)
    first = 0 if header is None else header + 1
    grid = Grid(key, {} if header is None else contents[header], contents[first:])
    for number in range(first, len(rows)):
        for column, cell in enumerate(rows[number]):
            for text in cell:
                placed = grid.place(text, number, contents[number], column)
                text.label, text.column, text.series = placed.label, placed.column, placed.column
