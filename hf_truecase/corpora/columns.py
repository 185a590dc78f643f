"""Corpora with a token on each line: CoNLL-2003 and its relatives, CoNLL-U, and OntoNotes' CoNLL-2012."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..errors import InputError, LineError
from ..text.tags import OUTSIDE, is_span_tag, to_iob2
from .sentences import Lines, Selection, Sentence

_METADATA = re.compile(r"#\s*(?:[\w:. -]+ =(?: |$)|newdoc\b|newpar\b|begin document|end document)")
_GENRE = re.compile(
    r"#\s*(?:(?:meta::)?genre = |newdoc id = GUM_|newdoc id = (?=[a-z]+-)|begin document \()([A-Za-z]+)"
)
_DOCUMENT_MARK = re.compile(r"-DOCSTART-|#\s*(?:newdoc\b|begin document)")
_DECLARED_COLUMNS = re.compile(r"#\s*global\.columns\s*=(.*)")
_INDEX = re.compile(r"\d+([-.]\d+)?")
_ENTITY_IN_MISC = re.compile(r"(?:^|\|)(?:NER|NE|name)=([^|]+)")
_BRACKETED_ENTITY = re.compile(r"(?:\(([^*()]+))?\*?(\))?")
_CONLLU_COLUMNS = 10
_ONTONOTES_TOKEN, _ONTONOTES_POS, _ONTONOTES_ENTITY = 3, 4, 10


class _Row(NamedTuple):
    number: int
    cells: list[str]


class _Block(NamedTuple):
    rows: list[_Row]
    genre: str
    starts_document: bool


def _blocks(lines: Lines) -> Iterator[_Block]:
    """Sentences as rows of cells, without comments and document marks."""
    content = [line for _, line in lines if line.strip() and not line.startswith(("#", "-DOCSTART-"))]
    has_tabs = 2 * sum("\t" in line for line in content) > len(content)
    # Where every row starts with a number, a `#` can only start a comment.
    has_indexes = bool(content) and all(line[0].isdigit() for line in content)
    rows: list[_Row] = []
    genre, starts_document = "", False
    for (number, line), (_, following) in zip(lines, [*lines[1:], (0, "")], strict=True):
        if _DOCUMENT_MARK.match(line):
            starts_document = True
        if not line.strip():
            # A token that is itself a line break leaves its tag alone on the next line.
            is_broken_token = line and "\t" not in line and following.startswith("\t") and following.strip()
            if rows and not is_broken_token:
                yield _Block(rows, genre, starts_document)
                rows, starts_document = [], False
        elif line[0] == "#" and (has_indexes or _METADATA.match(line) or has_tabs != ("\t" in line)):
            named = _GENRE.match(line)
            if named:
                genre = named[1]
        elif line.startswith("-DOCSTART-"):
            continue
        elif has_tabs:
            rows.append(_Row(number, line.rstrip().split("\t")))
        else:
            rows.append(_Row(number, re.split("[ \t]+", line.strip(" \t"))))
    if rows:
        yield _Block(rows, genre, starts_document)


def _all_rows(blocks: Iterable[_Block]) -> list[_Row]:
    rows: list[_Row] = []
    for block in blocks:
        rows += block.rows
    return rows


def _mostly_span_tags(rows: Sequence[_Row], column: int) -> bool:
    return 2 * sum(column < len(cells) and is_span_tag(cells[column].strip()) for _, cells in rows) > len(rows)


def _column_number(name: str) -> int:
    if not name.isdecimal() or int(name) < 1:
        raise InputError(f"its columns have numbers from 1, and no column is named {name!r}")
    return int(name) - 1


@dataclass
class _Layout:
    token: int
    tag: int
    width: int
    is_indexed: bool
    is_ontonotes: bool

    @property
    def is_conllu(self) -> bool:
        return self.is_indexed and self.width == _CONLLU_COLUMNS


def _pos_column(rows: Sequence[_Row], layout: _Layout, wants_xpos: bool) -> int:
    if layout.is_ontonotes:
        return _ONTONOTES_POS
    if layout.is_conllu:
        return 4 if wants_xpos else 3
    columns = [column for column in range(layout.token + 1, len(rows[0].cells)) if not _mostly_span_tags(rows, column)]
    if not columns:
        raise LineError(rows[0].number, "no column holds POS tags")
    return columns[-1] if wants_xpos else columns[0]


def _entity_column(rows: Sequence[_Row], layout: _Layout) -> int:
    if layout.is_ontonotes:
        return _ONTONOTES_ENTITY
    if layout.is_conllu:
        return _CONLLU_COLUMNS - 1
    columns = [column for column in range(layout.token + 1, len(rows[0].cells)) if _mostly_span_tags(rows, column)]
    if not columns:
        raise LineError(rows[0].number, "no column holds entity tags such as O and B-PER")
    # CoNLL-2003 has chunk tags before the entities; indexed files have nested entities after them.
    return columns[0] if layout.is_indexed else columns[-1]


def _find_layout(rows: Sequence[_Row], selection: Selection) -> _Layout:
    first = rows[0].cells
    is_ontonotes = len(first) > _ONTONOTES_ENTITY and first[1].isdigit() and first[2].isdigit()
    is_indexed = len(first) > 2 and all(_INDEX.fullmatch(cells[0]) for _, cells in rows)
    layout = _Layout(0, 0, len(first), is_indexed, is_ontonotes)
    if selection.text_column:
        layout.token = _column_number(selection.text_column)
    elif is_ontonotes:
        layout.token = _ONTONOTES_TOKEN
    elif is_indexed:
        layout.token = 1
    if selection.task is None:
        layout.tag = layout.token
    elif selection.tag_column not in (None, "upos", "xpos"):
        layout.tag = _column_number(str(selection.tag_column))
    elif selection.task == "pos":
        layout.tag = _pos_column(rows, layout, selection.tag_column == "xpos")
    else:
        layout.tag = _entity_column(rows, layout)
    return layout


def _declared_selection(lines: Lines, selection: Selection) -> Selection:
    """CoNLL-U Plus names its columns in its first line. The user's own choice of a column may use those names."""
    declared = _DECLARED_COLUMNS.match(lines[0][1])
    if not declared:
        return selection
    names = declared[1].upper().split()

    def number(chosen: str | None, usual: Sequence[str]) -> str | None:
        if chosen and chosen.isdecimal():
            return chosen
        wanted = [chosen.upper()] if chosen else usual
        for wanted_name in wanted:
            for column, name in enumerate(names, 1):
                if wanted_name in (name, name.split(":")[-1]):
                    return str(column)
        if chosen or usual[0] != "NER":  # Entities may also stand in the column MISC.
            raise LineError(lines[0][0], f"no column is named {' or '.join(wanted)}; there are: {' '.join(names)}")
        return None

    usual_tags = ("UPOS", "XPOS") if selection.task == "pos" else ("NER", "NE", "ENTITY")
    tag_column = number(selection.tag_column, usual_tags) if selection.task else None
    return replace(selection, text_column=number(selection.text_column, ["FORM"]), tag_column=tag_column)


