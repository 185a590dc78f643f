"""OpenAI's default response, which has no times. Its verbose and diarised ones are laid out as Whisper's."""

from collections.abc import Sequence

from ...text.edits import Edit, apply_edits
from ..blocks import Segment, Slot, Syntax, Text
from ..located_json import LocatedList
from .common import Json, Recogniser, copy_of, objects, one_by_one, slots

_KEYS = {"text", "usage", "logprobs", "languages"}


def _matches(value: Json) -> bool:
    return isinstance(value.get("text"), str) and len(value) > 1 and value.keys() <= _KEYS


class _Bytes(Syntax):
    """A token as the list of its bytes in UTF-8."""

    def write(self, raw: str, text: str, edits: Sequence[Edit], inner: Sequence[Edit] = ()) -> str:
        return str(list(apply_edits(text, edits).encode(errors="replace")))


def _read(document: Json) -> list[Text]:
    entries = objects(document, "logprobs")
    as_bytes = []
    for entry in entries:
        if isinstance(entry.get("bytes"), LocatedList) and isinstance(entry.get("token"), str):
            start, end = entry["bytes"].span
            as_bytes.append(Slot(start, end, str(entry["token"]), _Bytes()))
    copies = [copy_of(own, range(1), gap="") for own in (slots(entries, "token"), as_bytes)]
    return [Text([Segment(slots([document], "text"))], copies)]


OPENAI = Recogniser(_matches, one_by_one(_read))
