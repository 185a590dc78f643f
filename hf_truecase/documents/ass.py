"""SubStation Alpha subtitles, ASS and SSA. The last field of each `Dialogue` event is read."""

import re
from collections.abc import Iterator

from ..errors import InputError, LineError
from ..storage.reading import without_line_end
from .base import Document, Reader
from .blocks import Block, Segment, Syntax, Text
from .subtitles import seconds

_USUAL_FIELDS = ["layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text"]
_TIME = re.compile(r"\s*(\d{1,4}):(\d\d?):(\d\d?)(?:[.:](\d{1,3}))?\s*")


class _Event(Syntax):
    # A drawing from `\p1` to `\p0`, which is no text; an override or comment; a break, hard space or escaped brace.
    special = re.compile(r"\{[^{}]*\\p[1-9][^{}]*\}(?:[^{]++|\{(?![^{}]*\\p0))*+|\{[^{}]*\}|\\[Nnh{}]")

    def decode(self, stored: str) -> str:
        return {"\\N": "\n", "\\n": " ", "\\h": " ", "\\{": "{", "\\}": "}"}.get(stored, "")

    def escape(self, text: str) -> str:
        return re.sub(r"[\r\n]+", r"\\N", re.sub(r"[{}]", r"\\\g<0>", text))


def _read(document: Document) -> Iterator[Block]:
    source, segments, offset = "".join(lines := document.whole()), [], 0
    names, section, has_events = _USUAL_FIELDS, "", False
    for number, line in enumerate(lines, 1):
        content = without_line_end(line)
        kind, _, rest = content.partition(":")
        if content.lstrip().startswith("["):
            has_events |= (section := content.strip().lower()) == "[events]"
        elif section == "[events]" and kind.strip().lower() == "format":
            names = [name.strip().lower() for name in rest.split(",")]
        elif section == "[events]" and kind.strip().lower() == "dialogue":
            event = dict(zip(names, rest.split(",", len(names) - 1), strict=False))
            begins, ends = (_TIME.fullmatch(event.get(name, "")) for name in ("start", "end"))
            if names[-1] != "text" or "text" not in event or not begins or not ends:
                raise LineError(number, f"expected the fields {', '.join(names)}, with the text last")
            slot = _Event().slot(source, offset + len(content) - len(event["text"]), offset + len(content))
            speaker = (event.get("name") or event.get("actor", "")).strip() or None
            segments.append(Segment([slot], {}, (seconds(*begins.groups()), seconds(*ends.groups())), [(0, speaker)]))
        offset += len(line)
    if not has_events:
        raise InputError("has no [Events] section, so it is not a SubStation Alpha file")
    yield Block(source, [Text(segments)])


ASS = Reader(_read)
