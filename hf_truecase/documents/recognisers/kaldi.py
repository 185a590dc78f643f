"""The line formats of Kaldi and NIST's tools: `text`, with an id before each utterance, and CTM, a word to a line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from itertools import groupby

from ...errors import LineError
from ...storage.reading import without_line_end
from ...text.edits import Edit, Role
from ..base import Document, Reader, join_rows
from ..blocks import ONE_LINE, VERBATIM, Block, Segment, Syntax, Text, Word, join_turns
from ..entries import Entries, Entry, line_entries
from ..strings import string_text

_UTTERANCE = re.compile(r"\s*(\S+)\s*")
# Ids that no sentence opens with, and those that one might, such as `covid-19`. Dates and ordinals are neither.
_SURE_ID = re.compile(r"(?i)(?:utt|spk|seg|rec)[\w.-]*\d[\w.-]*\s|\d+-\d+-\d{4}\s|[a-z\d]+[_-][\w.-]*\d{3}[\w.-]*\s")
_LIKELY_ID = re.compile(r"(?i)(?=\S*\d)(?=\S*[a-z_])[a-z\d][\w.-]*[a-z\d](?:\s|$)")
_NOT_AN_ID = re.compile(r"(?i)\d{1,4}(?:-\d\d?-\d{1,4}\S*|[a-z]{1,2})\s")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?-\d\d?-\d{4}\s")
# A phone, card or social security number. LibriSpeech's ids look like them, but count their utterances from 0000.
_PERSONAL_NUMBER = re.compile(
    r"(?:\d-)?\d{3}-\d{2,3}-(?!00)\d{4}\s|\d{4}(?:-\d{4,6}){2}(?<!-00\d\d)\s|\d{4}(?:-\d{4}){3}\s"
)
_SECONDS = r"(\d{1,9}(?:\.\d*)?|\.\d+|\*)"
_CTM_OWN_WORD = re.compile(r"\d{0,6}\.[\deE+-]*|\d{1,6}|\*|NA|(?:\w+-)?lex|frag|fp|misc|noscore")
_CTM_ROW = re.compile(
    rf"\s*(\S+)\s+(\S+)\s+{_SECONDS}\s+{_SECONDS}\s+(\S+)(?:\s+(?:[-+\d.eE]+|NA)(?:\s+\S+(?:\s+(\S+))?)?)?\s*$"
)


class _CtmWord(Syntax):
    def escape(self, text: str) -> str:
        return re.sub(r"\s+", "_", text.replace(" ?", "?"))

    def finish(self, stored: str, edits: Sequence[Edit]) -> str:
        return stored or "@"  # NIST's word for no word.


def _utterance(line: str) -> Block:
    content = without_line_end(line)
    found = _UTTERANCE.match(content)
    if not found:
        return Block(line)
    return Block(line, [Text([Segment([ONE_LINE.slot(line, found.end(), len(content))], {"id": found[1]})])])


def _read_utterances(document: Document) -> Iterator[Block]:
    """For redaction, a first word that is no id is read with the rest of its line."""
    for line in document:
        found = _UTTERANCE.match(without_line_end(line))
        if not document.options.every_string:
            yield _utterance(line)
        elif found and (_opens_with(_SURE_ID, line) or _opens_with(_LIKELY_ID, line)):
            yield Block(line, [*_utterance(line).texts, string_text(VERBATIM.slot(line, *found.span(1)), Role.KEY)])
        else:
            yield Block(line, [string_text(ONE_LINE.slot(line, 0, len(without_line_end(line))), Role.PROSE)])


def _opens_with(pattern: re.Pattern[str], line: str) -> bool:
    if _DATE.match(line) or _PERSONAL_NUMBER.match(line):
        return False
    return bool(pattern.match(line)) and (line.count("-") > 1 or not _NOT_AN_ID.match(line))


def _is_kaldi(document: Document) -> bool:
    if document.options.fields:
        return False
    if _opens_with(_SURE_ID, document.line()):
        return True
    if not _opens_with(_LIKELY_ID, document.line()) or not _opens_with(_LIKELY_ID, document.line(1)):
        return False
    lines = [line for line in map(document.line, range(3)) if line]
    ids = {line.split()[0] for line in lines}
    return len(ids) == len(lines) and all(_opens_with(_LIKELY_ID, line) for line in lines)


def _rows(lines: Iterable[str]) -> Iterator[tuple[str, str, re.Match[str] | None]]:
    """Each line, with the recording that it or the row above it belongs to."""
    recording = ""
    for number, line in enumerate(lines, 1):
        row = _CTM_ROW.match(line)
        if not row and line.strip() and not line.lstrip().startswith(";;"):
            raise LineError(number, "expected a recording, a channel, a start, a duration and a word")
        if row:
            recording = row[1]
        yield recording, line, row


class _CtmRows(Entries):
    """A row stores a duration in place of an end."""

    def extended(self, source: str, entry: Entry, last: Entry) -> Iterator[Edit]:
        row, last_row = _CTM_ROW.match(source, *entry.span), _CTM_ROW.match(source, *last.span)
        if row and last_row and "*" not in (row[3], *last_row.group(3, 4)):
            yield Edit(*row.span(4), str(Decimal(last_row[3]) + Decimal(last_row[4]) - Decimal(row[3])))


def _read_ctm(document: Document) -> Iterator[Block]:
    """Each channel of a recording is a text."""
    for number, (recording, rows) in enumerate(groupby(_rows(document), lambda row: row[0])):
        lines, offset, channels = [], 0, dict[str, list[Word]]()
        for _, line, row in rows:
            if row:
                slot = (
                    _CtmWord().slot(line, *row.span(5))._replace(start=offset + row.start(5), end=offset + row.end(5))
                )
                times = None if "*" in row.group(3, 4) else (float(row[3]), round(float(row[3]) + float(row[4]), 3))
                channels.setdefault(row[2], []).append(Word(slot, times, row[6]))
            lines.append(line)
            offset += len(line)
        texts, layout = [], _CtmRows(partial(line_entries, lines))
        for channel, words in channels.items():
            fields = {"id": recording, "channel": channel}
            turns = [replace(turn, fields=fields) for turn in join_turns(words)]
            texts.append(Text(turns, layout=layout, recording=number))
        source = "".join(lines)
        yield Block(source, texts, other_texts=_other_ctm_texts(source, texts))


def _other_ctm_texts(source: str, spoken: Sequence[Text]) -> Iterator[Text]:
    words = {slot.start for text in spoken for slot in text.slots()}
    for token in re.finditer(r"(?m)^[ \t]*;;[^\r\n]*|\S+", source):
        slot = VERBATIM.slot(source, *token.span())
        if token[0].lstrip().startswith(";;"):
            yield string_text(slot)
        elif slot.start not in words and not _CTM_OWN_WORD.fullmatch(token[0]):
            yield string_text(slot, Role.KEY)


def _is_ctm(document: Document) -> bool:
    index = next((index for index in range(100) if not document.line(index).startswith(";;")), 0)
    row = _CTM_ROW.match(document.line(index))
    return row is not None and all("." in time for time in row.group(3, 4))


KALDI = Reader(lambda document: join_rows(_read_utterances(document), document.options), _is_kaldi)
CTM = Reader(_read_ctm, _is_ctm)
