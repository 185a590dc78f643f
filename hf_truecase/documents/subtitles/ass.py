"""SubStation Alpha subtitles, ASS and SSA. Their prose is the last field of each `Dialogue` event."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...errors import InputError, LineError
from ...models.words import Span
from ...storage.reading import without_line_end
from ...text.edits import Role
from ..base import Document, Reader
from ..blocks import VERBATIM, Block, Segment, Slot, Syntax, Text
from ..entries import Entries, Entry
from ..strings import SPEAKER, markup_text, string_text
from .cues import seconds

_USUAL_FIELDS = ["layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text"]
_TIME = re.compile(r"\s*(\d{1,4}):(\d\d?):(\d\d?)(?:[.:](\d{1,3}))?\s*")
_FIGURE = re.compile(r"[\s\d:.-]{0,6}|\s*-?&H[\dA-Fa-f]+&?\s*")
# In braces: a font's name, a style's name, or a note among the overrides.
_IN_OVERRIDE = re.compile(
    r"\\fn(?P<font>[^\\{}]+)|\\r(?P<style>[^\\{}]+)|\\[^\\{}\s(]*+(?:\([^{})]*+\)?)?|(?P<note>[^\\{}]+)"
)


class _Event(Syntax):
    # A drawing from `\p1` to `\p0`, which is no text; an override or comment; a break, hard space or escaped brace.
    special = re.compile(r"\{[^{}]*\\p[1-9][^{}]*\}(?:[^{]++|\{(?![^{}]*\\p0))*+|\{[^{}]*\}|\\[Nnh{}]")

    def decode(self, stored: str) -> str:
        return {"\\N": "\n", "\\n": " ", "\\h": " ", "\\{": "{", "\\}": "}"}.get(stored, "")

    def escape(self, text: str) -> str:
        return re.sub(r"[\r\n]+", r"\\N", re.sub(r"[{}]", r"\\\g<0>", text))


class _Line(NamedTuple):
    """A line such as `Dialogue: ...`, with its kind and section in lower case, and the place of each of its fields."""

    number: int
    section: str
    kind: str
    span: Span
    fields: dict[str, Span]

    @property
    def is_dialogue(self) -> bool:
        return self.section == "[events]" and self.kind == "dialogue"


def _lines(lines: Sequence[str]) -> Iterator[_Line]:
    formats = {"[events]": _USUAL_FIELDS}
    section, offset, has_events = "", 0, False
    for number, line in enumerate(lines, 1):
        content = without_line_end(line)
        kind, colon, rest = content.partition(":")
        position = offset + len(kind + colon)
        kind = kind.strip().lower()
        fields = {}
        if content.lstrip().startswith("["):
            section = content.strip().lower()
            has_events |= section == "[events]"
        elif kind == "format":
            formats[section] = [name.strip().lower() for name in rest.split(",")]
        elif kind in ("dialogue", "comment", "style") and section in formats:
            names = formats[section]
            for name, value in zip(names, rest.split(",", len(names) - 1), strict=False):
                fields[name] = position, position + len(value)
                position += len(value) + 1
        parsed = _Line(number, section, kind, (offset, offset + len(content)), fields)
        if parsed.is_dialogue:
            _check_event(parsed, line, formats[section])
        yield parsed
        offset += len(line)
    if not has_events:
        raise InputError("has no [Events] section, so it is not a SubStation Alpha file")


def _check_event(event: _Line, line: str, names: list[str]) -> None:
    has_times = True
    for name in ("start", "end"):
        start, end = event.fields.get(name, (0, 0))
        has_times &= bool(_TIME.fullmatch(line, start - event.span[0], end - event.span[0]))
    if names[-1] != "text" or "text" not in event.fields or not has_times:
        raise LineError(event.number, f"expected the fields {', '.join(names)}, with the text last")


def _segment(source: str, event: _Line) -> Segment:
    values = {name: source[start:end] for name, (start, end) in event.fields.items()}
    begins, ends = (seconds(*_TIME.findall(values[name])[0]) for name in ("start", "end"))
    speaker = (values.get("name") or values.get("actor", "")).strip() or None
    return Segment([_Event().slot(source, *event.fields["text"])], {}, (begins, ends), [(0, speaker)])


def _layout(lines: list[str]) -> Entries:
    def list_entries() -> list[Entry]:
        entries = []
        for line, parsed in zip(lines, _lines(lines), strict=True):
            start = parsed.span[0]
            entries.append(Entry((start, start + len(line)), parsed.fields.get("end")))
        return entries

    return Entries(list_entries)


def _texts_in_braces(source: str, text: Slot) -> Iterator[Text]:
    for braces in re.compile(r"(?<!\\)\{[^{}]*\}").finditer(source, text.start, text.end):
        for part in _IN_OVERRIDE.finditer(source, *braces.span()):
            if part["font"]:
                yield markup_text([part["font"]])
            elif part.lastgroup:
                role = Role.PROSE if part.lastgroup == "note" else Role.KEY
                yield string_text(VERBATIM.slot(source, *part.span(part.lastgroup)), role)


def _field_texts(source: str, line: _Line) -> Iterator[Text]:
    """Those of an event or a style, but for what is spoken."""
    for name, span in line.fields.items():
        slot = VERBATIM.slot(source, *span)
        if name == "text":
            slot = _Event().slot(source, *span)
            yield from _texts_in_braces(source, slot)
            if not line.is_dialogue:
                yield string_text(slot, Role.PROSE)
        elif name in ("name", "actor") and line.kind != "style":
            yield string_text(slot, Role.PROSE, SPEAKER)
        elif name == "fontname":
            yield markup_text([slot.text])
        elif name in ("start", "end") or "colour" in name or _FIGURE.fullmatch(slot.text):
            continue
        else:
            yield string_text(slot, Role.KEY)


def _other_texts(source: str, lines: Sequence[str]) -> Iterator[Text]:
    own_words = set()
    for line in _lines(lines):
        start, end = line.span
        content = source[start:end]
        if line.section in ("[fonts]", "[graphics]") and line.kind in ("fontname", "filename"):
            raise LineError(line.number, f"a file is embedded in {line.section.title()}, which cannot be redacted")
        if line.fields:
            own_words.add(line.kind)
            yield from _field_texts(source, line)
        elif line.kind == "format" or content.strip().lower() == line.section:
            own_words.add(content)
        elif content.strip():
            setting = re.match(r"[\w ]{1,40}:", content)
            value_start = start + setting.end() if setting else start
            yield string_text(VERBATIM.slot(source, start, value_start), Role.KEY)
            yield string_text(VERBATIM.slot(source, value_start, end), label=line.kind if setting else "")
    yield markup_text(own_words)


def _read(document: Document) -> Iterator[Block]:
    lines = document.whole()
    source = "".join(lines)
    spoken = Text([_segment(source, line) for line in _lines(lines) if line.is_dialogue], layout=_layout(lines))
    yield Block(source, [spoken], other_texts=_other_texts(source, lines))


ASS = Reader(_read)