def _check_widths(rows: Sequence[_Row], layout: _Layout) -> None:
    needed = max(layout.token, layout.tag) + 1
    # OntoNotes has a column for each predicate, and Universal NER leaves out unused ones.
    may_vary = layout.is_ontonotes or (layout.is_indexed and not layout.is_conllu)
    for number, cells in rows:
        if len(cells) < needed or (len(cells) != layout.width and not may_vary):
            expected = needed if may_vary else max(needed, layout.width)
            raise LineError(number, f"expected {expected} columns and found {len(cells)}")


def _unbracket(rows: Sequence[_Row], column: int) -> Iterator[str]:
    """IOB2 from OntoNotes' `(PERSON*`, `*`, `*)`."""
    inside = OUTSIDE
    for number, cells in rows:
        match = _BRACKETED_ENTITY.fullmatch(cells[column])
        if not match:
            raise LineError(number, f"{cells[column]!r} is not an entity mark such as (PERSON* or *)")
        opened, closed = match.groups()
        if opened:
            yield f"B-{opened}"
            inside = f"I-{opened}"
        else:
            yield inside
        if closed:
            inside = OUTSIDE


def _entity_tags(rows: Sequence[_Row], layout: _Layout, non_entities: Sequence[str], has_prefixes: bool) -> list[str]:
    if layout.is_ontonotes:
        return list(_unbracket(rows, layout.tag))
    tags = []
    for number, cells in rows:
        tag = cells[layout.tag].strip()
        if layout.is_conllu and layout.tag == _CONLLU_COLUMNS - 1:
            in_misc = _ENTITY_IN_MISC.search(tag)
            tag = in_misc[1] if in_misc else OUTSIDE
        if not is_span_tag(tag) and (has_prefixes or not tag):
            raise LineError(number, f"{tag!r} is not an entity tag such as O or B-PER")
        tags.append(OUTSIDE if tag[2:] in non_entities else tag)
    return to_iob2(tags)


