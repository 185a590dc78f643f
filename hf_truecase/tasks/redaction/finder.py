"""Finding all that is to be redacted in a file's passages, with the conversation or the column that each is in."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Sequence

from ...identifiers.columns import Column, is_spared, judge_column
from ...identifiers.finding import find_identifiers
from ...identifiers.labels import PERSONAL, label_kind
from ...languages.codes import ENGLISH
from ...languages.glossaries import in_english
from ...languages.lexicon import Lexicon
from ...text.edits import Edit, EditedText, Language, Passage, Role
from ...text.entities import PEOPLE
from ...text.escapes import unescape
from ...text.finds import CONTACT_TYPES, DATE, ID, PERSON, REPLACED, Find, merge_finds, outside
from ...text.terms import Terms
from .names import SOMEONE, SOMETHING, Names
from .turns import Line, RunningText, Turn, lines_of, turns_of

UNCHANGED_ROLES = (Role.MARKUP, Role.LEFT_OUT)
_NO_NAME_ALONE = ("the", "a", "an", "of", "and", "s")
_ONE_NUMBER = re.compile(r"(?:[A-Za-z]*\d{1,2}-)?[A-Za-z]{0,8}\d+")
_USUAL_TYPES = ("PER", "PERSON", "LOC", "GPE", "ORG", "MISC", *CONTACT_TYPES)
_LINK = re.compile(r"://|^(?:mailto|tel|sms):")
_SAMPLED_CELLS = 500
# So much of a conversation is read again with its next rows, for a question or a number that runs on.
_REMEMBERED_LINES, _REMEMBERED_CHARACTERS = 12, 400


class Context:
    """What earlier batches of a file have shown: what each column holds, and how each conversation last went on."""

    def __init__(self) -> None:
        self.columns: dict[str, Column] = {}
        self.last_lines: dict[Hashable, list[Line]] = {}
        self.passages_read = 0

    def judge_columns(self, passages: Sequence[Passage]) -> None:
        """Judge each new column by the first batch of rows that has it."""
        samples: defaultdict[str, list[Passage]] = defaultdict(list)
        for passage in passages:
            is_new = passage.column is not None and passage.column not in self.columns
            if is_new and passage.role in (Role.PROSE, Role.DATA):
                samples[str(passage.column)].append(passage)
        for column, cells in samples.items():
            self.columns[column] = judge_column(cells[0].label, [cell.text for cell in cells[:_SAMPLED_CELLS]])

    def holds(self, passage: Passage) -> Column | None:
        return None if passage.column is None else self.columns.get(passage.column, Column.OTHER)

    def series_of(self, passage: Passage) -> Hashable | None:
        """Return a key for the running text that a passage is a part of, if it is in one."""
        if passage.column is None:
            is_speech = passage.role is Role.PROSE and not passage.label
            return (passage.document, passage.series) if is_speech else None
        if self.holds(passage) is Column.WORDS:
            return passage.series or passage.column
        is_text = self.holds(passage) is Column.TEXT and label_kind(passage.label) not in PERSONAL
        return passage.series if is_text and passage.role is not Role.KEY else None

    def remember(self, series: Hashable, lines: Sequence[Line]) -> None:
        kept, size = [], 0
        for line in reversed(lines[-_REMEMBERED_LINES:]):
            if size > _REMEMBERED_CHARACTERS:
                break
            cut = max(len(line.text) - _REMEMBERED_CHARACTERS, 0)
            kept.append(line._replace(start=line.start + cut, text=line.text[cut:]))
            size += len(line.text)
        self.last_lines[series] = kept[::-1]


class Finder:
    """Finds identifiers by rule, and then the user's terms and the model's names in the rest.

    Args:
        language: The language that the user named, if any.
    """

    def __init__(self, names: Names, lexicon: Lexicon, keep: Terms, language: str | None = None) -> None:
        self._names, self._lexicon, self._keep, self._language = names, lexicon, keep, language
        self.placeholder_types = sorted({*_USUAL_TYPES, *names.known_types}, key=len, reverse=True)
        kinds = "|".join(map(re.escape, self.placeholder_types))
        self._placeholder = re.compile(rf"\[({kinds})(?:_(\d{{1,6}}))?\]")
        self._key_placeholder = re.compile(rf"\[?({kinds})(?:\]|_(\d{{1,6}})(?!\d)\]?)")

    def placeholders(self, passage: Passage) -> list[re.Match[str]]:
        """Find the placeholders of an earlier redaction. Their groups are the type and the number."""
        pattern = self._key_placeholder if passage.role is Role.KEY else self._placeholder
        return list(pattern.finditer(passage.text))

    def allowed(self, finds: Sequence[Find], passage: Passage) -> list[Find]:
        """Leave out placeholders and the user's words to keep. An identifier that holds such a word stays whole."""
        if not finds:
            return []
        text = passage.text
        finds = outside(finds, [match.span() for match in self.placeholders(passage)], text)
        if not self._keep or not finds:
            return list(finds)
        plain = unescape(text)
        kept = [plain.original_span(start, end) for start, end, _ in self._keep.find(plain.text, ())]
        remaining = []
        for find in finds:
            parts = outside([find], kept, text) if kept else [find]
            if parts == [find] or (parts and find.type in CONTACT_TYPES):
                remaining.append(find)
            else:
                remaining += [part for part in parts if text[part.start : part.end].lower() not in _NO_NAME_ALONE]
        return remaining

    def _by_rule(self, passage: Passage) -> list[Find]:
        """Return the finds of the rules that are of the wanted types."""
        stand_ins = [Edit(*match.span(), f" {REPLACED} ") for match in self.placeholders(passage)]
        view = EditedText(passage.text, stand_ins)
        translated = EditedText(view.text, ())
        if passage.role is Role.PROSE and self._language != ENGLISH:
            language = self._language or (passage.language and passage.language.code)
            translated = in_english(view.text, language, is_named=bool(self._language))
        is_content = passage.role is Role.PROSE or passage.column is not None or bool(_LINK.search(passage.text))
        finds = []
        for find in find_identifiers(translated.text, self._lexicon, passage.label, is_content):
            # A hash or an id such as `1089-134686-0000` ties a file to others, and is long by its nature.
            is_id = passage.role is Role.KEY and not _ONE_NUMBER.fullmatch(translated.text, find.start, find.end)
            if passage.role is Role.KEY and (find.type == DATE or (is_id and not find.is_sure)):
                continue
            if find.type == PERSON:
                find = find._replace(type=self._names.person_type or "")
            else:
                find = find._replace(type=self._names.place_type if find.is_street else find.type, is_sure=True)
            if find.type in self._names.types:
                finds.append(find.moved(view.original_span(*translated.original_span(find.start, find.end))))
        return finds

    def _in_cell(self, passage: Passage, holds: Column | None) -> list[Find]:
        if holds is Column.HARMLESS and is_spared(passage.text, passage.label):
            return []
        finds = self._by_rule(passage)
        if holds is Column.CODES and not finds and ID in self._names.types and passage.text.strip(" .").isdecimal():
            return [Find(0, len(passage.text), ID)]
        return finds

    def _in_series(
        self, lines: Sequence[Line], first_new: int, are_words: bool, language: Language | None
    ) -> list[tuple[int, Find]]:
        """Read lines as one text. Those before `first_new` were read before, and count only as context."""
        running = RunningText(lines, are_words)
        whole = Passage(running.text, language=language)
        finds = self._by_rule(whole)
        if are_words:  # The model needs the sentence too.
            finds += self._names.find([self._readable(whole, merge_finds(finds))])[0]
        parts = []
        for find in finds:
            if find.end > running.starts[first_new]:
                parts += running.parts_of(find)
        return parts

    def _readable(self, passage: Passage, hidden: Sequence[Find]) -> tuple[Passage, EditedText]:
        """Return a passage with what the model reads of it, in which a plain word stands for all that is redacted."""
        spans = [(*match.span(), match[1]) for match in self.placeholders(passage)]
        spans += [find[:3] for find in outside(hidden, [span[:2] for span in spans], passage.text)]
        stand_ins = [Edit(start, end, SOMEONE if kind in PEOPLE else SOMETHING) for start, end, kind in spans]
        return passage, EditedText(passage.text, stand_ins)

    def _all_by_rule(
        self, passages: Sequence[Passage], turns: Sequence[Sequence[Turn]], context: Context
    ) -> defaultdict[int, list[Find]]:
        """Return the finds by the number of their passage in the file. A key or cell that is repeated is read once."""
        found: defaultdict[int, list[Find]] = defaultdict(list)
        known: dict[tuple[object, ...], list[Find]] = {}
        series: dict[Hashable, tuple[list[Line], Passage]] = {}
        for number, (passage, own_turns) in enumerate(zip(passages, turns, strict=True), context.passages_read):
            key = context.series_of(passage) if own_turns else None
            if key is not None:
                series.setdefault(key, ([], passage))[0].extend(lines_of(number, passage, own_turns))
            for turn in own_turns:
                if key is None or turn.is_speaker_label:
                    part = passage._replace(text=passage.text[turn.start : turn.end], label=turn.label)
                    identity = part.text, part.role, part.label, part.column
                    if identity not in known:
                        known[identity] = self._in_cell(part, context.holds(passage))
                    found[number] += [find.shifted(turn.start) for find in known[identity]]
        for key, (lines, first) in series.items():
            earlier, are_words = context.last_lines.get(key, []), context.holds(first) is Column.WORDS
            for number, find in (
                self._in_series([*earlier, *lines], len(earlier), are_words, first.language) if lines else ()
            ):
                found[number].append(find)
            if not isinstance(first.document, int) or are_words:  # A row comes in one batch.
                context.remember(key, [*earlier, *lines])
        return found

    def find(self, passages: Sequence[Passage], context: Context) -> dict[int, list[Find]]:
        """Return the finds of a batch, by the number of their passage in the file, and the better readings first.

        A number that runs on from an earlier batch gives finds for that batch's passages too.
        """
        context.judge_columns(passages)
        turns = [[] if passage.role in UNCHANGED_ROLES else turns_of(passage) for passage in passages]
        found = self._all_by_rule(passages, turns, context)
        doubtful: dict[int, list[Find]] = {}  # The model may know better what kind of name these are.
        places, readable = [], []
        for number, (passage, own_turns) in enumerate(zip(passages, turns, strict=True), context.passages_read):
            own = self.allowed(found.pop(number, []), passage)
            doubtful[number] = [find for find in own if not find.is_sure]
            found[number] = merge_finds([find for find in own if find.is_sure])
            holds = context.holds(passage)
            for turn in own_turns if holds is not Column.WORDS else ():
                role = Role.PROSE if holds is Column.TEXT and passage.role is Role.DATA else passage.role
                part = passage._replace(text=passage.text[turn.start : turn.end], label=turn.label, role=role)
                places.append((number, turn.start))
                readable.append(self._readable(part, _within(found[number], turn)))
        names: defaultdict[int, list[Find]] = defaultdict(list)
        for (number, start), own in zip(places, self._names.find(readable), strict=True):
            names[number] += [find.shifted(start) for find in own]
        for number, passage in enumerate(passages, context.passages_read):
            by_rule = [(find.start, find.end) for find in found[number]]
            found[number] += self.allowed(outside(names[number], by_rule, passage.text), passage)
            found[number] += outside(doubtful[number], by_rule, passage.text)
        context.passages_read += len(passages)
        return {number: finds for number, finds in found.items() if finds}


def _within(finds: Sequence[Find], turn: Turn) -> list[Find]:
    """Return those of `finds`, which are in order, that lie in a turn. Their offsets then count from its start."""
    first = bisect_right(finds, turn.start, key=lambda find: find.end)
    stop = bisect_left(finds, turn.end, key=lambda find: find.start)
    parts = [find.moved((max(find.start, turn.start), min(find.end, turn.end))) for find in finds[first:stop]]
    return [find.shifted(-turn.start) for find in parts]