def looks_like_columns(lines: Lines) -> bool:
    """Whether lines are a tagged corpus and not running text."""
    rows = _all_rows(_blocks(lines))
    if not rows or min(len(cells) for _, cells in rows) < 2:
        return False
    if lines[0][1].startswith("#begin document"):
        return True
    for column in range(1, len(rows[0].cells)):
        if _mostly_span_tags(rows, column):
            return True
    by_number = dict(lines)
    is_indexed = all(len(cells) > 2 and _INDEX.fullmatch(cells[0]) and "\t" in by_number[at] for at, cells in rows[:20])
    second_is_tag = len(rows) > 1 and all(len(cells) == 2 and cells[1] == cells[1].upper() for _, cells in rows)
    return is_indexed or second_is_tag


def read_columns(lines: Lines, selection: Selection) -> Iterator[Sentence]:
    """The sentences of a file with a token on each line, whose columns are found from their content."""
    blocks = list(_blocks(lines))
    if not blocks:
        return
    selection, all_rows = _declared_selection(lines, selection), _all_rows(blocks)
    layout = _find_layout(all_rows, selection)
    column = [cells[layout.tag] for _, cells in all_rows if layout.tag < len(cells)]
    if layout.is_conllu and selection.task == "ner" and not selection.tag_column:
        if not any(map(_ENTITY_IN_MISC.search, column)):
            raise InputError("this CoNLL-U file has no entity tags; its task is pos")
    elif selection.task == "pos" and set(column) <= {"_", "-"}:
        raise InputError(f"column {layout.tag + 1} holds no POS tags")
    has_prefixes = any(tag != OUTSIDE and is_span_tag(tag) for tag in column)
    # Universal NER's OTH marks what its annotators left out; in GermEval it is a type like any other.
    is_universal_ner = layout.is_indexed and any(line.startswith("# sent_id") for _, line in lines)
    non_entities = ("O", "OTH") if is_universal_ner else ("O",)
    for rows, genre, starts_document in blocks:
        _check_widths(rows, layout)
        if layout.is_indexed:  # Skip multiword ranges and empty nodes.
            rows = [row for row in rows if row.cells[0].isdigit()]
        if selection.task == "ner":
            tags = _entity_tags(rows, layout, non_entities, has_prefixes)
        elif selection.task == "pos":
            tags = [cells[layout.tag].strip() for _, cells in rows]
        else:
            tags = [OUTSIDE] * len(rows)
        yield Sentence([cells[layout.token] for _, cells in rows], tags, genre, starts_document)
